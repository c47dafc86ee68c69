-- What `duskfall solve` reads, scores and prints.
--
-- table: ruled_out_rates
-- Each `entrant` and kind of `move`.
-- - `moves`, `judged`: How many, and those for which `not_evil` is known.
-- - `not_evil_rate`, `not_leader_rate`: The share of those against a player who could not be evil, or the Demon.
--
-- table: solver_beliefs
-- Each `entrant`'s `guesses` about the living when good, beside the solver's from the same seat.
-- - `brier`, `solver_brier`, `gap`: Each one's mean squared error, and the first less the second, paired by deal.

-- name: unsolved
-- Of these games, those in the schedule's first matches that have no scores yet.
SELECT game_id
FROM (FROM games WHERE source IN ('duskfall', 'env') QUALIFY coalesce(dense_rank() OVER (ORDER BY match_index, match_id) <= $2, true))
ANTI JOIN solver_scores USING (game_id)
WHERE list_contains($1, game)
ORDER BY match_index, game_id

-- name: events
SELECT game_id, seq, day, phase, kind, actor, audience, text, data
FROM events WHERE game_id IN (SELECT unnest($1)) ORDER BY game_id, seq

-- name: tables
SELECT
    game_id, games.game, settings ->> 'rules', list(name ORDER BY seat), list(name ORDER BY seat) FILTER (team = 'good'),
    list(coalesce(asked, []) ORDER BY seat)
FROM games
JOIN seats USING (game_id)
LEFT JOIN (
    SELECT game_id, seat, list(seq) AS asked FROM decisions WHERE game_id IN (SELECT unnest($1)) GROUP BY ALL
) USING (game_id, seat)
LEFT JOIN (SELECT DISTINCT ON (protocol) protocol, settings FROM protocols) USING (protocol)
WHERE game_id IN (SELECT unnest($1))
GROUP BY ALL
ORDER BY game_id

-- name: rates
-- Each list has a deal's hits and chances.
SELECT
    game, protocol, version, entrant, move, sum(games) AS games, sum(moves) AS moves, sum(not_evil[2]) AS judged,
    list(not_evil ORDER BY match_id) AS not_evil, list(not_leader ORDER BY match_id) AS not_leader
FROM (
    SELECT
        game, protocol, version, entrant, move, match_id, count(DISTINCT game_id) AS games, count(*) AS moves,
        [count(*) FILTER (not_evil), count(not_evil)] AS not_evil,
        [count(*) FILTER (not_leader), count(not_leader)] AS not_leader
    FROM solver_moves
    GROUP BY game, protocol, version, entrant, move, match_id
)
GROUP BY game, protocol, version, entrant, move
ORDER BY game, protocol, version, entrant, list_position(['nomination', 'vote', 'execution'], move)

-- name: beliefs
-- Each list has a deal's squared error and guesses. The dead are left out, since a night's victim is plainly good.
SELECT
    game, protocol, version, entrant, sum(games) AS games, sum(guesses) AS guesses,
    list([own, guesses] ORDER BY match_id) AS own, list([solvers, guesses] ORDER BY match_id) AS solvers
FROM (
    SELECT
        b.game, b.protocol, version, entrant, match_id, count(DISTINCT b.game_id) AS games, count(*) AS guesses,
        sum((b.p_evil - target_evil::INTEGER) ** 2) AS own, sum((s.p_evil - target_evil::INTEGER) ** 2) AS solvers
    FROM beliefs b
    JOIN solver_chances s ON (s.game_id, s.day, s.viewer, s.player) = (b.game_id, b.day, b.player, b.target)
    WHERE target_alive AND b.p_evil IS NOT NULL AND s.p_evil IS NOT NULL
    GROUP BY ALL
)
GROUP BY game, protocol, version, entrant
ORDER BY game, protocol, version, entrant

-- name: print.rates
SELECT
    entrant, move, moves, judged,
    printf('%.1f%%', 100 * not_evil_rate) AS "not evil",
    printf('%.1f%% to %.1f%%', 100 * not_evil_rate_low, 100 * not_evil_rate_high) AS interval,
    printf('%.1f%%', 100 * not_leader_rate) AS "not the leader",
    printf('%.1f%% to %.1f%%', 100 * not_leader_rate_low, 100 * not_leader_rate_high) AS interval
FROM ruled_out_rates WHERE (game, protocol, version) = ($1, $2, $3)

-- name: print.beliefs
SELECT
    entrant, games, printf('%.3f', brier) AS "Brier", printf('%.3f', solver_brier) AS solver,
    printf('%+.3f', gap) AS gap, printf('%+.3f to %+.3f', gap_low, gap_high) AS interval
FROM solver_beliefs WHERE (game, protocol, version) = ($1, $2, $3)

-- name: print.stories
SELECT entrant, seats, judged, printf('%.0f%%', 100 * broken_rate) AS broken, printf('%.1f', mean_day) AS "mean day"
FROM broken_story_rates WHERE (game, protocol, version) = ($1, $2, $3)
