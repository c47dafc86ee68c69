"""Bradley-Terry ratings on the Elo scale, with a term for the good side's advantage and 95% intervals.

Only differences within a linked group of entrants can be measured, so each group is fitted alone. A rating is a
distance from the anchor, or else from the mean of its group. Ratings as good and as evil are each placed likewise.
"""

from collections.abc import Collection, Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from duskfall.analysis.linking import linked
from duskfall.analysis.ratings.anchors import CENTRE, Anchor
from duskfall.analysis.ratings.duel import STOPPING_WIDENS
from duskfall.analysis.ratings.logistic import ELO_PER_LOGIT, PRIOR_SD, Estimate, Floats, Indices, Matches, estimate

_MISS = 0.05
_Z = NormalDist().inv_cdf(1 - _MISS / 2)
_TIE = 1e-3  # Elo: above the solver's error

Interval = tuple[float, float, float]  # value, low, high


class Tally(NamedTuple):
    """`count` matches that went the same way. The scores are `a`'s: 1, 0, 0.5 for no winner, None if not played."""

    a: str
    b: str
    as_good: float | None
    as_evil: float | None
    count: int  # type: ignore[assignment]  # hides tuple.count


class Rating(NamedTuple):
    entrant: str
    component: int  # from 1, largest first; ratings and ranks compare only within one
    rating: float
    low: float
    high: float
    good: float
    good_low: float
    good_high: float
    evil: float
    evil_low: float
    evil_high: float
    rank: int
    rank_best: int
    rank_worst: int


class Fit(NamedTuple):
    ratings: list[Rating]  # by component, then rank, then name
    advantages: list[Interval]  # the good side's, in each component
    gaps: dict[tuple[str, str], Interval]  # the first's rating less the second's, within a component


def fit(
    tallies: Iterable[Tally],
    anchor: Anchor | None = None,
    duels: Collection[frozenset[str]] = (),
    lone_games: bool = False,
) -> Fit:
    """`duels` are the pairs that played one. Short games finish first, so half a match needs `lone_games`."""
    tallies = list(tallies)
    rated = [each for each in tallies if (lone_games or None not in each) and each.count > 0 and each.a != each.b]
    links = [(each.a, each.b) for each in rated] + [(name,) for each in tallies for name in (each.a, each.b)]
    whole = Fit([], [], {})
    for component, names in enumerate(linked(links), 1):
        size, members = len(names), np.arange(len(names))
        pairs, matches = _matches(rated, names, duels)
        overall = estimate(matches, pairs, size)
        # Where every match joins one camp to another (two entrants, a gauntlet), being better as good cannot be told
        # from being better as evil. The prior's variance survives in just those directions, so the intervals say so.
        sides = estimate(matches, pairs, size, by_side=True)
        parts = in_elo(overall, members), in_elo(sides, members), in_elo(sides, members + size)
        placed = np.hstack([place(part, names, anchor) for part in parts]).tolist()
        gap, error = _differences(parts[0])
        rows = zip(names, placed, _ranks(gap, error).tolist(), strict=True)
        whole.ratings.extend(Rating(name, component, *figures, *ranks) for name, figures, ranks in rows)
        for a, row in zip(names, intervals(gap, error).tolist(), strict=True):
            whole.gaps.update(((a, b), tuple(cell)) for b, cell in zip(names, row, strict=True) if a != b)
        whole.advantages.append(tuple(unplaced(in_elo(overall, np.array([size])))[0].tolist()))
    whole.ratings.sort(key=lambda rating: (rating.component, rating.rank, rating.entrant))
    return whole


def _matches(
    tallies: Sequence[Tally], names: Sequence[str], duels: Collection[frozenset[str]]
) -> tuple[Indices, Matches]:
    """Each pair of these entrants that met, and its sums. A pair's first entrant is good in the first game."""
    index = {name: number for number, name in enumerate(names)}
    table = np.array([(index[a], index[b], *rest) for a, b, *rest in tallies if a in index], float).reshape(-1, 5)
    table[:, 3] = 1 - table[:, 3]
    seats, count = table[:, :2].astype(np.intp), table[:, 4]
    first, second = np.where(seats[:, :1] < seats[:, 1:], table[:, 2:4], table[:, 3:1:-1]).T
    keys, pair = np.unique(seats.min(axis=1) * len(names) + seats.max(axis=1), return_inverse=True)
    whole, alone = ~np.isnan(first + second), (np.isnan(second), np.isnan(first))
    columns = (whole, first * whole, second * whole, (first - second) ** 2, (first + second) ** 2)
    lone = (*alone, first * alone[0], second * alone[1])
    sums = np.column_stack([np.bincount(pair, count * np.nan_to_num(each)) for each in (*columns, *lone)]).astype(float)
    pairs = np.column_stack(np.divmod(keys, len(names)))
    widening = np.where([frozenset((names[a], names[b])) in duels for a, b in pairs], STOPPING_WIDENS, 1.0)
    return pairs, Matches(sums[:, 0], sums[:, 1:3], sums[:, 3:5], widening, sums[:, 5:7], sums[:, 7:])


def in_elo(whole: Estimate, members: Indices) -> Estimate:
    """These members' strengths, in Elo."""
    covariance = whole.covariance[np.ix_(members, members)]
    return Estimate(whole.values[members] * ELO_PER_LOGIT, covariance * ELO_PER_LOGIT**2)


def place(part: Estimate, names: Sequence[str], anchor: Anchor | None) -> Floats:
    """Each rating and its interval, measured from the anchor if it is among these entrants, or else from their mean."""
    if not (anchor and anchor.is_among(names)):
        if len(names) == 1:
            # An entrant without a complete match is its own mean, which would make its rating look exact.
            return intervals(np.array([CENTRE]), np.array([PRIOR_SD * ELO_PER_LOGIT]))
        anchor = Anchor(tuple(names))
    contrast = np.eye(len(names)) - np.isin(names, anchor.entrants) / len(anchor.entrants)
    variance = (contrast @ part.covariance * contrast).sum(axis=1)
    return intervals(contrast @ part.values + anchor.rating, np.sqrt(variance))


def unplaced(part: Estimate) -> Floats:
    """Each value and its interval, for terms such as an advantage, which need no anchor."""
    return intervals(part.values, np.sqrt(part.covariance.diagonal()))


def _differences(part: Estimate) -> tuple[Floats, Floats]:
    """Each row's strength less each column's, and the standard error of that."""
    own = part.covariance.diagonal()
    return part.values[:, None] - part.values, np.sqrt(own[:, None] + own - 2 * part.covariance)


def _ranks(gap: Floats, error: Floats) -> Indices:
    """Rank, best and worst. An entrant's comparisons share the 5% (Bonferroni), so its whole range holds at 95%."""
    margin = error * NormalDist().inv_cdf(1 - _MISS / 2 / max(len(gap) - 1, 1)) + _TIE
    above, surely_above, surely_below = (test.sum(axis=1) for test in (gap < -_TIE, gap < -margin, gap > margin))
    return np.column_stack([1 + above, 1 + surely_above, len(gap) - surely_below])


def intervals(values: Floats, errors: Floats) -> Floats:
    return np.stack([values, values - _Z * errors, values + _Z * errors], axis=-1)
