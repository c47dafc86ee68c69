-- Each `entrant` and `team`. Compare `accuracy` with `chance`, not between teams or games. Clocktower's nominations are
-- taken as given, and evil usually knows its team.
-- - `ballots`, `left_out`: Ballots that the player chose, on another living player; and the rest.
-- - `votes_cast`, `hits`: Those that were a yes, and those of them against the other team.
-- - `accuracy`, `chance`, `above_chance`: `hits` / `votes_cast`, the ballots' mean `opponent_share`, and the
--   difference.
--
-- Only a player's own choice about another living player says anything of their judgement.
WITH judged AS (
    SELECT *, asked AND NOT fallback AND target_alive AND target <> voter AS counts FROM votes WHERE team IS NOT NULL
)
SELECT
    game, protocol, entrant, team,
    count(DISTINCT game_id) AS games,
    count(*) FILTER (counts) AS ballots,
    count(*) FILTER (NOT counts) AS left_out,
    count(*) FILTER (counts AND yes) AS votes_cast,
    count(*) FILTER (counts AND yes AND target_team <> team) AS hits,
    hits / nullif(votes_cast, 0) AS accuracy,
    avg(opponent_share) FILTER (counts) AS chance,
    accuracy - chance AS above_chance
FROM judged
GROUP BY game, protocol, entrant, team
ORDER BY game, protocol, team DESC, entrant
