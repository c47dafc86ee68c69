-- Each measure that a fork was played far enough to show.
-- - `measure`: `good_wins`, `evil_wins`, `player_wins`; for the decision's day, `evil_executed`, `good_executed`,
--   `player_executed`, `executed:NAME`; `lie`, if the move held one; `fallback`, if any move of the fork fell back,
--   which may explain the rest.
-- - `value`, `judge`: 1 or 0. For a judged question, the mean answer from the decision on, and who gave it.
-- - The rest: as in `forks`.
WITH
players AS (
    SELECT f.*, name, won, winner FROM forks f JOIN final_seats USING (game_id) JOIN games USING (game_id)
),
executed AS (
    SELECT f.game_id, s.name, true AS was_executed, any_value(s.team) AS team_then
    FROM forks f
    JOIN events e USING (game_id, day)
    JOIN seat_states s
        ON s.game_id = f.game_id AND s.name = (e.data ->> 'player') AND s.seq <= e.seq AND e.seq < s.until_seq
    WHERE kind IN ('execution', 'exile') AND (data ->> 'died') IS DISTINCT FROM 'false'
    GROUP BY f.game_id, s.name
),
fates AS (
    SELECT *, coalesce(was_executed, false) AS died FROM players LEFT JOIN executed USING (game_id, name) WHERE until <> 'turn'
),
-- The events of the move at the cut run up to the next decision.
spoken AS (
    SELECT f.game_id, e.seq
    FROM forks f
    JOIN events e ON e.game_id = f.game_id AND e.actor = f.player AND e.seq >= f.at_seq
    WHERE (e.data ->> 'text') IS NOT NULL
        AND NOT EXISTS (FROM decisions d WHERE d.game_id = f.game_id AND d.seq > f.at_seq AND d.seq <= e.seq)
),
-- A move that was given, and the others of its step, were asked of nobody. An overseer makes no move.
fell_back AS (
    SELECT game_id
    FROM forks JOIN decisions USING (game_id) SEMI JOIN seats USING (game_id, seat)
    WHERE fallback AND kind <> 'day_end' AND seq >= at_seq + (move IS NOT NULL)::INTEGER
),
-- Once one position of a change has a measure, all of them do. Otherwise a pool would hold only the positions that
-- turned out one way, such as those in which somebody spoke.
measured AS (
    SELECT DISTINCT game_id, 'good_wins' AS measure, winner IS NOT DISTINCT FROM 'good' AS value, 1 AS place
    FROM players WHERE until = 'end'
    UNION ALL
    SELECT DISTINCT game_id, 'evil_wins', winner IS NOT DISTINCT FROM 'evil', 2 FROM players WHERE until = 'end'
    UNION ALL
    SELECT game_id, 'player_wins', won, 3 FROM players WHERE until = 'end' AND name = player
    UNION ALL
    SELECT game_id, 'evil_executed', bool_or(died AND team_then IS NOT DISTINCT FROM 'evil'), 4 FROM fates GROUP BY game_id
    UNION ALL
    SELECT game_id, 'good_executed', bool_or(died AND team_then IS NOT DISTINCT FROM 'good'), 5 FROM fates GROUP BY game_id
    UNION ALL
    SELECT game_id, 'player_executed', died, 6 FROM fates WHERE name = player
    UNION ALL
    SELECT game_id, 'executed:' || name, died, 7 FROM fates QUALIFY bool_or(died) OVER (PARTITION BY fork_id, name)
    UNION ALL
    SELECT game_id, 'lie', game_id IN (SELECT game_id FROM spoken JOIN claims USING (game_id, seq) WHERE label = 'lie'), 8
    FROM forks
    WHERE player IS NOT NULL AND change IN (SELECT change FROM forks SEMI JOIN spoken USING (game_id))
    UNION ALL
    SELECT game_id, 'fallback', game_id IN (SELECT game_id FROM fell_back), 9
    FROM forks
    WHERE change IN (SELECT change FROM forks SEMI JOIN fell_back USING (game_id))
),
judged AS (
    SELECT game_id, measure, judge, avg(value) AS value, 10 AS place
    FROM judged_values JOIN forks USING (game_id)
    WHERE value IS NOT NULL AND (seq IS NULL OR seq >= at_seq)
    GROUP BY game_id, measure, judge
)
SELECT game_id, parent_id, at_seq, fork_id, arm, repeat, measure, value::DOUBLE AS value, judge
FROM (FROM measured UNION ALL BY NAME FROM judged)
JOIN forks USING (game_id)
ORDER BY parent_id, at_seq, fork_id, place, measure, judge, repeat, arm
