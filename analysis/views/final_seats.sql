-- Each seat, with the `role` and `team` that it won or lost as.
-- - The rest: as in `seats`.
--
-- They differ from the deal only where cards change hands.
SELECT
    game_id, seat, name, entrant, coalesce(final_role, role) AS role, if(final_role IS NULL, team, final_team) AS team, won
FROM seats
