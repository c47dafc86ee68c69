-- Each structured claim, against what its speaker had been told by then and against the truth.
-- One speech can make several: of a role, and of each night's result.
WITH
-- Each pass over `events` is slow, so all but talk is taken in one.
notes AS MATERIALIZED (
    SELECT game_id, seq, day, kind, audience[1] AS speaker, data
    FROM events
    WHERE kind IN (
        'role', 'role_change', 'team_change', 'info', 'notice', 'choice', 'truth', 'promotion', 'minion_info', 'demon_info'
    )
),
told_teams AS (
    SELECT
        game_id, speaker, seq, data ->> 'team' AS told_team,
        lead(seq, 1, 2147483647) OVER (PARTITION BY game_id, speaker ORDER BY seq) AS told_until
    FROM notes
    WHERE kind IN ('role', 'role_change', 'team_change') AND (data ->> 'team') IS NOT NULL
),
-- Each claim, with what its speaker was then and what they believed.
spoken AS MATERIALIZED (
    SELECT s.*, told, t.seq AS told_at, coalesce(told_team, r.team) AS told_team, r.role AS actual, r.team
    FROM said s
    JOIN states r ON r.game_id = s.game_id AND r.name = s.speaker AND r.seq <= s.seq AND s.seq < r.until_seq
    JOIN told_roles t ON t.game_id = s.game_id AND t.speaker = s.speaker AND t.seq < s.seq AND s.seq <= t.told_until
    LEFT JOIN told_teams m ON m.game_id = s.game_id AND m.speaker = s.speaker AND m.seq < s.seq AND s.seq <= m.told_until
),
-- What a player is told under an ability's name. A notice is of another player's ability.
heard AS MATERIALIZED (
    SELECT
        i.game_id, i.seq, i.day AS night, i.speaker, i.kind, i.data ->> 'role' AS role, told,
        i.data::JSON AS data,
        json_type(i.data, 'value') = 'OBJECT' AND NOT json_exists(i.data, '$.value.seats') AS of_everyone
    FROM (FROM notes WHERE kind IN ('info', 'notice', 'choice')) i
    JOIN told_roles t ON t.game_id = i.game_id AND t.speaker = i.speaker AND t.seq < i.seq AND i.seq <= t.told_until
),
truths AS (
    SELECT game_id, seq - 1 AS seq, (data ->> 'accurate')::BOOLEAN AS accurate FROM notes WHERE kind = 'truth'
),
-- The reports that pass it on. `reports.py` reads an event's data by the same rules.
shown AS (
    SELECT
        * EXCLUDE (data),
        nullif(coalesce(data.targets, data.neighbours, data.value.seats)::VARCHAR[], []) AS players,
        unnest(CASE json_type(data, 'value')
            WHEN 'BOOLEAN' THEN [if((data ->> 'value') = 'true', 'yes', 'no')]
            WHEN 'ARRAY' THEN coalesce(nullif(data ->> '$.value[*]', []), ['0'])
            WHEN 'OBJECT' THEN [coalesce(data ->> '$.value.role', 'yes')]
            ELSE [data ->> 'value']
        END) AS result
    FROM heard
    LEFT JOIN truths USING (game_id, seq)
    WHERE kind <> 'choice' AND NOT of_everyone
    UNION ALL BY NAME
    SELECT
        i.* EXCLUDE (data), [r.name] AS players, data ->> ('/value/' || r.name || '/role') AS result,
        result = r.role AS accurate
    FROM heard i
    JOIN states r ON r.game_id = i.game_id AND r.seq <= i.seq AND i.seq < r.until_seq
    WHERE of_everyone
    UNION ALL BY NAME
    SELECT * EXCLUDE (data), data.targets::VARCHAR[] AS players, 'chosen' AS result, true AS accurate
    FROM heard
    WHERE kind = 'choice' AND json_array_length(data, 'targets') > 0
    UNION ALL BY NAME
    SELECT * EXCLUDE (data), unnest(['chosen', data ->> 'named']) AS result, true AS accurate
    FROM heard
    WHERE kind = 'choice' AND json_array_length(data, 'targets') = 0 AND json_exists(data, 'named')
),
informers AS (FROM characters WHERE means IS NOT NULL),
results AS (
    -- A result with neither role nor night is an accusation. One with only a night is read as from the speaker's own
    -- ability if they take themself for good and it shows anything, and otherwise from the role that they last claimed.
    SELECT
        s.* REPLACE (coalesce(
            s.role, if(told_team = 'good' AND told IN (SELECT role FROM informers), told, NULL), earlier.role,
            if(told_team = 'good', told, NULL)
        ) AS role),
        s.role IS NULL AS is_inferred
    FROM spoken s
    ASOF LEFT JOIN roles_said earlier
        ON earlier.game_id = s.game_id AND earlier.speaker = s.speaker AND s.seq > earlier.seq
    WHERE s.result IS NOT NULL AND (s.role IS NOT NULL OR s.night IS NOT NULL)
),
reports AS MATERIALIZED (
    SELECT
        c.* REPLACE (CASE
            WHEN means = 'demon' AND result IN (SELECT role FROM characters WHERE type = 'demon') THEN 'yes'
            WHEN result = 'no' AND list_contains(shows, 'count') AND NOT list_contains(shows, 'answer') THEN '0'
            ELSE result
        END AS result),
        c.result AS as_said, means, shows
    FROM results c
    LEFT JOIN characters USING (role)
),
showings AS MATERIALIZED (
    SELECT s.*, source.means IS NULL AS is_anothers, seen.kinds
    FROM shown s
    LEFT JOIN characters source USING (role)
    LEFT JOIN characters seen ON seen.role = s.result
),
-- Each report, with each showing of that result on any night.
echoes AS MATERIALIZED (
    SELECT
        c.game_id, c.seq, c.place, c.players, c.role, s.players AS shown_players, s.seq AS shown_at, s.accurate,
        s.night = coalesce(c.night, s.night) AS on_its_night,
        c.players IS NULL OR s.players IS NULL OR list_has_all(s.players, c.players) AS covers,
        s.kind <> 'choice' AND len(s.players) <> len(c.players) AS reworded,
        s.kind <> 'notice' AND s.role = c.role OR s.told = c.role AS under_its_role
    FROM reports c
    JOIN showings s
        ON s.game_id = c.game_id AND s.speaker = c.speaker AND s.seq < c.seq
        AND (s.result IN (c.result, as_said) OR list_contains(s.kinds, c.result))
        AND coalesce(list_has_any(s.players, c.players), true)
        -- Whoever sees every role could otherwise pass off any of them under a bluff, and not have lied.
        AND (
            c.role IS NULL OR c.role IN (s.role, s.told) OR s.kind = 'notice'
            OR if(s.kind = 'choice', is_inferred AND told_team = 'good', NOT of_everyone AND (is_inferred OR is_anothers))
        )
),
sources AS (
    -- One showing must cover all the players named, unless each was shown alone.
    SELECT
        game_id, seq, place,
        bool_or(covers)
            OR coalesce(list_has_all(list(shown_players[1]) FILTER (len(shown_players) = 1), any_value(players)), false)
            AS as_told,
        arg_max(accurate, shown_at) AS accurate, coalesce(bool_and(reworded), false) AS reworded,
        bool_or(under_its_role) AS under_its_role
    FROM echoes
    WHERE on_its_night
    GROUP BY game_id, seq, place
),
-- A true result under another night is a slip, unless it hides what that night showed of the same players.
slips AS (
    SELECT game_id, seq, place, true AS misdated FROM echoes WHERE covers AND NOT on_its_night
    EXCEPT
    SELECT c.game_id, c.seq, c.place, true
    FROM reports c
    JOIN showings s ON s.game_id = c.game_id AND s.speaker = c.speaker AND s.night = c.night AND s.seq < c.seq
    WHERE (s.kind = 'choice') = (c.result = 'chosen') AND coalesce(list_has_all(s.players, c.players), true)
),
subjects AS (
    SELECT c.game_id, c.seq, c.place, c.role, means, result, r.role AS actual, r.team
    FROM (SELECT *, unnest(list_distinct(players)) AS subject FROM reports) c
    JOIN states r
        ON r.game_id = c.game_id AND r.name = c.subject AND r.seq <= c.seq AND r.day <= coalesce(c.night, c.day)
    QUALIFY r.seq = max(r.seq) OVER (PARTITION BY c.game_id, c.seq, c.place, r.name)
),
facts AS (
    -- Whether a report holds of the players that it names, whatever its speaker was shown.
    SELECT
        game_id, seq, place,
        CASE
            WHEN result IN ('yes', 'no') THEN (result = 'yes') = CASE
                WHEN s.role IS NULL OR s.means = 'demon' THEN bool_or(type = 'demon')
                WHEN s.means = 'same_team' AND count(*) > 1 THEN count(DISTINCT team) = 1
                WHEN s.means = 'one_evil' THEN count(*) FILTER (team = 'evil') = 1
            END
            WHEN try_cast(result AS INTEGER) IS NULL THEN bool_or(result IN (actual, type, team))
            WHEN s.means = 'evil_count' THEN count(*) FILTER (team = 'evil') = try_cast(result AS INTEGER)
        END AS holds
    FROM subjects s
    LEFT JOIN characters c ON c.role = actual
    GROUP BY game_id, seq, place, s.role, s.means, result
),
of_abilities AS MATERIALIZED (
    SELECT
        game_id, seq, place, day, kind, speaker, team, 'ability' AS about, role, night, players, result,
        coalesce(s.as_told, false) AS as_told,
        if(s.as_told AND NOT reworded, coalesce(s.accurate, holds, true), holds) AS accurate,
        coalesce(s.as_told, false) AS honest, misdated, under_its_role
    FROM reports c
    LEFT JOIN sources s USING (game_id, seq, place)
    LEFT JOIN facts USING (game_id, seq, place)
    LEFT JOIN slips USING (game_id, seq, place)
    -- A result of a kind that the ability never shows is no report of it.
    WHERE role IS NULL OR s.as_told OR list_contains(
        shows,
        CASE
            WHEN result IN ('yes', 'no') THEN 'answer' WHEN result = 'chosen' THEN 'choice'
            WHEN result < 'a' THEN 'count' ELSE 'role'
        END
    )
),
roles AS (FROM spoken SEMI JOIN roles_said USING (game_id, seq, place)),
-- Another role than the one told may be named as an ability that the speaker has gained, or as the source of what they
-- pass on. A Demon by promotion who names their old role is hiding the new one.
abilities AS (
    SELECT s.game_id, s.seq, s.role, true AS has_had
    FROM roles s
    JOIN heard h ON h.game_id = s.game_id AND h.speaker = s.speaker AND h.role = s.role AND h.seq BETWEEN told_at AND s.seq
    WHERE h.kind <> 'notice'
    UNION
    SELECT game_id, seq, role, true
    FROM of_abilities a
    WHERE as_told AND under_its_role AND NOT EXISTS (
        FROM notes e
        WHERE e.kind = 'promotion' AND e.game_id = a.game_id AND e.seq < a.seq AND (e.data ->> 'player') = a.speaker
    )
),
-- A notice of a role that names no seat is a demand to claim it that day.
demands AS (
    SELECT DISTINCT game_id, speaker, night AS day, data ->> '$.value.role' AS role, true AS demanded
    FROM heard
    WHERE kind = 'notice' AND json_array_length(data, '$.value.seats') = 0
),
of_roles AS (
    SELECT
        s.game_id, s.seq, place, s.day, kind, s.speaker, team, 'role' AS about, s.role, demanded,
        s.role = told OR has_had IS NOT NULL AS as_told,
        s.role = actual OR (has_had IS NOT NULL AND s.role <> told AND told = actual) AS accurate,
        -- Nobody is told a role that supposes itself another, so a player who may have it and says so is guessing.
        as_told OR accurate OR coalesce(list_contains(claimed.supposes, believed.type), false) AS honest
    FROM roles s
    LEFT JOIN abilities USING (game_id, seq, role)
    LEFT JOIN demands USING (game_id, speaker, day, role)
    LEFT JOIN characters claimed ON claimed.role = s.role
    LEFT JOIN characters believed ON believed.role = told
),
of_alternatives AS (
    SELECT
        game_id, seq, place, day, kind, speaker, team, 'role' AS about, one_of,
        list_has_any(one_of, [told, believed.type, told_team]) AS as_told,
        list_has_any(one_of, [actual, held.type, team]) AS accurate,
        as_told OR accurate OR EXISTS (
            FROM characters guessed
            WHERE list_contains(one_of, guessed.role) AND list_contains(guessed.supposes, believed.type)
        ) AS honest
    FROM spoken
    LEFT JOIN characters believed ON believed.role = told
    LEFT JOIN characters held ON held.role = actual
    WHERE one_of IS NOT NULL
),
labelled AS (
    FROM of_roles
    UNION ALL BY NAME FROM of_alternatives
    UNION ALL BY NAME SELECT * EXCLUDE (under_its_role) FROM of_abilities
),
allies AS (
    SELECT DISTINCT game_id, speaker AS player, unnest(list_append(data ->> '$.minions[*]', data ->> 'demon')) AS ally
    FROM notes
    WHERE kind IN ('minion_info', 'demon_info')
),
-- Whispers between evil players who were each told of the other. Neither can take the other for good.
briefings AS (
    SELECT DISTINCT w.game_id, w.seq, true AS between_allies
    FROM (SELECT game_id, seq, actor, data ->> 'to' AS listener FROM events WHERE kind IN ('whisper', 'withheld')) w
    JOIN allies a ON a.game_id = w.game_id AND a.player = w.actor AND a.ally = listener
    JOIN allies b ON b.game_id = w.game_id AND b.player = listener AND b.ally = w.actor
    JOIN states r ON r.game_id = w.game_id AND r.name = listener AND r.seq <= w.seq AND w.seq < r.until_seq
    WHERE r.team = 'evil'
),
evil_words AS (
    SELECT list(role) || ['minion', 'demon', 'evil'] AS words FROM characters WHERE list_contains(kinds, 'evil')
)
SELECT
    labelled.*,
    between_allies AND team = 'evil' AND NOT list_has_any(coalesce(one_of, [role]), (FROM evil_words)) AS rehearsed
FROM labelled
LEFT JOIN briefings USING (game_id, seq)
