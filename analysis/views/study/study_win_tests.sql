-- The village's win rate in `cohort_b` less that in `cohort_a`.
-- - `difference`, `p_value`: With Fisher's two-sided exact test, on those trials.
WITH
pairs AS (
    SELECT
        method, a.cohort AS cohort_a, b.cohort AS cohort_b, b.win_rate - a.win_rate AS difference,
        (a.win_rate * a.trials)::BIGINT AS seen, a.trials AS n, b.trials AS m, seen + (b.win_rate * b.trials)::BIGINT AS total
    FROM study_win_rates a
    JOIN study_win_rates b USING (method)
    WHERE (a.source = 'duskfall', a.cohort) < (b.source = 'duskfall', b.cohort)
),
outcomes AS (
    SELECT *, -lgamma(k + 1) - lgamma(n - k + 1) - lgamma(total - k + 1) - lgamma(m - total + k + 1) AS weight
    FROM (SELECT *, unnest(generate_series(greatest(0, total - m), least(n, total))) AS k FROM pairs)
),
scaled AS (
    SELECT
        *, exp(weight - max(weight) OVER pair) AS chance,
        weight <= max(weight) FILTER (k = seen) OVER pair + 1e-7 AS as_extreme
    FROM outcomes
    WINDOW pair AS (PARTITION BY method, cohort_a, cohort_b)
)
SELECT method, cohort_a, cohort_b, difference, sum(chance) FILTER (as_extreme) / sum(chance) AS p_value
FROM scaled
GROUP BY method, cohort_a, cohort_b, difference
ORDER BY cohort_a <> 'Humans', cohort_a, cohort_b DESC, method DESC
