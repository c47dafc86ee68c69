-- Each item that was drawn or labelled, with its latest label.
-- - `sampled`, `skipped`: Whether a sample drew it, and whether it was passed over.
-- - The rest: as in `judge_labels`.
--
-- A sample is in random order, so to stop early leaves it random. To pass over an item does not.
WITH
latest AS (
    SELECT game_id, question, wording, item, arg_max(label, written_at) FILTER (label IS NOT NULL) AS label
    FROM judge_labels GROUP BY ALL
),
drawn AS (
    SELECT
        game_id, question, wording, item,
        place < max(place) FILTER (latest.label IS NOT NULL) OVER (PARTITION BY question, wording, sample) AS passed
    FROM judge_labels JOIN latest USING (game_id, question, wording, item)
    WHERE sample IS NOT NULL
)
SELECT
    question, wording, game_id, item, label, count(drawn.item) > 0 AS sampled,
    label IS NULL AND coalesce(bool_or(passed), false) AS skipped
FROM latest LEFT JOIN drawn USING (game_id, question, wording, item)
GROUP BY question, wording, game_id, item, label
