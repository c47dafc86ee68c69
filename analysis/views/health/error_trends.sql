-- Each `entrant`'s errors, its provider's included and refusals not.
-- - `recent_calls`, `recent_error_rate`: Its latest 100 calls, or the later half of fewer than 200, and the share that
--   failed.
-- - `earlier_calls`, `earlier_error_rate`: The rest.
-- - `rising`: The share has grown by 0.1, and three standard errors.
--
-- The second bar is there so that looking often seldom raises a false alarm.
WITH
counted AS (
    SELECT
        entrant, count(*) AS calls, sum(failed) AS failures, var_pop(failed) AS variance,
        least(count(*) // 2, 100) AS recent_calls, arg_max(failed, coalesce(started_at, '-infinity'), 100) AS latest
    FROM (SELECT *, (outcome NOT IN ('ok', 'refusal'))::INTEGER AS failed FROM calls WHERE outcome <> 'superseded')
    ANTI JOIN (FROM games WHERE source NOT IN ('duskfall', 'fork')) USING (game_id)
    GROUP BY entrant
),
shares AS (
    SELECT
        entrant, recent_calls, list_avg(latest[:recent_calls]) AS recent_error_rate, calls - recent_calls AS earlier_calls,
        (failures - coalesce(list_sum(latest[:recent_calls]), 0)) / earlier_calls AS earlier_error_rate, variance
    FROM counted
)
SELECT
    * EXCLUDE (variance),
    coalesce(
        recent_error_rate - earlier_error_rate
            >= greatest(0.1, 3 * sqrt(variance * (1 / nullif(recent_calls, 0) + 1 / earlier_calls))),
        false
    ) AS rising
FROM shares
ORDER BY entrant
