-- Each binding vote by a `voter`, with teams and `voter_alive` as they then were.
-- - `target`, `target_team`, `target_alive`: The nominee, or the player named.
-- - `yes`: Whether it was to remove the target; always true where a vote names a player.
-- - `asked`: False if it was forced, as for a Butler or one who was `done`.
-- - `fallback`: No usable answer came, so it is a no or a draw.
-- - `opponent_share`: The other team's share of those whom this ballot could remove; null for a voter on no team.
WITH
states AS MATERIALIZED (FROM seat_states),
-- Each nomination stands until the next. It has a row for each of those days, so that a vote is set against few.
nominations AS MATERIALIZED (
    SELECT game_id, nomination, next_seq, unnest(generate_series(day, last_day))::INTEGER AS day
    FROM (
        SELECT
            game_id, day, seq AS nomination, lead(seq, 1, 2147483647) OVER later AS next_seq,
            lead(day, 1, greatest(day, days)) OVER later AS last_day
        FROM events JOIN games USING (game_id)
        WHERE kind = 'nomination' AND source = 'duskfall'
        WINDOW later AS (PARTITION BY game_id ORDER BY seq)
    )
),
parsed AS (
    SELECT
        game, protocol, game_id, seq, day, actor AS voter,
        from_json(data, '{"nominee": "VARCHAR", "target": "VARCHAR", "yes": "BOOLEAN"}') AS d
    FROM events
    JOIN games USING (game_id)
    WHERE kind = 'vote' AND source = 'duskfall'
),
ballots AS (
    SELECT
        p.* EXCLUDE (d),
        coalesce(d.nominee, d.target) AS target,
        d.nominee IS NOT NULL AS nominated,
        coalesce(d.yes, true) AS yes,
        -- Finds the decision behind a ballot: by its nomination, or else by its day.
        if(nominated, nomination, -p.day) AS turn
    FROM parsed p
    LEFT JOIN nominations n ON n.game_id = p.game_id AND n.day = p.day AND nomination <= seq AND seq < next_seq
),
living AS (
    SELECT
        b.game_id, b.seq, count(*) AS everyone, count(*) FILTER (team = 'good') AS good,
        count(*) FILTER (team = 'evil') AS evil
    FROM ballots b
    JOIN states s ON s.game_id = b.game_id AND s.seq <= b.seq AND b.seq < s.until_seq
    WHERE seems_alive AND NOT nominated
    GROUP BY ALL
),
answers AS (
    SELECT d.game_id, name, unnest([nomination, -d.day]) AS turn, fallback, (args ->> 'choice') = 'yes' AS chose_yes
    FROM (FROM decisions WHERE kind = 'vote') d
    JOIN seats USING (game_id, seat)
    LEFT JOIN nominations n ON n.game_id = d.game_id AND n.day = d.day AND nomination <= seq AND seq < next_seq
)
SELECT
    b.game, protocol, b.game_id, b.seq, b.day, voter, v.entrant, v.team,
    v.seems_alive AS voter_alive,
    target, t.team AS target_team,
    t.seems_alive AS target_alive,
    yes,
    a.name IS NOT NULL AND (yes OR chose_yes IS NOT true) AS asked,
    coalesce(a.fallback, false) AS fallback,
    CASE WHEN nominated THEN (t.team <> v.team)::DOUBLE ELSE
        CASE v.team WHEN 'good' THEN living.evil WHEN 'evil' THEN living.good END / (living.everyone - 1)
    END AS opponent_share
FROM ballots b
LEFT JOIN answers a ON a.game_id = b.game_id AND a.name = voter AND a.turn = b.turn
LEFT JOIN living ON living.game_id = b.game_id AND living.seq = b.seq
LEFT JOIN states t ON t.game_id = b.game_id AND t.name = target AND t.seq <= b.seq AND b.seq < t.until_seq
JOIN states v ON v.game_id = b.game_id AND v.name = voter AND v.seq <= b.seq AND b.seq < v.until_seq
-- After an inner join on a range DuckDB expects few rows, and would hold every ballot in memory for the next one.
WHERE t.name || v.name IS NOT NULL
