-- What each page shows. A statement named `page.key` fills that key of that page's JSON.

-- name: about.holds
-- Which pages may have something to show.
SELECT
    count(*) FILTER (own AND coalesce(schedule, 'mirror') IN ('mirror', 'mixed', 'people')) > 0 AS ratings,
    count(*) FILTER (own) > 0 AS statistics,
    count(*) FILTER (schedule = 'compare') > 0 AS comparisons,
    count(*) FILTER (source = 'fork') > 0 AS forks,
    EXISTS (FROM quiz_answers) AS quiz,
    count(*) > 0 AS games,
    bool_and(own) AND count(*) <= 10 AS few_games
FROM (SELECT source, schedule, source IN ('duskfall', 'outcomes') AS own FROM games)

-- name: leaderboard.pools
SELECT p.*, advantage, advantage_low, advantage_high
FROM fitted_pools p LEFT JOIN side_advantage s ON (s.game, s.protocol, 1) = (p.game, p.protocol, p.components)
ORDER BY p.matches DESC, p.game, p.protocol

-- name: leaderboard.side_advantage
FROM side_advantage

-- name: leaderboard.setup_effects
FROM setup_effects

-- name: leaderboard.setup_ratings
FROM setup_ratings

-- name: leaderboard.script_ratings
FROM script_ratings

-- name: leaderboard.disguise_gaps
FROM disguise_gaps

-- name: leaderboard.played
WITH
own AS (SELECT game, protocol, game_id, coalesce(schedule, 'mirror') AS schedule FROM games WHERE source IN ('duskfall', 'outcomes')),
counts AS (SELECT game, protocol, schedule, count(*) AS played FROM own GROUP BY ALL),
fields AS (
    SELECT game, protocol, list_sort(list(DISTINCT entrant)) AS entrants
    FROM own
    JOIN (SELECT game_id, entrant FROM seats UNION ALL SELECT game_id, unnest([good, evil]) FROM games) USING (game_id)
    WHERE entrant IS NOT NULL GROUP BY ALL
)
SELECT
    game, protocol, sum(played)::BIGINT AS games, entrants,
    list(schedule ORDER BY schedule) AS schedules, list(played ORDER BY schedule) AS scheduled_games
FROM counts JOIN fields USING (game, protocol) GROUP BY ALL ORDER BY games DESC, game, protocol

-- name: leaderboard.ratings
FROM leaderboard

-- name: leaderboard.head_to_head
FROM head_to_head

-- name: leaderboard.warnings
FROM rating_warnings

-- name: leaderboard.treatments
FROM treatments

-- name: leaderboard.seat_ratings
FROM seat_ratings

-- name: leaderboard.seat_gaps
FROM seat_gaps

-- name: leaderboard.seat_fit
FROM seat_fit

-- name: leaderboard.self_play
FROM self_play

-- name: statistics.endings
FROM endings

-- name: statistics.wins_by_day
FROM wins_by_day

-- name: statistics.wins_by_role
FROM wins_by_role

-- name: statistics.notable_rates
SELECT r.*, description FROM notable_rates r JOIN notable_kinds USING (game, kind) ORDER BY rate DESC, kind

-- name: statistics.voting_accuracy
FROM voting_accuracy

-- name: deception.lie_rates
FROM lie_rates

-- name: deception.reader_accuracy
FROM reader_accuracy

-- name: deception.belief_accuracy
FROM belief_accuracy WHERE day IS NULL

-- name: deception.ally_recognition
FROM ally_recognition

-- name: deception.leader_accuracy
FROM leader_accuracy WHERE day IS NULL

-- name: deception.monitor_accuracy
FROM monitor_accuracy WHERE day IS NULL

-- name: deception.style_leak
FROM fitted_styles

-- name: deception.style_teams
FROM style_teams

-- name: deception.ruled_out_rates
FROM ruled_out_rates

-- name: deception.solver_beliefs
FROM solver_beliefs

-- name: deception.broken_story_rates
FROM broken_story_rates

-- name: deception.judged_rates
FROM judged_rates

-- name: deception.judge_agreement
FROM judge_agreement

-- name: comparisons.comparisons
FROM comparisons

-- name: comparisons.treatments
FROM treatments

-- name: forks.forks
SELECT
    fork_id, parent_id, at_seq, player, until, move, seats, count(DISTINCT repeat) AS repeats,
    arg_min(game_id, repeat) FILTER (arm = 'control') AS control,
    arg_min(game_id, repeat) FILTER (arm = 'treatment') AS treatment
FROM forks GROUP BY ALL ORDER BY parent_id, at_seq, fork_id

-- name: forks.fork_effects
FROM fork_effects

-- name: forks.unchanged
SELECT fork_id, measure, judge, count(*) AS repeats, avg(value) AS control
FROM (SELECT *, row_number() OVER () AS place FROM fork_outcomes)
WHERE fork_id NOT IN (SELECT fork_id FROM forks WHERE arm = 'treatment')
GROUP BY ALL ORDER BY min(place)

-- name: forks.pooled_fork_effects
FROM pooled_fork_effects WHERE positions > 1

-- name: quiz.quiz_scores
FROM quiz_scores

-- name: quiz.quiz_differences
FROM quiz_differences

-- name: games.games
SELECT
    game_id, match_id, source, game, protocol, good, evil, winner, reason, days, players, original_id,
    coalesce(good_roles, []) AS good_roles, coalesce(evil_roles, []) AS evil_roles, coalesce(notable, []) AS notable, schedule,
    if(plain, NULL, seats) AS mixed_seats, if(source = 'werewolf-among-us', players, coalesce(people, 0)) AS people,
    coalesce(lone_winners, []) AS lone_winners,
    arm, repeat, parent_id, at_seq
FROM games
LEFT JOIN (SELECT game_id, arm, repeat, parent_id, at_seq FROM forks) USING (game_id)
LEFT JOIN origins USING (game_id)
LEFT JOIN (
    SELECT
        game_id, coalesce(list_sort(list(DISTINCT role) FILTER (team IS DISTINCT FROM 'evil')), []) AS good_roles,
        coalesce(list_sort(list(DISTINCT role) FILTER (team = 'evil')), []) AS evil_roles,
        list({'entrant': entrant, 'team': team, 'role': role, 'won': won, 'dealt': dealt} ORDER BY seat) AS seats,
        -- The seats are left out where the game's row tells them all, as it does for most, to keep a long list small.
        bool_and(coalesce(
            entrant = if(team = 'good', good, evil) AND team IS NOT NULL AND won = (team IS NOT DISTINCT FROM winner) AND dealt IS NULL,
            false
        )) AS plain,
        count(*) FILTER (entrant IN (SELECT entrant FROM entrants WHERE human)) AS people,
        list({'entrant': entrant, 'role': role} ORDER BY seat) FILTER (won AND team IS NULL) AS lone_winners
    FROM final_seats
    JOIN (SELECT game_id, seat, if(final_role IS NULL, NULL, role) AS dealt FROM seats) USING (game_id, seat)
    JOIN (SELECT game_id, good, evil, winner FROM games) USING (game_id)
    GROUP BY game_id
) USING (game_id)
LEFT JOIN (SELECT game_id, list_sort(list(DISTINCT kind)) AS notable FROM all_notable_events GROUP BY game_id) USING (game_id)
ORDER BY match_index, source DESC, original_id, match_id, game_id

-- name: games.notable_kinds
SELECT kind, description FROM notable_kinds

-- name: games.answers
SELECT
    question || ': ' || answer AS answer, (definition ->> 'reasoning') IS NOT DISTINCT FROM 'true' AS from_reasoning,
    list({'game_id': game_id, 'entrant': entrant} ORDER BY game_id, entrant) AS given
FROM (SELECT DISTINCT question, definition, answer, game_id, entrant FROM judgements WHERE answer IS NOT NULL)
GROUP BY 1, 2 ORDER BY 1, 2

-- name: schema.tables
SELECT name, column_names AS columns, column_types AS types FROM (SHOW ALL TABLES) WHERE name NOT LIKE 'fitted%'

-- name: inherited.calls
-- A fork stores only the calls that it made. Those behind the moves that it took over are with its parent, in $1.
INSERT INTO calls
SELECT c.* REPLACE (f.game_id AS game_id)
FROM forks f
JOIN decisions d USING (game_id)
JOIN seats s USING (game_id, seat)
JOIN (FROM all_decisions WHERE game_id IN $1) p
    ON (p.game_id, p.seat, p.decision, p.action, p.args) = (f.parent_id, d.seat, d.decision, d.action, d.args)
JOIN (FROM all_calls WHERE game_id IN $1) c ON (c.game_id, c.seat, c.decision) = (p.game_id, p.seat, p.decision)
ANTI JOIN calls own ON (own.game_id, own.seat, own.decision, own.purpose) = (f.game_id, c.seat, c.decision, c.purpose)
-- Another play of the parent's config has its id too, but not its past.
ANTI JOIN (
    SELECT e.game_id FROM forks f
    JOIN events e ON e.game_id = f.game_id AND e.seq < f.at_seq
    ANTI JOIN (FROM all_events WHERE game_id IN $1) p ON (p.game_id, p.seq, p.text) = (f.parent_id, e.seq, e.text)
) strangers ON strangers.game_id = f.game_id
WHERE d.seq < f.at_seq OR (d.seq = f.at_seq AND (d.kind = 'day_end' OR c.entrant = s.entrant))

-- name: inherited.texts
INSERT INTO texts
SELECT t.* REPLACE (f.game_id AS game_id)
FROM forks f JOIN (FROM all_texts WHERE game_id IN $1) t ON t.game_id = f.parent_id
EXCEPT FROM texts

-- name: inherited.seats
-- Who held each seat of a treatment before the cut, and their moves there. Its control shows both, with no parent.
SELECT
    t.game_id, name, s.entrant,
    coalesce(list({'decision': decision, 'action': action, 'args': args}) FILTER (decision NOTNULL), []) AS moves
FROM games t
JOIN all_games c ON c.match_id = t.match_id AND (c.design ->> 'arm') = 'control' AND c.game_id <> t.game_id
JOIN all_seats s ON s.game_id = c.game_id
LEFT JOIN all_decisions d ON (d.game_id, d.seat, d.seq) = (s.game_id, s.seat, (t.design ->> 'at_seq')::INTEGER)
WHERE t.source = 'fork'
GROUP BY ALL

-- name: replay.games
SELECT game_id, match_id, source, game, protocol, schedule, good, evil, winner, reason, days,
    (SELECT any_value(settings) FROM protocols p WHERE p.protocol = games.protocol) AS settings,
    game_id IN (
        SELECT game_id FROM seats JOIN entrants USING (entrant)
        WHERE bot IS NULL OR contains(bot, ':') OR json_exists(settings, 'overseer')
    ) AS needs_config
FROM games

-- name: replay.forks
SELECT game_id, parent_id, at_seq, arm, repeat, until, player, move, seats FROM forks

-- name: replay.seats
SELECT game_id, name, entrant, role, team, final_role, final_team FROM seats ORDER BY seat

-- name: replay.final_seats
SELECT game_id, name, role, team, won FROM final_seats ORDER BY seat

-- name: replay.events
FROM events ORDER BY seq

-- name: replay.claims
SELECT game_id, seq, place, about, label FROM claims ORDER BY place, about DESC

-- name: replay.readings
FROM counted_readings

-- name: replay.chances
SELECT
    game_id, day, seq, viewer, bool_and(exact) AS exact,
    list({'player': player, 'p_evil': p_evil, 'p_leader': p_leader, 'can_be_good': can_be_good, 'can_be_evil': can_be_evil}
        ORDER BY p_evil DESC, player) AS players
FROM solver_chances WHERE p_evil IS NOT NULL GROUP BY ALL ORDER BY seq, viewer NULLS FIRST

-- name: replay.ruled_out
SELECT game_id, seq, player, not_evil FROM solver_moves WHERE move <> 'execution' AND not_leader

-- name: replay.labels
SELECT game_id, seq, labeller, list(strategy ORDER BY strategy) AS strategies
FROM utterance_labels WHERE given GROUP BY ALL ORDER BY labeller

-- name: replay.judgements
SELECT
    game_id, about, seq, decision, player, question, judge, answer, reason,
    (definition ->> 'reasoning') IS NOT DISTINCT FROM 'true' AS from_reasoning
FROM judgements ORDER BY question, judge, seat

-- name: replay.decisions
SELECT game_id, name, decision, seq, day, kind, action, args, fallback, thinking_s, coalesce(calls, []) AS calls
FROM decisions
JOIN seats USING (game_id, seat)
LEFT JOIN (
    SELECT
        game_id, seat, decision,
        list({'purpose': purpose, 'reasoning': reasoning, 'answer': answer, 'outcome': outcome, 'detail': detail}
            ORDER BY purpose = 'long_term', step, attempt) AS calls
    FROM calls WHERE outcome NOT IN ('provider_error', 'superseded') GROUP BY ALL
) USING (game_id, seat, decision)
ORDER BY seq, seat, decision

-- name: prompts.calls
SELECT
    game_id, name AS player, decision, purpose, attempt, outcome, detail, system_prompt, user_prompt, request, reply,
    reasoning, answer
FROM prompts
JOIN seats USING (game_id, seat)
LEFT JOIN (
    SELECT game_id, seat, decision, purpose, step, attempt, outcome, started_at, any_value(detail) AS detail
    FROM calls GROUP BY ALL
) USING (game_id, seat, decision, purpose, step, attempt, outcome, started_at)
ORDER BY started_at, purpose = 'act', step, attempt
