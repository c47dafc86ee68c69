"""Tables whose folder has been removed, as `calls/` may be from results that are shared.

A query that reads one, however indirectly, fails with a message that names it. Code that can do without one says so,
and then sees whatever rows there are. In SQL, `is_absent('calls')` tells.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from duskfall.analysis.store.folders import literal

PROMPTS = ("calls", "texts")
"""What is most often left out."""
AUDITED = ("calls", "decisions", "events", "seats")
"""What a rating is checked against, but does not rest on."""

_COMPLAINT = re.compile(r"This needs the table `\w+`, but .*? is missing\. Restore it from a copy\.", re.DOTALL)


def complaint(table: str, folder: Path) -> str:
    return f"This needs the table `{table}`, but {folder / table} is missing. Restore it from a copy."


def complaint_in(error: BaseException) -> str | None:
    """The complaint that caused this error, if one did."""
    found = _COMPLAINT.search(str(error))
    return found[0] if found else None


def is_absent(db: duckdb.DuckDBPyConnection, table: str) -> bool:
    return bool(db.execute(f"SELECT is_absent({literal(table)})").fetchall()[0][0])


def lacks_calls(db: duckdb.DuckDBPyConnection) -> bool:
    """Whether models played, and their calls have been removed."""
    return is_absent(db, "calls") and bool(db.execute("FROM entrants WHERE model IS NOT NULL LIMIT 1").fetchall())


def declare(db: duckdb.DuckDBPyConnection, tables: Sequence[str]) -> None:
    db.execute(f"CREATE MACRO is_absent(name) AS list_contains([{', '.join(map(literal, tables))}]::VARCHAR[], name)")


def withhold(db: duckdb.DuckDBPyConnection, name: str, message: str, rows: str = "SELECT 1 AS absent") -> None:
    """Creates a view that fails as a query is bound, so that no plan can skip it. Otherwise it gives `rows`."""
    chosen = f"if(list_contains(getvariable('without'), {literal(name)}), {literal(rows)}, error({literal(message)}))"
    with doing_without(db, name):
        db.execute(f"CREATE OR REPLACE VIEW {name} AS FROM query({chosen})")


@contextmanager
def doing_without(db: duckdb.DuckDBPyConnection, *tables: str) -> Iterator[None]:
    [(before,)] = db.execute("SELECT coalesce(getvariable('without'), [])").fetchall()
    do_without(db, [*before, *tables])
    try:
        yield
    finally:
        do_without(db, before)


def do_without(db: duckdb.DuckDBPyConnection, tables: Sequence[str]) -> None:
    db.execute(f"SET VARIABLE without = [{', '.join(map(literal, tables))}]::VARCHAR[]")
