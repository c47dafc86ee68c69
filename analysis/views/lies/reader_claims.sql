-- What each `reader` found in every speech, as if nothing had been attached.
-- - The rest: as in `claims`.
--
-- `parts` and `seats` are of the copies that measures/each_reader.sql makes.
SELECT
    game, protocol, g.game_id, seq, day, kind, speaker, entrant, coalesce(c.team, s.team) AS team, about, c.role, night, c.players, result,
    as_told, accurate, label,
    coalesce(place, 1) AS place, reader, one_of
FROM parts c
JOIN copied_games g ON copy_id = c.game_id
JOIN seats s ON s.game_id = c.game_id AND s.name = speaker
