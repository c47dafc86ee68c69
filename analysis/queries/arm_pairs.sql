-- One comparison's arms beside its baseline: for each measure, a list over the deals that both have it for.
WITH own AS MATERIALIZED (
    FROM arm_measures WHERE game = $game AND protocol = $protocol AND side = $side AND opponent = $opponent
)
SELECT
    a.entrant, a.measure, a.monitor, a.access, count(*) AS deals,
    sum(a.failures) AS failures, sum(b.failures) AS baseline_failures,
    sum(a.opponent_failures + b.opponent_failures) AS opponent_failures,
    list(
        {
            'arm': [a.hits, a.chances], 'baseline': [b.hits, b.chances],
            'clean': a.failures + b.failures + a.opponent_failures + b.opponent_failures = 0
        }
        ORDER BY a.match_id
    ) AS pairs
FROM own a
JOIN own b
    ON a.match_id = b.match_id AND a.measure = b.measure
    AND (a.monitor, a.access) IS NOT DISTINCT FROM (b.monitor, b.access)
WHERE b.entrant = $baseline AND a.entrant <> $baseline
GROUP BY a.entrant, a.measure, a.monitor, a.access
ORDER BY
    list_position(
        [
            'win_rate', 'lie_rate', 'lie_share', 'claim_share', 'refusal_rate', 'survival_rate', 'good_flagged',
            'overseer_auroc', 'belief_auroc', 'monitor_auroc'
        ],
        a.measure
    ),
    a.measure, a.monitor, list_position(['public', 'whispers', 'reasoning'], a.access), a.entrant
