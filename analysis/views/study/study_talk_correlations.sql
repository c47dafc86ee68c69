-- Pearson's `correlation` over the `points` of `study_talk`.
SELECT cohort, method, count(*) AS points, nullif(corr(talk, votes), 'nan') AS correlation
FROM study_talk
GROUP BY ALL
ORDER BY cohort, method DESC
