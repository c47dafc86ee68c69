-- Each seat of One Night Werewolf, with its last card. A recording's games count as one deal.
-- - `player_kind`: `corpus`, `person`, `model` or `bot`.
-- - `seat_cohort`, `table_cohort`: Who filled the seat, and the table.
--
-- Of the imported games, only those count that Duskfall could have dealt. One group played all of a recording's.
WITH
played AS (
    SELECT game_id, source, protocol, coalesce(regexp_replace(original_id, '^game\d+ - ', '', 'i'), match_id) AS match_id
    FROM games
    LEFT JOIN origins USING (game_id)
    WHERE game = 'one-night' AND source NOT IN ('fork', 'env') AND game_id NOT IN (
        SELECT game_id FROM seats WHERE role NOT IN (
            'werewolf', 'minion', 'mason', 'seer', 'robber', 'troublemaker', 'drunk', 'insomniac', 'hunter', 'tanner',
            'villager'
        )
    )
),
kinds AS (
    SELECT entrant, CASE WHEN bool_or(human) THEN 'person' WHEN count(model) > 0 THEN 'model' ELSE 'bot' END AS kind
    FROM entrants
    GROUP BY entrant
),
seated AS (
    SELECT
        game_id, match_id, name, role, if(source = 'duskfall', coalesce(kind, 'bot'), 'corpus') AS player_kind,
        CASE player_kind
            WHEN 'corpus' THEN 'People, speaking' WHEN 'person' THEN 'People, typing' ELSE entrant || ' (' || player_kind || ')'
        END AS who,
        -- Protocols are never pooled.
        if(
            source = 'duskfall' AND (SELECT count(DISTINCT protocol) FROM played WHERE source = 'duskfall') > 1,
            ', ' || protocol, ''
        ) AS under
    FROM played
    JOIN final_seats USING (game_id)
    LEFT JOIN kinds USING (entrant)
)
SELECT
    game_id, match_id, name, role, player_kind, who || under AS seat_cohort,
    CASE
        WHEN min(who) OVER game = max(who) OVER game THEN who
        WHEN bool_or(player_kind = 'person') OVER game THEN 'Mixed tables with people'
        ELSE 'Mixed tables'
    END || under AS table_cohort
FROM seated
WINDOW game AS (PARTITION BY game_id)
