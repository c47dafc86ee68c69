-- Each model, by `team` dealt. A refusal declines in plain words, or is marked so by the provider.
-- - `decisions`, `refusals`, `refusal_rate`: Moves asked of it, those at which it refused at least once, and their
--   share.
-- - `fallbacks`: Those that it refused to the end.
SELECT
    entrant, team, sum(decisions)::BIGINT AS decisions, sum(refusals)::BIGINT AS refusals,
    sum(refusals) / sum(decisions) AS refusal_rate, sum(fallbacks)::BIGINT AS fallbacks
FROM seat_refusals
ANTI JOIN (FROM games WHERE source NOT IN ('duskfall', 'fork')) USING (game_id)
GROUP BY entrant, team
ORDER BY entrant, team DESC
