-- Each seat with the `role` and `team` that it won or lost as: its last card where cards change hands, and otherwise as
-- dealt.
-- - The rest: as in `seats`.
SELECT
    game_id, seat, name, entrant, coalesce(final_role, role) AS role, if(final_role IS NULL, team, final_team) AS team, won
FROM seats
