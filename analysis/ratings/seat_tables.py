"""Fits each game and protocol's mixed tables, and hands SQL `seat_ratings`, `seat_gaps` and `seat_fit`.

Only complete matches are rated: the games that finish first are the short ones, and short games favour one side.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from duskfall.analysis.linking import linked
from duskfall.analysis.ratings.seats import FEWEST_DEALS, Figure, SeatFit, Table, fit_seats, is_mixed, mixing_effects
from duskfall.analysis.ratings.tables import rating_terms
from duskfall.analysis.store.catalogue import fill, interval, interval_row, packaged_sql
from duskfall.analysis.store.database import Database, Row, column

_TABLES = {
    "seat_ratings": f"""
        entrant seats:BIGINT {interval("rating")} component:INTEGER deals:BIGINT fallbacks:BIGINT note
        human:BOOLEAN""",
    "seat_gaps": f"entrant opponent {interval('gap')}",
    "seat_fit": f"""
        side mixed_teams:BIGINT single_teams:BIGINT {interval("mixing")} {interval("advantage")} note
        component:INTEGER""",
}
_NO_INTERVAL: dict[str | None, str] = {
    "few_deals": f"No interval: it rests on fewer than {FEWEST_DEALS} deals.",
    "unbounded": "No interval: the results are too one-sided, or too few, to bound it.",
}
_RATING_NOTES = _NO_INTERVAL | {
    "confounded": "Not rated: no other entrant took turns in its seats, so its play cannot be told from its side.",
    "unplayed": "Not rated: it has no complete deal yet.",
}
_FIT_NOTES = _NO_INTERVAL | {
    "confounded": "Not measured: this needs both mixed teams and teams of one entrant, apart from the other side's.",
}


class _Game(NamedTuple):
    """A row of `queries/seatings.sql`."""

    game: str
    protocol: str
    schedule: str
    complete: bool
    has_pin: bool
    fallbacks: list[str]
    table: Table


def create(db: Database, anchor: str | None) -> None:
    found = db.execute(packaged_sql("seatings")).fetchall()
    games = [_Game._make([*row[:-5], Table(*row[-5:])]) for row in found]
    terms = rating_terms(db, anchor)
    ratings: list[Row] = []
    gaps: list[Row] = []
    fits: list[Row] = []
    for (game, protocol), members in groupby(games, lambda each: (each.game, each.protocol)):
        pool, key = list(members), {"game": game, "protocol": protocol}
        mixed = [each for each in pool if each.schedule == "mixed"]
        rated = [each for each in mixed if each.complete]
        unplayed = _entrants(mixed) - _entrants(rated)
        before = 0
        for circle in linked(each.table.entrants for each in rated):
            own = [each for each in rated if each.table.entrants[0] in circle]
            whole = fit_seats([each.table for each in own], terms[protocol].anchor)
            ratings += (key | row for row in _rating_rows(own, whole, before))
            for (name, other), gap in whole.gaps.items():
                gaps.append(key | {"entrant": name, "opponent": other} | interval_row("gap", *gap[:3]))
            sides = _fit_rows([*own, *_self_play(pool, own)], whole.advantage)
            fits += (key | row | {"component": before + 1} for row in sides)
            before += whole.ratings[-1].component
        blank = {"seats": 0, "deals": 0, "fallbacks": 0, "note": _RATING_NOTES["unplayed"]}
        ratings += ({**key, "entrant": name, **blank} for name in sorted(unplayed))
    people = column(db, "SELECT entrant FROM entrants WHERE human")
    ratings = [row | {"human": row["entrant"] in people} for row in ratings]
    for (table, columns), rows in zip(_TABLES.items(), (ratings, gaps, fits), strict=True):
        fill(db, table, f"game protocol {columns}", rows)


def _entrants(games: Sequence[_Game]) -> set[str]:
    return {name for each in games for name in each.table.entrants}


def _self_play(pool: Sequence[_Game], rated: Sequence[_Game]) -> list[_Game]:
    """The self-play games to set against the mixed ones: those of deals that every rated entrant played.

    There are none if a role was pinned, since the mixed tables then played other deals.
    """
    if any(each.has_pin for each in rated):
        return []
    field = _entrants(rated)
    deals: defaultdict[int, list[_Game]] = defaultdict(list)
    for each in pool:
        if each.schedule == "self-play" and _entrants([each]) <= field:
            deals[each.table.seed].append(each)
    return [each for games in deals.values() if _entrants(games) == field for each in games]


def _rating_rows(rated: Sequence[_Game], whole: SeatFit, components_before: int) -> Iterator[Row]:
    seats = Counter(name for each in rated for name in each.table.entrants)
    fallbacks = Counter(name for each in rated for name in each.fallbacks)
    for name, component, deals, rating in sorted(whole.ratings, key=lambda r: (r.component, -(r.rating.value or 0))):
        row: Row = {"entrant": name, "seats": seats[name], "component": components_before + component, "deals": deals}
        row |= interval_row("rating", *rating[:3])
        yield row | {"fallbacks": fallbacks[name], "note": _RATING_NOTES.get(rating.note)}


def _fit_rows(games: Sequence[_Game], advantage: Figure) -> Iterator[Row]:
    tables = [each.table for each in games]
    value, low, high = (None if each is None else -each for each in advantage[:3])
    advantages = {"good": advantage, "evil": Figure(value, high, low)}
    for side, effect in mixing_effects(tables).items():
        teams = [team for table in tables if (team := getattr(table, side))]
        mixed = sum(map(is_mixed, teams))
        row: Row = {"side": side, "mixed_teams": mixed, "single_teams": len(teams) - mixed}
        row |= interval_row("mixing", *effect[:3]) | interval_row("advantage", *advantages[side][:3])
        yield row | {"note": _FIT_NOTES.get(effect.note)}
