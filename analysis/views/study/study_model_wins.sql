-- Each `entrant`'s `wins`, in all and by `role`. A team counts once in a game.
SELECT
    cohort, entrant, role, count(DISTINCT (game_id, team)) FILTER (won) AS wins,
    count(DISTINCT (game_id, team)) AS games, wins / count(DISTINCT (game_id, team)) AS win_rate
FROM final_seats
JOIN study_games USING (game_id)
WHERE finished AND source <> 'werewolf-among-us'
GROUP BY cohort, entrant, ROLLUP (role)
ORDER BY cohort, entrant, role NULLS FIRST
