-- Each `seat` that a model played.
-- - The rest: as in `refusal_rates`.
WITH
replies AS NOT MATERIALIZED (
    FROM calls WHERE purpose IN ('act', 'draft', 'ask') AND outcome NOT IN ('provider_error', 'superseded')
),
asked AS (SELECT game_id, seat, entrant, list_unique(list(decision))::BIGINT AS decisions FROM replies GROUP BY ALL),
-- Refusals are rare, so only their moves are gathered one by one.
refused AS (
    SELECT game_id, seat, entrant, count(*) AS refusals, count(*) FILTER (fell_back) AS fallbacks
    FROM (
        SELECT game_id, seat, entrant, arg_max(outcome, attempt) FILTER (purpose = 'act') = 'refusal' AS fell_back
        FROM replies
        SEMI JOIN (FROM replies WHERE outcome = 'refusal') USING (game_id, seat, entrant, decision)
        GROUP BY game_id, seat, entrant, decision
    )
    GROUP BY ALL
)
SELECT game_id, seat, asked.entrant, team, decisions, coalesce(refusals, 0) AS refusals, coalesce(fallbacks, 0) AS fallbacks
FROM asked
LEFT JOIN refused USING (game_id, seat, entrant)
LEFT JOIN seats USING (game_id, seat)
