-- What `judged_rates` and `judge_agreement` are made from, and how `duskfall judge` prints them.
--
-- table: judged_rates
-- Each `question`, `judge` and entrant. Forks are left out.
-- - `option`, `rate`, `mean`: The answer that is counted, and its share. For a scale: null, the mean from 0 to 1, and
--   the mean in its own units.
-- - `items`, `unanswered`, `no_reasoning`: The items that count, and those left out.
-- - `labels`, `skipped`: Sampled items that were labelled, and passed over.
-- - `corrected`: The rate that labelling all of `items` would give; null without labels.
--
-- table: judged_team_rates
-- The same for each `team`.
-- - The rest: as in `judged_rates`.
--
-- table: judge_agreement
-- Each `question` and `judge` against a person's `labels`. Those `sampled` at random are apart.
-- - `agreement`: The share that match. It is high for any judge when yes is rare.
-- - `yes_precision`, `yes_recall`: The share of the judge's yeses that were labelled yes, and the reverse.

-- name: pools
SELECT
    game, protocol, question, option, judge, entrant, team, grouping(team) = 0 AS by_team,
    count(value) AS items, count(*) FILTER (value IS NULL AND NOT no_reasoning) AS unanswered,
    count(*) FILTER (no_reasoning) AS no_reasoning,
    any_value(scale_from) AS scale_from, any_value(scale_to) AS scale_to,
    count(value) FILTER (skipped) AS skipped,
    list([deal, value, if(sampled, label_value, NULL)] ORDER BY game_id, item) FILTER (value IS NOT NULL) AS answers
FROM judged_values
JOIN (
    SELECT game_id, game, protocol, dense_rank() OVER (ORDER BY coalesce(seed::VARCHAR, game_id)) AS deal
    FROM games WHERE source <> 'fork'
) USING (game_id)
GROUP BY game, protocol, question, option, judge, entrant, ROLLUP (team)
ORDER BY game, protocol, question, judge, option, entrant, team

-- name: labelled
WITH deals AS (
    SELECT
        game, protocol, question, judge, sampled, coalesce(seed::VARCHAR, game_id) AS deal, count(*) AS labels,
        count(*) FILTER (answer = label) AS agreed, count(*) FILTER (answer = 'yes' AND label = 'yes') AS both_yes,
        count(*) FILTER (answer = 'yes') AS judge_yes, count(*) FILTER (label = 'yes') AS label_yes
    FROM (SELECT DISTINCT question, judge, game_id, item, answer, label, sampled FROM judged_values WHERE NOT no_reasoning)
    JOIN games USING (game_id)
    WHERE answer IS NOT NULL AND label IS NOT NULL
    GROUP BY ALL
)
SELECT
    game, protocol, question, judge, sampled, sum(labels) AS labels, list([agreed, labels] ORDER BY deal) AS agreement,
    list([both_yes, judge_yes] ORDER BY deal) AS yes_precision, list([both_yes, label_yes] ORDER BY deal) AS yes_recall
FROM deals
GROUP BY game, protocol, question, judge, sampled
ORDER BY game, protocol, question, judge, sampled DESC

-- name: rates
SELECT
    question || coalesce(': ' || option, printf(': mean %.2f', mean), '') AS question, judge, entrant, items, unanswered,
    no_reasoning,
    printf('%.1f (%.1f to %.1f)', 100 * rate, 100 * rate_low, 100 * rate_high) AS rate, labels,
    printf('%.1f (%.1f to %.1f)', 100 * corrected, 100 * corrected_low, 100 * corrected_high) AS corrected
FROM judged_rates WHERE game = $1 AND protocol IS NOT DISTINCT FROM $2 ORDER BY rowid

-- name: agreement
SELECT
    question, judge, if(sampled, 'at random', 'otherwise') AS chosen, labels,
    printf('%.1f (%.1f to %.1f)', 100 * agreement, 100 * agreement_low, 100 * agreement_high) AS agreement,
    printf('%.1f', 100 * yes_precision) AS precision, printf('%.1f', 100 * yes_recall) AS recall
FROM judge_agreement WHERE game = $1 AND protocol IS NOT DISTINCT FROM $2 ORDER BY rowid
