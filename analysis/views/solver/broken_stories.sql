-- Each evil seat.
-- - `days_judged`, `broke_on`: How many days logic could judge, and the first on which the public could prove it evil.
SELECT
    game, protocol, version, game_id, name AS player, entrant, role, count(can_be_good) AS days_judged,
    min(day) FILTER (NOT can_be_good) AS broke_on
FROM solver_scores
JOIN games USING (game_id)
JOIN seats USING (game_id, seat)
WHERE moment = 'day_end' AND viewer IS NULL AND team = 'evil'
GROUP BY ALL
ORDER BY game_id, player
