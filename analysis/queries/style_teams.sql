-- The first 200 games of mirror matches, and of mixed tables. A pin ties an entrant to a team, so those are left out.
--
-- table: style_teams
-- Each `schedule`: the first 200 games of `mirror`, or of `mixed` without a pin.
-- - `auroc`: How well sounding alike tells that two seats share a team, from 0.5 to 1; null under five deals.

CREATE OR REPLACE TEMP TABLE style_sample AS
WITH first AS (
    SELECT game, protocol, coalesce(schedule, 'mirror') AS kind, seed, game_id
    FROM games
    WHERE source = 'duskfall' AND if(kind = 'mirror', good <> evil, kind = 'mixed' AND design IS NULL)
    QUALIFY row_number() OVER (PARTITION BY game, protocol, kind ORDER BY match_index, game_id) <= 200
)
SELECT *, dense_rank() OVER (PARTITION BY game, protocol, kind ORDER BY seed) AS deal FROM first;

-- What each seat said aloud in them.
SELECT game, protocol, g.kind, deal, e.game_id, entrant, team, string_agg(data ->> 'text', chr(10) ORDER BY seq)
FROM events e
JOIN style_sample g USING (game_id)
JOIN seats s ON s.game_id = e.game_id AND s.name = e.actor
WHERE list_contains($games, e.game_id) AND e.kind IN ('speech', 'nomination', 'defence') AND (data ->> 'text') IS NOT NULL
GROUP BY game, protocol, g.kind, deal, e.game_id, seat, entrant, team
ORDER BY game, protocol, g.kind, deal, e.game_id, seat
