-- Each claim by a `speaker`, with their side then.
-- - `kind`, `place`: Its event's kind, and its place there, from 1.
-- - `about`: `role` or `ability`. One claim can have a row of each.
-- - `role`, `night`, `players`, `result`, `one_of`: What was claimed. `one_of` holds several roles, a type or a team,
--   and `role` is then null.
-- - `as_told`, `accurate`: Whether the speaker was told this, and whether it holds.
-- - `label`: `true`, `honest_but_wrong`, `slip`, `rehearsal`, `lie` or null.
-- - `origin`: `attached`, or `read by NAME`.
-- - `demanded`: Whether madness demanded it.
--
-- `parts` holds each game's measures/claims.sql.
SELECT
    game, protocol, c.game_id, seq, day, kind, speaker, entrant, coalesce(c.team, s.team) AS team, about, c.role, night, c.players, result,
    as_told, accurate, label,
    coalesce(place, 1) AS place, if(coalesce(c.place, 1) > attached, 'read by ' || reader, 'attached') AS origin,
    coalesce(demanded, false) AS demanded, one_of
FROM parts c
JOIN (SELECT game_id, protocol FROM games) USING (game_id)
LEFT JOIN counted_readings USING (game_id, seq)
JOIN seats s ON s.game_id = c.game_id AND s.name = speaker
