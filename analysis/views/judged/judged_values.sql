-- Each answer, with a row for each `option` of a choice.
-- - `measure`: Its name in comparisons: `QUESTION:OPTION` for a choice.
-- - `value`, `label`, `label_value`: The answer from 0 to 1, a person's label, and that from 0 to 1.
-- - `scale_from`, `scale_to`: A scale's ends.
-- - `no_reasoning`: Whether a question about reasoning found none, and so gives no value.
-- - `sampled`, `skipped`: As in `person_labels`.
-- - The rest: as in `judge_answers`.
--
-- A judge could only clear an item that has no reasoning.
WITH opened AS (
    SELECT
        j.*, label, coalesce(sampled, false) AS sampled, coalesce(skipped, false) AS skipped,
        (definition ->> 'reasoning') IS NOT DISTINCT FROM 'true' AND has_reasoning IS false AS no_reasoning,
        (definition ->> '$.answer.scale[0]')::INTEGER AS scale_from, (definition ->> '$.answer.scale[1]')::INTEGER AS scale_to,
        unnest(CASE answer_type
            WHEN 'one_of' THEN definition ->> '$.answer.one_of[*]' WHEN 'scale' THEN [NULL] ELSE ['yes']
        END) AS option
    FROM judgements j
    LEFT JOIN person_labels p
        ON (p.game_id, p.wording, p.item) = (j.game_id, j.wording, j.item) AND j.question IN (p.question, p.question || '@' || p.wording)
)
SELECT
    question, option, if(answer_type = 'one_of', question || ':' || option, question) AS measure, judge,
    game_id, item, seq, seat, entrant, team, answer, label,
    CASE
        WHEN no_reasoning THEN NULL WHEN option IS NOT NULL THEN (answer = option)::DOUBLE
        ELSE (try_cast(answer AS DOUBLE) - scale_from) / (scale_to - scale_from)
    END AS value,
    if(option IS NULL, (try_cast(label AS DOUBLE) - scale_from) / (scale_to - scale_from), (label = option)::DOUBLE) AS label_value,
    sampled, skipped, scale_from, scale_to, no_reasoning
FROM opened
