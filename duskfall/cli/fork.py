"""`duskfall fork`: plays a stored game on from one decision."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from duskfall.cli import flags
from duskfall.cli.paid import Paid
from duskfall.errors import InputError
from duskfall.output.rows import print_table
from duskfall.output.terminal import printable

if TYPE_CHECKING:
    from duskfall.cluster.run.workload import Workload

_MOST_SHOWN = 10


@click.command(cls=Paid)
@click.argument("dir", type=flags.PATH, help="the results folder that holds the game")
@click.argument("game_id", required=False, help="a game's id, or the start of it")
@click.option("--at", metavar="SEQ", type=int, help="the decision to fork, by its `seq` in the table `decisions`")
@click.option(
    "--query", metavar="SQL", help="fork each row of this query, which gives game_id, seq, and optionally seat and move"
)
@click.option(
    "--config",
    metavar="FILE",
    type=flags.PATH,
    help="a tournament file or a results folder, to give the models and the budget",
)
@click.option("--move", metavar="JSON", help='another move, such as {"action": "vote", "choice": "no"}')
@click.option("--player", metavar="NAME", help="whose decision, if several players decide at once")
@click.option(
    "--seat",
    metavar="NAME=ENTRANT",
    multiple=True,
    help="give an entrant the seats of a player, `good`, `evil` or the `mover`; may be repeated",
)
@click.option(
    "--repeat", metavar="N", type=flags.COUNT, default=1, help="how many times to play it with the change, and without"
)
@click.option("--until", type=flags.one_of("turn", "day", "end"), default="end", help="when to stop")
@flags.out
@flags.address
@flags.ledger
@flags.drop
def fork(seat: Sequence[str], **given: Any) -> "Workload":
    """Play a stored game on from one decision, with something changed."""
    from duskfall.workloads.forks.fork import forks_of

    seats: dict[str, str] = {}
    for name, _, entrant in (pair.partition("=") for pair in seat):
        if not entrant.strip() or seats.setdefault(name.strip().lower(), entrant.strip()) != entrant.strip():
            raise InputError("--seat: write NAME=ENTRANT, as in --seat Ada=heuristic, and name each seat once.")
    return forks_of(seats=seats, **given)


@fork.reports
def print_effects(forks_played: "Workload") -> None:
    from duskfall.analysis.experiments.judged_rates import model_labelled
    from duskfall.analysis.store.catalogue import named_statements, packaged_sql
    from duskfall.analysis.store.database import column, reading

    queries = named_statements(packaged_sql("fork_tables"))
    with reading([forks_played.out], "fork_effects") as db:
        forks = db.sql(queries["changes"]).fetchall()
        for place, change, fork_id, is_changed in forks if len(forks) <= _MOST_SHOWN else ():
            treatment = f"The treatment has {change}." if is_changed else "Nothing is changed."
            print(printable(f"Fork {fork_id}. {place}. {treatment}"))
            if len(table := db.sql(queries["effects" if is_changed else "unchanged"], params=[fork_id])):
                print_table(table)
            print()
        if len(pooled := db.sql(queries["pooled"])):
            print("Pooled over positions, with intervals over their deals:")
            print_table(pooled)
            print()
        for judge in column(db, "SELECT DISTINCT judge FROM judgements SEMI JOIN forks USING (game_id) ORDER BY ALL"):
            print(printable(model_labelled(judge) or ""))
    print("Figures are out of 100. The views `forks`, `fork_outcomes` and `fork_effects` have every position.")
