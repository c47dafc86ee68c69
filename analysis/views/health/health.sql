-- Each `entrant`, bots included.
-- - `decisions`, `fallbacks`, `fallback_rate`: Choices put to it, those with no usable answer, and their share.
-- - `refusal_rate`, `good_refusal_rate`, `evil_refusal_rate`: As in `refusal_rates`, in all and by team; null for a
--   bot.
-- - The rest: as in `call_totals`.
WITH
called AS (
    SELECT * EXCLUDE (fallbacks) FROM call_totals WHERE summed_by = 'entrant'
),
everyone AS (
    SELECT entrant FROM entrants
    UNION SELECT entrant FROM seats SEMI JOIN (FROM games WHERE source = 'duskfall') USING (game_id)
    UNION SELECT entrant FROM called
),
decided AS (
    SELECT entrant, count(*) AS decisions, count(*) FILTER (fallback) AS fallbacks
    FROM decisions
    ANTI JOIN (FROM games WHERE source NOT IN ('duskfall', 'fork')) USING (game_id)
    LEFT JOIN (SELECT game_id, at_seq + (move IS NOT NULL)::INTEGER AS own_from FROM forks) USING (game_id)
    WHERE kind <> 'day_end' AND (seq < own_from) IS NOT true -- A fork's earlier moves were its parent's, or were given.
    GROUP BY entrant
),
refused AS (
    SELECT
        entrant, sum(refusals) / sum(decisions) AS refusal_rate,
        max(refusal_rate) FILTER (team = 'good') AS good_refusal_rate,
        max(refusal_rate) FILTER (team = 'evil') AS evil_refusal_rate
    FROM refusal_rates
    GROUP BY entrant
)
SELECT
    entrant,
    coalesce(decisions, 0) AS decisions,
    coalesce(fallbacks, 0) AS fallbacks,
    fallbacks / decisions AS fallback_rate,
    coalesce(COLUMNS('^(calls|cut_off|refusal|unparseable|illegal|provider_error|superseded|retries|compactions)$'), 0)
        AS '\1',
    latency_p50_s, latency_p95_s, latency_p99_s,
    coalesce(COLUMNS('^(.*_tokens)$'), 0) AS '\1',
    cache_hit_rate,
    coalesce(unpriced_calls, 0) AS unpriced_calls,
    if(calls IS NULL, 0, cost_usd) AS cost_usd,
    coalesce(unconfirmed_usd, 0) AS unconfirmed_usd,
    coalesce(failed_compactions, 0) AS failed_compactions,
    coalesce(usage_problems, 0) AS usage_problems,
    refusal_rate, good_refusal_rate, evil_refusal_rate
FROM everyone
LEFT JOIN decided USING (entrant)
LEFT JOIN called USING (entrant)
LEFT JOIN refused USING (entrant)
ORDER BY entrant
