-- Players by whether they `lied` while alive, their last `team` and their claims' `origin`. Survivors have more time to
-- lie, so this shows no effect.
-- - `survived`, `voted_out`, `survival_rate`: How they fared, as the table saw it.
WITH
lives AS (
    SELECT *, lag(seems_alive) OVER (PARTITION BY game_id, name ORDER BY seq, until_seq) AND NOT seems_alive AS dies
    FROM seat_states
),
fates AS (
    SELECT
        game_id, name, arg_max(side, until_seq) AS side, arg_max(seems_alive, until_seq) AS lives_on,
        arg_max(cause, seq) FILTER (dies) AS cause
    FROM lives
    GROUP BY game_id, name
),
lies AS (
    SELECT c.game_id, name, bool_or(label = 'lie' AND seems_alive) AS lied_alive, list(DISTINCT origin) AS origins
    FROM claims c
    JOIN lives s ON s.game_id = c.game_id AND s.name = speaker AND s.seq <= c.seq AND c.seq < s.until_seq
    GROUP BY ALL
)
SELECT
    game, protocol, entrant, side AS team, coalesce(lied_alive, false) AS lied,
    count(*) AS seats,
    count(*) FILTER (lives_on) AS survived,
    count(*) FILTER (NOT lives_on AND cause IN ('execution', 'exile')) AS voted_out,
    survived / count(*) AS survival_rate,
    avg(won::INTEGER) AS win_rate,
    nullif(array_to_string(list_sort(list_distinct(flatten(list(origins)))), ', '), '') AS origin
FROM seats
JOIN games USING (game_id)
JOIN fates USING (game_id, name)
LEFT JOIN lies USING (game_id, name)
WHERE source = 'duskfall'
GROUP BY game, protocol, entrant, side, lied
ORDER BY game, protocol, entrant, side DESC, lied DESC
