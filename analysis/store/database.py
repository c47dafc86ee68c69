"""Opens results folders as one in-memory DuckDB database.

- A connection is a snapshot: it sees the batches whose `games` part had landed when it was opened.
- It takes no lock and writes nothing to the folder, so it is safe beside a run.
- It installs no extension, and spills only under the system's temporary directory.
"""

import os
import re
import signal
import tempfile
import threading
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import duckdb

from duskfall.analysis.store import catalogue
from duskfall.analysis.store.absent import complaint_in, do_without
from duskfall.analysis.store.catalogue import COMPUTED, VIEWS
from duskfall.analysis.store.folders import ANNOTATIONS, Parts, batched, file_list, find_all
from duskfall.analysis.store.inventory import remedy
from duskfall.analysis.store.merging import create_tables
from duskfall.analysis.store.schema import FORMAT_KEY, FORMAT_VERSION, TABLES
from duskfall.errors import DuskfallError, InputError

Database = duckdb.DuckDBPyConnection
Row = dict[str, Any]

_MISTAKES = duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException, duckdb.ConversionException
"""Errors that are plainly the query's own, and so not worth a search for a damaged part."""
_ALL_ROWS = "SELECT max(hash(COLUMNS(*))) FROM read_parquet({}, hive_partitioning = false)"


def connect(dir: str | os.PathLike[str], *more: str | os.PathLike[str], anchor: str | None = None) -> Database:
    """A connection with every stored table, computed table and view, over one results folder or several.

    `anchor`, as `NAME` or `NAME=RATING`, fixes that entrant's rating. Raises InputError if a folder holds no results,
    or a part is damaged or in a newer format.
    """
    found = find_all([Path(folder) for folder in (dir, *more)])
    return _open(found, _every(found), None, anchor)


@contextmanager
def reading(
    folders: Sequence[Path], uses: str, anchor: str | None = None, empty_ok: bool = False, without: Sequence[str] = ()
) -> Iterator[Database]:
    """`connect`, closed afterwards, with DuckDB's failures turned into errors that a user can act on.

    It has the stored tables, and only those views and computed tables that `uses` needs, which is SQL text
    or names with spaces between them. The tables in `without` read as empty if their folders have been removed.
    """
    found = find_all(folders, empty_ok)
    # A batch has one format, and damage is traced below when a query meets it, so most parts stay unopened.
    checked = [path for parts in found for table in ("games", *ANNOTATIONS) for path in parts[table]]
    with _open(found, checked, uses, anchor, without) as db, _interruptible(db):
        # Otherwise an unknown table name could resolve to one of the caller's Python variables.
        db.execute("SET python_enable_replacements = false")
        try:
            yield db
        except duckdb.OutOfMemoryException:
            raise
        except duckdb.Error as error:
            if message := complaint_in(error):
                raise InputError(message) from None
            if not isinstance(error, _MISTAKES):
                _refuse_damaged(_every(found))
            raise InputError(f"The query failed. {_renumbered(_explained(error), uses)}") from error


def holding(tables: Mapping[str, Iterable[Mapping[str, object]]], uses: str) -> Database:
    """A connection over rows that are in no folder, with the views that `uses` needs."""
    db = _database()
    db.execute("SET threads = 1")  # A trainer has a process on each core.
    for table, rows in tables.items():
        catalogue.fill(db, table, " ".join(f"{name}:{each.type}" for name, each in TABLES[table].items()), rows)
    catalogue.create(db, uses, None, whole=True)
    return db


def _explained(error: duckdb.Error) -> str:
    """The error's text, with a suggestion for an unknown table. DuckDB's own knows only the views that were created."""
    unknown = re.search(r"Table with name \"?(.+?)\"? does not exist!", str(error))
    if not unknown:
        return str(error)
    near = get_close_matches(unknown[1].lower()[:80], [*TABLES, *COMPUTED, *VIEWS], n=1)
    advice = f'Did you mean "{near[0]}"?' if near else "List the tables with: SHOW TABLES"
    return re.sub(r"(does not exist!)(\nDid you mean .*)?", rf"\1\n{advice}", str(error), count=1)


def _renumbered(message: str, query: str) -> str:
    """DuckDB counts lines in the longer query that it wraps round the user's, so its number can be too high."""

    def mend(found: re.Match[str]) -> str:
        quoted, lines = found[2].strip("."), query.split("\n")[: int(found[1])]
        number = max((n for n, line in enumerate(lines, 1) if quoted in line), default=found[1])
        return f"LINE {number:>{len(found[1])}}: {found[2]}"

    return re.sub(r"^LINE (\d+): (.*)$", mend, message, flags=re.MULTILINE)


@contextmanager
def _interruptible(db: Database) -> Iterator[None]:
    """Ends a query that is interrupted, or runs out of memory, with no traceback.

    By itself, DuckDB answers Ctrl-C only once the query's other threads have finished what they began.
    """

    def interrupt(*_: object) -> None:
        db.interrupt()
        raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    if ours := is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        raise DuskfallError(f"{error}") from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def records(db: Database, query: str, params: object = None) -> list[Row]:
    result = db.execute(query, params)
    names = [name for name, *_ in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def column(db: Database, query: str, params: object = None) -> list[Any]:
    """The values of a query that selects one column."""
    return [value for (value,) in db.execute(query, params).fetchall()]


def queries(name: str) -> dict[str, str]:
    """The statements of `analysis/queries/<name>.sql`, by name."""
    return catalogue.named_statements(catalogue.packaged_sql(name))


def has_rows(db: Database, table: str) -> bool:
    """A measure's query can take longer to plan than a folder with nothing to measure should wait."""
    return bool(db.execute(f"FROM {table} LIMIT 1").fetchall())


def run_query(db: Database, query: str) -> duckdb.DuckDBPyRelation | None:
    """Runs a user's statements. Gives the last one's rows, or None if it is of a kind that has none."""
    try:
        source = query.removeprefix("\ufeff").encode()
    except UnicodeEncodeError:
        raise InputError("The query is not valid UTF-8. Check the terminal's encoding.") from None
    # A relation is used as a subquery, where a closing semicolon followed by a comment is a syntax error.
    for start, kind in reversed(duckdb.tokenize(source.decode())):
        if kind != duckdb.token_type.comment and source[start : start + 1] != b";":
            break
        source = source[:start]
    if not source.strip():
        raise InputError("The query is empty. Try: SHOW TABLES")
    return db.sql(source.decode())


def _database() -> Database:
    # DuckDB creates the spill folder only if it needs it, and removes it on closing.
    spill = Path(tempfile.gettempdir()) / f"duskfall-{uuid.uuid4().hex}"
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": str(spill)})
    db.execute("SET enable_progress_bar = false; SET parquet_metadata_cache = true")
    return db


def _open(
    found: Sequence[Parts], checked: Sequence[Path], uses: str | None, anchor: str | None, without: Sequence[str] = ()
) -> Database:
    db = _database()
    try:
        with _interruptible(db):
            if checked:
                _refuse_newer(db, checked)
            absent = create_tables(db, found)
            do_without(db, without)
            catalogue.create(db, uses, anchor, whole=not absent)
    except BaseException as error:
        db.close()
        if isinstance(error, duckdb.Error):
            _refuse_damaged(_every(found))
        raise
    return db


def _every(found: Iterable[Parts]) -> list[Path]:
    return [path for parts in found for paths in parts.values() for path in paths]


def _refuse_newer(db: Database, paths: Sequence[Path]) -> None:
    newer = db.execute(
        f"SELECT file_name, value::VARCHAR AS format FROM parquet_kv_metadata({file_list(paths)}) "
        f"WHERE key = '{FORMAT_KEY}' AND coalesce(try_cast(format AS INTEGER) > {FORMAT_VERSION}, true) "
        "ORDER BY file_name"
    ).fetchone()
    if newer:
        raise InputError(
            f"{newer[0]} is in results format {newer[1]}, and this release reads formats up to "
            f"{FORMAT_VERSION}. Upgrade Duskfall to open it."
        )


def _refuse_damaged(paths: Iterable[Path]) -> None:
    """Names the first part that cannot be read alone, since DuckDB's own errors often name none."""
    with _database() as db:
        for path in paths:
            try:
                db.execute(_ALL_ROWS.format(file_list([path]))).fetchall()
            except duckdb.Error as error:
                advice = remedy(path, batched(path.parent.name))
                raise InputError(f"{path} is damaged or unreadable ({str(error).splitlines()[0]}). {advice}") from error
