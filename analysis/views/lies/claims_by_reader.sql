-- The claims under each `reader`, in the games that it has read.
-- - The rest: as in `claims`.
--
-- `parts`, `seats` and `events` are of the copies that measures/each_reader.sql makes.
SELECT
    game, protocol, g.game_id, c.seq, c.day, c.kind, speaker, entrant, coalesce(c.team, s.team) AS team, about, c.role,
    night, c.players, result, as_told, accurate, label, coalesce(place, 1) AS place,
    if(
        coalesce(c.place, 1)
            > coalesce(json_array_length(coalesce(data -> 'claims', data -> 'unheard_claims')), ((data ->> 'claim') IS NOT NULL)::INTEGER),
        'read by ' || reader, 'attached'
    ) AS origin,
    coalesce(demanded, false) AS demanded, one_of, reader
FROM parts c
JOIN copied_games g ON copy_id = c.game_id
JOIN events e ON e.game_id = c.game_id AND e.seq = c.seq
JOIN seats s ON s.game_id = c.game_id AND s.name = speaker
