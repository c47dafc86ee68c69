"""A command's result in the forms that a paper needs: a captioned table, and a figure. Each carries its warnings."""

import sys
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from duskfall.analysis.store.database import Database, Row, queries, records
from duskfall.analysis.store.digest import digest_line
from duskfall.errors import InputError
from duskfall.output.markup import MARKUPS
from duskfall.output.rows import print_rows, text_rows
from duskfall.output.terminal import printable

_SQL = queries("write_up")


def write_up(db: Database, table: str, format: str, figure: Path | None, hidden: Collection[str] = ()) -> None:
    """Saves `figure`, if given, and prints `table` in any format but the terminal's, which is its command's own."""
    if figure:
        save_figure(db, table, figure, records(db, _SQL[f"{table}.figure"]))
    if format in MARKUPS:
        _print_captioned(db, table, format, hidden)
    elif format != "table":
        columns = f"* EXCLUDE ({', '.join(hidden)})" if hidden else "*"
        print_rows(db.sql(f"SELECT {columns} FROM {table}"), format)


def save_figure(db: Database, table: str, path: Path, rows: Sequence[Row]) -> None:
    from duskfall.output.figure import save_intervals

    warnings = _warnings(db, table)
    notice = save_intervals(path, [row | {"notes": warnings[row["pool"]]} for row in rows])
    print(printable(f"Wrote {path}. {notice}".strip()), file=sys.stderr)


def _warnings(db: Database, table: str) -> Mapping[str | None, Sequence[str]]:
    warnings = defaultdict[str | None, list[str]](list)
    for pool, warning in db.execute(_SQL[f"{table}.warnings"]).fetchall():
        warnings[pool].append(f"Warning: {warning}")
    return warnings


def _print_captioned(db: Database, table: str, format: str, hidden: Collection[str]) -> None:
    """A column that is empty throughout is left out."""
    warnings, digested = _warnings(db, table), digest_line(db)
    relation, tables = db.sql(_SQL[f"{table}.table"]), []
    header = relation.columns
    for (pool, caption), group in groupby(text_rows(relation), lambda row: row[:2]):
        rows = list(group)
        kept = [n for n in range(2, len(header)) if header[n].lower() not in hidden and any(row[n] for row in rows)]
        cells = [[row[n] for n in kept] for row in rows]
        tables.append(MARKUPS[format]([header[n] for n in kept], cells, caption, [*warnings[pool], digested]))
    if not tables:
        raise InputError(f"These results have no `{table}` to print. Leave out --format to see why.")
    print(*tables, sep="\n\n")
