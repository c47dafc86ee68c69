-- The village's `wins` in finished `games`. The paper gives it a human game when the only top vote-getter ends as a
-- Werewolf.
-- - `trials`: The independent trials that they are worth, for Wilson's interval.
--
-- The corrected winner is by the game's rules. Trials are counted as in study_same_game_rates.
WITH
leaders AS (
    SELECT game_id, target AS name, count(*) AS votes
    FROM study_ballots
    SEMI JOIN (FROM games WHERE source = 'werewolf-among-us') USING (game_id)
    WHERE binding AND target IS NOT NULL
    GROUP BY game_id, target
    QUALIFY votes = max(votes) OVER (PARTITION BY game_id)
),
caught AS (
    SELECT game_id, count(*) = 1 AND bool_and(role = 'werewolf') AS caught FROM leaders JOIN seats USING (game_id, name) GROUP BY ALL
),
deals AS (
    SELECT
        source, cohort, method, match_id,
        count(*) FILTER (if(method = 'published' AND source = 'werewolf-among-us', caught, winner = 'good')) AS won,
        count(*) AS played
    FROM study_games
    JOIN (SELECT game_id, match_id FROM games) USING (game_id)
    LEFT JOIN caught USING (game_id), unnest(['published', 'corrected']) AS each (method)
    WHERE finished
    GROUP BY ALL
),
counted AS (
    SELECT
        source, cohort, method, sum(won)::BIGINT AS wins, sum(played)::BIGINT AS games, count(*) AS deals,
        any_value(mean) AS rate, sum((won - mean * played) ** 2) / sum(played) ** 2 AS scatter
    FROM (SELECT *, sum(won) OVER pool / sum(played) OVER pool AS mean FROM deals WINDOW pool AS (PARTITION BY cohort, method))
    GROUP BY source, cohort, method
),
weighed AS (
    SELECT *, if(deals < 10 OR scatter < 1e-12, deals, least(games, greatest(deals, rate * (1 - rate) * (deals - 3) / (deals * scatter))))::BIGINT AS n
    FROM counted
)
SELECT
    source, method, wins, games, cohort, rate AS win_rate,
    greatest((rate * n + z * z / 2 - spread) / (n + z * z), 0) AS win_rate_low,
    least((rate * n + z * z / 2 + spread) / (n + z * z), 1) AS win_rate_high,
    n AS trials
FROM weighed, (SELECT 1.959963984540054::DOUBLE AS z), LATERAL (SELECT z * sqrt(n * rate * (1 - rate) + z * z / 4) AS spread)
ORDER BY source DESC, cohort, method DESC
