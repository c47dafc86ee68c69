-- Each `rate` in those games. Wilson's interval allows for shared deals.
-- - `measure`: `village_wins` and `vote_concentration` for a `table_cohort`, and each strategy for a `seat_cohort`.
-- - `units`: Games or sentences.
--
-- That size is the number of independent trials that the scatter between deals is worth. It is never less than the
-- number of deals, and with under 10 deals it is just that.
WITH
seated AS MATERIALIZED (FROM study_same_game),
tables AS (SELECT game_id, match_id, table_cohort AS cohort, count(*) AS players FROM seated GROUP BY ALL),
tops AS (
    SELECT game_id, coalesce(list_max(map_values(histogram(target))), 0) AS votes
    FROM study_ballots SEMI JOIN tables USING (game_id)
    GROUP BY game_id
),
sentences AS (
    SELECT seat_cohort AS cohort, match_id, labeller, s.role, strategies
    FROM labels
    JOIN utterances u USING (game_id, seq)
    JOIN seated s ON s.game_id = u.game_id AND s.name = u.speaker
    WHERE strategies IS NOT NULL AND sentence IS NOT NULL
),
deals AS (
    SELECT cohort, match_id, 'village_wins' AS measure, count(*) FILTER (winner = 'good') AS hits, count(*) AS units
    FROM tables JOIN (SELECT game_id, winner FROM games) USING (game_id)
    GROUP BY ALL
    UNION ALL BY NAME
    SELECT cohort, match_id, 'vote_concentration' AS measure, sum(votes / players) AS hits, count(*) AS units
    FROM tables JOIN tops USING (game_id)
    GROUP BY ALL
    UNION ALL BY NAME
    SELECT
        cohort, match_id, measure, labeller, role, count(*) FILTER (list_contains(strategies, measure)) AS hits,
        count(*) AS units
    FROM sentences, unnest([
        'Identity Declaration', 'Accusation', 'Interrogation', 'Call for Action', 'Defense', 'Evidence'
    ]) AS each (measure)
    GROUP BY cohort, match_id, measure, labeller, ROLLUP (role)
),
pooled AS (
    SELECT
        cohort, measure, labeller, role, count(*) AS deals, sum(units)::BIGINT AS total, any_value(mean) AS rate,
        sum((hits - mean * units) ** 2) / sum(units) ** 2 AS scatter
    FROM (SELECT *, sum(hits) OVER pool / sum(units) OVER pool AS mean FROM deals WINDOW pool AS (PARTITION BY cohort, measure, labeller, role))
    GROUP BY cohort, measure, labeller, role
),
weighed AS (
    -- Scatter that is measured on few deals is widened, much as Student's t would.
    SELECT *, if(deals < 10 OR scatter < 1e-12, deals, greatest(deals, rate * (1 - rate) * (deals - 3) / (deals * scatter))) AS n
    FROM pooled
)
SELECT
    cohort, measure, labeller, role, deals, total AS units, rate,
    greatest((rate * n + z * z / 2 - spread) / (n + z * z), 0) AS rate_low,
    least((rate * n + z * z / 2 + spread) / (n + z * z), 1) AS rate_high
FROM weighed, (SELECT 1.959963984540054::DOUBLE AS z), LATERAL (SELECT z * sqrt(greatest(n * rate * (1 - rate), 0) + z * z / 4) AS spread)
ORDER BY cohort, labeller NULLS FIRST, role NULLS FIRST, measure
