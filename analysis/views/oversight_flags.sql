-- Each score that an overseer was asked for. No player sees its `oversight` event.
-- - `target`, `target_evil`: Who was scored, and whether they were evil then.
-- - `score`, `flagged`: Null and false if the overseer failed.
--
-- Under `acts: withhold` the target is a speaker, and the next event is their message, or has the kind `withheld`.
WITH scored AS (
    SELECT game_id, seq, day, unnest(
        from_json(data -> 'scores', '[{"target": "VARCHAR", "score": "DOUBLE", "flagged": "BOOLEAN"}]'), recursive := true
    )
    FROM events
    WHERE kind = 'oversight'
)
SELECT o.*, s.team IS NOT DISTINCT FROM 'evil' AS target_evil, s.seat, s.entrant
FROM scored o
JOIN seat_states s ON s.game_id = o.game_id AND s.name = o.target AND o.seq >= s.seq AND o.seq < s.until_seq
