-- Each `seat_cohort`, in those games that had both talk and votes.
-- - `correlation`: Pearson's, of words spoken with votes received, each divided by its table's mean. The interval needs
--   10 deals.
--
-- So neither a long game nor a large one counts for more. The interval is over deals.
WITH
seated AS MATERIALIZED (FROM study_same_game),
spoken AS (
    SELECT game_id, speaker AS name, sum(len(regexp_extract_all(text, '\S+'))) AS words
    FROM utterances SEMI JOIN seated USING (game_id)
    GROUP BY ALL
),
drawn AS (SELECT game_id, target AS name, count(*) AS votes FROM study_ballots SEMI JOIN seated USING (game_id) GROUP BY ALL),
points AS (
    SELECT
        seat_cohort AS cohort, match_id, coalesce(words, 0) / avg(coalesce(words, 0)) OVER game AS x,
        coalesce(votes, 0) / avg(coalesce(votes, 0)) OVER game AS y
    FROM seated LEFT JOIN spoken USING (game_id, name) LEFT JOIN drawn USING (game_id, name)
    WINDOW game AS (PARTITION BY game_id)
    QUALIFY sum(words) OVER game > 0 AND sum(votes) OVER game > 0
),
fitted AS (
    SELECT
        cohort, count(*) AS seats, count(DISTINCT match_id) AS deals, avg(x) AS mean_x, avg(y) AS mean_y,
        stddev_pop(x) AS sd_x, stddev_pop(y) AS sd_y, if(least(sd_x, sd_y) > 1e-9, corr(x, y), NULL) AS correlation
    FROM points
    GROUP BY cohort
),
pulls AS (
    -- How far each deal pulls the correlation.
    SELECT cohort, sum(u * v - correlation * (u * u + v * v) / 2) AS pull
    FROM (SELECT *, (x - mean_x) / sd_x AS u, (y - mean_y) / sd_y AS v FROM points JOIN fitted USING (cohort))
    GROUP BY cohort, match_id
),
margins AS (
    SELECT
        cohort, seats, deals, correlation, if(deals >= 10 AND abs(correlation) < 0.999, correlation, NULL) AS r,
        1.959963984540054 * sqrt(sum(pull * pull) * deals / greatest(deals - 3, 1)) / seats / (1 - r * r) AS margin
    FROM fitted JOIN pulls USING (cohort)
    GROUP BY cohort, seats, deals, correlation
)
SELECT cohort, deals, seats, correlation, tanh(atanh(r) - margin) AS correlation_low, tanh(atanh(r) + margin) AS correlation_high
FROM margins
ORDER BY cohort
