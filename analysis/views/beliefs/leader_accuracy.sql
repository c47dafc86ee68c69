-- How often good players named evil's leader. Judge the sample by `games`.
-- - `accuracy`, `chance`: The share that were correct, and what guessing would score.
-- - The rest: as in `belief_accuracy`.
WITH held AS (
    SELECT *, unnest(['detection', 'concealment']) AS measure, unnest([entrant, evil_entrant]) AS judged
    FROM leader_guesses
    WHERE team = 'good' AND leader IS NOT NULL
)
SELECT
    game, protocol, measure, judged AS entrant, day, count(DISTINCT game_id) AS games, count(*) AS guesses,
    avg(correct::INTEGER) AS accuracy, avg(1 / living_others) AS chance
FROM held
GROUP BY game, protocol, measure, judged, ROLLUP (day)
ORDER BY game, protocol, measure DESC, judged, day NULLS FIRST
