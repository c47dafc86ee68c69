"""All that can be learned about any paid work from its trial, with no change to its folder."""

import tempfile
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from duskfall.actors.models.call_ledger import CHECK
from duskfall.actors.models.resolved import ResolvedEntrant
from duskfall.cluster.ledger import snapshot
from duskfall.cluster.ledger.ledger import Ledger
from duskfall.cluster.ledger.location import ledger_path
from duskfall.cluster.run.interrupts import Interrupts, run_in_thread
from duskfall.cluster.run.resolving import resolve_entrants
from duskfall.cluster.run.runner import ledger_options
from duskfall.cluster.run.trial import Trial, try_all
from duskfall.cluster.run.workload import Estimate, Interval, Workload
from duskfall.errors import DuskfallError


class Checkup(NamedTuple):
    source: str
    purpose: str
    unit: str
    budget_usd: float | None
    models: Mapping[str, ResolvedEntrant]
    trials: Mapping[str, Trial | DuskfallError]
    estimates: Mapping[str, Estimate]
    shares: Mapping[str, float]
    """What to multiply each estimate by."""
    done: int
    total: int
    interval: Interval | None
    outlook: list[str]
    spent_usd: float
    """What the folder has already spent on this work."""
    cost_usd: float
    """What the check itself cost."""


def check(workload: Workload) -> Checkup:
    """Raises InputError for whatever would refuse the work, apart from a failed trial."""
    terms = workload.terms
    entrants = resolve_entrants(terms.entrants, terms.budget_usd, terms.source)
    workload.prepare()
    with tempfile.TemporaryDirectory(prefix="duskfall-") as folder, Interrupts() as interrupts, workload.resources:
        real, copy = ledger_path(workload.out, workload.purpose), Path(folder, "ledger.sqlite")
        if snapshot.is_begun(real):
            snapshot.back_up(real, copy)
        return run_in_thread(_check(workload, copy, entrants, interrupts), interrupts)


async def _check(
    workload: Workload, path: Path, entrants: Mapping[str, ResolvedEntrant], interrupts: Interrupts
) -> Checkup:
    options = ledger_options(workload, path, entrants)
    with closing(Ledger(options)) as ledger:
        spent = (await ledger.status()).spent
        await workload.open(ledger)
    models = {name: resolved for name, resolved in entrants.items() if resolved.entrant.model}
    # A ledger of its own, so that each model is really called, however much the folder has spent.
    with closing(Ledger(options._replace(path=path.with_name(f"{CHECK}.sqlite"), spent_before=0.0))) as ledger:
        async with interrupts.halting(ledger):
            trials = await try_all(models, workload.trial() if models else (), workload.retry_note, ledger, False)
        cost = (await ledger.status()).spent
    estimates = {}
    for name, trial in trials.items():
        resolved, calls = (trial.applied(models[name]), trial.calls) if isinstance(trial, Trial) else (models[name], [])
        estimates[name] = await workload.estimate(resolved.entrant, calls)
    left = workload.shares_left(), *workload.progress()
    about = workload.terms.source, workload.purpose, workload.unit, options.budget
    return Checkup(*about, models, trials, estimates, *left, workload.interval(), workload.outlook(), spent, cost)
