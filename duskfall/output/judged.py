"""Prints what a judge's answers come to."""

from pathlib import Path
from typing import TYPE_CHECKING

from duskfall.output.prose import print_wrapped
from duskfall.output.rows import print_rows, print_table

if TYPE_CHECKING:
    from duskfall.analysis.store.database import Database

_ARMS = """
    SELECT DISTINCT if((design ->> 'side') = 'evil', evil, good) FROM games
    WHERE source = 'duskfall' AND schedule = 'compare' AND game = ? AND protocol = ? ORDER BY ALL"""


def print_pool(db: "Database", game: str, protocol: str, text: str) -> None:
    """Heads a review's table. Arms with table settings have protocols of their own, so it names them."""
    arms = [arm for (arm,) in db.execute(_ARMS, [game, protocol]).fetchall()]
    whose = f", for the arm{'s' * (len(arms) > 1)} {', '.join(arms)}" if arms else ""
    print_wrapped(f"{game}, protocol {protocol}{whose}: {text}")


def print_judged_rates(folder: Path, format: str) -> None:
    from duskfall.analysis.store.catalogue import named_statements, packaged_sql
    from duskfall.analysis.store.database import reading

    shown = named_statements(packaged_sql("judged"))
    with reading([folder], "judged_rates") as db:
        if format != "table":
            print_rows(db.sql("FROM judged_rates"), format)
            return
        pools = db.execute("SELECT game, protocol, sum(skipped) FROM judged_rates GROUP BY ALL ORDER BY ALL").fetchall()
        if not pools:
            print("No rates: no judge has been asked about a game here that is not a fork.")
        for game, protocol, skipped in pools:
            print_pool(db, game, protocol, "the share of answered items, out of 100, with 95% intervals over deals.")
            rates, agreement = (db.sql(shown[name], params=[game, protocol]) for name in ("rates", "agreement"))
            if not len(rates.filter("no_reasoning > 0")):
                rates = rates.project("* EXCLUDE (no_reasoning)")
            print()
            if len(agreement):
                print_table(rates)
                print("\nEach judge against the labels. Only those chosen at random correct a rate.\n")
                print_table(agreement)
            else:
                print_table(rates.project("* EXCLUDE (labels, corrected)"))
                print("\nThese are model-labelled, and allow for no error by the judge. To correct them, see --sample.")
            if skipped:
                print("\nSome sampled items were passed over, which widens the corrected intervals. Label them too.")
            print()
