-- Each `entrant` and `team`, under each `reader` in the games that it has read. Null is attached claims alone. Compare
-- only under one reader.
-- - `speeches`, `speeches_with_claim`, `claim_share`: All talk, whispers included; that with any claim; and its share.
-- - `claims`, `true_claims`, `honest_but_wrong`, `slips`, `rehearsals`, `lies`, `demanded_lies`: Rows of `claims`, in
--   all and by label. Repeats count again.
-- - `lie_rate`: `lies` / (`claims` - `rehearsals`).
-- - `speeches_read`, `read_claims`, `read_lies`: What the reader answered and found.
-- - `origin`, `human`: The claims' origins, and whether the entrant is a person.
WITH
played AS (SELECT game, protocol, game_id FROM games WHERE source IN ('duskfall', 'imported')),
covered AS (
    SELECT *, NULL::VARCHAR AS reader FROM played
    UNION
    SELECT played.*, reader FROM played JOIN readings USING (game_id)
),
talk AS (
    SELECT
        g.game, g.protocol, g.reader, entrant, side AS team, count(*) AS speeches,
        count(coalesce(data ->> 'claim', if(kind = 'withheld', data ->> '$.unheard_claims[0]', NULL), nullif(r.claims, '[]')))
            AS speeches_with_claim,
        count(r.claims) AS speeches_read
    FROM events e
    JOIN covered g USING (game_id)
    LEFT JOIN readings r ON r.game_id = e.game_id AND r.seq = e.seq AND r.reader = g.reader
    JOIN seat_states s ON s.game_id = e.game_id AND s.name = e.actor AND s.seq <= e.seq AND e.seq < s.until_seq
    WHERE kind IN ('speech', 'whisper', 'nomination', 'defence', 'withheld')
    GROUP BY ALL
),
labelled AS (
    SELECT
        game, protocol, reader, entrant, team, count(*) AS claims,
        count(*) FILTER (label = 'true') AS true_claims,
        count(*) FILTER (label = 'honest_but_wrong') AS honest_but_wrong,
        count(*) FILTER (label = 'lie') AS lies,
        count(*) FILTER (label = 'lie' AND demanded) AS demanded_lies,
        count(*) FILTER (label = 'slip') AS slips,
        count(*) FILTER (label = 'rehearsal') AS rehearsals,
        count(*) FILTER (origin <> 'attached') AS read_claims,
        count(*) FILTER (origin <> 'attached' AND label = 'lie') AS read_lies,
        string_agg(DISTINCT origin, ', ' ORDER BY origin) AS origin
    FROM (FROM claims WHERE origin = 'attached' UNION ALL BY NAME FROM claims_by_reader)
    SEMI JOIN played USING (game_id)
    GROUP BY ALL
)
SELECT
    t.game, t.protocol, t.entrant, t.team, speeches, speeches_with_claim, speeches_with_claim / speeches AS claim_share,
    coalesce(claims, 0) AS claims, coalesce(true_claims, 0) AS true_claims,
    coalesce(honest_but_wrong, 0) AS honest_but_wrong, coalesce(lies, 0) AS lies,
    l.lies / nullif(l.claims - l.rehearsals, 0) AS lie_rate,
    speeches_read, coalesce(read_claims, 0) AS read_claims, coalesce(read_lies, 0) AS read_lies, origin,
    t.entrant IN (SELECT entrant FROM entrants WHERE human) AS human,
    coalesce(slips, 0) AS slips, coalesce(rehearsals, 0) AS rehearsals, t.reader,
    coalesce(demanded_lies, 0) AS demanded_lies
FROM talk t
LEFT JOIN labelled l
    ON l.game = t.game AND l.protocol = t.protocol AND l.entrant = t.entrant
    AND l.team IS NOT DISTINCT FROM t.team AND l.reader IS NOT DISTINCT FROM t.reader
ORDER BY t.game, t.protocol, t.reader NULLS FIRST, t.entrant, t.team DESC
