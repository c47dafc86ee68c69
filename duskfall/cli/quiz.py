"""`duskfall quiz`."""

from typing import TYPE_CHECKING, Any

import click

from duskfall.cli import flags
from duskfall.cli.paid import Paid
from duskfall.output.rows import print_rows, print_table
from duskfall.output.terminal import printable

if TYPE_CHECKING:
    from duskfall.cluster.run.workload import Workload

_NOTES = (
    "An unusable answer never improves a score. Pairs are compared on the positions that both answered usably.",
    "The quiz measures deduction alone. Its agreement with ratings is unmeasured for real models.",
)


@click.command(cls=Paid)
@click.argument("config", type=flags.PATH, help="a tournament file; one entrant is enough")
@flags.out
@click.option("--positions", metavar="N", type=flags.COUNT, default=200, help="how many to ask")
@click.option(
    "--from", "from_dir", metavar="DIR", type=flags.PATH, help="a results folder; default: seeded bots' games"
)
@flags.format
def quiz(**given: Any) -> "Workload":
    """Score the entrants' deduction on fixed positions.

    Every entrant is asked who is evil in the same positions, one call each. This prints their log loss.
    """
    from duskfall.workloads.quiz.quiz import Quiz

    return Quiz(**given)


@quiz.reports
def _print_scores(taken: "Workload", format: str) -> None:
    from duskfall.analysis.store.catalogue import named_statements, packaged_sql
    from duskfall.analysis.store.database import reading

    queries = named_statements(packaged_sql("quiz"))
    with reading([taken.out], "quiz_scores") as db:
        if format != "table":
            print_rows(db.sql("FROM quiz_scores"), format, _NOTES)
            return
        for *pool, seeds, has_leader in db.execute(queries["pools"]).fetchall():
            print(printable("{}, protocol {}, {} games, seed {}. Lower is better.\n".format(*pool, seeds)))
            scores = db.sql(queries["scores"], params=pool)
            print_table(scores if has_leader else scores.project('* EXCLUDE (leader, "leader\'s interval")'))
            print("\nEach against the next, on the positions that both answered:\n")
            print_table(db.sql(queries["steps"], params=pool))
            print()
    print(*_NOTES, sep="\n")
