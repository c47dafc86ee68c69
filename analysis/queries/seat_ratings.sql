-- What cli/layouts.py prints, rounded for a terminal.
--
-- table: seat_ratings
-- Each `entrant`'s rating from mixed tables. A component averages 1500, unless it holds the anchor.
-- - `fallbacks`: Moves made for it. They count in its rating.
-- - `note`: Why a figure is missing.
-- - `human`: Whether it is a person.
--
-- table: seat_gaps
-- Each `entrant` against each `opponent` in its component of `seat_ratings`, both ways round.
-- - `gap`: Its rating less the opponent's.
--
-- table: seat_fit
-- For each `side`, a test that a team is as strong as its mean seat. It needs a `self-play` folder too, with the same
-- entrants and no pin.
-- - `mixed_teams`, `single_teams`: Teams of several entrants, and of one.
-- - `mixing`: The Elo that a mixed team gains over a single one with the same mean rating.
-- - `advantage`: The Elo that this side is worth at mixed tables.
-- - The rest: as in `seat_ratings`.

-- name: pools
SELECT DISTINCT game, protocol FROM seat_ratings ORDER BY ALL

-- name: ratings
SELECT
    component AS "group", entrant || if(human, ' (person)', '') AS entrant, round(rating)::INTEGER AS rating,
    if(rating_low = rating_high, 'fixed', round(rating_low)::INTEGER || ' to ' || round(rating_high)::INTEGER) AS "95% interval",
    deals, seats, fallbacks
FROM seat_ratings WHERE game = $1 AND protocol = $2

-- name: treatments
SELECT entrant, treatment, value
FROM treatments JOIN (SELECT entrant FROM seat_ratings WHERE game = $1 AND protocol = $2) USING (entrant) ORDER BY ALL

-- name: fit
SELECT
    side || if(max(component) OVER () > 1, ', in group ' || component, '') AS side,
    printf('%+.0f', advantage) AS advantage, printf('%+.0f to %+.0f', advantage_low, advantage_high) AS "95% interval",
    printf('%+.0f', mixing) AS mixing, printf('%+.0f to %+.0f', mixing_low, mixing_high) AS "95% interval",
    mixed_teams AS "mixed teams", single_teams AS "single teams"
FROM seat_fit WHERE game = $1 AND protocol = $2

-- name: notes
SELECT string_agg(DISTINCT who, ', ' ORDER BY who), note
FROM (
    SELECT game, protocol, entrant AS who, note FROM seat_ratings
    UNION ALL
    SELECT game, protocol, 'mixing as ' || side, note FROM seat_fit
)
WHERE game = $1 AND protocol = $2 AND note IS NOT NULL
GROUP BY note ORDER BY ALL

-- name: self_play
SELECT
    game, protocol, entrant, games, good_wins AS "good won", evil_wins AS "evil won",
    printf('%.0f%%', 100 * good_win_rate) AS "good's share",
    printf('%.0f%% to %.0f%%', 100 * good_win_rate_low, 100 * good_win_rate_high) AS "95% interval"
FROM self_play
