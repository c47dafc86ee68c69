-- Each call, with its text. Filter with `game_id = '...'`, or every prompt is rebuilt.
-- - `system_prompt`, `user_prompt`, `request`: The messages exactly as sent, and the rest of the request as JSON.
-- - The rest: as in `calls`.
--
-- Every step is keyed by game and none is materialized, so a filter on game_id reaches the scans. A message with a
-- piece missing is null, never a shorter message.
WITH
pieces AS NOT MATERIALIZED (
    SELECT game_id, ids, unnest(ids) AS text_id, generate_subscripts(ids, 1) AS place
    FROM (
        SELECT game_id, system_texts AS ids FROM calls
        UNION
        SELECT game_id, user_texts FROM calls
    )
),
messages AS NOT MATERIALIZED (
    SELECT game_id, ids, string_agg(text, chr(10) ORDER BY place) AS message
    FROM pieces
    JOIN texts USING (game_id, text_id)
    GROUP BY game_id, ids
    HAVING count(text) = len(ids)
)
SELECT
    c.game_id, seat, entrant, decision, purpose, step, attempt, outcome, started_at,
    CASE WHEN len(system_texts) = 0 THEN '' ELSE s.message END AS system_prompt,
    CASE WHEN len(user_texts) = 0 THEN '' ELSE u.message END AS user_prompt,
    r.text AS request,
    reply, reasoning, answer
FROM calls c
LEFT JOIN messages s ON s.game_id = c.game_id AND s.ids = c.system_texts
LEFT JOIN messages u ON u.game_id = c.game_id AND u.ids = c.user_texts
LEFT JOIN texts r ON r.game_id = c.game_id AND r.text_id = c.request_text
