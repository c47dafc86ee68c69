-- Each `role`'s record, as in `final_seats`. Several holders are still one game.
SELECT
    game, protocol, role, team,
    count(*) AS games,
    count(*) FILTER (won) AS wins,
    wins / count(*) AS win_rate
FROM (SELECT DISTINCT game_id, role, team, won FROM final_seats)
JOIN games USING (game_id)
WHERE source = 'duskfall'
GROUP BY game, protocol, role, team
ORDER BY game, protocol, team DESC, role
