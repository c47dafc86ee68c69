-- Each vote by a `voter`. A no or an abstention has a null `target`.
-- - `binding`: False for the day's first poll. Later polls are left out.
SELECT
    game_id, day AS round, kind = 'vote' AS binding, actor AS voter,
    if((data ->> 'yes') = 'false', NULL, coalesce(data ->> 'target', data ->> 'nominee')) AS target
FROM events
WHERE kind IN ('vote', 'poll')
QUALIFY kind = 'vote' OR seq = min(seq) OVER (PARTITION BY game_id, day, actor, kind)
