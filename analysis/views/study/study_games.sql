-- Each game, `finished` if its record is whole.
-- - The rest: as in `games`.
SELECT
    game_id, source, game,
    CASE source
        WHEN 'werewolf-among-us' THEN 'Humans'
        WHEN 'werewolf-arena' THEN 'Werewolf Arena'
        WHEN 'imported' THEN game
        ELSE 'Duskfall ' || game || ' ' || protocol || if(schedule = 'people', ' with people', '')
    END AS cohort,
    reason <> 'unfinished' AS finished, winner, days
FROM games
WHERE source NOT IN ('fork', 'env', 'outcomes')
