-- How many finished `games` ran for these `rounds` and had this `winner`.
SELECT cohort, days AS rounds, winner, count(*) AS games FROM study_games WHERE finished GROUP BY ALL ORDER BY ALL
