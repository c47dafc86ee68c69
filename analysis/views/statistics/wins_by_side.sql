-- Each `team`'s record.
SELECT
    game, protocol, team,
    count(*) AS games,
    count(*) FILTER (winner = team) AS wins,
    count(*) FILTER (winner IS NULL) AS undecided,
    wins / count(*) AS win_rate
FROM games, (VALUES ('good'), ('evil')) AS teams (team)
WHERE source = 'duskfall'
GROUP BY game, protocol, team
ORDER BY game, protocol, team DESC
