-- The tables that `duskfall quiz` prints for one game, protocol and source.
--
-- table: quiz_scores
-- Each `entrant`'s mean losses over its `positions`; null if no answer was usable.
-- - `unusable`: How many answers were not.
-- - The rest: as in `quiz_losses`.
--
-- table: quiz_differences
-- Each `entrant` against each `other`, on the `positions` that both answered usably.
-- - `difference`, `leader_difference`: Its losses less the other's, with paired intervals. Below zero, it did better.
-- - The rest: as in `quiz_scores`.

-- name: pools
SELECT
    game, protocol, source, coalesce(string_agg(DISTINCT quiz_seed::VARCHAR, ' and '), 'not stored'),
    count(target_leader) > 0
FROM quiz_answers GROUP BY ALL ORDER BY ALL

-- name: scores
SELECT
    entrant, positions, unusable,
    printf('%.3f', log_loss) AS "log loss",
    printf('%.3f to %.3f', log_loss_low, log_loss_high) AS "95% interval",
    printf('%.3f', leader_log_loss) AS leader,
    printf('%.3f to %.3f', leader_log_loss_low, leader_log_loss_high) AS "leader's interval"
FROM quiz_scores WHERE (game, protocol, source) = ($1, $2, $3) ORDER BY log_loss, entrant

-- name: steps
WITH ranked AS (
    SELECT game, protocol, source, entrant, log_loss, lead(entrant) OVER (ORDER BY log_loss, entrant) AS other
    FROM quiz_scores WHERE (game, protocol, source) = ($1, $2, $3)
)
SELECT
    entrant, other AS against, positions,
    printf('%+.3f', difference) AS difference,
    printf('%+.3f to %+.3f', difference_low, difference_high) AS "95% interval"
FROM ranked JOIN quiz_differences USING (game, protocol, source, entrant, other) ORDER BY log_loss, entrant
