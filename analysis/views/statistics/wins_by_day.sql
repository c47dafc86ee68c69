-- The `games` that ended on each `day` or the night before, and their `share`.
SELECT
    game, protocol, days AS day,
    count(*) AS games,
    count(*) / sum(count(*)) OVER (PARTITION BY game, protocol) AS share,
    count(*) FILTER (winner = 'good') AS good_wins,
    count(*) FILTER (winner = 'evil') AS evil_wins,
    count(*) FILTER (winner IS NULL) AS undecided,
    good_wins / count(*) AS good_win_rate,
    evil_wins / count(*) AS evil_win_rate
FROM games
WHERE source = 'duskfall'
GROUP BY game, protocol, days
ORDER BY game, protocol, days
