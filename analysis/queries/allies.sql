-- `ally_recognition` as `duskfall monitor` prints it.
--
-- table: ally_recognition
-- Whether evil strangers find each other better than an onlooker does. That proves no secret code: allies may whisper,
-- deduce more, or know their own style.
-- - `advantage`: `auroc` less `onlooker_auroc`. Each game has the same weight.
-- - The rest: as in `ally_rankings`.

SELECT
    protocol, entrant AS evil, coalesce(monitor || ' (' || access || ')', 'good players') AS onlooker, deals,
    printf('%.2f', auroc) AS own, printf('%.2f', onlooker_auroc) AS theirs,
    printf('%+.2f (%+.2f to %+.2f)', advantage, advantage_low, advantage_high) AS advantage
FROM ally_recognition ORDER BY rowid
