"""Copies of a ledger, and how to tell whether one copy descends from another.

A digest names one state of a ledger. A ledger's lineage is the digests of its earlier states that were
published. A snapshot carries its lineage inside it, and a folder notes beside its ledger those that it publishes
itself. So of two copies, one is ahead exactly when its lineage holds the other's digest.
"""

import hashlib
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from duskfall.analysis.store.parts import BATCH_TABLES, sync
from duskfall.analysis.store.schema import TABLES
from duskfall.cluster.files import copy_whole
from duskfall.cluster.ledger.store import at_one_instant, compact, open_reader, peek

SHARED_TABLES = [table for table, columns in TABLES.items() if "game_id" not in columns]

_NOTES = "published.txt"
_CHUNK_BYTES = 2**20
_BATCH_NAME = "printf('%s-%06d.parquet', (SELECT value FROM meta WHERE key = 'id'), batch)"
_EXPORTED = f"SELECT {_BATCH_NAME} FROM batches WHERE written ORDER BY batch"


class State(NamedTuple):
    ledger: str
    digest: str
    lineage: frozenset[str]
    """Includes `digest`."""
    exported: list[str]
    """The file name of each batch whose games have left the ledger."""
    secret: bool
    """Whether it holds the secret from which people's links and deals are made."""


def is_begun(path: Path) -> bool:
    """Whether the ledger has its tables. A run creates the file a moment before them."""
    return bool(peek(path, "SELECT 1"))


def state_of(path: Path) -> State:
    with at_one_instant(path) as db:
        meta = dict(db.execute("SELECT key, value FROM meta"))
        facts = db.execute(files(__package__).joinpath("state.sql").read_text(encoding="utf-8")).fetchall()
        exported = [name for (name,) in db.execute(_EXPORTED)]
    digest = hashlib.sha256("\n".join(fact or "" for (fact,) in facts).encode()).hexdigest()[:16]
    notes = path.with_name(_NOTES)
    noted = notes.read_text(encoding="ascii", errors="replace").split() if notes.exists() else []
    lineage = frozenset([digest, *meta.get("lineage", "").split(), *noted])
    return State(meta["id"], digest, lineage, exported, "secret" in meta)


def exported_batches(path: Path) -> list[str]:
    return [name for (name,) in peek(path, _EXPORTED)]


def members(path: Path) -> dict[str, set[str]]:
    """The games of each batch, exported or not, by the batch's file name."""
    batches: dict[str, set[str]] = {}
    for name, game_id in peek(path, f"SELECT {_BATCH_NAME}, game_id FROM games WHERE batch IS NOT NULL"):
        batches.setdefault(name, set()).add(game_id)
    return batches


def parts_of(batches: list[str]) -> list[str]:
    """The paths of these batches' parts, with each batch's `games` last, which is what shows it to a reader."""
    return [f"{table}/{name}" for name in batches for table in BATCH_TABLES]


@contextmanager
def taken(path: Path, held: Path) -> Iterator[tuple[State, Path]]:
    """The ledger at one instant, and that as a compressed file. Its writer is never kept waiting.

    The work is done beside the ledger whose lock is `held`, since another command may be copying this one too.
    """
    with scratch(held) as folder:
        copy, packed = folder / path.name, folder / "snapshot.zst"
        back_up(path, copy)
        if (notes := path.with_name(_NOTES)).exists():
            shutil.copyfile(notes, copy.with_name(_NOTES))
        state = state_of(copy)
        with closing(sqlite3.connect(copy, isolation_level=None)) as db:
            db.execute("INSERT OR REPLACE INTO meta VALUES ('lineage', ?)", [" ".join(sorted(state.lineage))])
            compact(db)
        with copy.open("rb") as source, pa.output_stream(packed, compression="zstd") as target:
            shutil.copyfileobj(source, target, _CHUNK_BYTES)
        yield state, packed


def back_up(source: Path, target: Path) -> None:
    with closing(open_reader(source)) as live, closing(sqlite3.connect(target, isolation_level=None)) as db:
        live.backup(db)


def note_published(path: Path, digest: str) -> None:
    """Adds a digest to the ledger's lineage. Call it before uploading, which may succeed without our hearing so."""
    with path.with_name(_NOTES).open("a", encoding="ascii") as notes:
        notes.write(f"\n{digest}")
    sync(path.with_name(_NOTES))


def unpacked(packed: Path, copy: Path) -> State | None:
    """Writes the ledger to `copy`. None if the snapshot is damaged."""
    try:
        with pa.input_stream(packed, compression="zstd") as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target, _CHUNK_BYTES)
    except OSError as error:
        if error.errno:  # the disk's fault, and not the snapshot's
            raise
        return None
    return state_of(copy) if is_begun(copy) else None


def install(copy: Path, path: Path) -> None:
    """Makes `copy` the ledger at `path`, all at once."""
    if is_begun(path):
        # Through SQLite, which alone can keep the file, its write-ahead log and any reader in step.
        back_up(copy, path)
    else:
        for leftover in (f"{path.name}-wal", f"{path.name}-shm", _NOTES):
            path.with_name(leftover).unlink(missing_ok=True)
        copy_whole(copy, path)


def count_as_spent(path: Path, usd: float) -> None:
    """Records money that went on calls of which this copy knows nothing, as a permit that was lost."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("INSERT INTO permits VALUES (hex(randomblob(8)), '', '', '', '', ?, 0, 0, 'lost')", [usd])


@contextmanager
def scratch(path: Path) -> Iterator[Path]:
    """An empty folder beside a ledger. Its name is fixed, so that what a crash leaves in it is cleared next time."""
    folder = path.with_name("snapshot.tmp")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
