"""`duskfall health`."""

import sys
from collections.abc import Sequence
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

import click

from duskfall.cli import flags
from duskfall.errors import InputError
from duskfall.output.rows import print_rows, print_table
from duskfall.output.terminal import printable

if TYPE_CHECKING:
    from duskfall.cluster.ledger.live import Run

_MOST_ALERTS = 20
_SET_ASIDE_ADVICE = (
    "Run the same `duskfall run` command again to retry these games, or add `--drop GAME_ID` to drop a game's match, "
    "which is every unfinished game of its deal."
)


@click.command()
@flags.dirs
@click.option(
    "--stall", metavar="SECONDS", type=float, help="alert on a game with no reply for this long; default: at least 300"
)
@flags.format
def health(dirs: Sequence[Path], stall: float | None, format: str) -> None:
    """Print errors, latency, tokens and spend, even during a run."""
    from duskfall.analysis.store.catalogue import packaged_sql
    from duskfall.cluster.ledger.live import HEALTH_VIEWS, alerts, reading_live, standings, titled

    if not 0 <= (stall or 0) < inf:
        raise InputError("--stall: give a number of seconds, 0 or more.")
    with reading_live(dirs, f"{HEALTH_VIEWS} review_calls") as (db, run):
        found = alerts(db, run, stall)
        if format == "table":
            for folder in dirs:
                for each in standings(folder):
                    print(f"{printable(str(folder))}\n" * (len(dirs) > 1) + f"{_standing(each)}\n")
            db.execute("CREATE TEMP TABLE figures AS FROM health; CREATE TEMP TABLE totals AS FROM call_totals")
            first, *more = map(db.sql, db.extract_statements(packaged_sql("health")))
            for place, relation in enumerate([*filter(len, (first, *more))] or [first]):
                print(end="\n" * bool(place))
                print_table(relation)
            lines = [f"- {printable(alert)}" for alert in found[:_MOST_ALERTS]]
            lines += [f"- and {len(found) - _MOST_ALERTS} more."] * (len(found) > _MOST_ALERTS)
            if lines:
                print("\nAlerts", *lines, sep="\n")
        else:
            print_rows(db.sql("FROM health"), format, [f"Alert: {each}" for each in found])
    notices = sys.stdout if format == "table" else sys.stderr
    if run and run.set_aside:
        games = (printable(f"- {titled(each)}: {each.reason}") for each in run.set_aside)
        print("\nSet aside", *games, _SET_ASIDE_ADVICE, sep="\n", file=notices)


def _standing(run: "Run") -> str:
    counted = run.scheduled or not run.purpose
    games = [f"{run.done:,} of {run.scheduled:,} {run.unit}s done" if counted else f"no {run.unit}s were left"]
    if run.in_play:
        games.append(f"{len(run.in_play):,} {'in play' if run.running else 'part-played'}")
    if run.failed:
        games.append(f"{run.failed:,} failed")
    if run.set_aside:
        games.append(f"{len(run.set_aside):,} set aside")
    if run.dropped:
        games.append(f"{run.dropped:,} more dropped")
    spent = f"${run.spent_usd:.4f} spent"
    if run.unpriced:
        spent = f"at least {spent}" if run.spent_usd else "spend unknown"
    if run.batched_usd:
        spent += f" and up to ${run.batched_usd:.4f} reserved in open batches"
    if run.budget_usd is not None:
        spent += f", of a budget of ${run.budget_usd:,.{2 if run.budget_usd >= 0.1 else 4}f}"
    unpriced = run.unpriced and f"No price is known for replies to {', '.join(run.unpriced)}."
    purpose = run.purpose and f" `{run.purpose}`"
    lines = (f"{run.state.title()}{purpose}: {', '.join(games)}; {spent}.", unpriced, run.reason, run.advice)
    return printable("\n".join(line for line in lines if line))
