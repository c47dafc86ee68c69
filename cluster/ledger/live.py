"""A run as it stands now: what its ledger knows that Parquet does not hold yet. It only reads."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from duskfall.analysis.store.catalogue import fill, named_statements
from duskfall.analysis.store.database import reading
from duskfall.cluster.ledger.last_run import running_since
from duskfall.cluster.ledger.location import VERDICT_FILE, ledger_path, other_ledgers
from duskfall.cluster.ledger.store import at_one_instant, peek
from duskfall.errors import InputError

HEALTH_VIEWS = "health error_trends served_models"
"""What `alerts` reads."""
STALL_S = 300.0
_STALL_LATENCIES = 5
_SQL = named_statements(files(__package__).joinpath("live.sql").read_text(encoding="utf-8"))
_NO_WORD = (
    "The run left no word of why it ended. It may have crashed or been killed, or this is a copy of one still going."
)
_ADVICE = {
    "paused": "Nothing is lost: run the same command again to carry on.",
    "stopped": "Mend that, then run the same command again to carry on.",
    "unfinished": "Run the same command again to carry on from the last recorded call.",
}
_UNSAVED = """
    game_id seat:INTEGER entrant decision:INTEGER purpose step:INTEGER attempt:INTEGER outcome detail host answer
    input_tokens:BIGINT cached_tokens:BIGINT output_tokens:BIGINT reasoning_tokens:BIGINT cost_usd:DOUBLE
    unconfirmed_usd:DOUBLE latency_s:DOUBLE started_at:BIGINT served_model usage_problem team"""


class InPlay(NamedTuple):
    game_id: str
    good: str | None
    evil: str | None
    calls: int
    spent_usd: float
    quiet_s: float
    """Since it last had a reply, or began."""
    unpriced_calls: int = 0


class SetAside(NamedTuple):
    """A game that waits for the user, because a provider rejected one of its requests."""

    game_id: str
    good: str | None
    evil: str | None
    reason: str


def titled(game: InPlay | SetAside) -> str:
    """The game's id, and who plays in it."""
    return f"{game.game_id} ({f'{game.good} against {game.evil}' if game.good else 'a mixed table'})"


class Run(NamedTuple):
    running: bool
    done: int
    failed: int
    scheduled: int
    """Dropped games are left out, and so are those that a finished run abandoned or did not need."""
    spent_usd: float
    """All that counts against the budget, trial calls and lost calls included."""
    in_play: list[InPlay]
    set_aside: list[SetAside]
    dropped: int
    unpriced: list[str]
    """The entrants with replies of unknown cost, which `spent_usd` leaves out."""
    budget_usd: float | None
    state: str
    """`running`, `finished`, `paused`, `stopped` by an error, or `unfinished` with no word of why."""
    reason: str | None
    advice: str | None
    purpose: str
    """Empty for the folder's games."""
    unit: str
    batched_usd: float
    """Reserved for requests in a provider's open batches, and no part of `spent_usd`."""


@contextmanager
def reading_live(
    folders: Sequence[Path], uses: str, empty_ok: bool = False
) -> Iterator[tuple[duckdb.DuckDBPyConnection, Run | None]]:
    """Like `reading`. If there is one folder and it has a ledger, `calls` and `decisions` include unsaved games."""
    # The ledger is read first, so that a game exported in between is seen twice, and not missed.
    run, unsaved = _from_ledger(folders[0], with_calls=True) if len(folders) == 1 else (None, [])
    with reading(folders, uses, empty_ok=empty_ok or bool(standings(folders[0]))) as db:
        if unsaved:
            fill(db, "unsaved_calls", _UNSAVED, unsaved)
            db.execute(_SQL["join"])
        yield db, run


def alerts(db: duckdb.DuckDBPyConnection, run: Run | None, stall_s: float | None = None) -> list[str]:
    """Needs `HEALTH_VIEWS`. By default a stall is long even for the slowest model."""
    found = [
        f"Errors are rising for {entrant}: {recent:.0%} of its last {calls} calls failed, against {earlier:.0%} before."
        for entrant, calls, recent, earlier in db.execute(_SQL["rising"]).fetchall()
    ]
    found += (
        f"The model behind {entrant} has changed. Its replies came from {replies}."
        for entrant, replies in db.execute(_SQL["models changed"]).fetchall()
    )
    found += (
        f"Compactions have failed for {entrant}: it gave no usable notes in {failed:,} of {asked:,}."
        for entrant, failed, asked in db.execute(_SQL["failed compactions"]).fetchall()
    )
    found += (
        f"Usage was missing or impossible in {calls:,} of {entrant}'s calls, and each counts at its worst case. "
        f"The latest: {reason}"
        for entrant, calls, reason in db.execute(_SQL["usage problems"]).fetchall()
    )
    if run and run.running:
        if stall_s is None:
            [(slow,)] = db.execute("SELECT coalesce(max(latency_p95_s), 0) FROM health").fetchall()
            stall_s = max(STALL_S, _STALL_LATENCIES * slow)
        found += (
            f"Game {titled(game)} has stalled: no reply for {game.quiet_s:.0f} s."
            for game in run.in_play
            if game.quiet_s > stall_s
        )
    return found


def standing(folder: Path) -> Run | None:
    """None if the folder has no ledger here."""
    return _from_ledger(folder, with_calls=False)[0]


def reserved_usd(path: Path) -> float:
    """All that this ledger has spent, with its calls in flight at their worst case."""
    return float(peek(path, _SQL["totals"], False)[0][-1])


def standings(folder: Path) -> list[Run]:
    """Of its games, and then of each other kind of paid work."""
    purposes = [path.parent.name for path in other_ledgers(ledger_path(folder.expanduser()))]
    return [run for purpose in ("", *purposes) if (run := _from_ledger(folder, False, purpose)[0])]


def _from_ledger(folder: Path, with_calls: bool, purpose: str = "") -> tuple[Run | None, list[dict[str, Any]]]:
    if not (path := ledger_path(folder.expanduser(), purpose)).is_file():
        return None, []
    try:
        with at_one_instant(path) as db:
            running = (since := running_since(path)) is not None
            [(done, failed, scheduled, dropped, spent)] = db.execute(_SQL["totals"], [running])
            [(batched,)] = db.execute(_SQL["batched"])
            in_play = [InPlay(*row) for row in db.execute(_SQL["in play"], [time.time(), since or 0])]
            set_aside = [SetAside(*row) for row in db.execute(_SQL["set aside"])]
            unpriced = [entrant for (entrant,) in db.execute(_SQL["unpriced"])]
            notes = {key: json.loads(value) for key, value in db.execute(_SQL["notes"])}
            calls = [json.loads(row) for (row,) in db.execute(_SQL["calls"])] if with_calls else []
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_ERROR:  # it has no tables yet
            return None, []
        raise InputError(
            f"Cannot read {path}: {error}. To read a ledger that was not closed, SQLite must write beside it. Free "
            "some space there, or copy the folder to a disk that you can write to."
        ) from None
    state, reason = ("running", None) if running else _ending(folder.expanduser(), notes, 0 < done == scheduled)
    if state == "finished":
        scheduled, dropped, in_play = done + failed + len(set_aside), dropped + len(in_play), []
    last = notes.get("last_run", {})
    if purpose and not last:
        return None, []
    if purpose:
        done, scheduled = last.get("done", 0), last.get("total", 0)
    counts = done, failed, scheduled, spent, in_play, set_aside, dropped, unpriced, last.get("budget_usd")
    return Run(running, *counts, state, reason, _ADVICE.get(state), purpose, last.get("unit", "game"), batched), calls


def _ending(folder: Path, notes: dict[str, Any], all_done: bool) -> tuple[str, str | None]:
    """The state of a run that is not going on, and the reason for it."""
    if last := notes.get("last_run"):
        return (last["state"], last["reason"]) if "state" in last else ("unfinished", _NO_WORD)
    # Release 1.0.0 kept no note, but its duels left a verdict.
    if notes.get("schedule", {}).get("kind") == "duel":
        with suppress(OSError, ValueError, LookupError, TypeError):
            if (verdict := json.loads((folder / VERDICT_FILE).read_bytes()))["ended_by"]:
                return "finished", verdict["sentence"]
    return ("finished", None) if all_done else ("unfinished", _NO_WORD)
