"""What is published beside a run's snapshots, and counted by none of them.

- Imported games, and the parts that reviews, the solver and the quiz add. They never change, so each side is given
  those that it lacks. If both have added to a table they may have answered the same questions, so it is left as it is.
- The ledgers of reviews and of the quiz. As with a run's, one is replaced only by another that descends from it.
- A note of the whole spend. It goes up far more often than a snapshot, so that the budget holds after a restore.
"""

import re
from collections.abc import Callable, Iterable, Reversible, Set
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from duskfall.analysis.store.folders import ANNOTATIONS
from duskfall.analysis.store.inventory import inventory
from duskfall.analysis.store.parts import BATCH_TABLES
from duskfall.analysis.store.schema import TABLES
from duskfall.cluster.ledger import live, snapshot
from duskfall.cluster.ledger.location import LEDGER
from duskfall.cluster.log import log
from duskfall.cluster.publish.remote import Remote
from duskfall.errors import InputError

IMPORTED = "import-"
_LEDGERS = "reviews"
_LEDGER_KEY = re.compile(rf"{_LEDGERS}/([a-z][a-z-]*)-([0-9a-f]{{16}})\.sqlite\.zst")


def keys_in(out: Path, tables: Reversible[str] = TABLES) -> set[str]:
    """The folder's parts, as `table/name`. `games` is read first, since a batch's other parts land before it."""
    return {f"{table}/{name}" for table in reversed(tables) for name in inventory(out / table).present}


def to_copy(source: Set[str], target: Set[str]) -> tuple[list[str], list[str]]:
    """The keys, in the order in which a reader may see them; and the tables that have grown apart."""
    keys: list[str] = []
    apart = []
    for table in (*ANNOTATIONS, "games"):
        prefix = f"games/{IMPORTED}" if table == "games" else f"{table}/"
        theirs, ours = (
            {key for key in side if key.startswith(prefix) and key.endswith(".parquet")} for side in (source, target)
        )
        if theirs - ours and ours - theirs and not table.endswith("_calls"):  # no two calls are the same
            apart.append("imported games" if table == "games" else table)
        elif table == "games":
            keys += (f"{each}/{Path(key).name}" for key in sorted(theirs) for each in BATCH_TABLES)
        else:
            keys += sorted(theirs)
    return [key for key in keys if key in source and key not in target], apart


def warn_apart(tables: list[str]) -> None:
    if tables:
        log.warning(
            "not copied, because the folder and the URI have each been added to, and rows could count twice; to read "
            "both, pull into a new folder and give the two folders together",
            tables=", ".join(tables),
        )


def publish_ledgers(remote: Remote, ledgers: Iterable[Path], held: Path) -> None:
    begun = [*filter(snapshot.is_begun, ledgers)]
    there = remote.keys(_LEDGERS) if begun else set()
    for path in begun:
        purpose = path.parent.name
        if _ledger_key(purpose, (state := snapshot.state_of(path)).digest) not in there:
            with snapshot.taken(path, held) as (state, packed):
                snapshot.note_published(path, state.digest)
                remote.put(packed, _ledger_key(purpose, state.digest))
        for key in there & {_ledger_key(purpose, digest) for digest in state.lineage - {state.digest}}:
            remote.delete(key)


def pull_ledgers(
    remote: Remote, run_ledger: Path, held: Callable[[Path], AbstractContextManager[None]], only: str = ""
) -> None:
    """`held` takes a ledger's locks. `only` is a purpose."""
    for found in filter(None, map(_LEDGER_KEY.fullmatch, remote.keys(_LEDGERS))):
        key, purpose, digest = found.group(0, 1, 2)
        path = run_ledger.parent / purpose / LEDGER
        if only not in ("", purpose) or (snapshot.is_begun(path) and digest in snapshot.state_of(path).lineage):
            continue
        with held(path), snapshot.scratch(path) as scratch, suppress(FileNotFoundError):  # a newer one replaced it
            remote.get(key, packed := scratch / "snapshot.zst")
            if (state := snapshot.unpacked(packed, copy := scratch / path.name)) is None or state.digest != digest:
                raise InputError(f"Cannot pull from {remote}: {key} is damaged. Remove it, and publish the run again.")
            if snapshot.is_begun(path) and snapshot.state_of(path).digest not in state.lineage:
                log.warning("kept this folder's ledger, which has calls that the published one lacks", of=purpose)
            else:
                snapshot.install(copy, path)


def stranger_ledgers(remote: Remote, path: Path) -> set[str]:
    """The published ledgers of the same purpose that this one does not descend from."""
    found = [each for each in map(_LEDGER_KEY.fullmatch, remote.keys(_LEDGERS)) if each and each[1] == path.parent.name]
    lineage = snapshot.state_of(path).lineage if found and snapshot.is_begun(path) else ()
    return {each[0] for each in found if each[2] not in lineage}


def _ledger_key(purpose: str, digest: str) -> str:
    return f"{_LEDGERS}/{purpose}-{digest}.sqlite.zst"


class SpendNote:
    def __init__(self, remote: Remote, path: Path, purpose: str = "") -> None:
        self._key = f"spent/{purpose or 'usd'}.txt"
        self._remote, self._path = remote, path
        self._own = path.with_name("spent.txt")
        self._sent = 0.0

    def publish(self) -> None:
        if snapshot.is_begun(self._path) and (usd := live.reserved_usd(self._path)) != self._sent:
            self._own.write_text(f"{usd}\n", encoding="ascii")
            self._remote.put(self._own, self._key)
            self._sent = usd

    def count_unknown_spend(self) -> None:
        """Adds to the ledger whatever another copy of the run spent that it lacks. No run may have the ledger open."""
        with snapshot.scratch(self._path) as folder, suppress(FileNotFoundError, ValueError):
            self._remote.get(self._key, theirs := folder / "spent.txt")
            if self._own.exists() and self._own.read_bytes() == theirs.read_bytes():
                return
            if 0 < (usd := round(float(theirs.read_bytes()) - live.reserved_usd(self._path), 9)) < float("inf"):
                snapshot.count_as_spent(self._path, usd)
                log.info("calls made since the snapshot are lost, and count as spent", usd=round(usd, 4))
