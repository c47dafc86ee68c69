-- Each nomination and yes vote by a good player, against a `nominee` on `nominee_team`.
-- - `move`: `nomination` or `vote`. A vote that executed has a second row, as `execution`.
-- - `not_evil`, `not_leader`: Whether the mover's own view had ruled that out; null if logic could not tell.
SELECT
    game, protocol, version, match_id, s.game_id, day, seq, moment AS move, me.name AS player, me.entrant,
    other.name AS nominee, other.team AS nominee_team, NOT can_be_evil AS not_evil, NOT can_be_leader AS not_leader
FROM solver_scores s
JOIN games USING (game_id)
JOIN seats other USING (game_id, seat)
JOIN seats me ON me.game_id = s.game_id AND me.seat = s.viewer
WHERE moment <> 'day_end'
ORDER BY s.game_id, seq, move DESC
