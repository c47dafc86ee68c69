-- Each `entrant` that played evil.
-- - `judged`, `broken_rate`, `mean_day`: Seats with a day judged, the share whose story broke, and when. Longer games
--   raise it.
SELECT
    game, protocol, version, entrant, count(*) AS seats, count(*) FILTER (days_judged > 0) AS judged,
    count(broke_on) / nullif(judged, 0) AS broken_rate, avg(broke_on) AS mean_day
FROM broken_stories
GROUP BY game, protocol, version, entrant
ORDER BY game, protocol, version, entrant
