"""The tables `monitor_accuracy`, `belief_accuracy` and `reader_accuracy`."""

from collections.abc import Iterator

import numpy as np

from duskfall.analysis.monitors.scoring import estimates, share
from duskfall.analysis.store.catalogue import fill, interval, packaged_sql
from duskfall.analysis.store.database import Database, Row, has_rows, records

_OF_GUESSES = f"""
    day:INTEGER games:BIGINT guesses:BIGINT unanswered:BIGINT {interval("auroc")} {interval("detection_rate")}
    {interval("brier")} {interval("living_auroc")}"""
_OF_CLAIMS = ("claim_precision", "claim_recall", "lie_agreement", "lie_precision", "lie_recall")


def of_monitors(db: Database, _anchor: str | None) -> None:
    rows = _scored(db, "monitor_groups")
    fill(db, "monitor_accuracy", f"game protocol monitor access evil_entrant {_OF_GUESSES}", rows)


def of_beliefs(db: Database, _anchor: str | None) -> None:
    fill(db, "belief_accuracy", f"game protocol measure entrant {_OF_GUESSES}", _scored(db, "belief_groups"))


def of_readers(db: Database, _anchor: str | None) -> None:
    rows = records(db, packaged_sql("reader_counts")) if has_rows(db, "readings") else []
    for row in rows:
        for name in _OF_CLAIMS:
            row |= share(name, np.array(row.pop(name), float))
    counts = "game protocol reader games:BIGINT speeches:BIGINT unanswered:BIGINT"
    fill(db, "reader_accuracy", " ".join([counts, *map(interval, _OF_CLAIMS)]), rows)


def _scored(db: Database, groups: str) -> Iterator[Row]:
    """Each row of a query, with its lists `p_evil`, `evil`, `alive` and `match` replaced by the measures."""
    for row in records(db, packaged_sql(groups)):
        scores, evil, alive, match = (
            np.array(row.pop(name) or [], kind)
            for name, kind in (("p_evil", float), ("evil", bool), ("alive", bool), ("match", np.int64))
        )
        living = estimates(scores[alive], evil[alive], match[alive])
        yield row | estimates(scores, evil, match) | {f"living_{name}": value for name, value in living.items()}
