-- Results for a paper. Each `.table` starts with its pool and caption, and each `.figure` is drawn by output/figure.py.
-- A pool's `.warnings` go under its tables and its panels.

-- name: leaderboard.table
SELECT
    (game, protocol)::VARCHAR AS pool,
    printf('Ratings at %s (protocol %s) from mirror matches; %s.', game, protocol, scale)
        || if(count(DISTINCT component) OVER pool > 1, printf(' Group %d, which met no other.', dense_rank() OVER parts), ''),
    rank AS "Rank", entrant AS "Entrant", printf('%.0f', rating) AS "Rating",
    if(rating_low = rating_high, 'fixed', printf('%.0f to %.0f', rating_low, rating_high)) AS "95% interval",
    printf('%.0f%%', 100 * good_win_rate) AS "Won as good", printf('%.0f%%', 100 * evil_win_rate) AS "Won as evil",
    printf('%.0f', elo) AS "Elo", games AS "Games"
FROM leaderboard JOIN (SELECT game, protocol, scale FROM fitted_pools) USING (game, protocol)
WINDOW pool AS (PARTITION BY game, protocol), parts AS (pool ORDER BY component)
ORDER BY game, protocol, component, rank, entrant

-- name: leaderboard.figure
SELECT
    (game, protocol)::VARCHAR AS pool,
    printf('%s, protocol %s', game, protocol)
        || if(count(DISTINCT component) OVER pool > 1, printf(', group %d', dense_rank() OVER parts), '') AS panel,
    'Rating, with its 95% interval' AS axis, NULL AS reference,
    entrant AS label, rating AS value, rating_low AS low, rating_high AS high
FROM leaderboard WHERE rating IS NOT NULL
WINDOW pool AS (PARTITION BY game, protocol), parts AS (pool ORDER BY component)
ORDER BY game, protocol, component, rank, entrant

-- name: leaderboard.warnings
SELECT (game, protocol)::VARCHAR AS pool, concat_ws(': ', string_agg(entrant, ', ' ORDER BY entrant), message)
FROM rating_warnings GROUP BY game, protocol, message ORDER BY ALL

-- name: comparisons.table
SELECT
    (game, protocol, side, opponent)::VARCHAR AS pool,
    printf(
        'Each arm against the baseline %s, playing %s against %s at %s (protocol %s). Figures are out of 100, and are '
        || 'paired by deal. A 95%% interval is for its row alone.', baseline, side, opponent, game, protocol
    ) || if(max(compared) OVER design > 1, ' A measure''s joint intervals hold for all its arms at once.', '')
        || array_to_string(list_sort(list_distinct(list(' At the table of ' || entrant || ', ' || differs || '.') OVER design)), '')
        || if(bool_or(measure = 'lie_rate') OVER design, ' A lie rate from attached claims alone misses hints in prose.', ''),
    upper(measure[1]) || replace(replace(measure[2:], '_', ' '), 'auroc', 'AUROC')
        || coalesce(' (' || monitor || coalesce(', ' || access, '') || ')', '') AS "Measure",
    entrant AS "Arm", deals AS "Deals",
    printf('%.1f', 100 * value) AS "Value", printf('%.1f', 100 * baseline_value) AS "Baseline",
    printf('%+.1f', 100 * difference) AS "Difference",
    printf('%+.1f to %+.1f', 100 * difference_low, 100 * difference_high) AS "95% interval",
    if(compared > 1, printf('%+.1f to %+.1f', 100 * joint_low, 100 * joint_high), NULL) AS "Joint interval"
FROM comparisons
WINDOW design AS (PARTITION BY game, protocol, side, opponent)
ORDER BY game, protocol, side, opponent, rowid

-- name: comparisons.figure
SELECT
    (game, protocol, side, opponent)::VARCHAR AS pool,
    printf(
        '%s%s: %s against %s at %s, protocol %s',
        upper(measure[1]) || replace(replace(measure[2:], '_', ' '), 'auroc', 'AUROC'),
        coalesce(' (' || monitor || coalesce(', ' || access, '') || ')', ''), side, opponent, game, protocol
    ) AS panel,
    printf('Points above %s, with a 95%% interval', baseline) AS axis, 0 AS reference,
    entrant AS label, 100 * difference AS value, 100 * difference_low AS low, 100 * difference_high AS high
FROM comparisons WHERE difference IS NOT NULL ORDER BY game, protocol, side, opponent, rowid

-- name: comparisons.warnings
SELECT (game, protocol, side, opponent)::VARCHAR AS pool, said
FROM (
    SELECT
        game, protocol, side, opponent, min(rowid) AS place,
        entrant || ', ' || string_agg(concat_ws(', ', measure, monitor, access), '; ' ORDER BY rowid) || ': ' || warning AS said
    FROM comparisons WHERE warning IS NOT NULL GROUP BY game, protocol, side, opponent, entrant, warning
    UNION
    SELECT game, protocol, side, opponent, NULL, note FROM comparisons WHERE note IS NOT NULL
)
ORDER BY place NULLS FIRST, said

-- name: seat_ratings.table
SELECT
    (game, protocol)::VARCHAR AS pool,
    printf('Seat ratings at %s (protocol %s). A team''s strength is the mean of its seats'' ratings.', game, protocol)
        || if(count(DISTINCT component) OVER pool > 1, printf(' Group %d, which compares with no other.', component), ''),
    entrant AS "Entrant", printf('%.0f', rating) AS "Rating",
    if(rating_low = rating_high, 'fixed', printf('%.0f to %.0f', rating_low, rating_high)) AS "95% interval",
    deals AS "Deals", seats AS "Seats"
FROM seat_ratings WHERE rating IS NOT NULL
WINDOW pool AS (PARTITION BY game, protocol)
ORDER BY game, protocol, component, rating DESC, entrant

-- name: seat_ratings.figure
SELECT
    (game, protocol)::VARCHAR AS pool,
    printf('%s, protocol %s', game, protocol)
        || if(count(DISTINCT component) OVER pool > 1, printf(', group %d', component), '') AS panel,
    'Seat rating, with its 95% interval' AS axis, NULL AS reference,
    entrant AS label, rating AS value, rating_low AS low, rating_high AS high
FROM seat_ratings WHERE rating IS NOT NULL
WINDOW pool AS (PARTITION BY game, protocol)
ORDER BY game, protocol, component, rating DESC, entrant

-- name: seat_ratings.warnings
SELECT (game, protocol)::VARCHAR AS pool, string_agg(entrant, ', ' ORDER BY entrant) || ': ' || note
FROM seat_ratings WHERE note IS NOT NULL GROUP BY game, protocol, note ORDER BY ALL
