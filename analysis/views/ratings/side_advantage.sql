-- Each `component`.
-- - `good_score`: Good's share of the games, a draw counting half.
-- - `advantage`: The rating points that playing good is worth.
SELECT
    game, protocol, g.matches, good_points / g.games AS good_score,
    advantage, advantage_low, advantage_high, component
FROM fitted_groups g
ORDER BY game, protocol, component
