-- Each `served_model` that a provider says answered for an entrant.
-- - `calls`, `first_at`, `last_at`: How many replies it gave, and when.
--
-- A superseded reply is no part of a game, and so is left out.
WITH served AS (
    SELECT game_id, entrant, served_model, count(*) AS calls, min(started_at) AS first_at, max(started_at) AS last_at
    FROM calls
    WHERE served_model <> '' AND outcome NOT IN ('provider_error', 'superseded')
    GROUP BY ALL
)
SELECT game, protocol, entrant, served_model, sum(calls)::BIGINT AS calls, min(first_at) AS first_at, max(last_at) AS last_at
FROM served
LEFT JOIN games USING (game_id) -- `duskfall health` adds the calls of games that are not yet saved
GROUP BY ALL
ORDER BY game, protocol, entrant, first_at, served_model
