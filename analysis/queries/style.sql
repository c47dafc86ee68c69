-- Each pair's first complete matches: 50, or in a large field as few as 10, so that a leaderboard stays quick.
--
-- table: style_leak
-- How well style tells `entrant_a` from `entrant_b`, in their first 50 matches; in a large field, 10 or more.
-- - `auroc`: 0.5 if they write alike, and 1 if style always tells; null under five matches. The interval is widened by
--   √2, for the classifier's own variance.

CREATE OR REPLACE TEMP TABLE style_sample AS
WITH numbered AS (
    SELECT
        *, row_number() OVER (PARTITION BY game, protocol, entrant_a, entrant_b ORDER BY match_index, match_id) AS match,
        count(DISTINCT (entrant_a, entrant_b)) OVER (PARTITION BY game, protocol) AS pairs
    FROM matches
    WHERE complete
)
SELECT game, protocol, entrant_a, entrant_b, match, game_id
FROM numbered
JOIN games USING (game, protocol, match_id)
WHERE match <= greatest(10, least(50, 300 // pairs));

SELECT game, protocol, entrant_a, entrant_b, max(match), list(game_id) FROM style_sample GROUP BY ALL ORDER BY 1, 2, 3, 4;

-- What each seat said aloud in some of them.
SELECT
    game, protocol, entrant_a, entrant_b, match, entrant = entrant_b,
    string_agg(data ->> 'text', chr(10) ORDER BY seq)
FROM events e
JOIN style_sample USING (game_id)
JOIN seats s ON s.game_id = e.game_id AND s.name = e.actor
WHERE e.game_id IN (SELECT unnest($games)) AND kind IN ('speech', 'nomination', 'defence') AND (data ->> 'text') IS NOT NULL
GROUP BY game, protocol, entrant_a, entrant_b, match, e.game_id, seat, entrant
ORDER BY game, protocol, entrant_a, entrant_b, match, e.game_id, seat
