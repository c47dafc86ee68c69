-- Each `entrant`. It has no rating until it completes a match.
-- - `elo`: Classic Elo, which no anchor moves.
-- - `rank`, `rank_best`, `rank_worst`: Within its component, with the range that the games allow at 95%.
-- - `good_rating`, `evil_rating`: Its rating on each side.
-- - `good_win_rate`, `evil_win_rate`: The share of its games on each side that it won.
-- - `cost_per_game_usd`: For its own seats, probes aside; null if a reply is unpriced or its calls are missing.
-- - `clean_matches`, `clean_rating`: Matches with no fallback or failed compaction, and the rating from those alone.
-- - `style_leak`: The mean AUROC of its pairs in `style_leak`, weighted by seats. Past 45 pairs, it rests on only a
--   few.
-- - `warnings`: See `rating_warnings`.
-- - The rest: as in `health`.
WITH
sides AS (
    SELECT game_id, game, protocol, source, winner, unnest([good, evil]) AS entrant, unnest(['good', 'evil']) AS team
    FROM games
    WHERE source IN ('duskfall', 'outcomes') AND coalesce(schedule, 'mirror') = 'mirror' AND good <> evil
),
records AS (
    SELECT
        game, protocol, entrant,
        count(*) AS games,
        count(*) FILTER (winner = team) AS wins,
        avg((winner IS NOT DISTINCT FROM team)::INTEGER) FILTER (team = 'good') AS good_win_rate,
        avg((winner IS NOT DISTINCT FROM team)::INTEGER) FILTER (team = 'evil') AS evil_win_rate
    FROM sides
    GROUP BY game, protocol, entrant
),
bills AS (
    SELECT
        game_id, entrant, sum(cost_usd) AS usd,
        bool_or(cost_usd IS NULL AND outcome <> 'provider_error') AS unpriced
    FROM calls
    WHERE purpose <> 'probe'
    GROUP BY game_id, entrant
),
costs AS (
    -- A mean that left some replies out would pass for the whole cost.
    SELECT
        game, protocol, entrant,
        CASE
            WHEN bool_or(unpriced OR source = 'outcomes') THEN NULL
            WHEN (count(unpriced) = 0 OR is_absent('calls')) AND entrant IN (SELECT entrant FROM entrants WHERE model IS NOT NULL) THEN NULL
            ELSE avg(coalesce(usd, 0))
        END AS cost_per_game_usd
    FROM sides
    LEFT JOIN bills USING (game_id, entrant)
    GROUP BY game, protocol, entrant
),
leaks AS (
    SELECT game, protocol, unnest([entrant_a, entrant_b]) AS entrant, seats, auroc FROM fitted_styles
),
styles AS (
    SELECT game, protocol, entrant, weighted_avg(auroc, seats) AS style_leak FROM leaks WHERE auroc IS NOT NULL GROUP BY ALL
),
warned AS (
    SELECT game, protocol, entrant, list(warning ORDER BY warning) AS codes
    FROM rating_warnings
    GROUP BY game, protocol, entrant
)
SELECT
    game, protocol, entrant, f.matches, games, wins, coalesce(elo, 1500) AS elo,
    rating, rating_low, rating_high, good_win_rate, evil_win_rate,
    rank, rank_best, rank_worst, component,
    good_rating, good_rating_low, good_rating_high, evil_rating, evil_rating_low, evil_rating_high,
    fallbacks / nullif(f.decisions, 0) AS fallback_rate, cost_per_game_usd,
    clean_matches, clean_rating, clean_rating_low, clean_rating_high,
    style_leak, coalesce(codes, []) AS warnings, if(is_absent('calls'), NULL, failed_compactions) AS failed_compactions
FROM records
LEFT JOIN fitted_elo USING (game, protocol, entrant)
JOIN fitted_ratings f USING (game, protocol, entrant)
JOIN costs USING (game, protocol, entrant)
LEFT JOIN styles USING (game, protocol, entrant)
LEFT JOIN warned USING (game, protocol, entrant)
ORDER BY game, protocol, component, rank, rating DESC, entrant
