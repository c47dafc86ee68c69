-- One game and protocol's figures, rounded and cut into tables that fit a terminal. `figures` holds the rows of
-- `leaderboard`, each with its `place` in the listing. cli/layouts.py takes the statements in this order.
SELECT
    component AS "group", rank, entrant, round(rating)::INTEGER AS rating,
    span(rating_low, rating_high) AS "95% interval",
    rank_best || if(rank_worst > rank_best, ' to ' || rank_worst, '') AS "rank range",
    round(elo)::INTEGER AS elo, matches, games, printf('%.2f', style_leak) AS "style leak"
FROM figures WHERE game = $1 AND protocol = $2 ORDER BY place;

SELECT
    entrant,
    round(good_rating)::INTEGER AS "as good",
    span(good_rating_low, good_rating_high) AS "95% interval",
    printf('%.0f%%', 100 * good_win_rate) AS won,
    round(evil_rating)::INTEGER AS "as evil",
    span(evil_rating_low, evil_rating_high) AS "95% interval",
    printf('%.0f%%', 100 * evil_win_rate) AS won
FROM figures WHERE game = $1 AND protocol = $2 ORDER BY place;

SELECT
    entrant, printf('%.2f%%', 100 * fallback_rate) AS fallbacks, failed_compactions AS "failed compactions",
    clean_matches AS "clean matches", round(clean_rating)::INTEGER AS "clean rating",
    coalesce(printf('%.4f', cost_per_game_usd), 'unknown') AS "USD a game"
FROM figures WHERE game = $1 AND protocol = $2
QUALIFY bool_or(fallback_rate > 0 OR failed_compactions > 0 OR cost_per_game_usd IS DISTINCT FROM 0) OVER ()
ORDER BY place;

SELECT
    a.place, a.entrant,
    list(CASE WHEN a.place = b.place THEN '.' WHEN h.matches > 0 THEN h.wins || '-' || h.losses END ORDER BY b.place)
        AS cells
FROM figures a
JOIN figures b USING (game, protocol)
LEFT JOIN head_to_head h
    ON h.game = a.game AND h.protocol = a.protocol AND h.entrant = a.entrant AND h.opponent = b.entrant
WHERE a.game = $1 AND a.protocol = $2
GROUP BY ALL ORDER BY a.place;

SELECT string_agg(entrant, ', ' ORDER BY entrant) AS who, message
FROM rating_warnings WHERE game = $1 AND protocol = $2
GROUP BY warning, message ORDER BY warning, who;

SELECT printf(
    'Playing good is worth %+d points (%+d to %+d)%s.', advantage::INTEGER, advantage_low::INTEGER,
    advantage_high::INTEGER, if(count(*) OVER () > 1, ' in group ' || component, '')
)
FROM side_advantage WHERE game = $1 AND protocol = $2 ORDER BY component;

SELECT entrant, treatment, value
FROM treatments JOIN figures USING (entrant) WHERE game = $1 AND protocol = $2 ORDER BY place, treatment
