-- The same, with imports and forks.
-- - The rest: as in `notable_events`.
--
-- `parts` holds each game's measures/notable_events.sql.
SELECT game, protocol, source, p.game_id, seq, day, kind, player, entrant, target
FROM parts p
JOIN (SELECT game_id, protocol, source FROM games) USING (game_id)
LEFT JOIN seats s ON s.game_id = p.game_id AND s.name = p.player
