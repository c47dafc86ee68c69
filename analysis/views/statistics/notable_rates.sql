-- Each `kind` of notable event, even one that never happened.
-- - `games_possible`, `games_with`, `rate`: Games that dealt its role, those in which it happened, and their share.
-- - `occurrences`: How many times in all.
WITH
dealt AS (
    SELECT game_id, list(role) AS roles FROM seats GROUP BY game_id
),
chances AS (
    SELECT
        game, protocol, kind,
        count(*) AS games,
        count(*) FILTER (role IS NULL OR list_contains(roles, role)) AS games_possible
    FROM games
    JOIN notable_kinds USING (game)
    LEFT JOIN dealt USING (game_id)
    WHERE source = 'duskfall'
    GROUP BY game, protocol, kind
),
seen AS (
    SELECT game, protocol, kind, count(*) AS times, count(DISTINCT game_id) AS games_seen
    FROM notable_events
    GROUP BY game, protocol, kind
)
SELECT
    game, protocol, kind, games, games_possible,
    coalesce(games_seen, 0) AS games_with,
    coalesce(times, 0) AS occurrences,
    games_with / nullif(games_possible, 0) AS rate
FROM chances
LEFT JOIN seen USING (game, protocol, kind)
ORDER BY game, protocol, kind
