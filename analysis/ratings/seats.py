"""Ratings from mixed tables, where a team's strength is the mean of its seats' ratings.

A game is one contest between its two teams. Where a team has no seats, the other plays against the game itself, and a
player on no team plays against the rest of the table. Each such kind of contest has an advantage of its own.

A figure is given only if the seating lets it be told from the other terms. It has an interval only if it rests on
enough deals, and if the games, and not the prior, set that interval's ends. Otherwise a note says what is lacking.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np

from duskfall.analysis.ratings.anchors import Anchor
from duskfall.analysis.ratings.fit import in_elo, place, unplaced
from duskfall.analysis.ratings.logistic import PRIOR_SD, Estimate, Floats, Indices, estimate_by_deal

FEWEST_DEALS = 10
SIDES = ("good", "evil")
_TEAMS = "teams"
_LOOSE_PRIOR_SD = 10 * PRIOR_SD
_MOST_WIDENING = 2.0
"""An interval that the loose prior widens by more than this was bounded by the prior, as when one side always wins."""


class Table(NamedTuple):
    """One game: the entrant in each seat of each team, and the good side's points, which are 0.5 if neither won."""

    seed: int
    good: Sequence[str]
    evil: Sequence[str]
    points: float
    alone: Sequence[tuple[str, bool]] = ()
    """The entrant in each seat that is on no team, and whether it won."""

    @property
    def entrants(self) -> tuple[str, ...]:
        return *self.good, *self.evil, *(name for name, _ in self.alone)


class _Contest(NamedTuple):
    kind: str
    side: Sequence[str]
    against: Sequence[str]
    points: float


def _contests(table: Table) -> Iterator[_Contest]:
    if table.good and table.evil:
        yield _Contest(_TEAMS, table.good, table.evil, table.points)
    elif table.good:
        yield _Contest("good only", table.good, (), table.points == 1)
    elif table.evil:
        yield _Contest("evil only", table.evil, (), table.points == 0)
    for name, won in table.alone:
        rest = list(table.entrants)
        rest.remove(name)
        yield _Contest("alone", (name,), rest, won)


class Figure(NamedTuple):
    """A number of Elo points, with its 95% interval or the reason that it has none."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    note: str | None = None


class SeatRating(NamedTuple):
    entrant: str
    component: int  # from 1, largest first; ratings compare only within one
    deals: int
    rating: Figure


class SeatFit(NamedTuple):
    ratings: list[SeatRating]
    advantage: Figure  # the good side's
    gaps: dict[tuple[str, str], Figure]  # the first's rating less the second's, within a component


def fit_seats(tables: Sequence[Table], anchor: Anchor | None = None) -> SeatFit:
    """For entrants that chains of shared tables link. Each component averages 1500, unless it holds the anchor."""
    model = _Model(tables)
    ratings: list[SeatRating] = []
    gaps: dict[tuple[str, str], Figure] = {}
    for component, members in enumerate(model.components(), 1):
        names = [model.names[member] for member in members]
        deals = [len({table.seed for table in tables if name in table.entrants}) for name in names]
        if len(names) == 1:
            figures = [Figure(note="confounded")]
        else:
            fixed = anchor.entrants if anchor and anchor.is_among(names) else ()
            # Every rating is measured from the anchor's, so it is known no better than that is.
            evidence = [min([count, *(deals[names.index(name)] for name in fixed)]) for count in deals]
            figures = model.figures(members, evidence, partial(place, names=names, anchor=anchor))
            for other, its_deals in zip(names, deals, strict=True):
                from_it = partial(place, names=names, anchor=Anchor((other,), 0))
                above = model.figures(members, [min(count, its_deals) for count in deals], from_it)
                gaps |= {(name, other): gap for name, gap in zip(names, above, strict=True) if name != other}
        ratings += map(SeatRating, names, repeat(component), deals, figures)
    return SeatFit(ratings, model.term(-1, len({table.seed for table in tables})), gaps)


def mixing_effects(tables: Sequence[Table]) -> dict[str, Figure]:
    """For each side, how much stronger a team of several entrants is than a team of one with the same mean rating."""
    if not (tables := [table._replace(alone=()) for table in tables if table.good and table.evil]):
        return dict.fromkeys(SIDES, Figure(note="confounded"))
    mixed = np.array([[is_mixed(table.good), is_mixed(table.evil)] for table in tables])
    model = _Model(tables, mixed * [1.0, -1.0])
    effects = {}
    for column, side in enumerate(SIDES):
        deals = min(len(set(model.deals[mixed[:, column] == kind])) for kind in (True, False))
        effects[side] = model.term(len(model.names) + column, deals)
    return effects


def is_mixed(team: Sequence[str]) -> bool:
    return len(set(team)) > 1


class _Model:
    """A fit whose terms are the entrants' ratings, then any `extra` columns, then each kind of contest's advantage.

    The good side's advantage over the evil one comes last. `extra` needs tables that are one contest each.
    """

    def __init__(self, tables: Sequence[Table], extra: Floats | None = None) -> None:
        self.names = sorted({name for table in tables for name in table.entrants})
        seeds, contests = zip(*((table.seed, each) for table in tables for each in _contests(table)), strict=True)
        self.deals = np.unique(seeds, return_inverse=True)[1]
        shares = [[_share(name, each.side) - _share(name, each.against) for name in self.names] for each in contests]
        kinds = [*sorted({each.kind for each in contests} - {_TEAMS}), _TEAMS]
        advantages = [[each.kind == kind for kind in kinds] for each in contests]
        rows = np.column_stack([shares, *([] if extra is None else [extra]), advantages])
        points = np.array([each.points for each in contests], float)
        self._fits = [estimate_by_deal(rows, points, self.deals, sd) for sd in (PRIOR_SD, _LOOSE_PRIOR_SD)]
        # A row for each term, and a column for each change to the terms that would alter no game's odds.
        sizes, directions = np.linalg.eigh(rows.T @ rows)
        self._unseen = directions[:, sizes < 1e-10 * sizes.max()]

    def components(self) -> list[Indices]:
        """The sets of entrants whose differences the seating can show, largest first."""
        unseen = self._unseen[: len(self.names)]
        first_alike = np.isclose(unseen[:, None], unseen, atol=1e-6).all(axis=2).argmax(axis=1)
        return sorted((np.flatnonzero(first_alike == each) for each in np.unique(first_alike)), key=len, reverse=True)

    def term(self, column: int, deals: int) -> Figure:
        if not np.allclose(self._unseen[column], 0, atol=1e-6):
            return Figure(note="confounded")
        return self.figures(np.array([column]), [deals], unplaced)[0]

    def figures(self, columns: Indices, deals: Sequence[int], measure: Callable[[Estimate], Floats]) -> list[Figure]:
        """`measure` gives a value, low and high for each of these terms, and `deals` says how many each rests on."""
        usual, loose = (measure(in_elo(each, columns)).tolist() for each in self._fits)
        figures = []
        for count, (value, low, high), (_, loose_low, loose_high) in zip(deals, usual, loose, strict=True):
            if count < FEWEST_DEALS:
                figures.append(Figure(value, note="few_deals"))
            elif loose_high - loose_low > _MOST_WIDENING * (high - low):
                figures.append(Figure(value, note="unbounded"))
            else:
                figures.append(Figure(value, low, high))
        return figures


def _share(name: str, team: Sequence[str]) -> float:
    return team.count(name) / max(len(team), 1)
