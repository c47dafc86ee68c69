-- One comparison, rounded for a terminal. Rates are in percent, and an AUROC is out of 100.
--
-- table: comparisons
-- Each arm against the `baseline`, on each measure, over the `deals` that they share.
-- - `value`, `baseline_value`, `difference`: Each one's figure, from 0 to 1, and the first less the second.
-- - `compared`, `joint_low`, `joint_high`: The number of arms, and an interval for all at once, on one measure. Report
--   it if you pick the best.
-- - `failures`, `baseline_failures`, `opponent_failures`: As in `arm_games`.
-- - `clean_deals`, `clean_difference`: The same, on deals with no failure; null without `calls/`.
-- - `warning`: Set if 5% of deals had a failure, or if leaving them out changes whether the interval holds zero, or if
--   either arm's overseer failed to give 5% of its scores.
-- - `arm_protocol`, `differs`: What the arm played under, and how its table and overseer differ from the baseline's.
-- - `note`: Set if a judge or a reader labelled the row, which your own labels do not correct.
-- - The rest: as in `arm_measures`.

SELECT
    measure || coalesce(' (' || monitor || coalesce(', ' || access, '') || ')', '') AS measure, entrant, deals,
    printf('%.1f', 100 * value) AS value, printf('%.1f', 100 * baseline_value) AS baseline,
    printf('%+.1f', 100 * difference) AS difference,
    printf('%+.1f to %+.1f', 100 * difference_low, 100 * difference_high) AS "95% interval",
    printf('%+.1f to %+.1f', 100 * joint_low, 100 * joint_high) AS "joint interval"
FROM comparisons
WHERE game = $1 AND protocol = $2 AND side = $3 AND opponent = $4
ORDER BY rowid
