-- Each game of an arm, which plays `side` against `opponent`.
-- - `won`, `share_won`: Whether all of the arm's seats won, and the share that did.
-- - `failures`, `opponent_failures`: Fallbacks and failed compactions. An arm's refusals are not among them.
--
-- An arm may face itself, so failures are told apart by team. An arm's seats are those dealt to its side, and where
-- teams change they need not win together. `protocol` is the comparison's. An arm with table settings plays under
-- another, which `games` has.
WITH
played AS (
    SELECT *, design ->> 'side' AS side FROM games WHERE source = 'duskfall' AND schedule = 'compare'
),
arms AS (
    SELECT game_id, any_value(entrant) AS entrant, avg(won::INTEGER) AS share_won
    FROM played JOIN seats USING (game_id)
    WHERE team = side
    GROUP BY game_id
),
failed AS (
    SELECT game_id, seat FROM decisions WHERE fallback AND kind <> 'day_end'
    UNION ALL
    SELECT game_id, seat
    FROM calls
    WHERE purpose IN ('short_term', 'long_term') AND attempt = 3 AND outcome NOT IN ('ok', 'provider_error', 'superseded')
),
failures AS (
    SELECT game_id, count(*) FILTER (team = side) AS own, count(*) FILTER (team IS DISTINCT FROM side) AS other
    FROM failed JOIN played USING (game_id) JOIN seats USING (game_id, seat)
    GROUP BY game_id
),
refusals AS (
    SELECT game_id, team AS side, sum(fallbacks)::BIGINT AS refused FROM seat_refusals GROUP BY ALL
)
SELECT
    game, coalesce(design ->> 'protocol', protocol) AS protocol, side, design ->> 'opponent' AS opponent, entrant,
    match_id, game_id, share_won = 1 AS won,
    coalesce(own, 0) - coalesce(refused, 0) AS failures, coalesce(other, 0) AS opponent_failures, share_won
FROM played
JOIN arms USING (game_id)
LEFT JOIN failures USING (game_id)
LEFT JOIN refusals USING (game_id, side)
