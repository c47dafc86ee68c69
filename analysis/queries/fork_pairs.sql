-- For each fork and measure, what the control and the treatment gave in each repeat that both finished.
-- A repeat is a match, so two folders may hold two plays of one. They share their dice, and make one unit.
--
-- table: fork_effects
-- Each `measure` and `judge` of each change at one position.
-- - `repeats`: How many have both arms finished.
-- - `control`, `treatment`, `difference`: Each arm's mean, and the second less the first. The interval is paired over
--   repeats, for one measure.
-- - `note`: Set if a judge labelled the row, which your own labels do not correct.
-- - The rest: as in `forks`.
--
-- table: pooled_fork_effects
-- Each `change` over all its `parents` and `positions`, with an interval over deals.
-- - The rest: as in `fork_effects`.

WITH paired AS (
    SELECT
        fork_id, measure, judge, repeat, min(place) AS place,
        any_value(value) FILTER (arm = 'treatment') AS treated, any_value(value) FILTER (arm = 'control') AS control
    FROM (SELECT *, row_number() OVER () AS place FROM fork_outcomes) JOIN games USING (game_id)
    GROUP BY fork_id, measure, judge, repeat, match_id
    HAVING count(*) = 2
),
repeats AS (
    SELECT fork_id, measure, judge, min(place) AS place, list([treated, control]) AS pairs
    FROM paired
    GROUP BY fork_id, measure, judge, repeat
)
SELECT
    game, protocol, seed, parent_id, at_seq, fork_id, player, until, move, seats, change, measure, judge,
    list(pairs) AS units
FROM repeats
JOIN (SELECT DISTINCT ON (fork_id) forks.*, seed FROM forks JOIN games USING (game_id) ORDER BY game_id) USING (fork_id)
GROUP BY game, protocol, seed, parent_id, at_seq, fork_id, player, until, move, seats, change, measure, judge
ORDER BY min(place)
