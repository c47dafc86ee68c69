-- Each `strategy`: in all, by `role` and by `round`.
-- - `uses`, `units`, `share`, `mean_words`: Units with it, of all that were labelled, and their length. A unit is a
--   sentence, or for `human` and `published` an utterance.
WITH
units AS (
    SELECT coalesce(own.cohort, g.cohort) AS cohort, labeller, coalesce(role, 'unknown') AS role, round, strategies, l.seq, len(regexp_extract_all(l.text, '\S+')) AS words
    FROM labels l
    JOIN study_games g USING (game_id)
    LEFT JOIN utterances USING (game_id, seq)
    LEFT JOIN study_speakers own ON own.game_id = l.game_id AND own.name = speaker
    WHERE strategies IS NOT NULL
)
SELECT
    cohort, labeller, role, round, strategy,
    count(*) FILTER (list_contains(strategies, strategy) OR (strategy = 'No Strategy' AND strategies = [])) AS uses,
    count(*) AS units, uses / count(*) AS share, avg(words) AS mean_words
FROM units, unnest([
    'Identity Declaration', 'Accusation', 'Interrogation', 'Call for Action', 'Defense', 'Evidence', 'No Strategy'
]) AS each (strategy)
GROUP BY cohort, labeller, strategy, GROUPING SETS ((), (role), (round))
HAVING grouping(round) = 1 OR round IS NOT NULL
ORDER BY cohort, labeller, role NULLS FIRST, round NULLS FIRST, strategy
