"""The commands that read results folders: `leaderboard`, `seat-ratings`, `comparisons`, `sql`, `show` and `config`."""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from duskfall.cli import flags
from duskfall.errors import InputError, suggest
from duskfall.output.rows import print_rows
from duskfall.output.terminal import printable


@click.command()
@flags.dirs
@flags.format
@flags.anchor
@flags.figure
@click.option("--elo", is_flag=True, help="add classic Elo, which has no interval")
def leaderboard(dirs: Sequence[Path], format: str, anchor: str | None, figure: Path | None, elo: bool) -> None:
    """Print ratings with intervals, records and warnings."""
    from duskfall.analysis.store.database import reading
    from duskfall.analysis.store.digest import digest_line
    from duskfall.cli.layouts import LEADERBOARD, print_findings, print_leaderboard
    from duskfall.cli.write_up import write_up

    with reading(dirs, LEADERBOARD, anchor) as db:
        if format == "table":
            print_leaderboard(db, elo)
        write_up(db, "leaderboard", format, figure, hidden=() if elo else ("elo",))
        print_findings(db, format)
        if format == "table":
            print(f"\n{digest_line(db)}")


@click.command()
@flags.dirs
@flags.format
@flags.anchor
@flags.figure
def seat_ratings(dirs: Sequence[Path], format: str, anchor: str | None, figure: Path | None) -> None:
    """Print ratings from mixed tables.

    This is what `schedule: mixed` found: each entrant's rating, and how well a team's mean fits.
    """
    from duskfall.analysis.store.database import reading
    from duskfall.cli.layouts import print_seat_ratings
    from duskfall.cli.write_up import write_up

    with reading(dirs, "seat_ratings seat_fit treatments", anchor) as db:
        if format == "table":
            print_seat_ratings(db)
        write_up(db, "seat_ratings", format, figure)


@click.command()
@flags.dirs
@click.option("--baseline", metavar="NAME", help="set the other arms against this one; default: the config's")
@flags.format
@flags.figure
@flags.tradeoff
def comparisons(
    dirs: Sequence[Path], baseline: str | None, format: str, figure: Path | None, tradeoff: Path | None
) -> None:
    """Print each arm's difference from the baseline.

    This is what `schedule: compare` found, deal for deal.
    """
    from duskfall.analysis.experiments import comparisons
    from duskfall.analysis.store.catalogue import COMPUTED
    from duskfall.analysis.store.database import reading
    from duskfall.cli.layouts import print_comparisons
    from duskfall.cli.write_up import save_figure, write_up

    with reading(dirs, " ".join([*COMPUTED["comparisons"].draws_on, "treatments"])) as db:
        comparisons.create(db, None, baseline)
        if format == "table":
            print_comparisons(db)
        write_up(db, "comparisons", format, figure)
        if tradeoff:
            save_figure(db, "comparisons", tradeoff, comparisons.tradeoffs(db))


@click.command()
@click.argument("dirs", metavar="DIR...", nargs=-1, type=flags.PATH, help="results folders, read as one")
@click.argument("query", help="try 'SHOW TABLES', or 'DESCRIBE games'")
@flags.format
@flags.anchor
def sql(dirs: Sequence[Path], query: str, format: str, anchor: str | None) -> None:
    """Query the results with DuckDB's SQL."""
    from duskfall.analysis.store.database import run_query
    from duskfall.analysis.store.querying import querying

    if not dirs:
        raise InputError("Give a results folder and then a query, as in: duskfall sql DIR 'SHOW TABLES'")
    with querying(dirs, query, anchor) as db:
        relation = run_query(db, query)
        if relation is not None:
            print_rows(relation, format)
        elif format == "json":
            print("[]")


@click.command()
@flags.dir
@click.argument("game_id", help="a game's id, or enough of its start to be unique")
@click.option("--as", "player", metavar="NAME", help="print only what this player saw")
def show(dir: Path, game_id: str, player: str | None) -> None:
    """Print a game's transcript."""
    from duskfall.analysis.store.absent import PROMPTS
    from duskfall.analysis.store.database import reading
    from duskfall.analysis.store.game_ids import find_game
    from duskfall.analysis.store.schema import TABLES
    from duskfall.cli import transcript

    with reading([dir], " ".join([*TABLES, "forks", "final_seats"]), without=PROMPTS) as db:
        game_id = find_game(db, game_id, dir)
        lines = transcript.in_full(db, game_id) if player is None else transcript.as_seen_by(db, game_id, player)
        print(printable("\n".join(lines)))


@click.command()
@flags.dir
@click.argument("config_id", required=False, help="from `configs`; default: the latest")
def config(dir: Path, config_id: str | None) -> None:
    """Print the config that made a folder, as a file to run again."""
    import yaml

    from duskfall.analysis.store.database import reading, records
    from duskfall.config.tournament import Config

    with reading([dir], "configs", empty_ok=True) as db:
        kept = records(db, "FROM configs ORDER BY run_at DESC")
    if not kept:
        raise InputError(
            f"{dir} has kept no config, as with forks, imported games and runs of release 1.0.0. "
            "The tables `protocols` and `entrants` have the settings of any games that were played."
        )
    found = next((each for each in kept if config_id in (None, each["config_id"])), None)
    if found is None:
        advice = suggest(config_id or "", sorted({each["config_id"] for each in kept}))
        raise InputError(f"{dir} has no config with the id '{config_id}'. {advice}")
    print(printable("# Config {config_id}, run by Duskfall {release} on {run_at:%Y-%m-%d %H:%M} UTC.".format(**found)))
    if others := dict.fromkeys(each["config_id"] for each in kept if each["config_id"] != found["config_id"]):
        print(printable(f"# Some of the folder's games may come from its other configs: {', '.join(others)}."))
    settings = {key: value for key, value in json.loads(found["settings"]).items() if key in Config.model_fields}
    print(yaml.safe_dump(settings, sort_keys=False, width=120), end="")
