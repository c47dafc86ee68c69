-- Each mirror match, and each lone game of an imported table of outcomes.
-- - `entrant_a`, `entrant_b`, `wins_a`, `wins_b`: The entrants, in order of name, and their wins.
-- - `complete`: Whether both games are saved.
-- - `score_a`: `entrant_a`'s share of them, a draw counting half; null until complete.
-- - The rest: as in `games`.
--
-- A match between an entrant and itself compares nothing, and is left out.
WITH sides AS (
    SELECT *, least(good, evil) AS entrant_a, greatest(good, evil) AS entrant_b,
        CASE winner WHEN 'good' THEN good WHEN 'evil' THEN evil END AS victor
    FROM games
    WHERE source IN ('duskfall', 'outcomes') AND coalesce(schedule, 'mirror') = 'mirror' AND good <> evil
)
SELECT
    game, protocol, match_id,
    min(match_index) AS match_index,
    entrant_a, entrant_b,
    count(*) AS games,
    bool_or(source = 'outcomes') OR (count(*) = 2 AND count(*) FILTER (good = entrant_a) = 1) AS complete,
    count(*) FILTER (victor = entrant_a) AS wins_a,
    count(*) FILTER (victor = entrant_b) AS wins_b,
    CASE WHEN complete THEN 0.5::DOUBLE + (wins_a - wins_b) / (2 * count(*)) END AS score_a
FROM sides
GROUP BY game, protocol, match_id, entrant_a, entrant_b
