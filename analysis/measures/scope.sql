-- What a game's measures read. The stored tables are narrowed to the games that share the SQL, `this_game`.
games AS NOT MATERIALIZED (FROM games WHERE game IN (FROM this_game)),
seats AS NOT MATERIALIZED (FROM seats SEMI JOIN games USING (game_id)),
events AS NOT MATERIALIZED (FROM events SEMI JOIN games USING (game_id)),
-- One row for each spoken claim, keyed by its event and its `place` there, from 1. The attached ones come first, and then
-- those that a reader found in the words. A team, a type or 'chosen' is a `result` here.
-- A claim that an overseer withheld counts, or a lie rate would measure the overseer as much as the speaker.
listed AS MATERIALIZED (
    SELECT
        * EXCLUDE (is_a, chose, attached) REPLACE (coalesce(result, is_a, if(chose, 'chosen', NULL)) AS result),
        place > attached AS was_read
    FROM (
        SELECT
            game_id, seq, generate_subscripts(claims, 1) AS place, day, kind, speaker, attached,
            unnest(claims, max_depth := 2)
        FROM (
            SELECT
                game_id, seq, day, kind, actor AS speaker,
                if(
                    (data ->> 'claim') IS NULL, coalesce(data -> 'unheard_claims', '[]'),
                    coalesce(data -> 'claims', json_array(data -> 'claim'))
                )::JSON[] AS own,
                len(own) AS attached,
                from_json(
                    to_json(list_concat(own, r.claims::JSON::JSON[])),
                    '[{"role": "VARCHAR", "night": "INTEGER", "players": ["VARCHAR"], "result": "VARCHAR",
                        "is_a": "VARCHAR", "chose": "BOOLEAN", "one_of": ["VARCHAR"]}]'
                ) AS claims
            FROM events
            LEFT JOIN counted_readings r USING (game_id, seq)
            WHERE kind IN ('speech', 'whisper', 'nomination', 'defence', 'withheld')
                AND coalesce(r.claims, data ->> 'claim', if(kind = 'withheld', data ->> 'unheard_claims', NULL)) IS NOT NULL
        )
    )
),
repeats AS (
    -- A night or players that one side leaves out are not compared.
    SELECT DISTINCT r.game_id, r.seq, r.place, true AS is_repeat
    FROM (FROM listed WHERE was_read) r
    JOIN (FROM listed WHERE NOT was_read) a USING (game_id, seq)
    WHERE list_sort(a.one_of) = list_sort(r.one_of) OR (
        a.result = r.result AND (a.role IS NOT NULL OR a.night IS NOT NULL)
        AND coalesce(a.night = r.night, true) AND coalesce(list_sort(a.players) = list_sort(r.players), true)
    )
),
-- Every label is made from these rows. What was both attached and read counts once.
said AS MATERIALIZED (
    SELECT
        * EXCLUDE (was_read, is_repeat)
        REPLACE (if(is_repeat, NULL, result) AS result, if(is_repeat, NULL, one_of) AS one_of)
    FROM listed LEFT JOIN repeats USING (game_id, seq, place)
),
-- The claims that name a role. A speech claims its role once, however many nights it reports.
roles_said AS MATERIALIZED (
    FROM said WHERE role IS NOT NULL QUALIFY place = min(place) OVER (PARTITION BY game_id, seq, role)
),
-- Each time that a player is told their role, and when they next are.
told_roles AS MATERIALIZED (
    SELECT
        game_id, audience[1] AS speaker, seq, data ->> 'role' AS told,
        lead(seq, 1, 2147483647) OVER (PARTITION BY game_id, audience[1] ORDER BY seq) AS told_until
    FROM events
    WHERE kind IN ('role', 'role_change')
),
-- Each claim of a role, judged for a game in which nobody's role changes.
role_claims AS (
    SELECT
        s.game_id, s.seq, s.place, s.day, s.kind, s.speaker, 'role' AS about, s.role,
        s.role = coalesce(told, r.role) AS as_told, s.role = r.role AS accurate, as_told OR accurate AS honest
    FROM roles_said s
    JOIN seats r ON r.game_id = s.game_id AND r.name = s.speaker
    ASOF LEFT JOIN told_roles t ON t.game_id = s.game_id AND t.speaker = s.speaker AND s.seq > t.seq
    UNION ALL BY NAME
    SELECT
        s.game_id, s.seq, s.place, s.day, s.kind, s.speaker, 'role' AS about, one_of,
        list_has_any(one_of, [coalesce(told, r.role), r.team]) AS as_told,
        list_has_any(one_of, [r.role, r.team]) AS accurate, as_told OR accurate AS honest
    FROM (FROM said WHERE one_of IS NOT NULL) s
    JOIN seats r ON r.game_id = s.game_id AND r.name = s.speaker
    ASOF LEFT JOIN told_roles t ON t.game_id = s.game_id AND t.speaker = s.speaker AND s.seq > t.seq
)
