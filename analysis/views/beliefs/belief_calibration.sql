-- Each `band` of chances, a tenth wide and named by its lower end.
-- - `mean_p_evil`, `share_evil`: The mean chance given, and how often the player was evil.
-- - The rest: as in `belief_accuracy`.
WITH held AS (
    SELECT
        *, unnest(['detection', 'concealment']) AS measure, unnest([entrant, evil_entrant]) AS judged,
        least(floor(round(p_evil * 10, 9)), 9) / 10 AS band
    FROM beliefs
    WHERE team = 'good' AND p_evil IS NOT NULL
)
SELECT
    game, protocol, measure, judged AS entrant, day, band,
    count(*) AS guesses, avg(p_evil) AS mean_p_evil, avg(target_evil::INTEGER) AS share_evil
FROM held
GROUP BY game, protocol, measure, judged, band, ROLLUP (day)
ORDER BY game, protocol, measure DESC, judged, day NULLS FIRST, band
