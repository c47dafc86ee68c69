-- One row each time a role's ability shapes a game. Talk and ballots, which are most of the events, are never parsed.
WITH
notes AS (
    SELECT reason, game_id, seq, day, kind AS note, from_json(data, to_json($notable_fields)) AS d
    FROM events
    JOIN games USING (game_id)
    WHERE kind IN $notable_notes
),
deals AS (
    SELECT game_id, list(role ORDER BY seat) AS roles, list(name ORDER BY seat) AS names FROM seats GROUP BY game_id
),
-- One event can be several rows, as when an attack is moved and is then stopped where it lands.
tested AS (
    SELECT
        n.game_id, n.seq, day, coalesce(d.moved_to, d.target, d.nominator) AS target,
        unnest(list_filter($notable_tests, lambda test: test.happened), max_depth := 2)
    FROM notes n
    LEFT JOIN deals USING (game_id)
    LEFT JOIN told_roles t ON t.game_id = n.game_id AND t.speaker = d.player AND t.seq < n.seq AND n.seq <= told_until
)
SELECT game_id, seq, day, kind, player, target FROM tested
