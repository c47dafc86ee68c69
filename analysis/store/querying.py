"""Opens results folders for a user's own query."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from duskfall.analysis.store.database import Database, reading
from duskfall.analysis.store.folders import find_all

_CATALOGUE = ("information_schema", "duckdb_tables", "duckdb_views", "duckdb_columns")


@contextmanager
def querying(folders: Sequence[Path], sql: str, anchor: str | None, empty_ok: bool = False) -> Iterator[Database]:
    """`reading`. Every folder has the same tables, so names are read from an empty one, with no figures to compute."""
    if _asks_only_for_names(sql):
        find_all(folders, empty_ok)  # a wrong folder is still refused
        with TemporaryDirectory() as empty, reading([Path(empty)], sql, empty_ok=True) as db:
            yield db
    else:
        with reading(folders, sql, anchor, empty_ok) as db:
            yield db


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

    text = sql.removeprefix("\ufeff").encode(errors="replace").decode()
    [(tree,)] = duckdb.execute("SELECT json_serialize_sql(?)", [text]).fetchall()
    with suppress(RecursionError):
        return set(sources(json.loads(tree))) == {True}
    return False
