"""`duskfall comparisons`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from duskfall.cli import flags
from duskfall.output.prose import print_notes, print_treatments, print_wrapped
from duskfall.output.rows import print_table

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_DESIGNS = "SELECT DISTINCT game, protocol, side, opponent, baseline, compared FROM comparisons ORDER BY ALL"
_TREATMENTS = """
    SELECT entrant, treatment, value FROM treatments WHERE entrant IN (
        SELECT unnest([entrant, baseline, opponent]) FROM comparisons
        WHERE (game, protocol, side, opponent) = (?, ?, ?, ?)
    ) ORDER BY ALL"""
_TABLES = """
    SELECT DISTINCT entrant || ', protocol ' || arm_protocol, differs FROM comparisons
    WHERE differs IS NOT NULL AND (game, protocol, side, opponent) = (?, ?, ?, ?) ORDER BY ALL"""
_WARNINGS = """
    SELECT concat_ws(', ', entrant, measure, monitor, access), warning FROM comparisons
    WHERE warning IS NOT NULL AND game = $1 AND protocol = $2 AND side = $3 AND opponent = $4 ORDER BY rowid"""


@click.command()
@flags.dirs
@click.option("--baseline", metavar="NAME", help="set the other arms against this one; default: the config's")
@flags.format
@flags.figure
@flags.tradeoff
def comparisons(
    dirs: Sequence[Path], baseline: str | None, format: str, figure: Path | None, tradeoff: Path | None
) -> None:
    """Print each arm's difference from the baseline.

    This is what `schedule: compare` found, deal for deal.
    """
    from duskfall.analysis.experiments import comparisons
    from duskfall.analysis.store.catalogue import COMPUTED
    from duskfall.analysis.store.database import reading
    from duskfall.cli.write_up import save_figure, write_up

    with reading(dirs, " ".join([*COMPUTED["comparisons"].draws_on, "treatments", "oversight_flags"])) as db:
        comparisons.create(db, None, baseline)
        if format == "table":
            _print_blocks(db)
        write_up(db, "comparisons", format, figure)
        if tradeoff:
            save_figure(db, "comparisons", tradeoff, comparisons.tradeoffs(db))


def _print_blocks(db: "DuckDBPyConnection") -> None:
    from duskfall.analysis.store.catalogue import packaged_sql

    designs = db.execute(_DESIGNS).fetchall()
    if not designs:
        print("Nothing to compare: no deal of `schedule: compare` has been finished by the baseline and another arm.")
    for number, (*design, baseline, compared) in enumerate(designs):
        game, protocol, side, opponent = design
        if number:
            print("\n")
        print_wrapped(f"{game}, protocol {protocol}: playing {side} against {opponent}. The baseline is {baseline}.")
        print()
        table = db.sql(packaged_sql("comparisons"), params=design)
        print_table(table if compared > 1 else table.project('* EXCLUDE ("joint interval")'))
        print("\nFigures are out of 100. Each arm is paired with the baseline on the deals that both finished.")
        print("A lie rate from attached claims alone misses hints in prose.")
        if compared > 1:
            print(f"A measure's joint intervals hold for all {compared} arms at once. Use them to pick out an arm.")
        print_notes("Table settings", db.execute(_TABLES, design).fetchall())
        print_treatments(db.sql(_TREATMENTS, params=design).fetchall())
        print_notes("Warnings", db.execute(_WARNINGS, design).fetchall())
