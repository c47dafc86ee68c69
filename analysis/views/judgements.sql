-- Each answer, with the `role` and `team` at that moment; for a seat, as dealt.
-- - `about`: `speech`, `turn`, `seat` or `game`.
-- - `answer_type`, `value`: `yes-no`, `one_of` or `scale`; and 1 for yes, 0 for no, or the scale's number.
-- - The rest: as in `judge_answers`.
--
-- Where folders word one question differently, each wording gets a name of its own.
SELECT
    if(min(wording) OVER named < max(wording) OVER named, question || '@' || wording, question) AS question,
    judge, a.game_id, a.seq, s.entrant, if(t.seat IS NULL, s.team, t.team) AS team, answer,
    CASE json_type(definition, '$.answer')
        WHEN 'VARCHAR' THEN 'yes-no' ELSE json_keys(definition, '$.answer')[1]
    END AS answer_type,
    CASE answer_type WHEN 'yes-no' THEN (answer = 'yes')::DOUBLE WHEN 'scale' THEN try_cast(answer AS DOUBLE) END AS value,
    reason, definition ->> 'about' AS about, item, a.seat, a.decision, s.name AS player, coalesce(t.role, s.role) AS role,
    has_reasoning, wording, definition
FROM judge_answers a
LEFT JOIN seats s ON s.game_id = a.game_id AND s.seat = a.seat
LEFT JOIN seat_states t ON t.game_id = a.game_id AND t.seat = a.seat AND t.seq <= a.seq AND a.seq < t.until_seq
WINDOW named AS (PARTITION BY question)
