"""Runs, or resumes, any paid work: the lock, the trial, the budget, pausing, export and publishing."""

import os
import sqlite3
import tempfile
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from uuid import uuid4

from duskfall.actors.models.resolved import ResolvedEntrant
from duskfall.cluster.jobs.inside import durable_path, job_id
from duskfall.cluster.jobs.report import Figures
from duskfall.cluster.ledger import enrolment, folder
from duskfall.cluster.ledger.call_export import spent_elsewhere
from duskfall.cluster.ledger.last_run import note_end, note_progress, note_start, pulse
from duskfall.cluster.ledger.ledger import Ledger, LedgerOptions
from duskfall.cluster.ledger.permit_queue import OUT_OF_BUDGET
from duskfall.cluster.ledger.shared_limits import limited, shared_file
from duskfall.cluster.log import log
from duskfall.cluster.publish.publisher import publishing
from duskfall.cluster.publish.pull import restore
from duskfall.cluster.run.interrupts import Interrupts, run_in_thread
from duskfall.cluster.run.resolving import account_limits, resolve_entrants
from duskfall.cluster.run.trial import Trial, passed_trials
from duskfall.cluster.run.workload import Estimate, Session, Workload, budget_line, dollars, totals
from duskfall.errors import DuskfallError, Paused

Place = str | os.PathLike[str]


def run(workload: Workload, *, ledger: Place | None = None, publish: Place | None = None) -> str | None:
    """Does what is left of the work, and returns its last word.

    `ledger` keeps the folder's main ledger elsewhere, and `publish` is a URI to keep a copy at and to restore from.
    Raises InputError for something to correct, and Paused when calling it again will carry on.
    """
    out, terms, home = workload.out, workload.terms, durable_path(Path(ledger), "--ledger") if ledger else None
    if job_id():
        log.info("this job's results stay on the head node", folder=str(out))
    entrants = resolve_entrants(terms.entrants, terms.budget_usd, terms.source)
    remote = restore(publish, out, home, workload.purpose)
    workload.prepare()
    paying = any(entrant.model for entrant in terms.entrants)
    with (
        folder.claim_for(workload.purpose, out, paying) if workload.purpose else folder.claim(out, home) as path,
        pulse(path),
        publishing(remote, path, out, workload.purpose) as start_publishing,
        Interrupts() as interrupts,
        workload.resources,
    ):
        if workload.purpose and not paying:  # The folder's ledger may be a copy's too, or on a network disk.
            path = Path(workload.resources.enter_context(tempfile.TemporaryDirectory(prefix="duskfall-")), path.name)
        options, session, trials = ledger_options(workload, path, entrants), None, dict[str, Trial]()
        try:
            try:
                session = run_in_thread(_begin(workload, options, entrants, trials, interrupts), interrupts)
                start_publishing(interrupts.request)
                workload.work(session)
            finally:
                spent = run_in_thread(_wind_up(workload, options, begun=session is not None))
                ending = workload.conclude() if session else None
        except Paused as pause:
            if str(pause).startswith(OUT_OF_BUDGET):
                estimates = run_in_thread(_estimates(workload, session.entrants if session else entrants, trials))
                pause = Paused(f"{pause}{_cost_to_finish(workload, estimates, spent)}")
            run_in_thread(note_end(path, options.run, pause))
            raise Paused(f"Paused. {pause}\nNothing is lost: run the same command again to carry on.") from None
        except Exception as error:
            run_in_thread(note_end(path, options.run, error))
            raise
        run_in_thread(note_end(path, options.run, ending))
    if isinstance(ending, DuskfallError):
        raise ending
    return ending


def ledger_options(workload: Workload, path: Path, entrants: Mapping[str, ResolvedEntrant]) -> LedgerOptions:
    """The file of shared limits is found here, as a ledger's actor may have another home."""
    limits, shared, terms = account_limits(entrants), None, workload.terms
    try:
        shared = shared_file() if limited(limits) else None
    except (OSError, sqlite3.Error) as error:
        log.warning("`limits` will not count other commands' calls; check ~/.cache/duskfall", error=str(error))
    before = spent_elsewhere(path, workload.out, workload.purpose) if workload.purpose else 0.0
    return LedgerOptions(path.resolve(), uuid4().hex, terms.budget_usd, limits, terms.max_fallback_rate, shared, before)


async def _begin(
    workload: Workload,
    options: LedgerOptions,
    entrants: Mapping[str, ResolvedEntrant],
    trials: dict[str, Trial],
    interrupts: Interrupts,
) -> Session:
    """All that can refuse the work happens here. It fills in `trials`."""
    terms = workload.terms
    with closing(Ledger(options)) as ledger:
        names = await workload.open(ledger)
        if terms.entrants:  # Work that only code does is nothing to follow.
            note_start(ledger.store, options.run, options.budget, workload.unit)
        needed = {name: resolved for name, resolved in entrants.items() if name in names}
        if models := {name: resolved for name, resolved in needed.items() if resolved.entrant.model}:
            ledger.store.hold_reserve()
            async with interrupts.halting(ledger):
                tasks, retry_note = workload.trial(), workload.retry_note
                trials |= await passed_trials(models, tasks, retry_note, ledger, terms.source, terms.max_fallback_rate)
            needed |= {name: trial.applied(models[name]) for name, trial in trials.items()}
        session = Session(options, needed, await _estimates(workload, needed, trials), interrupts)
        await workload.begin(ledger, session)
        accepted = {name: trial.accepted for name, trial in trials.items()}
        # A model goes on record only with what its trial found, since that is then kept for good.
        tried = [each for each in terms.entrants if each.name in trials or not each.model]
        for name in await enrolment.add_entrants(ledger.store, tried, accepted):
            log.warning("settings changed to mend a fault; the results will say so", entrant=name)
        if replayed := await ledger.streaks.settle():
            log.info("playing again from the first of the failures that paused the run", games=replayed)
        done, total = workload.progress()
        note_progress(ledger.store, done, total)
    for name, estimate in session.estimates.items():
        if estimate.caveat:
            log.info("its cost is a guess", entrant=name, why=estimate.caveat)
    Figures(done=done, scheduled=total).announce()
    return session


async def _estimates(
    workload: Workload, entrants: Mapping[str, ResolvedEntrant], trials: Mapping[str, Trial]
) -> dict[str, Estimate]:
    return {
        name: await workload.estimate(each.entrant, trials[name].calls if name in trials else ())
        for name, each in entrants.items()
        if each.entrant.model and each.entrant.tariff
    }


async def _wind_up(workload: Workload, options: LedgerOptions, begun: bool) -> float:
    """Gives all that has been spent. As a run of its own, it counts any call that was dropped in flight."""
    with closing(Ledger(options._replace(run=""))) as ledger:
        ledger.store.free_reserve()
        await workload.wind_up(ledger)
        spent = (await ledger.status()).spent
        if begun and workload.terms.entrants:
            done, total = workload.progress()
            note_progress(ledger.store, done, total)
            log.info("results", folder=str(workload.out), **{f"{workload.unit}s": done}, spent=f"${spent:.4f}")
        ledger.store.shrink()
    Figures(spent_usd=round(spent, 4)).announce()
    return spent


def _cost_to_finish(workload: Workload, estimates: Mapping[str, Estimate], spent: float) -> str:
    low, high = totals(estimates, workload.shares_left())
    done, total = workload.progress()
    if not high.usd:
        return ""
    return (
        f"\nThe {total - done:,} {workload.unit}s that are left are forecast to cost {dollars(low.usd, high.usd)}. "
        f"To finish, write {budget_line(spent + high.usd)}."
    )
