-- Each seat, in the cohort of its talk.
--
-- People who played through Duskfall are kept apart.
SELECT game_id, name, if(human, replace(cohort, ' with people', ', people only'), cohort) AS cohort
FROM seats
JOIN study_games USING (game_id)
LEFT JOIN (SELECT DISTINCT entrant, human FROM entrants WHERE human) USING (entrant)
