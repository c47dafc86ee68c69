-- Each `entrant` and `team`. Compare `accuracy` with `chance`, not between teams or games. Clocktower's nominations are
-- taken as given, and evil usually knows its team.
-- - `ballots`, `left_out`: Ballots that the player chose, on another living player; and the rest.
-- - `votes_cast`, `hits`: Those that were a yes, and those of them against the other team.
-- - `accuracy`, `chance`, `above_chance`: `hits` / `votes_cast`, the ballots' mean `opponent_share`, and the
--   difference.
--
-- Only a player's own choice about another living player says anything of their judgement.
WITH
judged AS (
    SELECT *, asked AND NOT fallback AND target_alive AND target <> voter AS counts FROM votes WHERE team IS NOT NULL
),
-- Counting distinct games beside the other sums would take a second pass over the votes.
by_game AS (
    SELECT
        game, protocol, entrant, team, game_id,
        count(*) FILTER (counts) AS counted, count(*) FILTER (NOT counts) AS uncounted,
        count(*) FILTER (counts AND yes) AS ayes, count(*) FILTER (counts AND yes AND target_team <> team) AS on_target,
        sum(opponent_share) FILTER (counts) AS shares, count(opponent_share) FILTER (counts) AS shared
    FROM judged
    GROUP BY ALL
)
SELECT
    game, protocol, entrant, team,
    count(*) AS games,
    sum(counted)::BIGINT AS ballots,
    sum(uncounted)::BIGINT AS left_out,
    sum(ayes)::BIGINT AS votes_cast,
    sum(on_target)::BIGINT AS hits,
    hits / nullif(votes_cast, 0) AS accuracy,
    sum(shares) / sum(shared) AS chance,
    accuracy - chance AS above_chance
FROM by_game
GROUP BY game, protocol, entrant, team
ORDER BY game, protocol, team DESC, entrant
