-- The `agreement` and Cohen's `kappa` of `labeller_a` and `labeller_b`, on the `utterances` that both labelled.
WITH shares AS (
    SELECT
        a.labeller AS labeller_a, b.labeller AS labeller_b, source, strategy, count(*) AS utterances,
        avg((a.given = b.given)::INTEGER) AS agreement, avg(a.given::INTEGER) AS by_a, avg(b.given::INTEGER) AS by_b
    FROM utterance_labels a
    JOIN utterance_labels b USING (game_id, seq, strategy)
    JOIN games USING (game_id)
    WHERE a.labeller < b.labeller
    GROUP BY ALL
)
SELECT * EXCLUDE (by_a, by_b), 1 - (1 - agreement) / nullif(by_a * (1 - by_b) + by_b * (1 - by_a), 0) AS kappa
FROM shares
ORDER BY ALL
