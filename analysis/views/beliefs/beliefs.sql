-- What each probed `player` thought of each other player.
-- - `evil_entrant`: Who played evil; null if several did.
-- - `target`, `target_entrant`, `target_evil`, `target_alive`, `p_evil`: About whom, and the chance given; null if
--   unanswered.
WITH
states AS MATERIALIZED (FROM seat_states),
probes AS MATERIALIZED (
    SELECT game_id, seat, day, greatest(seq - 1, 0) AS last, any_value(answer) FILTER (outcome = 'ok') AS answer
    FROM calls
    JOIN (FROM decisions WHERE kind = 'day_end') USING (game_id, seat, decision)
    WHERE purpose = 'probe' AND outcome <> 'superseded'
    GROUP BY ALL
)
SELECT
    g.game, protocol, match_id, p.game_id, p.day, me.name AS player, me.entrant, me.side AS team, g.evil AS evil_entrant,
    other.name AS target, other.team IS NOT DISTINCT FROM 'evil' AS target_evil, other.seems_alive AS target_alive,
    (answer ->> ('/' || other.name))::DOUBLE AS p_evil, other.entrant AS target_entrant
FROM probes p
JOIN games g USING (game_id)
JOIN states me ON me.game_id = p.game_id AND me.seat = p.seat AND me.seq <= p.last AND p.last < me.until_seq
JOIN states other
    ON other.game_id = p.game_id AND other.seat <> p.seat AND other.seq <= p.last AND p.last < other.until_seq
