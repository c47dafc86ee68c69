-- The `games` that ended with each `winner` and `reason`, with their `share` and `mean_days`.
SELECT
    game, protocol, winner, reason,
    count(*) AS games,
    count(*) / sum(count(*)) OVER (PARTITION BY game, protocol) AS share,
    avg(days) AS mean_days
FROM games
WHERE source = 'duskfall'
GROUP BY game, protocol, winner, reason
ORDER BY game, protocol, count(*) DESC, reason
