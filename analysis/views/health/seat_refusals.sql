-- Each `seat` that a model played.
-- - The rest: as in `refusal_rates`.
WITH
replies AS NOT MATERIALIZED (
    FROM calls WHERE purpose IN ('act', 'draft', 'ask') AND outcome NOT IN ('provider_error', 'superseded')
),
asked AS (SELECT game_id, seat, entrant, list_unique(list(decision))::BIGINT AS decisions FROM replies GROUP BY ALL),
-- A first attempt that was no refusal changes neither count, so few moves are gathered one by one.
troubled AS (
    SELECT
        game_id, seat, entrant, bool_or(outcome = 'refusal') AS declined,
        arg_max(outcome, attempt) FILTER (purpose = 'act') = 'refusal' AS fell_back
    FROM replies
    WHERE outcome = 'refusal' OR attempt > 1
    GROUP BY game_id, seat, entrant, decision
),
refused AS (
    SELECT game_id, seat, entrant, count(*) FILTER (declined) AS refusals, count(*) FILTER (fell_back) AS fallbacks
    FROM troubled
    GROUP BY ALL
)
SELECT game_id, seat, asked.entrant, team, decisions, coalesce(refusals, 0) AS refusals, coalesce(fallbacks, 0) AS fallbacks
FROM asked
LEFT JOIN refused USING (game_id, seat, entrant)
LEFT JOIN seats USING (game_id, seat)
