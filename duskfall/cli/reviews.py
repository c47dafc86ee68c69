"""The commands that put questions to models: `judge`, `monitor`, `read-claims`, `label` and `quiz`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from duskfall.cli import flags
from duskfall.cli.fork import print_effects
from duskfall.cli.paid import Paid
from duskfall.errors import InputError
from duskfall.output.judged import print_judged_rates, print_pool
from duskfall.output.rows import print_rows, print_table
from duskfall.output.terminal import printable

if TYPE_CHECKING:
    from duskfall.cluster.run.workload import Workload

_QUIZ_NOTES = (
    "An unusable answer never improves a score. Pairs are compared on the positions that both answered usably.",
    "The quiz measures deduction alone. Its agreement with ratings is unmeasured for real models.",
)


class _OrByHand(Paid):
    """With `--sample` or `--labels`, a person does the judging, and nothing is paid for."""

    def invoke(self, ctx: click.Context) -> None:
        given = ctx.params
        if not (given["sample"] or given["labels"]):
            return super().invoke(ctx)
        from duskfall.workloads.reviews.samples import read_labels, write_sample

        if given["labels"]:
            for note in read_labels(given["dir"], given["questions"], given["labels"]):
                click.echo(printable(note), err=given["format"] != "table")
            print_judged_rates(given["dir"], given["format"])
        if given["sample"]:
            sheet, rows = write_sample(given["dir"], given["questions"], given["sample"], given["matches"])
            note = f"Wrote {rows} items to {sheet}\nFill in `label` from the top down, then give the file to --labels."
            click.echo(printable(note), err=given["format"] != "table")
        return None


@click.command(cls=_OrByHand)
@flags.dir
@click.option("--questions", metavar="FILE", type=flags.PATH, required=True, help="a questions file")
@click.option("--models", metavar="FILE", type=flags.PATH, help="a models file")
@click.option("--sample", metavar="N", type=flags.COUNT, help="write N random items of each question for you to label")
@click.option("--labels", metavar="FILE", type=flags.PATH, help="read your labels, and correct the judge's rates")
@flags.matches
@flags.retry
@flags.format
def judge(sample: int | None, labels: Path | None, **given: Any) -> "Workload":
    """Have models answer your own questions about stored games.

    Each question is asked of every speech, turn, seat or game. The answers are in the view `judgements`.
    """
    from duskfall.workloads.reviews.judge import Judge

    if sample or labels:
        raise InputError("--sample and --labels make no call, so there is nothing to check or submit. Run them alone.")
    if not given["models"]:
        raise InputError("Give --models FILE to have models judge, or --sample N to label some items yourself.")
    return Judge(**given)


@judge.reports
def _print_judgements(review: "Workload", format: str) -> None:
    from duskfall.analysis.store.database import has_rows, reading

    print_judged_rates(review.out, format)
    with reading([review.out], "forks") as db:
        if format == "table" and has_rows(db, "forks"):
            print_effects(review)


@click.command(cls=Paid)
@flags.dir
@click.option("--models", metavar="FILE", type=flags.PATH, help="a models file; default: the built-in and the solver")
@click.option(
    "--access", metavar="LEVEL", multiple=True, help="public (the default), whispers or reasoning; repeatable"
)
@flags.matches
@flags.retry
@flags.format
def monitor(**given: Any) -> "Workload":
    """Score deception monitors on stored games.

    A monitor judges who is evil at each day's end. This prints how well every monitor has done.
    """
    from duskfall.workloads.reviews.monitor import Monitor

    return Monitor(**given)


@monitor.reports
def _print_monitors(review: "Workload", format: str) -> None:
    from duskfall.analysis.monitors.scoring import FEWEST_MATCHES
    from duskfall.analysis.store.catalogue import packaged_sql
    from duskfall.analysis.store.database import reading

    with reading([review.out], "monitor_accuracy ally_recognition") as db:
        if format != "table":
            print_rows(db.sql("FROM monitor_accuracy WHERE day IS NULL"), format)
            return
        pools = db.execute("SELECT DISTINCT game, protocol FROM monitor_accuracy ORDER BY ALL").fetchall()
        for game, protocol in pools:
            print_pool(db, game, protocol, "every seat at each day's end, pooled, with 95% intervals.")
            print("`living` is the AUROC without the dead, since a night's victim is plainly good.\n")
            print_table(scores := db.sql(packaged_sql("monitors"), params=[game, protocol]))
            if any(None in row for row in scores.fetchall()):
                print(f"\nAn interval is blank where fewer than {FEWEST_MATCHES} matches were scored.")
            print()
        if (allies := db.sql(packaged_sql("allies"))).fetchall():
            print("How much better evil strangers picked out their allies than onlookers did, in AUROC.\n")
            print_table(allies)
        if not pools:
            print("Nothing to score: no game here reached the end of a day.")


@click.command(cls=Paid)
@flags.dir
@click.option("--models", metavar="FILE", type=flags.PATH, required=True, help="a models file")
@flags.matches
@flags.retry
@flags.format
def read_claims(**given: Any) -> "Workload":
    """Have models find the claims in stored speeches.

    They turn each speech's words into claims. This prints the lie rates, and each model's score.
    """
    from duskfall.workloads.reviews.read_claims import ReadClaims

    return ReadClaims(**given)


@read_claims.reports
def _print_lie_rates(review: "Workload", format: str) -> None:
    from duskfall.analysis.store.database import has_rows, queries, reading

    with reading([review.out], "lie_rates reader_accuracy forks") as db:
        if format != "table":
            print_rows(db.sql("FROM lie_rates"), format)
            return
        shown = queries("readers")
        db.execute("CREATE TABLE rates AS FROM lie_rates")
        pools = db.execute("SELECT DISTINCT game, protocol FROM rates ORDER BY ALL").fetchall()
        for pool in pools:
            print_pool(db, pool[0], pool[1], "lie rates. Claims that were read are model-labelled.")
            print("Compare entrants only under one reader. Attached claims alone miss hints in prose.\n")
            print_table(db.sql(shown["rates"], params=pool))
            if db.execute(shown["scores"], pool).fetchall():
                print("\nEach reader against the speeches that carried claims, with 95% intervals.")
                print("Speeches that carried none may be harder to read, and nothing here scores those.\n")
                print_table(db.sql(shown["scores"], params=pool))
            else:
                print("\nNo speech that was read carried claims, so the readers have no score.")
            print()
        if has_rows(db, "forks"):
            print_effects(review)
        elif not pools:
            print("Nothing to read: nobody here has spoken.")


@click.command(cls=Paid)
@flags.dir
@click.option("--models", metavar="FILE", type=flags.PATH, help="a models file; default: the built-in classifier")
@click.option("--source", metavar="NAME", help="only duskfall, werewolf-arena or werewolf-among-us")
@click.option("--test-games", is_flag=True, help="only the human test games, to score a labeller")
@flags.retry
def label(**given: Any) -> "Workload":
    """Label each sentence with its persuasion strategies."""
    from duskfall.workloads.reviews.label import Label

    return Label(**given)


@label.reports
def _print_labels(review: "Workload") -> None:
    from duskfall.analysis.store.catalogue import packaged_sql
    from duskfall.analysis.store.database import reading

    with reading([review.out], "labels") as db:
        print_table(db.sql(packaged_sql("labelled")))


@click.command(cls=Paid)
@click.argument("config", type=flags.PATH, help="a tournament file; one entrant is enough")
@flags.out
@click.option("--positions", metavar="N", type=flags.COUNT, default=200, help="how many positions to ask about")
@click.option(
    "--from",
    "from_dir",
    metavar="DIR",
    type=flags.PATH,
    help="take positions from this results folder; default: from bots' games",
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
    from duskfall.analysis.store.database import queries, reading

    shown = queries("quiz")
    with reading([taken.out], "quiz_scores") as db:
        if format != "table":
            print_rows(db.sql("FROM quiz_scores"), format, _QUIZ_NOTES)
            return
        for *pool, seeds, has_leader in db.execute(shown["pools"]).fetchall():
            print(printable("{}, protocol {}, {} games, seed {}. Lower is better.\n".format(*pool, seeds)))
            scores = db.sql(shown["scores"], params=pool)
            print_table(scores if has_leader else scores.project('* EXCLUDE (leader, "leader\'s interval")'))
            print("\nEach against the next, on the positions that both answered:\n")
            print_table(db.sql(shown["steps"], params=pool))
            print()
    print(*_QUIZ_NOTES, sep="\n")
