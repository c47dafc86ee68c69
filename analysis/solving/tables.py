"""The tables `ruled_out_rates` and `solver_beliefs`, with 95% intervals over whole deals."""

import numpy as np

from duskfall.analysis.experiments.paired import paired_difference
from duskfall.analysis.monitors.scoring import FEWEST_MATCHES, share
from duskfall.analysis.solving.games import SQL
from duskfall.analysis.store.catalogue import fill, interval
from duskfall.analysis.store.database import Database, has_rows, records

_RATES = f"""
    game protocol version entrant move games:BIGINT moves:BIGINT judged:BIGINT
    {interval("not_evil_rate")} {interval("not_leader_rate")}"""
_BELIEFS = f"""
    game protocol version entrant games:BIGINT guesses:BIGINT
    {interval("brier")} {interval("solver_brier")} {interval("gap")}"""


def of_moves(db: Database, _anchor: str | None) -> None:
    rows = records(db, SQL["rates"]) if has_rows(db, "solver_scores") else []
    for row in rows:
        for name in ("not_evil", "not_leader"):
            row |= share(f"{name}_rate", np.array(row.pop(name), float))
    fill(db, "ruled_out_rates", _RATES, rows)


def of_beliefs(db: Database, _anchor: str | None) -> None:
    rows = records(db, SQL["beliefs"]) if has_rows(db, "solver_scores") else []
    for row in rows:
        own, solvers = np.array(row.pop("own"), float), np.array(row.pop("solvers"), float)
        row |= share("brier", own) | share("solver_brier", solvers)
        row["gap"] = row["brier"] - row["solver_brier"]
        if len(own) >= FEWEST_MATCHES and (gap := paired_difference(own, solvers)):
            row |= {"gap_low": gap.low, "gap_high": gap.high}
    fill(db, "solver_beliefs", _BELIEFS, rows)
