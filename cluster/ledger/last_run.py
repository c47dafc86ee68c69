"""What readers are told of a ledger's latest run: whether it is going on, its budget and progress, and how it ended.

No run depends on these. So they are no part of a ledger's published state, and failing to write them stops nothing.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from duskfall.cluster.ledger.store import Store
from duskfall.errors import DuskfallError, Paused

_BEGIN = "INSERT OR REPLACE INTO meta VALUES ('last_run', json_object('run', ?, 'budget_usd', ?, 'unit', ?))"
_PROGRESS = "UPDATE meta SET value = json_set(value, '$.done', ?, '$.total', ?) WHERE key = 'last_run'"
_END = (
    "UPDATE meta SET value = json_set(value, '$.state', ?, '$.reason', ?)"
    " WHERE key = 'last_run' AND value ->> 'run' = ?"
)
_BEAT_S = 2.0
_SILENCE_S = 30.0


def note_start(store: Store, run: str, budget_usd: float | None, unit: str = "game") -> None:
    store.post((_BEGIN, [run, budget_usd, unit]))


def note_progress(store: Store, done: int, total: int) -> None:
    store.post((_PROGRESS, [done, total]))


async def note_end(path: Path, run: str, ending: Exception | str | None) -> None:
    """`ending` is what stopped the run, or its schedule's last word. A run that never started leaves no note."""
    state = "paused" if isinstance(ending, Paused) else "stopped" if isinstance(ending, Exception) else "finished"
    if isinstance(ending, Exception) and not isinstance(ending, DuskfallError):
        ending = f"Duskfall met an error that it did not expect: {type(ending).__name__}: {ending}"
    reason = ending and str(ending).encode(errors="backslashreplace").decode()
    with suppress(DuskfallError), closing(Store(path)) as store:
        await store.write((_END, [state, reason, run]))


@contextmanager
def pulse(ledger: Path) -> Iterator[None]:
    """Keeps fresh a file that says when the run began. A reader that tried the lock could turn a run away."""
    file, over = ledger.with_name("pulse"), threading.Event()

    def beat() -> None:
        while not over.wait(_BEAT_S):
            with suppress(OSError):
                os.utime(file)

    with suppress(OSError):
        file.write_text(str(time.time()))
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        over.set()
        with suppress(OSError):
            file.unlink()


def running_since(ledger: Path) -> float | None:
    file = ledger.with_name("pulse")
    try:
        return float(file.read_text()) if time.time() - file.stat().st_mtime < _SILENCE_S else None
    except (OSError, ValueError):
        return None
