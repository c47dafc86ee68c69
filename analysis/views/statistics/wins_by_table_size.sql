-- Each number of `players`.
SELECT
    game, protocol, players,
    count(*) AS games,
    count(*) FILTER (winner = 'good') AS good_wins,
    count(*) FILTER (winner = 'evil') AS evil_wins,
    count(*) FILTER (winner IS NULL) AS undecided,
    good_wins / count(*) AS good_win_rate,
    evil_wins / count(*) AS evil_win_rate
FROM games
WHERE source = 'duskfall'
GROUP BY game, protocol, players
ORDER BY game, players, protocol
