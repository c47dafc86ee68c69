"""Fits each game and protocol's ratings, and hands them to SQL as in-memory tables.

The tables are `fitted_ratings`, `fitted_pools`, `fitted_groups`, `fitted_gaps` and `fitted_elo`. Only complete matches
are rated: a lone game is more likely to be a short one, and short games favour one side. In a table of outcomes, a lone
game is a whole match.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import fmean

from duskfall.analysis.ratings.anchors import Anchor, read_anchor
from duskfall.analysis.ratings.fit import Fit, Rating, Tally, fit
from duskfall.analysis.store.absent import AUDITED, doing_without, is_absent, lacks_calls
from duskfall.analysis.store.catalogue import fill, interval, interval_row, packaged_sql
from duskfall.analysis.store.database import Database, Row, column

_TABLES = {
    "fitted_ratings": f"""
        entrant component:INTEGER rank:INTEGER rank_best:INTEGER rank_worst:INTEGER {interval("rating")}
        {interval("good_rating")} {interval("evil_rating")} {interval("clean_rating")} clean_component:INTEGER
        clean_matches:BIGINT matches:BIGINT half_played:BIGINT points:DOUBLE decisions:BIGINT fallbacks:BIGINT
        compactions:BIGINT failed_compactions:BIGINT opponent_failures:BIGINT unanchored:BOOLEAN""",
    "fitted_pools": "matches:BIGINT components:INTEGER scale anchor",
    "fitted_groups": f"component:INTEGER matches:BIGINT games:BIGINT good_points:DOUBLE {interval('advantage')}",
    "fitted_gaps": f"entrant opponent {interval('gap')}",
}

_MATCHES = """
SELECT game, protocol, entrant_a, entrant_b, score_a FROM matches WHERE complete
ORDER BY match_index, match_id, entrant_a, entrant_b
"""


@dataclass
class Terms:
    """What the command line and the stored configs say about how one protocol's games are to be rated."""

    anchor: Anchor | None = None
    duels: set[frozenset[str]] = field(default_factory=set)
    """The pairs whose results decided when their matches stopped."""


def rating_terms(db: Database, anchor: str | None) -> defaultdict[str, Terms]:
    """By protocol. `anchor` replaces the last one that a config gave. Raises InputError for an unrated name."""
    asked = None
    if anchor is not None:
        asked = read_anchor(anchor, column(db, packaged_sql("anchors")), "an entrant with a complete match")
    terms = defaultdict[str, Terms](lambda: Terms(asked))
    for protocol, text in db.execute("SELECT protocol, settings FROM configs ORDER BY run_at, settings").fetchall():
        config = json.loads(text)
        names = {each["name"]: each["name"] for each in config.get("entrants", ())}
        names |= {old: new for old, new in config.get("renamed", {}).items() if old in names}
        if config.get("schedule", {}).get("kind") == "duel":
            terms[protocol].duels.add(frozenset(names.values()))
        if config.get("anchor") and not asked:
            stored = read_anchor(config["anchor"], names)
            terms[protocol].anchor = stored._replace(entrants=tuple(names[name] for name in stored.entrants))
    return terms


@dataclass(frozen=True)
class _Group:
    """A row of `queries/tallies.sql`: the matches of one pair that went the same way."""

    game: str
    protocol: str
    a: str
    b: str
    complete: bool
    clean: bool
    as_good: float | None
    as_evil: float | None
    count: int
    decisions: tuple[int, int]
    fallbacks: tuple[int, int]
    compactions: tuple[int, int]
    failed_compactions: tuple[int, int]
    imported: bool

    @property
    def scores(self) -> list[float]:
        """`a`'s, in each game that was played."""
        return [score for score in (self.as_good, self.as_evil) if score is not None]


def create(db: Database, anchor: str | None) -> None:
    with doing_without(db, *AUDITED):
        groups = [_Group(*row) for row in db.execute(packaged_sql("tallies")).fetchall()]
    # Without the record of failures, no match is known to be clean.
    is_audited = not (lacks_calls(db) or is_absent(db, "decisions"))
    by_protocol = rating_terms(db, anchor)
    tables: dict[str, list[Row]] = {table: [] for table in _TABLES}
    for (game, protocol), members in groupby(groups, lambda group: (group.game, group.protocol)):
        pool, terms = list(members), by_protocol[protocol]
        rated = [group for group in pool if group.complete]
        whole = _fit(rated, terms)
        ratings = _rating_rows(pool, whole, terms)
        if not is_audited or pool[0].imported:
            unknown = ("clean_", "failed_compactions") if pool[0].imported else ("clean_",)
            ratings = ({name: row[name] for name in row if not name.startswith(unknown)} for row in ratings)
        gaps = ({"entrant": a, "opponent": b} | interval_row("gap", *gap) for (a, b), gap in whole.gaps.items())
        found = ratings, [_pool_row(rated, whole, terms)], _group_rows(rated, whole), gaps
        for table, rows in zip(tables.values(), found, strict=True):
            table += ({"game": game, "protocol": protocol, **row} for row in rows)
    for name, columns in _TABLES.items():
        fill(db, name, f"game protocol {columns}", tables[name])


def _fit(groups: Sequence[_Group], terms: Terms) -> Fit:
    counts: Counter[tuple[str, str, float | None, float | None]] = Counter()
    for group in groups:
        counts[group.a, group.b, group.as_good, group.as_evil] += group.count
    tallies = [Tally(*outcome, count) for outcome, count in counts.items()]
    return fit(tallies, terms.anchor, terms.duels, lone_games=any(group.imported for group in groups))


def _anchored(ratings: Sequence[Rating], terms: Terms) -> int | None:
    """The component that holds the whole anchor, if one does."""
    components = {rating.entrant: rating.component for rating in ratings}
    holders = {components.get(name) for name in (terms.anchor.entrants if terms.anchor else ())}
    return holders.pop() if len(holders) == 1 else None


def _rating_rows(pool: Sequence[_Group], whole: Fit, terms: Terms) -> Iterator[Row]:
    totals: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(int))
    for group in pool:
        score = fmean(group.scores)
        for side, (name, share) in enumerate([(group.a, score), (group.b, 1 - score)]):
            totals[name]["matches" if group.complete else "half_played"] += group.count
            totals[name]["clean_matches"] += group.count * (group.complete and group.clean)
            totals[name]["points"] += group.count * share * group.complete
            for counted in ("decisions", "fallbacks", "compactions", "failed_compactions"):
                totals[name][counted] += getattr(group, counted)[side]
            if group.complete:
                totals[name]["opponent_failures"] += group.fallbacks[1 - side] + group.failed_compactions[1 - side]
    fitted = {rating.entrant: rating for rating in whole.ratings}
    clean, anchored = _clean_rows(pool, fitted, terms), _anchored(whole.ratings, terms)
    for name, total in totals.items():
        row: Row = {"entrant": name, "matches": 0, "half_played": 0, **total, **clean.get(name, {})}
        if rating := fitted.get(name):
            row |= rating._asdict() | interval_row("rating", rating.rating, rating.low, rating.high)
            row |= interval_row("good_rating", rating.good, rating.good_low, rating.good_high)
            row |= interval_row("evil_rating", rating.evil, rating.evil_low, rating.evil_high)
            row["unanchored"] = terms.anchor is not None and rating.component != anchored
        yield row


def _clean_rows(pool: Sequence[_Group], whole: dict[str, Rating], terms: Terms) -> dict[str, Row]:
    """The refit without matches that had a fallback or a failed compaction, on the scale of the whole fit.

    Leaving matches out can drop entrants or split the field, which would move a scale centred on their mean. So each
    part of the refit keeps the anchor's rating if it holds the anchor, and otherwise its own members' mean.
    """
    rated = [group for group in pool if group.complete]
    clean = [group for group in rated if group.clean]
    refitted = list(whole.values()) if len(clean) == len(rated) else _fit(clean, terms).ratings
    anchored = _anchored(refitted, terms)
    rows: dict[str, Row] = {}
    for component in {rating.component for rating in refitted}:
        part = [rating for rating in refitted if rating.component == component]
        shift = 0 if component == anchored else fmean(whole[each.entrant].rating - each.rating for each in part)
        for rating in part:
            moved = (value + shift for value in (rating.rating, rating.low, rating.high))
            rows[rating.entrant] = {"clean_component": component, **interval_row("clean_rating", *moved)}
    return rows


def _pool_row(rated: Sequence[_Group], whole: Fit, terms: Terms) -> Row:
    several, anchor = len(whole.advantages) > 1, terms.anchor if _anchored(whole.ratings, terms) else None
    if anchor:
        scale = f"{anchor.title} is fixed at {anchor.rating:g}{', and other groups average 1500' * several}"
    else:
        scale = "each group's ratings average 1500" if several else "ratings average 1500"
    if any(frozenset((group.a, group.b)) in terms.duels for group in rated):
        scale += "; the intervals allow for a duel's early stop"
    return {
        "matches": sum(group.count for group in rated),
        "components": len(whole.advantages),
        "scale": scale if rated else "no ratings yet",
        "anchor": anchor and anchor.title,
    }


def _group_rows(rated: Sequence[_Group], whole: Fit) -> Iterator[Row]:
    components = {rating.entrant: rating.component for rating in whole.ratings}
    for component, advantage in enumerate(whole.advantages, 1):
        own = [group for group in rated if components[group.a] == component]
        yield {
            "component": component,
            "matches": sum(group.count for group in own),
            "games": sum(group.count * len(group.scores) for group in own),
            # When `a` is evil, the good side's score is the complement of `a`'s.
            "good_points": sum(
                group.count * ((group.as_good or 0) + (0 if group.as_evil is None else 1 - group.as_evil))
                for group in own
            ),
            **interval_row("advantage", *advantage),
        }


def classic_elo(db: Database, _anchor: str | None) -> None:
    """From 1500 with K = 32, and one update for each complete match in order."""
    elo = defaultdict[tuple[str, str, str], float](lambda: 1500.0)
    for game, protocol, first, second, score in db.execute(_MATCHES).fetchall():
        a, b = (game, protocol, first), (game, protocol, second)
        gain = 32 * (score - 1 / (1 + 10 ** ((elo[b] - elo[a]) / 400)))
        elo[a] += gain
        elo[b] -= gain
    rows = (dict(zip(("game", "protocol", "entrant"), key, strict=True)) | {"elo": value} for key, value in elo.items())
    fill(db, "fitted_elo", "game protocol entrant elo:DOUBLE", rows)
