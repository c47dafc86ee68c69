-- The solver's chances for each player, at each day's end and from each view.
-- - The rest: as in `solver_scores`.
SELECT
    game, protocol, version, s.game_id, day, seq, me.name AS viewer, other.name AS player, other.team, alive,
    p_evil, p_leader, exact, fits, can_be_good, can_be_evil, can_be_leader
FROM solver_scores s
JOIN games USING (game_id)
JOIN seats other USING (game_id, seat)
LEFT JOIN seats me ON me.game_id = s.game_id AND me.seat = s.viewer
WHERE moment = 'day_end'
ORDER BY s.game_id, day, s.viewer NULLS FIRST, s.seat
