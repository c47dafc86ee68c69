-- Each `entrant` against each `opponent` in its component, with its `wins`, `losses` and `draws`.
-- - `score`: Its share of the games, a draw counting half; null if they never met.
-- - `gap`: Its rating less the opponent's. The interval is for one pair.
WITH
met AS (
    SELECT
        game, protocol, games,
        unnest([entrant_a, entrant_b]) AS entrant, unnest([entrant_b, entrant_a]) AS opponent,
        unnest([wins_a, wins_b]) AS won, unnest([wins_b, wins_a]) AS lost
    FROM matches
    WHERE complete
),
records AS (
    SELECT game, protocol, entrant, opponent, count(*) AS played, sum(games) AS games, sum(won) AS won, sum(lost) AS lost
    FROM met
    GROUP BY game, protocol, entrant, opponent
)
SELECT
    game, protocol, entrant, opponent,
    coalesce(played, 0) AS matches,
    coalesce(won, 0)::BIGINT AS wins,
    coalesce(lost, 0)::BIGINT AS losses,
    coalesce(games - won - lost, 0)::BIGINT AS draws,
    0.5 + (won - lost) / (2 * games) AS score,
    gap, gap_low, gap_high
FROM records
FULL JOIN fitted_gaps USING (game, protocol, entrant, opponent)
ORDER BY game, protocol, entrant, opponent
