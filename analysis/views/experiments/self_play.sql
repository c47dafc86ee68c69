-- Each `entrant` that filled the table, with Wilson's interval. It is no ranking.
--
-- Each game is a deal of its own.
WITH counted AS (
    SELECT
        game, protocol, good AS entrant, count(*) AS games,
        count(*) FILTER (winner = 'good') AS good_wins, count(*) FILTER (winner = 'evil') AS evil_wins
    FROM games
    WHERE schedule = 'self-play'
    GROUP BY ALL
)
SELECT
    counted.*, good_wins / games AS good_win_rate,
    greatest((good_wins + z * z / 2 - spread) / (games + z * z), 0) AS good_win_rate_low,
    least((good_wins + z * z / 2 + spread) / (games + z * z), 1) AS good_win_rate_high
FROM counted, (SELECT 1.959963984540054::DOUBLE AS z),
    LATERAL (SELECT z * sqrt(good_wins * (games - good_wins) / games + z * z / 4) AS spread)
ORDER BY game, protocol, entrant
