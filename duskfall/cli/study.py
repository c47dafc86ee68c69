"""The persuasion study's commands that call no model: `import`, `score-labels` and `report`."""

import sys
from pathlib import Path

import click

import duskfall
from duskfall.cli import flags
from duskfall.errors import InputError
from duskfall.output.rows import print_rows
from duskfall.output.terminal import printable


@click.command("import")
@click.argument("path", type=flags.PATH, help="JSON Lines, a table of outcomes, or a folder")
@flags.out
def import_games(path: Path, out: Path) -> None:
    """Add games from elsewhere to a results folder."""
    for line in duskfall.import_games(path, out):
        print(printable(line))


@click.command()
@flags.dir
@click.argument("labeller", default="built-in", help="whose labels; default: built-in")
@click.argument("other", required=False, help="print the agreement with this labeller instead")
@flags.format
def score_labels(dir: Path, labeller: str, other: str | None, format: str) -> None:
    """Score labellers on the human test games, and compare two."""
    from duskfall.analysis.store.catalogue import packaged_sql
    from duskfall.analysis.store.database import reading
    from duskfall.analysis.study.labelling import known_labeller

    with reading([dir], "labeller_scores labeller_agreement") as db:
        names = [known_labeller(db, name) for name in (labeller, other) if name is not None]
        query = db.extract_statements(packaged_sql("score_labels"))[len(names) - 1].query
        db.execute(f"CREATE TEMP TABLE figures AS {query}", names)
        if not len(db.sql("FROM figures")):
            raise InputError(
                f"'{names[0]}' and '{names[1]}' have labelled no utterance in common. Name two that have."
                if other
                else f"'{names[0]}' has no labels to score on the human test games. Import those games, then run "
                "`duskfall label` with --test-games."
            )
        print_rows(db.sql("FROM figures"), format)


@click.command()
@flags.dir
@click.option("--out", metavar="FILE", type=flags.PATH, required=True, help="the page to write")
@click.option("--labeller", metavar="NAME", help="whose labels to compare by; default: built-in")
def report(dir: Path, out: Path, labeller: str | None) -> None:
    """Write the persuasion study as one HTML page."""
    for gap in duskfall.report(dir, out, labeller=labeller):
        print(printable(gap), file=sys.stderr)
    print(printable(f"Wrote {out}."), file=sys.stderr)
