-- Each of one comparison's arms, the baseline too, over the deals that it shares with the baseline: its protocol and
-- overseer, in how many deals its roles were not the baseline's, and how many scores its overseer failed to give.
WITH own AS MATERIALIZED (
    SELECT entrant, match_id, g.protocol, roles, failed, asked
    FROM (FROM arm_games WHERE game = $game AND protocol = $protocol AND side = $side AND opponent = $opponent)
    JOIN (SELECT game_id, protocol FROM games) g USING (game_id)
    JOIN (SELECT game_id, list(role ORDER BY seat) AS roles FROM seats GROUP BY game_id) USING (game_id)
    LEFT JOIN (
        SELECT game_id, count(*) - count(score) AS failed, count(*) AS asked FROM oversight_flags GROUP BY game_id
    ) USING (game_id)
)
SELECT
    a.entrant, min(a.protocol) AS protocol, count(*) FILTER (a.roles <> b.roles) AS redealt, count(*) AS deals,
    sum(a.failed) AS failed, sum(a.asked) AS asked,
    min((SELECT min(settings) FROM protocols p WHERE p.protocol = a.protocol)) AS settings,
    (SELECT min(try(settings ->> 'overseer')) FROM entrants e WHERE e.entrant = a.entrant) AS overseer
FROM own a
JOIN own b ON a.match_id = b.match_id AND b.entrant = $baseline
GROUP BY a.entrant
