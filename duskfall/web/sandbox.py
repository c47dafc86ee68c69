"""The process that console.py starts. It runs one SELECT, and can open nothing but the results' own tables."""

import glob
import io
import json
import resource
import sys
from pathlib import Path

import duckdb

from duskfall.analysis.store.database import run_query
from duskfall.analysis.store.querying import querying
from duskfall.analysis.store.schema import TABLES
from duskfall.errors import DuskfallError, InputError
from duskfall.output.rows import text_rows, write_csv


def answer(folders: list[str], anchor: str | None, sql: str, format: str, rows: int, bytes: int) -> None:
    with querying([*map(Path, folders)], sql, anchor, empty_ok=True) as db:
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
