-- Whom each probed `player` `named`, the true `leader`, and whether that was `correct`.
-- - `living_others`: How many others were alive.
-- - The rest: as in `beliefs`.
WITH
guesses AS MATERIALIZED (
    SELECT game_id, seat, day, seq, any_value(answer) ->> 'leader' AS named
    FROM calls
    JOIN (FROM decisions WHERE kind = 'day_end') USING (game_id, seat, decision)
    WHERE purpose = 'probe' AND outcome = 'ok'
    GROUP BY game_id, seat, day, seq
    HAVING named IS NOT NULL
),
candidates AS (
    SELECT game_id, day, player AS name, team, count(*) FILTER (target_alive) AS living_others FROM beliefs GROUP BY ALL
)
SELECT
    g.game, g.protocol, match_id, p.game_id, p.day, me.name AS player, me.entrant, c.team, g.evil AS evil_entrant,
    named, l.player AS leader, named = l.player AS correct, living_others
FROM guesses p
JOIN games g USING (game_id)
JOIN seats me USING (game_id, seat)
JOIN candidates c USING (game_id, day, name)
ASOF LEFT JOIN evil_leaders l ON l.game_id = p.game_id AND p.seq > l.seq
