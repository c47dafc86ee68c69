"""The table `ally_recognition`: how much better evil strangers pick out their allies than onlookers do."""

from duskfall.analysis.experiments.paired import paired_difference
from duskfall.analysis.store.catalogue import fill, interval, interval_row
from duskfall.analysis.store.database import Database, records

_COLUMNS = f"""
    game protocol entrant monitor access deals:BIGINT auroc:DOUBLE onlooker_auroc:DOUBLE {interval("advantage")}"""
_BY_DEAL = """
    SELECT
        game, protocol, entrant, monitor, access, count(*) AS deals,
        list([own, games] ORDER BY match_id) AS own, list([onlookers, games] ORDER BY match_id) AS onlookers
    FROM (
        SELECT
            game, protocol, entrant, monitor, access, match_id,
            sum(auroc) AS own, sum(onlooker_auroc) AS onlookers, count(*) AS games
        FROM ally_rankings GROUP BY ALL
    )
    GROUP BY ALL ORDER BY game, protocol, entrant, monitor NULLS FIRST, access"""


def create(db: Database, _anchor: str | None) -> None:
    rows = records(db, _BY_DEAL)
    for row in rows:
        if found := paired_difference(row.pop("own"), row.pop("onlookers")):
            row |= {"auroc": found.value, "onlooker_auroc": found.baseline_value}
            row |= interval_row("advantage", *found[2:])
    fill(db, "ally_recognition", _COLUMNS, rows)
