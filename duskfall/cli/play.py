"""`duskfall play`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from duskfall.cli import flags
from duskfall.errors import InputError, suggest
from duskfall.output.terminal import printable

_GAMES_AMONG_BOTS = 100


@click.command()
@click.argument("config", required=False, type=flags.PATH, help="a tournament with people; default: you among bots")
@click.option("--out", metavar="DIR", type=flags.PATH, help="the results folder; default: one under results/")
@click.option("--game", metavar="GAME", help="with no CONFIG, the game to play; default: trouble-brewing")
@click.option("--port", metavar="P", type=click.IntRange(0, 65535), default=8643, help="the port; 0 takes any free one")
@flags.host
@flags.drop
def play(config: Path | None, out: Path | None, game: str | None, port: int, host: str, drop: str) -> None:
    """Take a seat in a browser, or seat people with models."""
    from duskfall.web.play.hosting import host_people

    if config and game:
        raise InputError(f"--game is for playing with no config. Write `game:` in {config} instead.")
    among_bots = {} if config else _among_bots(game)
    out = out or Path("results", config.stem if config else f"play-{among_bots['game']}")

    def announce(links: Mapping[str, str], organiser: str) -> None:
        if config:
            lines = ["Send each person their own link:", *(f"  {name}: {link}" for name, link in links.items())]
            lines.append(f"Keep this one, which shows who is connected: {organiser}#/people")
        else:
            lines = [f"Take your seat at {links['you']}", "Ctrl-C stops, and the same command carries on."]
        print(printable("\n".join(lines)), flush=True)

    host_people(config or among_bots, out, host, port, announce, drop)


def _among_bots(written: str | None) -> dict[str, Any]:
    from duskfall.config.userfile import spelling
    from duskfall.engine.registry import DEFAULT_GAME, GAMES

    if not (game := spelling(written or DEFAULT_GAME, GAMES)):
        raise InputError(f"--game: there is no such game. {suggest(str(written), GAMES)}")
    *_, bot = GAMES.bots(game)
    entrants = [{"name": "you", "human": True}, {"name": bot, "bot": bot}]
    return {"game": game, "matches": _GAMES_AMONG_BOTS, "entrants": entrants}
