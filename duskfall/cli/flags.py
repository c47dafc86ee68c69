"""Arguments, flags and kinds of value that several commands take."""

from pathlib import Path

import click

from duskfall.output.rows import FORMATS

PATH = click.Path(path_type=Path, readable=False)
"""Shells complete it. Whatever opens it checks it, and can name the fix."""
COUNT = click.IntRange(1, 10**9)


def one_of(*words: str) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)


def _image(ctx: click.Context, flag: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".svg", ".pdf", ".png"):
        raise click.BadParameter("Give a file whose name ends in .svg, .pdf or .png.")
    return path


dir = click.argument("dir", type=PATH, help="the results folder")
dirs = click.argument("dirs", metavar="DIR...", nargs=-1, required=True, type=PATH, help="results folders, read as one")
format = click.option("--format", type=one_of(*FORMATS), default="table", help="how to print")
figure = click.option("--figure", metavar="FILE", type=PATH, callback=_image, help="also plot, as SVG, PDF or PNG")
tradeoff = click.option(
    "--tradeoff", metavar="FILE", type=PATH, callback=_image, help="plot overseers' effects against their false flags"
)
anchor = click.option(
    "--anchor",
    metavar="NAME[,NAME][=RATING]",
    help="fix this entrant's rating, or the mean of several, at 1500 unless one is given; default: the folder's",
)
host = click.option("--host", metavar="HOST", default="127.0.0.1", help="the address to listen on")
out = click.option("--out", metavar="DIR", type=PATH, required=True, help="the results folder")
address = click.option("--address", metavar="RAY", help="join this Ray cluster (`auto` or HOST:PORT)")
ledger = click.option("--ledger", metavar="DIR", type=PATH, help="keep the ledger here, if --out is on a network disk")
publish = click.option("--publish", metavar="URI", help="keep a copy at s3://, gs:// or a path, and resume from it")
drop = click.option(
    "--drop", metavar="ID,...", default="", show_default=False, help="give up the matches of these stuck games for good"
)
matches = click.option("--matches", metavar="N", type=COUNT, help="read only the first N matches")
retry = click.option("--retry", is_flag=True, help="ask the models again what they left unanswered")
