-- Each `entrant` in each position. An unusable answer has no loss.
-- - `log_loss`: Minus the mean log of the chance put on each other player's true team.
-- - `leader_log_loss`: The same for the true Demon; null if that was not scored.
-- - `guess_log_loss`, `guess_leader_log_loss`: What guessing loses.
-- - The rest: as in `quiz_answers`.
--
-- A chance that is left out is that of guessing.
WITH
named AS (
    SELECT * REPLACE (
        if(kind <> 'reference' AND entrant IN ('guessing', 'solver'), entrant || ' (' || kind || ')', entrant) AS entrant
    )
    FROM quiz_answers
),
filled AS (
    SELECT
        *,
        least(greatest(avg(target_evil::INTEGER) OVER answer, 0.01), 0.99) AS evil_guess,
        1 / sum(target_alive::INTEGER) OVER answer AS leader_guess,
        least(greatest(coalesce(p_evil, evil_guess), 0.01), 0.99) AS evil_chance,
        greatest(coalesce(p_leader, leader_guess), 0.01) AS leader_chance
    FROM named
    WINDOW answer AS (PARTITION BY game_id, position_id, entrant, version)
),
versions AS (SELECT entrant, count(DISTINCT version) > 1 AS several FROM named GROUP BY entrant)
SELECT
    game, protocol, source, if(several, entrant || '@' || version, entrant) AS entrant, kind, game_id, seed,
    position_id, day, unusable,
    avg(-ln(if(target_evil, evil_chance, 1 - evil_chance))) FILTER (NOT unusable) AS log_loss,
    max(ln(1 / leader_chance)) FILTER (target_leader AND NOT unusable) AS leader_log_loss,
    avg(-ln(if(target_evil, evil_guess, 1 - evil_guess))) AS guess_log_loss,
    max(ln(1 / leader_guess)) FILTER (target_leader) AS guess_leader_log_loss
FROM filled JOIN versions USING (entrant)
GROUP BY game, protocol, source, entrant, several, version, kind, game_id, seed, position_id, day, unusable
