-- Each `seat` that a model played.
-- - The rest: as in `refusal_rates`.
WITH moves AS (
    SELECT
        game_id, seat, entrant, bool_or(outcome = 'refusal') AS refused,
        arg_max(outcome, attempt) FILTER (purpose = 'act') = 'refusal' AS fell_back
    FROM calls
    WHERE purpose IN ('act', 'draft', 'ask') AND outcome NOT IN ('provider_error', 'superseded')
    GROUP BY game_id, seat, entrant, decision
)
SELECT
    game_id, seat, moves.entrant, team,
    count(*) AS decisions, count(*) FILTER (refused) AS refusals, count(*) FILTER (fell_back) AS fallbacks
FROM moves LEFT JOIN seats USING (game_id, seat)
GROUP BY ALL
