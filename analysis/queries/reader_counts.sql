-- Each reader against the speeches that carried claims. A measure is a list of [hits, chances], one for each match.
--
-- table: reader_accuracy
-- Each `reader` against the attached claims, which it does not see. It may do worse where none are attached, and bots'
-- speech is easier. Its errors tend to raise honest players' lie rates.
-- - `speeches`, `unanswered`: Those with attached claims that it answered, and did not.
-- - `claim_precision`, `claim_recall`: The share of its labelled claims that were attached, and the reverse.
-- - `lie_precision`, `lie_recall`, `lie_agreement`: The same for lying speeches, and how often both agree: often, if
--   lies are rare.

WITH
tested AS (
    SELECT game, protocol, reader, match_id, game_id, seq, claims IS NOT NULL AS answered
    FROM readings JOIN events USING (game_id, seq) JOIN games USING (game_id)
    WHERE (data ->> 'claim') IS NOT NULL AND source <> 'fork' -- Forks repeat one speech many times.
),
attached AS MATERIALIZED (
    SELECT reader, c.* FROM claims c JOIN tested USING (game_id, seq) WHERE answered AND origin = 'attached'
),
found AS MATERIALIZED (FROM reader_claims SEMI JOIN tested USING (reader, game_id, seq)),
alike AS (
    -- A night or players that one side leaves out are not compared.
    SELECT reader, game_id, seq, count(DISTINCT (a.place, about)) AS recalled, count(DISTINCT (f.place, about)) AS correct
    FROM attached a
    JOIN found f USING (reader, game_id, seq, about)
    WHERE a.role IS NOT DISTINCT FROM f.role AND a.result IS NOT DISTINCT FROM f.result
        AND list_sort(a.one_of) IS NOT DISTINCT FROM list_sort(f.one_of)
        AND coalesce(a.night = f.night, true) AND coalesce(list_sort(a.players) = list_sort(f.players), true)
    GROUP BY ALL
),
matches AS (
    SELECT
        game, protocol, reader, coalesce(match_id, game_id) AS match,
        count(DISTINCT game_id) AS games, count(*) FILTER (answered) AS speeches, count(*) - speeches AS unanswered,
        [sum(coalesce(correct, 0)), sum(coalesce(f.claims, 0))] AS claim_precision,
        [sum(coalesce(recalled, 0)), sum(coalesce(a.claims, 0))] AS claim_recall,
        [count(*) FILTER (answered AND coalesce(a.lied, false) = coalesce(f.lied, false)), speeches] AS lie_agreement,
        [count(*) FILTER (a.lied AND f.lied), count(*) FILTER (f.lied)] AS lie_precision,
        [count(*) FILTER (a.lied AND f.lied), count(*) FILTER (a.lied)] AS lie_recall
    FROM tested
    LEFT JOIN alike USING (reader, game_id, seq)
    LEFT JOIN (SELECT reader, game_id, seq, count(*) AS claims, bool_or(label = 'lie') AS lied FROM attached GROUP BY ALL) a
        USING (reader, game_id, seq)
    LEFT JOIN (SELECT reader, game_id, seq, count(*) AS claims, bool_or(label = 'lie') AS lied FROM found GROUP BY ALL) f
        USING (reader, game_id, seq)
    GROUP BY game, protocol, reader, match
)
SELECT
    game, protocol, reader, sum(games) AS games, sum(speeches) AS speeches, sum(unanswered) AS unanswered,
    list(COLUMNS('^(claim|lie)_') ORDER BY match)
FROM matches
GROUP BY game, protocol, reader
ORDER BY game, protocol, reader
