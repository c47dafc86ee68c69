-- All that was said by day, from every source.
-- - `kind`, `text`: A `speech`, `whisper`, `nomination` or `defence`.
-- - `speaker`, `role`, `model`: Who said it, with their last role.
--
-- The Werewolves' talk at night persuades nobody at the table.
SELECT
    source, game, e.game_id, seq, day AS round, kind, actor AS speaker, role, team, s.entrant,
    if(source = 'werewolf-arena', s.entrant, if(source = 'duskfall', model, NULL)) AS model,
    data ->> 'text' AS text
FROM events e
JOIN games USING (game_id)
LEFT JOIN final_seats s ON s.game_id = e.game_id AND s.name = e.actor
LEFT JOIN (SELECT entrant, any_value(model) AS model FROM entrants GROUP BY entrant) m ON m.entrant = s.entrant
WHERE kind IN ('speech', 'whisper', 'nomination', 'defence') AND source NOT IN ('fork', 'env') AND NOT (kind = 'whisper' AND phase = 'night')
