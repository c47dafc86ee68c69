"""`duskfall run`."""

from typing import TYPE_CHECKING, Any

import click

from duskfall.cli import flags
from duskfall.cli.paid import Paid
from duskfall.cli.results import comparisons, leaderboard, seat_ratings
from duskfall.output.rows import print_table

if TYPE_CHECKING:
    from duskfall.workloads.games.workload import Games


@click.command(cls=Paid)
@click.argument("config", type=flags.PATH, help="the tournament file")
@flags.out
@flags.address
@flags.ledger
@flags.drop
def run(**given: Any) -> "Games":
    """Play, or resume, a tournament."""
    from duskfall.workloads.games.workload import tournament

    return tournament(**given)


@run.reports
def _print_results(games: "Games") -> None:
    from duskfall.analysis.store.database import queries, reading

    kind, dirs = games.config.schedule.kind, [games.out]
    if kind == "self-play":
        with reading(dirs, "self_play") as db:
            print("Self-play. Each entrant filled every seat, so these are no ranking.\n")
            print_table(db.sql(queries("seat_ratings")["self_play"]))
    else:
        command = {"compare": comparisons, "mixed": seat_ratings}.get(kind, leaderboard)
        click.get_current_context().invoke(command, dirs=dirs)
