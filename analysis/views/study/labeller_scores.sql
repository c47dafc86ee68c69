-- Each `labeller`'s `precision`, `recall` and `f1` on the human test `utterances` of a `dataset`. A null `strategy` is
-- the mean of the six.
WITH
tested AS MATERIALIZED (
    SELECT * FROM utterance_labels JOIN origins USING (game_id) WHERE split = 'test'
),
counted AS (
    SELECT
        l.labeller, l.dataset, strategy, count(*) AS utterances, count(*) FILTER (l.given AND h.given) AS hits,
        count(*) FILTER (l.given) AS given, count(*) FILTER (h.given) AS due
    FROM tested l
    JOIN tested h USING (game_id, seq, strategy)
    WHERE h.labeller = 'human' AND l.labeller <> 'human'
    GROUP BY ALL
)
SELECT
    labeller, dataset, strategy, max(utterances) AS utterances, avg(hits / greatest(given, 1)) AS precision,
    avg(hits / greatest(due, 1)) AS recall, avg(2 * hits / greatest(given + due, 1)) AS f1
FROM counted
GROUP BY labeller, dataset, ROLLUP (strategy)
ORDER BY labeller, dataset DESC, strategy NULLS LAST
