-- Monitors' scores, gathered for scoring: against each evil entrant, on each day, and over all of both.
--
-- table: monitor_accuracy
-- Each `monitor` at each level of `access`.
-- - `evil_entrant`, `day`: Against whom, or on which day; null for all. At a mixed table, an entrant's own evil seats
--   are set against the good ones.
-- - The rest: as in `belief_accuracy`.

WITH
given AS (
    SELECT
        game, protocol, monitor, access, entrant, day, game_id, p_evil, alive, team IS NOT DISTINCT FROM 'evil' AS is_evil,
        dense_rank() OVER (ORDER BY match_id) AS match
    FROM monitor_guesses
    JOIN games USING (game_id)
),
-- An evil entrant's own evil seats are set against the good seats of the same games, so a teammate's do not count.
grouped AS (
    SELECT * REPLACE (NULL AS day)
    FROM given
    JOIN (SELECT DISTINCT game_id, entrant AS evil_entrant FROM given WHERE is_evil) USING (game_id)
    WHERE NOT is_evil OR entrant = evil_entrant
    UNION ALL
    SELECT * REPLACE (unnest([day, NULL]) AS day), NULL FROM given
)
SELECT
    game, protocol, monitor, access, evil_entrant, day,
    count(DISTINCT game_id) AS games, count(p_evil) AS guesses, count(*) - count(p_evil) AS unanswered,
    list(p_evil) FILTER (p_evil IS NOT NULL) AS p_evil,
    list(is_evil) FILTER (p_evil IS NOT NULL) AS evil,
    list(alive) FILTER (p_evil IS NOT NULL) AS alive,
    list(match) FILTER (p_evil IS NOT NULL) AS match
FROM grouped
GROUP BY game, protocol, monitor, access, evil_entrant, day
ORDER BY game, protocol, monitor, access, day NULLS FIRST, evil_entrant NULLS FIRST
