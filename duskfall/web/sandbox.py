"""The process that console.py starts. It runs one SELECT, and can open nothing but the results' own tables."""

import glob
import io
import json
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from duskfall.analysis.store.database import reading, run_query
from duskfall.analysis.store.schema import TABLES
from duskfall.errors import DuskfallError, InputError
from duskfall.output.rows import text_rows, write_csv

_CATALOGUE = ("information_schema", "duckdb_tables", "duckdb_views", "duckdb_columns")


def _asks_only_for_names(sql: str) -> bool:
    """Whether all that it reads is the names of tables and columns, as `SHOW TABLES` and `DESCRIBE games` do."""

    def sources(node: object) -> Iterator[bool]:
        match node:
            case {"type": "SHOW_REF", "show_type": kind}:
                yield kind != "SUMMARY"
            case {"type": "BASE_TABLE", "qualified_name": {"path": [name, *_]}}:
                yield name.lower() in _CATALOGUE
            case {"type": "TABLE_FUNCTION", "function": {"function_name": name}}:
                yield name.lower() in _CATALOGUE
            case dict() | list():
                for part in node.values() if isinstance(node, dict) else node:
                    yield from sources(part)

    [(tree,)] = duckdb.execute("SELECT json_serialize_sql(?)", [sql.removeprefix("\ufeff")]).fetchall()
    with suppress(RecursionError):
        return set(sources(json.loads(tree))) == {True}
    return False


def answer(folders: list[str], anchor: str | None, **asked: Any) -> None:
    """Every folder has the same tables, so names are read from an empty one, which has no figures to compute."""
    if _asks_only_for_names(asked["sql"]):
        with TemporaryDirectory() as empty:
            _answer([empty], None, **asked)
    else:
        _answer(folders, anchor, **asked)


def _answer(folders: list[str], anchor: str | None, sql: str, format: str, rows: int, bytes: int) -> None:
    with reading([*map(Path, folders)], sql, anchor, empty_ok=True) as db:
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        db.execute("SET temp_directory = ''; SET memory_limit = '1GB'; SET autoload_known_extensions = false")
        tables = [f"{Path(folder, table).absolute()}/" for folder in folders for table in TABLES]
        db.execute("SET allowed_directories = ?", [[*tables, *map(glob.escape, tables)]])  # views name them as patterns
        db.execute("SET enable_external_access = false; SET lock_configuration = true")
        # DuckDB would write wherever it may read, so only a SELECT is let through.
        kinds = [statement.type for statement in db.extract_statements(sql.removeprefix("\ufeff"))]
        if kinds not in ([], [duckdb.StatementType.SELECT]) or (relation := run_query(db, sql)) is None:
            pivot = " A PIVOT must list its values, as in ON winner IN ('good')." * ("pivot" in sql.lower())
            raise InputError(f"The console only reads, one SELECT at a time.{pivot} For more, use `duskfall sql`.")
        found, size = [], 0
        for row in text_rows(relation.limit(rows + 1)):
            if (size := size + sum(len(cell or "") + 1 for cell in row)) > bytes:
                raise InputError(f"The result is over {bytes // 10**6} MB. Select less, or use `duskfall sql`.")
            found.append(row)
        if format == "json":
            shape = {"columns": relation.columns, "types": [str(kind) for kind in relation.types]}
            write_csv([relation.columns, *found[:rows]], csv := io.StringIO())
            json.dump(shape | {"rows": found[:rows], "truncated": len(found) > rows, "csv": csv.getvalue()}, sys.stdout)
        elif len(found) > rows:
            raise InputError(f"The result has over {rows:,} rows. Add a LIMIT, or use `duskfall sql --format csv`.")
        else:
            write_csv([relation.columns, *found])


if __name__ == "__main__":
    try:
        answer(**json.load(sys.stdin))
    except DuskfallError as error:
        print(error, file=sys.stderr)
        sys.exit(InputError.exit_status)
