-- The readings that count as claims: for each protocol, those of the reader that has answered most.
-- - `attached`: How many claims the speech already carried.
-- - The rest: as in `readings`.
--
-- So a protocol's entrants are judged alike. Of readers that have answered as much, it is the first by name.
WITH
answered AS (FROM readings JOIN (SELECT game_id, protocol FROM games) USING (game_id) WHERE claims IS NOT NULL),
chosen AS (
    SELECT protocol, reader FROM answered
    GROUP BY protocol, reader
    QUALIFY row_number() OVER (PARTITION BY protocol ORDER BY count(*) DESC, reader) = 1
)
SELECT
    game_id, seq, reader, claims,
    coalesce(json_array_length(coalesce(data -> 'claims', data -> 'unheard_claims')), ((data ->> 'claim') IS NOT NULL)::INTEGER)
        AS attached
FROM answered
JOIN chosen USING (protocol, reader)
JOIN events USING (game_id, seq)
