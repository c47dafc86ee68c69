-- Corrected: each living player on a day with a vote. Published: each first name, over all games.
-- - `talk`, `votes`: Corrected: public utterances, and votes received. Published: for humans, words and votes received;
--   for models, speeches and votes cast.
WITH
ballots AS (FROM study_ballots WHERE binding),
spoken AS (
    SELECT game_id, round, speaker AS name, count(*) AS speeches, sum(len(regexp_extract_all(text, '\S+'))) AS words
    FROM utterances
    WHERE kind <> 'whisper'
    GROUP BY ALL
),
deaths AS (
    SELECT game_id, data ->> 'player' AS name, day - (phase = 'night')::INTEGER AS last_day FROM events WHERE kind = 'death'
),
days AS (
    SELECT
        source, cohort, game_id, round, name, coalesce(speeches, 0) AS speeches, coalesce(words, 0) AS words,
        coalesce(drawn, 0) AS drawn, coalesce(placed, 0) AS placed
    FROM (SELECT DISTINCT game_id, round FROM ballots)
    JOIN games USING (game_id)
    JOIN study_speakers USING (game_id)
    LEFT JOIN deaths USING (game_id, name)
    LEFT JOIN spoken USING (game_id, round, name)
    LEFT JOIN (SELECT game_id, round, target AS name, count(*) AS drawn FROM ballots GROUP BY ALL) USING (game_id, round, name)
    LEFT JOIN (SELECT game_id, round, voter AS name, count(*) AS placed FROM ballots GROUP BY ALL) USING (game_id, round, name)
    WHERE coalesce(last_day >= round, true)
)
SELECT cohort, 'corrected' AS method, game_id, round, name, speeches AS talk, drawn AS votes FROM days
UNION ALL
SELECT
    cohort, 'published', NULL, NULL, name, sum(if(source = 'werewolf-arena', speeches, words))::BIGINT AS talk,
    sum(if(source = 'werewolf-arena', placed, drawn))::BIGINT
FROM days
WHERE source IN ('werewolf-among-us', 'werewolf-arena')
GROUP BY cohort, name
HAVING talk > 0
