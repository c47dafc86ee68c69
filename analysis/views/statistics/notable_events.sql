-- Each time that an ability shaped a game played here.
-- - `kind`: See `notable_kinds`.
-- - `player`, `target`: Who had the ability, or is the new Imp; and whom it fell on, if anyone.
SELECT * EXCLUDE (source) FROM all_notable_events WHERE source = 'duskfall'
