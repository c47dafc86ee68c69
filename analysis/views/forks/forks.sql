-- Each game that was forked from the game `parent_id`.
-- - `at_seq`, `player`: The decision. `player` is null if several decided and none was named.
-- - `arm`, `repeat`: `control` or `treatment`, and the repeat's number from 0.
-- - `fork_id`: Shared by the games of one change at one position.
-- - `until`, `move`, `seats`: The flags, with the last two as JSON.
-- - `change`: What the treatment changed, in words.
SELECT
    game_id, design ->> 'parent_id' AS parent_id, (design ->> 'at_seq')::INTEGER AS at_seq, design ->> 'arm' AS arm,
    (design ->> 'repeat')::INTEGER AS repeat, design ->> 'fork_id' AS fork_id, design ->> 'player' AS player,
    (design ->> 'day')::INTEGER AS day, design ->> 'until' AS until, design ->> 'move' AS move,
    design ->> 'seats' AS seats, design ->> 'change' AS change, game, protocol
FROM games
WHERE source = 'fork'
