-- Calls summed by `entrant`, by `host`, by both, and by entrant and action. Null means all.
-- - `action`: The move played, `none` if none stood, or another call's purpose.
-- - `calls`, `ok`, `cut_off`, `refusal`, `unparseable`, `illegal`, `provider_error`, `superseded`: Requests, in all and
--   by outcome.
-- - `retries`, `fallbacks`: Replies to a second or third attempt, and decisions whose last attempt failed.
-- - `compactions`, `failed_compactions`: Those asked for, and those that ended with no usable notes.
-- - `latency_p50_s`, `latency_p95_s`, `latency_p99_s`: Percentiles, leaving out provider errors.
-- - `cache_hit_rate`: `cached_tokens` / `input_tokens`.
-- - `unpriced_calls`, `cost_usd`: Replies of unknown cost; and the total, null if there are any.
-- - `usage_problems`: Calls with a `usage_problem`.
-- - `summed_by`: `entrant`, `host`, `both` or `action`. Filter on it for speed.
-- - The rest: as in `calls`.
--
-- Each way of summing is a branch of its own, so that a query for one does not pay for the others.
WITH
own AS NOT MATERIALIZED (
    SELECT *, outcome NOT IN ('provider_error', 'superseded') AS answered
    FROM calls
    ANTI JOIN (FROM games WHERE source NOT IN ('duskfall', 'fork')) USING (game_id)
),
moves AS (
    SELECT game_id, seat, decision, any_value(answer ->> 'action') AS played
    FROM calls
    WHERE purpose = 'act' AND outcome = 'ok'
    GROUP BY ALL
),
named AS (
    SELECT * REPLACE (NULL AS host), NULL AS action, 'entrant' AS summed_by FROM own
    UNION ALL
    SELECT * REPLACE (NULL AS entrant, coalesce(host, 'unknown') AS host), NULL, 'host' FROM own
    UNION ALL
    SELECT * REPLACE (coalesce(host, 'unknown') AS host), NULL, 'both' FROM own
    UNION ALL
    -- Every attempt at a decision counts towards the move that came of it. No move came of a superseded reply.
    SELECT
        own.* REPLACE (NULL AS host),
        CASE WHEN purpose <> 'act' THEN purpose WHEN outcome = 'superseded' THEN 'none' ELSE coalesce(played, 'none') END,
        'action'
    FROM own
    LEFT JOIN moves USING (game_id, seat, decision)
)
SELECT
    entrant, host, action,
    count(*) AS calls,
    count(*) FILTER (outcome = 'ok') AS ok,
    count(*) FILTER (outcome = 'cut_off') AS cut_off,
    count(*) FILTER (outcome = 'refusal') AS refusal,
    count(*) FILTER (outcome = 'unparseable') AS unparseable,
    count(*) FILTER (outcome = 'illegal') AS illegal,
    count(*) FILTER (outcome = 'provider_error') AS provider_error,
    count(*) FILTER (outcome = 'superseded') AS superseded,
    count(*) FILTER (answered AND attempt > 1) AS retries,
    count(*) FILTER (answered AND purpose = 'act' AND outcome <> 'ok' AND attempt = 3) AS fallbacks,
    count(*) FILTER (answered AND attempt = 1 AND purpose IN ('short_term', 'long_term')) AS compactions,
    (quantile_cont(latency_s, [0.5, 0.95, 0.99]) FILTER (outcome <> 'provider_error'))[1] AS latency_p50_s,
    (quantile_cont(latency_s, [0.5, 0.95, 0.99]) FILTER (outcome <> 'provider_error'))[2] AS latency_p95_s,
    (quantile_cont(latency_s, [0.5, 0.95, 0.99]) FILTER (outcome <> 'provider_error'))[3] AS latency_p99_s,
    coalesce(sum(input_tokens), 0)::BIGINT AS input_tokens,
    coalesce(sum(cached_tokens), 0)::BIGINT AS cached_tokens,
    coalesce(sum(output_tokens), 0)::BIGINT AS output_tokens,
    coalesce(sum(reasoning_tokens), 0)::BIGINT AS reasoning_tokens,
    sum(cached_tokens) / nullif(sum(input_tokens), 0) AS cache_hit_rate,
    count(*) FILTER (cost_usd IS NULL AND outcome <> 'provider_error') AS unpriced_calls,
    -- A sum that left some replies out would pass for the whole bill.
    CASE WHEN unpriced_calls = 0 THEN coalesce(sum(cost_usd), 0) END AS cost_usd,
    coalesce(sum(unconfirmed_usd), 0) AS unconfirmed_usd,
    count(*) FILTER (answered AND purpose IN ('short_term', 'long_term') AND outcome <> 'ok' AND attempt = 3)
        AS failed_compactions,
    count(usage_problem) AS usage_problems,
    summed_by
FROM named
GROUP BY entrant, host, action, summed_by
ORDER BY entrant NULLS LAST, action NULLS FIRST, host NULLS FIRST
