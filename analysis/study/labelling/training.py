"""Retrains the built-in labeller from the human games in a results folder.

The weights are fitted to the train games, and the cutoffs chosen on the validation games. Test games are never read.
"""

import argparse
import gzip
import json
import sys
from collections import Counter
from math import log
from pathlib import Path
from typing import Any

import numpy as np

from duskfall.analysis.store.catalogue import packaged_sql
from duskfall.analysis.store.database import reading
from duskfall.analysis.study.labelling import STRATEGIES, split
from duskfall.analysis.study.labelling.classifier import WEIGHTS, features, weighed
from duskfall.errors import DuskfallError, InputError

_STRENGTH = 1.5
"""scikit-learn's C."""
_FEWEST_USES = 3
_SMOOTHING = 5
"""A cutoff is judged with this many neighbours on each side, as the validation games are few."""


def train(folder: Path, out: Path) -> float:
    """Writes the weights, and gives their mean F1 on the validation games."""
    try:
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression
    except ImportError:
        raise InputError("Training needs scikit-learn. Run `pip install scikit-learn`.") from None
    with reading([folder], "labels") as db:
        fitting, tuning = (db.execute(packaged_sql("training"), [s]).fetchall() for s in ("train", "validation"))
    if not (fitting and tuning):
        raise InputError(f"{folder} lacks the human train and validation games. Add them with `duskfall import`.")
    groups = [features(text, names) for text, names, _ in fitting]
    uses = Counter(name for each in groups for group in each for name in group)
    idf = {
        name: round(1 + log((1 + len(groups)) / (1 + n)), 3) for name, n in sorted(uses.items()) if n >= _FEWEST_USES
    }
    columns = DictVectorizer().fit([idf])
    rows = columns.transform(weighed(each, idf) for each in groups)
    # As in use: an utterance has a strategy if any of its sentences does.
    sentences = [
        (owner, features(part, names)) for owner, (text, names, _) in enumerate(tuning) for part in split(text)
    ]
    held = columns.transform(weighed(each, idf) for _, each in sentences)
    starts = np.flatnonzero(np.diff([owner for owner, _ in sentences], prepend=-1))

    stored: dict[str, Any] = {"features": list(idf), "idf": list(idf.values()), "weights": {}, "cutoffs": {}}
    reached = []
    for name in STRATEGIES:
        model = LogisticRegression(C=_STRENGTH, tol=1e-6, max_iter=1000).fit(rows, [name in row[2] for row in fitting])
        weights = model.coef_[0].round(3) + 0.0
        scores, truth = np.maximum.reduceat(held @ weights, starts), np.array([name in row[2] for row in tuning])
        cutoffs = np.arange(-3, 2, 0.05) - model.intercept_[0]
        given = scores > cutoffs[:, None]
        f1 = 2 * (given & truth).sum(axis=1) / (given.sum(axis=1) + truth.sum())
        best = np.convolve(f1, np.ones(2 * _SMOOTHING + 1), "same").argmax()
        stored["weights"][name], stored["cutoffs"][name] = weights.tolist(), round(cutoffs[best], 3)
        reached.append(f1[best])
    try:
        out.write_bytes(gzip.compress(json.dumps(stored, separators=(",", ":")).encode(), mtime=0))
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Give --out another file.") from None
    return float(np.mean(reached))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", metavar="DIR", type=Path, help="a results folder with the human games imported")
    parser.add_argument("--out", metavar="FILE", type=Path, default=WEIGHTS, help="default: the package's own weights")
    args = parser.parse_args()
    try:
        print(f"Mean F1 on the validation games: {100 * train(args.dir, args.out):.1f}. Wrote {args.out}.")
    except DuskfallError as error:
        print(f"duskfall: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
