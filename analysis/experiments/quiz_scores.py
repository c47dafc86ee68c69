"""The tables `quiz_scores` and `quiz_differences`. Positions of one deal are alike, so deals are the unit."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from math import log
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from duskfall.analysis.experiments.paired import paired_difference, rate
from duskfall.analysis.store.catalogue import fill, interval, interval_row
from duskfall.analysis.store.database import Database, Row, records

_POOL = ("game", "protocol", "source")
BAD_LOSSES = {"log_loss": 1.0, "leader_log_loss": -log(0.01)}
"""What a position that the sample missed may lose. The first is a mean over all the other players."""
_COUNTS = "positions:BIGINT deals:BIGINT"


def create(db: Database, _anchor: str | None) -> None:
    pools: dict[tuple[str, ...], dict[str, dict[str, Row]]] = defaultdict(lambda: defaultdict(dict))
    for row in records(db, "FROM quiz_losses ORDER BY game, protocol, source, entrant, position_id"):
        pools[tuple(row[key] for key in _POOL)][row["entrant"]][row["position_id"]] = row
    scores, differences = [], []
    for key, entrants in pools.items():
        pool = dict(zip(_POOL, key, strict=True))
        own = (pool | _score([*rows.values()]) for rows in entrants.values())
        scores += sorted(own, key=lambda row: row.get("log_loss", np.inf))
        differences += [pool | row for row in _differences(entrants)]
    figures = " ".join(map(interval, BAD_LOSSES))
    fill(db, "quiz_scores", f"{' '.join(_POOL)} entrant kind {_COUNTS} unusable:BIGINT {figures}", scores)
    figures = f"{interval('difference')} {interval('leader_difference')}"
    fill(db, "quiz_differences", f"{' '.join(_POOL)} entrant other {_COUNTS} {figures}", differences)


def mean_loss(deals: ArrayLike, losses: ArrayLike, bad: float) -> list[float]:
    """The mean of one entrant's losses, or of the first's less the second's, with its interval.

    It is the method of `comparisons`, with each loss as a share of a `bad` one, or of the worst if that is worse.
    """
    each, deal = np.atleast_2d(losses), np.unique(np.asarray(deals), return_inverse=True)[1]
    top = max(bad, float(each.max()))
    arms = [np.column_stack([np.bincount(deal, own / top), np.bincount(deal)]) for own in each]
    found = paired_difference(arms[0], arms[1]) if arms[1:] else rate(arms[0])
    assert found
    return [top * figure for figure in found[-3:]]


def _score(rows: Sequence[Row]) -> Row:
    """Unusable answers cannot help. Guessing would flatter a poor model, and leaving them out one that fails only the
    hard positions, so the score is the worse of the two.
    """
    score = {"entrant": rows[0]["entrant"], "kind": rows[0]["kind"], "unusable": sum(row["unusable"] for row in rows)}
    for loss, bad in BAD_LOSSES.items():
        answered = [(row["seed"], row[loss]) for row in rows if row[loss] is not None]
        guessed = [(row["seed"], row[f"guess_{loss}"]) for row in rows if row["unusable"] and row[f"guess_{loss}"]]
        if answered:
            worse = max(answered, answered + guessed, key=lambda each: fmean(value for _, value in each))
            deals, losses = zip(*worse, strict=True)
            score |= interval_row(loss, *mean_loss(deals, losses, bad))
    return score | _counts(rows)


def _differences(entrants: Mapping[str, Mapping[str, Row]]) -> Iterator[Row]:
    usable = {name: {at: row for at, row in own.items() if not row["unusable"]} for name, own in entrants.items()}
    for (entrant, own), (other, theirs) in permutations(usable.items(), 2):
        if shared := [row for position, row in own.items() if position in theirs]:
            found = {"entrant": entrant, "other": other} | _counts(shared)
            for name, (loss, bad) in zip(("difference", "leader_difference"), BAD_LOSSES.items(), strict=True):
                if scored := [row for row in shared if row[loss] is not None]:
                    losses = [row[loss] for row in scored], [theirs[row["position_id"]][loss] for row in scored]
                    found |= interval_row(name, *mean_loss([row["seed"] for row in scored], losses, bad))
            yield found


def _counts(rows: Sequence[Row]) -> Row:
    return {"positions": len(rows), "deals": len({row["seed"] for row in rows})}
