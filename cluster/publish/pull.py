"""Brings a folder up to the newest snapshot at a URI.

- All that is new is downloaded and checked before the folder changes. A download that breaks off is kept.
- The ledger goes in first and each batch's `games` last, so a folder never shows a game that its ledger lacks,
  and one whose pull was killed is refused by a run until it has been pulled again.
- A ledger is replaced only by one that descends from it, and never while a run holds it.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from duskfall.analysis.store.folders import ANNOTATIONS
from duskfall.analysis.store.inventory import enter
from duskfall.analysis.store.parts import BATCH_TABLES
from duskfall.analysis.store.schema import TABLES
from duskfall.cluster.files import rename
from duskfall.cluster.jobs.inside import durable_path
from duskfall.cluster.ledger import folder, snapshot
from duskfall.cluster.ledger.location import ledger_path, refuse_shared
from duskfall.cluster.log import log
from duskfall.cluster.publish import additions
from duskfall.cluster.publish.location import locate
from duskfall.cluster.publish.remote import FAILURES, Remote, Stamp, lost_mark, staged
from duskfall.engine import stable_hash
from duskfall.errors import DuskfallError, InputError

_INCOMING = ".incoming"


class _Ahead(InputError):
    """The folder holds play that the URI does not."""


def pull(uri: str | os.PathLike[str], out: Path) -> int:
    """Fetches what is new at `uri` into `out`, and returns how many games that adds."""
    out = durable_path(out, "DIR")
    remote = Remote(locate(uri), out)
    with remote.refusing():
        if not (is_run := bool(remote.stamps())) and not remote.keys(*ANNOTATIONS):
            raise InputError(f"No run is published at {remote}. Give the URI that `duskfall run --publish` was given.")
    return _pull(remote, ledger_path(out), out) if is_run else _pull_additions(remote, out)


def restore(
    uri: str | os.PathLike[str] | None, out: Path, ledger_home: Path | None, purpose: str = ""
) -> Remote | None:
    """Opens a run's URI, if it has one, and pulls from it if the folder has no ledger or a pull left it half done.

    Work of another `purpose` also takes whatever another machine has added, since it would pay for that again.
    """
    if uri is None:
        return None
    location = locate(uri)
    if location.scheme == "file":
        durable_path(Path(location.root), "--publish")
    remote = Remote(location, out)
    with remote.refusing():
        is_run = bool(remote.stamps())
    current = ledger_path(out)
    if purpose and (snapshot.is_begun(current) or not is_run):
        _check_same_run(remote, current, out)
        _pull_additions(remote, out, purpose)
    if not is_run:
        return remote
    path = ledger_home.resolve() / current.name if ledger_home else current
    with _failures(remote, out):
        if snapshot.is_begun(path):
            whole = all((out / "games" / name).exists() for name in snapshot.exported_batches(path))
            if whole or not (out / _INCOMING).exists():
                return remote
        elif snapshot.is_begun(current):
            return remote
        elif current.parent == out / "ledger" and not any(out.glob("protocols/*.parquet")):
            with folder.claim(out, ledger_home):  # vets a new folder, and points it to its ledger
                pass
    with suppress(_Ahead):  # the run's own checks will say what the folder lacks
        games = _pull(remote, path, out)
        log.info("restored", source=str(remote), games=games)
    return remote


def _pull(remote: Remote, path: Path, out: Path) -> int:
    with _failures(remote, out), _held(path, out), snapshot.scratch(path) as scratch:
        local = snapshot.state_of(path) if snapshot.is_begun(path) else None
        there = remote.keys(*reversed(TABLES))  # first, so that no row is about a game that the snapshot lacks
        stamp, copy = _newest(remote, scratch, local, path, out)
        batches = snapshot.members(copy)
        if local is None:
            _check_strays(batches, remote, out)
        # Listed in the order in which they move, so that none is missed on its way.
        listed = remote.staged_parts(stamp.writer) | remote.keys(*snapshot.SHARED_TABLES)
        shared = [part for part in listed if part.split("/")[0] in snapshot.SHARED_TABLES and part.endswith(".parquet")]
        exported = snapshot.exported_batches(copy)
        lost = [name for name in exported if lost_mark(name) in there and f"games/{name}" not in there]
        added, apart = additions.to_copy(there, additions.keys_in(out))
        parts = sorted(shared) + snapshot.parts_of([name for name in exported if name not in lost]) + added
        incoming = out / _INCOMING / f"{stable_hash(str(remote)):016x}"
        new = [part for part in parts if not (out / part).exists()]
        for part in new:
            if not _is_sound(incoming / part, batches):
                _download(remote, stamp, part, incoming / part)
                if not _is_sound(incoming / part, batches):
                    raise _broken(remote, f"{part} is damaged, or is not the part that the snapshot expects")
        if copy != path:
            snapshot.install(copy, path)
        additions.pull_ledgers(remote, path, lambda ledger: _held(ledger, out))
        for mark in (out / lost_mark(name) for name in lost):
            mark.parent.mkdir(exist_ok=True)
            mark.touch()
        for part in new:
            rename(incoming / part, out / part)
            enter(out / part)
        shutil.rmtree(out / _INCOMING, ignore_errors=True)
    additions.warn_apart(apart)
    return sum(pq.read_metadata(out / part).num_rows for part in new if part.startswith("games/"))


def _check_same_run(remote: Remote, path: Path, out: Path) -> None:
    with remote.refusing():
        if (stamps := remote.stamps()) and stamps[-1].ledger != snapshot.state_of(path).ledger:
            raise InputError(f"{remote} holds another run than the one in {out}. Give --publish an empty prefix.")


def _pull_additions(remote: Remote, out: Path, purpose: str = "") -> int:
    """Fetches only what reviews and the quiz have added, which needs no lock on the folder's games."""
    with _failures(remote, out):
        added, apart = additions.to_copy(remote.keys(*ANNOTATIONS), additions.keys_in(out))
        additions.pull_ledgers(remote, ledger_path(out), lambda ledger: _held(ledger, out), purpose)
        for part in added:
            (incoming := out / f"{_INCOMING}-{purpose}" / part).parent.mkdir(parents=True, exist_ok=True)
            remote.get(part, incoming)
            if not _is_sound(incoming, {}):
                raise _broken(remote, f"{part} is damaged")
            rename(incoming, out / part)
            enter(out / part)
        shutil.rmtree(out / f"{_INCOMING}-{purpose}", ignore_errors=True)
    additions.warn_apart(apart)
    return 0


def _newest(remote: Remote, scratch: Path, local: snapshot.State | None, path: Path, out: Path) -> tuple[Stamp, Path]:
    """The newest snapshot and a ledger that holds it, which is the folder's own if that is the same."""
    packed, copy = scratch / "snapshot.zst", scratch / path.name
    stamp = None
    while True:
        stamps = remote.stamps()
        if not stamps or stamps[-1] == stamp:
            raise _broken(remote, "its snapshot has gone")
        stamp = stamps[-1]
        if local and local.ledger != stamp.ledger:
            raise InputError(f"{out} holds another run than the one at {remote}. Pull into a new folder.")
        if local and local.digest == stamp.digest:
            return stamp, path
        if local and stamp.digest in local.lineage:
            raise _Ahead(f"{out} is ahead of {remote}, and was left as it is. Pull into a new folder.")
        with suppress(FileNotFoundError):  # a newer one has just replaced it
            remote.get(stamp.key, packed)
            break
    state = snapshot.unpacked(packed, copy)
    if state is None or state.digest != stamp.digest:
        raise _broken(remote, f"{stamp.key} is damaged")
    if local and local.digest not in state.lineage:
        raise _Ahead(
            f"{out} and {remote} have each been played on since they were the same, so the folder was left as it "
            "is. Pull into a new folder."
        )
    return stamp, copy


def _download(remote: Remote, stamp: Stamp, part: str, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    for key in (part, staged(stamp.writer, part), part):  # it may move between the first two looks
        with suppress(FileNotFoundError):
            return remote.get(key, target)
    raise _broken(remote, f"{part} is missing")


def _is_sound(file: Path, batches: dict[str, set[str]]) -> bool:
    """Whether a part is whole, and has rows only of the games that the snapshot puts in it."""
    table, expected = file.parent.name, batches.get(file.name, set())
    try:
        with pq.ParquetFile(file) as part:
            if table not in BATCH_TABLES or file.name.startswith(additions.IMPORTED):
                return True
            found = set(part.read(["game_id"])["game_id"].unique().to_pylist())
    except (OSError, KeyError, pa.ArrowInvalid):
        return False
    return found == expected if table == "games" else found <= expected


def _check_strays(batches: dict[str, set[str]], remote: Remote, out: Path) -> None:
    """A folder that has lost its ledger may hold games that the snapshot would have played again."""
    for table in reversed(BATCH_TABLES):
        for file in sorted(out.glob(f"{table}/[!.]*.parquet")):
            if not (file.name in batches or file.name.startswith(additions.IMPORTED)) or not _is_sound(file, batches):
                raise InputError(
                    f"{out} has no ledger, and {file} is no part of the snapshot at {remote}. Use a new folder."
                )


def _broken(remote: Remote, what: str) -> InputError:
    return InputError(
        f"Cannot pull from {remote}: {what}. Remove any damaged file there, and run with --publish from a folder "
        "that has the run, which uploads whatever is missing."
    )


@contextmanager
def _held(path: Path, out: Path) -> Iterator[None]:
    """The locks of a run and of its ledger's writer, which can outlive it for a moment."""
    with ExitStack() as held:
        refuse_shared(out, path)
        try:
            for home in (out, path.parent):
                home.mkdir(parents=True, exist_ok=True)
            for lock in ("run.lock", "writer.lock"):
                held.enter_context(FileLock(path.with_name(lock), timeout=0))
        except Timeout:
            raise InputError(f"Another command is using {out}. Wait for it, or use another folder.") from None
        except OSError as error:
            raise InputError(f"Cannot write to {error.filename}: {error.strerror}. Use a writable folder.") from None
        yield


@contextmanager
def _failures(remote: Remote, out: Path) -> Iterator[None]:
    try:
        yield
    except (*FAILURES, sqlite3.OperationalError) as error:
        raise DuskfallError(f"Could not pull {remote} into {out}: {error}\nThe same command carries on.") from None
