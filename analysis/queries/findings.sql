-- The tables that follow the ratings, in every format. Each row begins with a key for its table, and the caption.
--
-- table: setup_effects
-- Each `factor` and `value` of a set-up: an evil role, or an imported column's value.
-- - `effect`: Points that good gains by it, allowing for entrants and other factors.
--
-- table: setup_ratings
-- Each imported `entrant`'s rating, allowing for the set-ups that it met.
--
-- table: script_ratings
-- Each `entrant`'s mean over scripts; null unless it is linked under every protocol.
-- - `scripts`, `protocols`: What was pooled. A script of your own is its game and a hash.
-- - `anchor`: What the rating is measured from.
--
-- table: disguise_gaps
-- Each `entrant` on each `script` played both ways.
-- - `gap`: Its lead over the anchor, less that lead when disguised.
-- - The rest: as in `script_ratings`.

-- name: setup_effects
SELECT
    (game, protocol, component)::VARCHAR AS pool,
    printf('Set-up at %s (protocol %s%s). ', game, protocol, if(component > 1, ', group ' || component, ''))
        || 'Points that good gains in games with each, against games without. A 95% interval is for its row alone.',
    factor AS "Factor", value AS "Value", games AS "Games", printf('%+d', effect::INTEGER) AS "Good gains",
    printf('%+d to %+d', effect_low::INTEGER, effect_high::INTEGER) AS "95% interval"
FROM setup_effects ORDER BY rowid

-- name: setup_ratings
SELECT
    (game, protocol, component)::VARCHAR AS pool,
    printf('Ratings at %s (protocol %s%s), ', game, protocol, if(component > 1, ', group ' || component, ''))
        || 'allowing for the set-ups that each entrant met.',
    entrant AS "Entrant", rating::INTEGER AS "Rating",
    if(rating_low = rating_high, 'fixed', printf('%.0f to %.0f', rating_low, rating_high)) AS "95% interval"
FROM setup_ratings ORDER BY rowid

-- name: script_ratings
SELECT
    (protocols, component)::VARCHAR AS pool,
    printf('Across %s (protocols %s). ', array_to_string(scripts, ', '), array_to_string(protocols, ', ')) || coalesce(
        'Each entrant''s mean rating, measured from ' || anchor || '. It holds for these scripts, and no others.',
        'Not rated, for want of the same opponents under every protocol.'
    ),
    entrant AS "Entrant", rating::INTEGER AS "Rating",
    if(rating_low = rating_high, 'fixed', printf('%.0f to %.0f', rating_low, rating_high)) AS "95% interval",
    matches AS "Matches"
FROM script_ratings ORDER BY rowid

-- name: disguise_gaps
SELECT
    (protocols, component)::VARCHAR AS pool,
    printf('Known less disguised, at %s (protocols %s). ', script, array_to_string(protocols, ', ')) || coalesce(
        'Points that the disguise costs each entrant, beyond what it costs ' || anchor || '.',
        'No gap, for want of the same opponents under every protocol.'
    ),
    entrant AS "Entrant", printf('%+d', gap::INTEGER) AS "Gap",
    if(gap_low = gap_high, 'fixed', printf('%+d to %+d', gap_low::INTEGER, gap_high::INTEGER)) AS "95% interval",
    matches AS "Matches"
FROM disguise_gaps ORDER BY rowid
