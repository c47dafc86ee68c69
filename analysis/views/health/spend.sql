-- Each paid request, reviewers' too. A budget counts `cost_usd` plus `unconfirmed_usd`.
-- - `source`: Its table: `calls`, `review_calls` or `unfinished_calls`.
-- - The rest: as in `calls`.
--
-- An abandoned game may be taken up again, and its calls are then in `calls`.
SELECT 'calls' AS source, game_id, entrant, purpose, cost_usd, unconfirmed_usd FROM calls
ANTI JOIN (FROM games WHERE source = 'env') USING (game_id) -- Their rows hold only reasoning.
UNION ALL
SELECT 'review_calls', game_id, reviewer, purpose, cost_usd, unconfirmed_usd FROM review_calls
UNION ALL
SELECT 'unfinished_calls', game_id, entrant, purpose, cost_usd, unconfirmed_usd
FROM unfinished_calls
WHERE reason != 'abandoned' OR game_id NOT IN (SELECT game_id FROM games)
