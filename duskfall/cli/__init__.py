"""The command line. Results go to stdout, progress and errors to stderr.

A command imports what it needs only when it runs, so that help and completion are instant, and reading results never
loads Ray.
"""

import errno
import gc
import io
import os
import re
import sys
from collections.abc import Sequence

import click

from duskfall.cli import check, fork, health, jobs, play, results, reviews, scenario, setup, sharing, solve, study
from duskfall.cli.tournament import run
from duskfall.errors import DuskfallError
from duskfall.output.terminal import printable
from duskfall.version import VERSION

_TASKS = {
    "Set up": [setup.init, check.check, setup.schema],
    "Play games": [run, play.play],
    "Read the results": [
        results.leaderboard,
        results.seat_ratings,
        results.comparisons,
        results.show,
        sharing.serve,
        results.sql,
        health.health,
        results.config,
    ],
    "Measure deduction and deception": [reviews.quiz, solve.solve, reviews.monitor, reviews.read_claims, reviews.judge],
    "Replay a turn": [fork.fork, scenario.scenario],
    "Share and export": [sharing.verify, sharing.site, sharing.export, sharing.pull],
    "Use a cluster": [jobs.submit, jobs.status, jobs.logs, jobs.cancel],
    "Compare people with models": [study.import_games, reviews.label, study.score_labels, study.report],
}
_MACHINE_FAULTS = {
    **dict.fromkeys(
        (errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "The output is incomplete. Free some space, or send it elsewhere."
    ),
    **dict.fromkeys((errno.EMFILE, errno.ENFILE), "Raise the limit with `ulimit -n`."),
    **dict.fromkeys((errno.EIO, errno.EROFS), "Check the disk, or use another."),
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for task, commands in _TASKS.items():
            with formatter.section(task):
                formatter.write_dl([(f"{each.name:12}", each.get_short_help_str(100)) for each in commands])

    def invoke(self, ctx: click.Context) -> None:
        """Left to itself, click would fail a closed pipe, and answer Ctrl-C in its own words."""
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            _discard_output()  # the reader, such as `head`, has all it wants
        except KeyboardInterrupt:
            raise DuskfallError("interrupted.") from None


@click.group(
    "duskfall",
    cls=_Commands,
    commands=[jobs.run_submitted, *(command for commands in _TASKS.values() for command in commands)],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 120},
    epilog="Exit status: 0 done, 2 bad input, 3 paused and resumable, 1 anything else.",
)
@click.version_option(VERSION, message="%(prog)s %(version)s")
def root() -> None:
    """Rank language models, and experiment on them, with social deduction games.

    `duskfall COMMAND --help` lists a command's flags.
    """


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our matrices are small, and idle threads spin.
    gc.set_threshold(50_000)  # At the default, the collector walks the libraries over and over as they are imported.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that lacks a player's characters
    # SQL that opens with a comment is no flag.
    words = [f" {word}" if re.match(r"--[^=]*\s", word) else word for word in (sys.argv[1:] if argv is None else argv)]
    try:
        return root.main(words, "duskfall", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except DuskfallError as error:
        print(f"duskfall: {printable(str(error))}", file=sys.stderr)
        return error.exit_status
    except OSError as error:
        if error.errno not in _MACHINE_FAULTS:
            raise
        _discard_output()
        place = f"{error.filename}: " if error.filename else ""
        print(printable(f"duskfall: {place}{error.strerror}. {_MACHINE_FAULTS[error.errno]}"), file=sys.stderr)
        return 1


def _discard_output() -> None:
    """Keeps the interpreter's last flush quiet."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
