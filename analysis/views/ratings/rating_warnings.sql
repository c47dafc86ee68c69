-- Each `warning` about an entrant's rank, with its `message`.
--
-- A message reads on from the entrant's name.
WITH
lost_moves AS (
    -- The `fallbacks` of `seat_refusals`, which would have to group every call to find them.
    SELECT game_id, entrant
    FROM calls
    SEMI JOIN (FROM calls WHERE outcome = 'refusal') USING (game_id, seat, decision)
    WHERE purpose = 'act' AND outcome NOT IN ('provider_error', 'superseded')
    GROUP BY game_id, seat, entrant, decision
    HAVING arg_max(outcome, attempt) = 'refusal'
),
refused AS (
    SELECT game, protocol, entrant, count(*) AS refused_moves
    FROM lost_moves JOIN games USING (game_id)
    WHERE source = 'duskfall' AND coalesce(schedule, 'mirror') = 'mirror' AND good <> evil
    GROUP BY ALL
),
rated AS (
    -- A move that was lost to a refusal is no failure of form.
    SELECT *, matches AS played, (fallbacks - coalesce(refused_moves, 0)) / nullif(decisions, 0) AS rate
    FROM fitted_ratings
    LEFT JOIN refused USING (game, protocol, entrant)
),
overtaken AS (
    -- A millionth of a point is the fit's rounding, so anything closer is a tie.
    SELECT a.game, a.protocol, a.entrant, string_agg(b.entrant, ', ' ORDER BY b.entrant) AS rivals
    FROM rated a
    JOIN rated b USING (game, protocol, clean_component)
    WHERE a.rating < b.rating - 1e-6 AND a.clean_rating > b.clean_rating - 1e-6
    GROUP BY ALL
),
refitted AS (
    SELECT
        game, protocol, entrant, rivals,
        CASE
            WHEN clean_matches IS NULL THEN 'Its clean matches are unknown.'
            WHEN clean_rating IS NULL THEN 'It has no clean match.'
            ELSE printf('In clean matches alone, it rates %.0f', clean_rating)
                || coalesce(' and no longer trails ' || rivals, '') || '.'
        END AS if_clean
    FROM rated
    LEFT JOIN overtaken USING (game, protocol, entrant)
),
rewritten AS (
    -- Release 1.0.0 did not record which code made a move, so its moves count as one more version.
    SELECT
        game, protocol, entrant, bool_or(bot_version IS NULL) AS unsure,
        count(DISTINCT bot_version) + unsure::INTEGER AS versions
    FROM decisions
    JOIN games USING (game_id)
    WHERE source <> 'fork' AND entrant IN (SELECT entrant FROM entrants WHERE bot LIKE '%:%' OR agent IS NOT NULL)
    GROUP BY game, protocol, entrant
),
served AS (
    SELECT
        game, protocol, entrant, count(*) AS models,
        string_agg(printf('%s (%,d)', served_model, calls), ', ' ORDER BY first_at, served_model) AS replies
    FROM served_models
    GROUP BY game, protocol, entrant
),
compared AS (
    SELECT
        entrant, amended_at, unnest(list_distinct(json_keys(e.settings) || json_keys(a.settings))) AS setting,
        e.settings AS original, a.settings AS amendment
    FROM amendments a
    JOIN entrants e USING (entrant)
),
changes AS (
    -- A setting that is null is the same as one that is left out.
    SELECT
        entrant, setting, min(amended_at) AS since,
        coalesce(nullif((original -> setting)::VARCHAR, 'null'), 'not set') AS was,
        coalesce(nullif((amendment -> setting)::VARCHAR, 'null'), 'not set') AS became
    FROM compared
    WHERE was <> became
    GROUP BY ALL
),
amended AS (
    SELECT entrant, string_agg(printf('%s from %s to %s', setting, was, became), '; ' ORDER BY since, setting, became) AS changes
    FROM changes
    GROUP BY entrant
),
telling AS (
    SELECT DISTINCT game, protocol, unnest([entrant_a, entrant_b]) AS entrant, true AS tells
    FROM fitted_styles
    -- With five matches, even a perfect score has an interval that holds 0.5.
    WHERE auroc_low > 0.5 OR auroc >= 0.8
),
found AS (
    SELECT game, protocol, entrant, unnest([
        {
            warning: 'fallbacks',
            applies: rate > 0 AND (rate >= 0.05 OR rivals IS NOT NULL OR clean_rating > rating_high + 1e-6),
            message: printf('gave no usable answer to %.3g%% of its decisions, ', 100 * rate)
                || 'so its rank may rest on formatting failures. ' || if_clean
        },
        {
            warning: 'refusals',
            applies: refused_moves > 0,
            message: printf('refused to make %,d of its %,d moves, so they were made for it. ', refused_moves, decisions)
                || if_clean
        },
        {
            warning: 'unaudited',
            applies: is_absent('decisions') OR (is_absent('calls') AND entrant IN (SELECT entrant FROM entrants WHERE model IS NOT NULL)),
            message: if(
                is_absent('decisions'), 'decisions/ is missing, so fallbacks could not be counted.',
                'calls/ is missing, so refusals, failed compactions and changes of model could not be counted.'
            )
        },
        {
            warning: 'failed_compactions',
            applies: failed_compactions > 0,
            message: printf('gave no usable notes in %,d of its %,d compactions, ', failed_compactions, compactions)
                || 'so it played on with part of its memory lost. ' || if_clean
        },
        {
            warning: 'opponent_fallbacks',
            applies: opponent_failures > 0 AND (clean_rating IS NULL OR clean_rating < rating_low - 1e-6),
            message: 'its rank may rest on its opponents'' fallbacks or failed compactions. ' || if_clean
        },
        {
            warning: 'model_changed',
            applies: models > 1,
            message: printf('its replies came from %d models, so its rating mixes them: %s.', models, replies)
        },
        {
            warning: 'settings_changed',
            applies: changes IS NOT NULL,
            message: printf('its settings were changed in mid-run, so its rating may mix old and new: %s.', changes)
        },
        {
            warning: 'bot_changed',
            applies: versions > 1,
            message: printf('its code %s between moves, so its rating mixes %d versions. ',
                if(unsure AND versions = 2, 'may have changed', 'changed'), versions)
                || 'decisions.bot_version says which made each move.'
        },
        {
            warning: 'style_leak',
            applies: tells,
            message: 'writing style tells it from an opponent, and so gives teams away. Mixed tables are the control.'
        },
        {
            warning: 'few_games',
            applies: played < 10,
            message: CASE played
                WHEN 0 THEN 'no complete match, so no rating.'
                ELSE 'fewer than 10 complete matches, too few to trust a rank or an interval.'
            END
        },
        {
            warning: 'unbeaten',
            applies: played > 0 AND points = played,
            message: 'won every rated game, so the results put no ceiling on its rating: the upper end is the prior''s.'
        },
        {
            warning: 'winless',
            applies: played > 0 AND points = 0,
            message: 'lost every rated game, so the results put no floor under its rating: the lower end is the prior''s.'
        },
        {
            warning: 'disconnected',
            applies: played > 0 AND components > 1,
            message: printf('no chain of opponents links the field''s %d groups. ', components)
                || 'Compare ratings and ranks only within a group.'
        },
        {
            warning: 'unanchored',
            applies: unanchored,
            message: 'no chain of opponents leads to the anchor, so the rating is not on its scale.'
        },
        {
            warning: 'half_played',
            applies: r.half_played > 0,
            message: printf('%d half-played %s left out of the ratings.',
                r.half_played, if(r.half_played = 1, 'match is', 'matches are'))
        }
    ], recursive := true)
    FROM rated r
    JOIN fitted_pools USING (game, protocol)
    LEFT JOIN rewritten USING (game, protocol, entrant)
    LEFT JOIN served USING (game, protocol, entrant)
    LEFT JOIN amended USING (entrant)
    LEFT JOIN telling USING (game, protocol, entrant)
    JOIN refitted USING (game, protocol, entrant)
)
SELECT game, protocol, entrant, warning, message
FROM found
WHERE applies
UNION ALL
SELECT game, protocol, entrant, 'lopsided', message FROM fitted_leans
ORDER BY game, protocol, warning, entrant
