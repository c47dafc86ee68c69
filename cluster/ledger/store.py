"""The ledger's SQLite file: one writer, group commit, and a reserve of disk for when the disk fills."""

import asyncio
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock, Timeout

from duskfall.errors import InputError, Paused
from duskfall.version import VERSION

FORMAT_VERSION = 2

Statement = tuple[str, Sequence[Any]]
_Write = tuple[Sequence[Statement], asyncio.Future[None] | None]

_RESERVE_BYTES = 16 * 2**20
_SLICE_BYTES = 2**15
"""The reserve is freed this much at a time, or whatever filled the disk would take the rest as well."""
_CALLERS_FOR_A_MS = 4
_LONGEST_WAIT_MS = 10
_HANDOVER_S = 60
"""How long to wait for the writer of a killed run to die, or for another program to unlock the file."""


def peek(path: Path, sql: str, *params: Any) -> list[Any]:
    """Rows from a ledger that a run may be writing. There are none until it has its tables."""
    if not path.is_file():
        return []
    with at_one_instant(path) as db:
        return db.execute(sql, params).fetchall() if _check_format(db, path) else []


@contextmanager
def at_one_instant(path: Path) -> Iterator[sqlite3.Connection]:
    with _naming_damage(path), closing(open_reader(path)) as db:
        db.execute("BEGIN")
        yield db


def open_reader(path: Path) -> sqlite3.Connection:
    """A read-only connection, which never blocks a run."""
    try:
        return _reader(path, "mode=ro")
    except sqlite3.OperationalError:
        # SQLite writes an index beside the file even to read it, which a full or read-only disk does not allow.
        log = path.with_name(f"{path.name}-wal")
        if log.exists() and log.stat().st_size:
            raise
        return _reader(path, "immutable=1&mode=ro")


def _reader(path: Path, options: str) -> sqlite3.Connection:
    db = sqlite3.connect(f"{path.resolve().as_uri()}?{options}", uri=True, isolation_level=None)
    try:
        _check_format(db, path)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise InputError(f"{path} is damaged ({error}). Restore it and its results from one copy.") from None
        raise


def _code(error: sqlite3.Error) -> int:
    """The primary result code, which is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _check_format(db: sqlite3.Connection, path: Path) -> int:
    with _naming_damage(path):
        found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT_VERSION:
        raise InputError(
            f"{path} is in format {found}, and Duskfall {VERSION} reads up to {FORMAT_VERSION}. Upgrade Duskfall."
        )
    return found


def compact(db: sqlite3.Connection) -> None:
    free, pages = (db.execute(f"PRAGMA {count}").fetchone()[0] for count in ("freelist_count", "page_count"))
    if free > pages / 4:
        db.execute("VACUUM")


def unwritable(path: Path, error: Exception) -> str:
    return f"Could not write to {path}: {error}. Free some space there, or mend its permissions."


@contextmanager
def pausing_if_unwritable(path: Path) -> Iterator[None]:
    """Turns a failure to write under `path` into a pause that tells the user what to mend."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise Paused(unwritable(path, error)) from None


class Store:
    def __init__(self, path: Path, on_trouble: Callable[[str], None] = lambda _: None) -> None:
        self.path = path
        self._on_trouble = on_trouble
        self._reserve = path.with_name("reserve")
        self._queued: list[_Write] = []
        self.expected = 0
        """How many callers may soon write. The more there are, the longer a commit waits to include them."""
        try:
            with ExitStack() as opened, _naming_damage(path):
                opened.enter_context(FileLock(path.with_name("writer.lock"), _HANDOVER_S, thread_local=False))
                self._db = sqlite3.connect(path, _HANDOVER_S, isolation_level=None, check_same_thread=False)
                opened.callback(self._db.close)
                self._prepare()
                self._opened = opened.pop_all()
        except Timeout:
            raise InputError(f"Another process is still writing {path}. Wait for it to end.") from None
        except (OSError, sqlite3.OperationalError) as error:
            raise Paused(unwritable(path.parent, error)) from None

    def _prepare(self) -> None:
        found = _check_format(self._db, self.path)
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = FULL")
        self._db.execute("PRAGMA fullfsync = ON")  # on macOS, a plain sync stops at the drive's cache
        self._db.execute(f"PRAGMA journal_size_limit = {_RESERVE_BYTES}")
        if not found:
            schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
            self._db.executescript(
                f"BEGIN; {schema} INSERT INTO meta VALUES ('id', '{uuid4().hex[:8]}');"
                f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )
        elif found < FORMAT_VERSION:
            from duskfall.cluster.ledger.migrations import migrate  # a reader of the ledger need not load the players

            migrate(self._db, found, FORMAT_VERSION)

    @property
    def id(self) -> str:
        """Opens the name of every part that this ledger exports."""
        return str(self.read("SELECT value FROM meta WHERE key = 'id'")[0][0])

    def hold_reserve(self) -> None:
        """Sets space aside, so that replies in flight when the disk fills can still be recorded."""
        try:
            if not self._reserve.exists() or self._reserve.stat().st_size < _RESERVE_BYTES:
                self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))  # zeros would be compressed away
        except OSError as error:
            self.free_reserve()
            raise Paused(unwritable(self.path.parent, error)) from None

    def free_reserve(self) -> None:
        self._reserve.unlink(missing_ok=True)

    def shrink(self) -> None:
        """Gives back the space that exported calls have left behind, if there is room to do so."""
        with suppress(sqlite3.OperationalError):
            compact(self._db)

    def read(self, sql: str, *params: Any) -> list[Any]:
        """Sees what has been committed."""
        with _naming_damage(self.path):
            return self._db.execute(sql, params).fetchall()

    async def write(self, *statements: Statement) -> None:
        """Returns once these are on disk. Writes that come close together share a commit."""
        written: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._enqueue((statements, written))
        await written

    def post(self, *statements: Statement) -> None:
        """A write that it is safe to lose, and so is not waited for."""
        self._enqueue((statements, None))

    def close(self) -> None:
        self._flush()
        self._opened.close()

    def _enqueue(self, write: _Write) -> None:
        if not self._queued:
            loop = asyncio.get_running_loop()
            if wait := min(self.expected // _CALLERS_FOR_A_MS, _LONGEST_WAIT_MS):
                loop.call_later(wait / 1000, self._flush)
            else:
                loop.call_soon(self._flush)
        self._queued.append(write)

    def _flush(self) -> None:
        writes, self._queued = self._queued, []
        if writes:
            self._commit(writes)

    def _commit(self, writes: list[_Write]) -> None:
        failure: Exception | None = None
        try:
            self._transact_making_room([statement for statements, _ in writes for statement in statements])
        except Exception as error:
            if len(writes) > 1 and not (isinstance(error, sqlite3.Error) and _code(error) == sqlite3.SQLITE_BUSY):
                # One write that cannot be made must not take other callers' paid replies with it.
                for write in writes:
                    self._commit([write])
                return
            unwritten = isinstance(error, sqlite3.OperationalError)
            failure = Paused(unwritable(self.path.parent, error)) if unwritten else error
        for _, written in writes:
            if written and not written.done():
                if failure:
                    written.set_exception(failure)
                else:
                    written.set_result(None)

    def _transact_making_room(self, statements: list[Statement]) -> None:
        while True:
            try:
                self._db.execute("BEGIN IMMEDIATE")
                with self._db:
                    for sql, params in statements:
                        self._db.execute(sql, params)
                return
            except sqlite3.OperationalError as error:
                self._on_trouble(unwritable(self.path.parent, error))
                if _code(error) not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) or not self._free_slice():
                    raise

    def _free_slice(self) -> bool:
        with suppress(OSError):
            if size := self._reserve.stat().st_size:
                os.truncate(self._reserve, max(size - _SLICE_BYTES, 0))
                return True
        return False
