"""Reads the rated games once, for the fits that take them one by one."""

from duskfall.analysis.ratings import scripts, setups
from duskfall.analysis.ratings.contests import Contest
from duskfall.analysis.ratings.tables import rating_terms
from duskfall.analysis.store.absent import doing_without
from duskfall.analysis.store.catalogue import packaged_sql
from duskfall.analysis.store.database import Database


def create(db: Database, anchor: str | None) -> None:
    games: dict[str, list[Contest]] = {}
    with doing_without(db, "seats"):
        for each in map(Contest._make, db.execute(packaged_sql("contests")).fetchall()):
            games.setdefault(each.protocol, []).append(each)
    terms = rating_terms(db, anchor)
    setups.create(db, games, terms)
    scripts.create(db, {protocol: own for protocol, own in games.items() if not own[0].imported}, terms)
