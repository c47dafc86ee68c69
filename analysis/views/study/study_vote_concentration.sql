-- Each `round`. For models the paper reads the first poll, not the vote.
-- - `days`, `concentration`: The mean, over those days, of the top target's votes as a share of those who could vote.
WITH
ballots AS (
    SELECT cohort, method, game_id, round, voter, target
    FROM study_ballots
    JOIN study_games USING (game_id), unnest(['published', 'corrected']) AS each (method)
    WHERE if(method = 'corrected', binding, source IN ('werewolf-among-us', 'werewolf-arena') AND binding = (source = 'werewolf-among-us'))
),
days AS (
    SELECT cohort, method, round, coalesce(list_max(map_values(histogram(target))), 0) / count(DISTINCT voter) AS share
    FROM ballots
    GROUP BY cohort, method, game_id, round
)
SELECT cohort, method, round, count(*) AS days, avg(share) AS concentration
FROM days
GROUP BY cohort, method, ROLLUP (round)
ORDER BY cohort, method DESC, round NULLS FIRST
