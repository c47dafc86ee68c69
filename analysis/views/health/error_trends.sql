-- Each `entrant`'s errors, its provider's included and refusals not.
-- - `recent_calls`, `recent_error_rate`: Its latest 100 calls, or the later half of fewer than 200, and the share that
--   failed.
-- - `earlier_calls`, `earlier_error_rate`: The rest.
-- - `rising`: The share has grown by 0.1, and three standard errors.
--
-- The second bar is there so that looking often seldom raises a false alarm.
WITH
ordered AS (
    SELECT
        entrant, (outcome NOT IN ('ok', 'refusal'))::INTEGER AS failed,
        row_number() OVER (PARTITION BY entrant ORDER BY started_at DESC) <= least(count(*) OVER (PARTITION BY entrant) // 2, 100)
            AS recent
    FROM calls
    ANTI JOIN (FROM games WHERE source NOT IN ('duskfall', 'fork')) USING (game_id)
    WHERE outcome <> 'superseded'
),
shares AS (
    SELECT
        entrant, count(*) FILTER (recent) AS recent_calls, avg(failed) FILTER (recent) AS recent_error_rate,
        count(*) FILTER (NOT recent) AS earlier_calls, avg(failed) FILTER (NOT recent) AS earlier_error_rate,
        var_pop(failed) AS variance
    FROM ordered
    GROUP BY entrant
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
