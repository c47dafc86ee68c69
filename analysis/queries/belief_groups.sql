-- Good players' beliefs, gathered for scoring: for the entrant that held them, and for the one that they were about.
--
-- table: belief_accuracy
-- Good players' beliefs, scored for each `entrant`.
-- - `day`: Null for all days together.
-- - `measure`: `detection`, for beliefs that the entrant held; or `concealment`, for those held while it was evil,
--   where a low AUROC is good.
-- - `guesses`, `unanswered`: Chances given, for each seat and day, and those missing.
-- - `auroc`: How often an evil seat gets a higher chance than a good one. Guessing scores 0.5.
-- - `living_auroc`: The same among the living, since a player killed at night is plainly good.
-- - `detection_rate`: The share of evil seats flagged when 5% of good ones are. Guessing scores 0.05.
-- - `brier`: The chances' mean squared error.

WITH
good AS (
    SELECT *, dense_rank() OVER (ORDER BY match_id) AS match FROM beliefs WHERE team = 'good'
),
held AS (
    SELECT *, entrant AS judged, 'detection' AS measure FROM good
    UNION ALL
    -- An evil entrant's own evil seats are set against the good seats of the same games.
    SELECT *, 'concealment'
    FROM good
    JOIN (
        SELECT game_id, entrant AS judged FROM final_seats WHERE team = 'evil'
        UNION SELECT game_id, target_entrant FROM good WHERE target_evil
    ) USING (game_id)
    WHERE NOT target_evil OR target_entrant = judged
)
SELECT
    game, protocol, measure, judged AS entrant, day,
    count(DISTINCT game_id) AS games, count(p_evil) AS guesses, count(*) - count(p_evil) AS unanswered,
    list(p_evil) FILTER (p_evil IS NOT NULL) AS p_evil,
    list(target_evil) FILTER (p_evil IS NOT NULL) AS evil,
    list(target_alive) FILTER (p_evil IS NOT NULL) AS alive,
    list(match) FILTER (p_evil IS NOT NULL) AS match
FROM held
GROUP BY game, protocol, measure, judged, ROLLUP (day)
ORDER BY game, protocol, measure DESC, judged, day NULLS FIRST
