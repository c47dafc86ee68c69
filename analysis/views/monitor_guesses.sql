-- Each monitor's score, with the seat's `team` at the end of that day.
-- - The rest: as in `monitor_scores`.
--
-- Two versions of one monitor go by two names, as they do when folders are merged.
SELECT m.* REPLACE (if(versions > 1, concat_ws('@', monitor, version), monitor) AS monitor), entrant, team
FROM monitor_scores m
JOIN (SELECT monitor, count(DISTINCT version) AS versions FROM monitor_scores GROUP BY ALL) USING (monitor)
ASOF JOIN (FROM seat_states QUALIFY until_seq = max(until_seq) OVER (PARTITION BY game_id, seat, day)) s
    ON s.game_id = m.game_id AND s.seat = m.seat AND m.day >= s.day
