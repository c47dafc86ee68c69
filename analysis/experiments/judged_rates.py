"""The tables `judged_rates`, `judged_team_rates` and `judge_agreement`: what is made of a judge's answers."""

import numpy as np
from numpy.typing import NDArray

from duskfall.analysis.experiments.paired import ends, rate
from duskfall.analysis.store.catalogue import fill, interval, interval_row
from duskfall.analysis.store.database import Database, Row, has_rows, queries, records

_FIGURES = f"""
    option deals:BIGINT items:BIGINT unanswered:BIGINT {interval("rate")} mean:DOUBLE
    labels:BIGINT skipped:BIGINT {interval("corrected")} no_reasoning:BIGINT"""
_SCORES = ("agreement", "yes_precision", "yes_recall")


def create(db: Database, _anchor: str | None) -> None:
    sql, judged = queries("judged"), has_rows(db, "judge_answers")
    pools = [_rates(pool) for pool in records(db, sql["pools"])] if judged else []
    columns = "game protocol question judge entrant"
    fill(db, "judged_rates", f"{columns} {_FIGURES}", (pool for pool in pools if not pool["by_team"]))
    fill(db, "judged_team_rates", f"{columns} team {_FIGURES}", (pool for pool in pools if pool["by_team"]))
    columns = f"game protocol question judge sampled:BOOLEAN labels:BIGINT {' '.join(map(interval, _SCORES))}"
    fill(db, "judge_agreement", columns, map(_agreement, records(db, sql["labelled"]) if judged else ()))


def model_labelled(judge: str | None) -> str | None:
    """What goes beneath a difference that rests on this model's answers."""
    return judge and f"Rows that name {judge} are model-labelled, and are not corrected by your own labels."


def _rates(pool: Row) -> Row:
    deals, answers, labels = np.array(pool.pop("answers") or [], float).reshape(-1, 3).T
    distinct, deals = np.unique(deals, return_inverse=True)
    pool |= {"deals": len(distinct), "labels": int((~np.isnan(labels)).sum())}
    if found := rate(np.column_stack([np.bincount(deals, answers), np.bincount(deals)])):
        pool |= interval_row("rate", *found)
        if pool["option"] is None:
            pool["mean"] = pool["scale_from"] + found[0] * (pool["scale_to"] - pool["scale_from"])
    if found := corrected_rate(deals, answers, labels, pool["skipped"]):
        pool |= interval_row("corrected", *found)
    return pool


def corrected_rate(
    deals: NDArray[np.intp], answers: NDArray[np.float64], labels: NDArray[np.float64], skipped: int = 0
) -> tuple[float, float, float] | None:
    """The rate that labelling every item would give, with a 95% interval over deals. None if there are no labels.

    Each item has its deal's number, the judge's answer from 0 to 1, and a label or NaN. `skipped` more were drawn,
    but passed over. This is prediction-powered inference: docs/deception.md gives the method.
    """
    labelled = ~np.isnan(labels)
    if not (count := int(labelled.sum())):
        return None
    judged, truth = answers[labelled], labels[labelled]
    # Power tuning: a judge is trusted as far as it predicts the labels, so a useless one leaves the labels' own mean.
    # The 1 keeps a lucky label or two from earning it all, and so from leaving no error to measure.
    spread = judged - judged.mean()
    trust = float(np.clip(spread @ truth / (spread @ spread + 1), 0, 1))
    errors = truth - trust * judged
    value = float(np.clip(trust * answers.mean() + errors.mean(), 0, 1))
    influence = trust * (answers - answers.mean()) / len(answers)
    influence[labelled] += (errors - errors.mean()) / count
    units = count**2 / float(np.square(np.bincount(deals[labelled])).sum())
    low, high = ends(value, 0.0, np.bincount(deals, influence), units, 1)
    # A person passes over the hard items, which may all lie at either extreme.
    unknown = skipped / (skipped + count)
    return value, low * (1 - unknown), high + (1 - high) * unknown


def _agreement(pool: Row) -> Row:
    for score in _SCORES:
        if found := rate(pool.pop(score)):
            pool |= interval_row(score, *found)
    return pool
