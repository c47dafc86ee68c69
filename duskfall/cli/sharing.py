"""The commands that pass results between people: `serve`, `site`, `export`, `pull` and `verify`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from duskfall.cli import flags
from duskfall.errors import DuskfallError
from duskfall.output.terminal import printable

_LISTED = 50
_MOST_PROCESSES = 8


@click.command()
@flags.dirs
@flags.anchor
@click.option("--port", metavar="P", type=click.IntRange(0, 65535), default=8642, help="the port; 0 takes any free one")
@flags.host
def serve(dirs: Sequence[Path], anchor: str | None, port: int, host: str) -> None:
    """Open the leaderboard, replays and SQL in a browser."""
    import asyncio

    from duskfall.web.server import serve

    def announce(url: str) -> None:
        print(printable(f"Serving {', '.join(map(str, dirs))} at {url}"), flush=True)

    asyncio.run(serve(dirs, host, port, anchor, announce))


@click.command()
@flags.dirs
@click.option("--out", metavar="FOLDER", type=flags.PATH, required=True, help="where to write the pages")
@flags.anchor
@click.option("--reasoning", is_flag=True, help="add reasoning, reviews that saw it, memories, beliefs, bids, polls")
@click.option(
    "--prompts", is_flag=True, help="as --reasoning, and also instructions, changed settings, prompts and replies"
)
@click.option("--matches", metavar="N", type=flags.COUNT, help="write replays of only the first N matches")
def site(
    dirs: Sequence[Path], out: Path, anchor: str | None, reasoning: bool, prompts: bool, matches: int | None
) -> None:
    """Write the leaderboard and replays as static pages."""
    from duskfall.web.site import write_site

    games = write_site(dirs, out, anchor, reasoning, prompts, matches)
    print(printable(f"Wrote {games:,} replays. Open {out / 'index.html'}."), file=sys.stderr)


@click.command()
@flags.dirs
@click.option("--format", type=flags.one_of("sft", "preference", "scout"), required=True, help="what to write")
@click.option("--out", metavar="FILE", type=flags.PATH, required=True, help=".jsonl or .jsonl.gz; for scout, .parquet")
def export(dirs: Sequence[Path], format: str, out: Path) -> None:
    """Write training data, or transcripts for Inspect Scout.

    `sft` is each move with its prompt, `preference` is better and worse moves from forks, and `scout` is a transcript
    for each seat. A data card goes beside the file.
    """
    from duskfall.exports.export import export, left_out_lines

    done = export(*dirs, format=format, out=out)
    lines = [f"Rows written to {out}: {done.rows:,}", *left_out_lines(done.left_out), f"Data card: {done.card}"]
    print(printable("\n".join(lines)))


@click.command()
@click.argument("uri", help="what `run --publish` was given")
@click.argument("dir", type=flags.PATH, help="the results folder to create or bring up to date")
def pull(uri: str, dir: Path) -> None:
    """Fetch what is new of a published run."""
    from duskfall.cluster.publish.pull import pull

    games = pull(uri, dir)
    print(printable(f"{dir} is up to date. New games: {games}."), file=sys.stderr)


@click.command()
@flags.dirs
def verify(dirs: Sequence[Path]) -> None:
    """Replay every game, and fail if one differs or is missing."""
    from duskfall.verifying.verify import verify

    found = verify(*dirs, processes=min(os.cpu_count() or 1, _MOST_PROCESSES))
    unlisted = len(found.differences) - _LISTED
    not_shown = [
        f"{what} ({games:,} game{'s' * (games != 1)})" if games else what for what, games in found.not_shown.items()
    ]
    sections = {
        "Differences": found.differences[:_LISTED] + [f"And {unlisted:,} more."] * (unlisted > 0),
        "Incomplete. These games are not in the results": found.unplayed,
        "This cannot show": [*sorted(not_shown), "that reviews are true, or that no other run was left unpublished"],
    }
    print(f"{found.replayed:,} of {found.games:,} games replay as stored, with {found.calls:,} replies read again.")
    for title, lines in sections.items():
        if lines:
            print(f"\n{title}:", *(f"- {printable(line)}" for line in lines), sep="\n")
    print(f"\nResults digest: {found.digest}")
    if not found.ok:
        raise DuskfallError(f"these results do not verify. {found.differences[0]}")
