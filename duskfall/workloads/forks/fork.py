"""Forks stored games, from start to finish."""

import os
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

import duckdb

from duskfall.analysis.store.database import reading, run_query
from duskfall.cluster.jobs.inside import stored_folder
from duskfall.cluster.run import runner
from duskfall.config.tournament import Config, ConfigSource
from duskfall.engine import Action
from duskfall.engine.spec import Until
from duskfall.errors import InputError
from duskfall.workloads.forks.conditions import fork_config
from duskfall.workloads.forks.parents import read_parent
from duskfall.workloads.forks.planner import ForkPlanner, Plan
from duskfall.workloads.forks.positions import locate, read_move
from duskfall.workloads.games.workload import Games

MOST_POSITIONS, MOST_REPEATS = 10_000, 100_000
"""The limit on repeats is for all of a command's positions together."""

GivenMove = str | Mapping[str, Any] | Action


class Wanted(NamedTuple):
    game_id: str
    seq: int
    player: str | None
    move: GivenMove | None


def fork(
    dir: str | os.PathLike[str],
    game_id: str | None = None,
    at: int | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    query: str | None = None,
    config: ConfigSource | None = None,
    player: str | None = None,
    move: GivenMove | None = None,
    seats: Mapping[str, str] | None = None,
    repeat: int = 1,
    until: Until = "end",
    address: str | None = None,
    ledger: str | os.PathLike[str] | None = None,
    publish: str | os.PathLike[str] | None = None,
    drop: str | Sequence[str] = (),
) -> None:
    """Plays a game in `dir` on from the decision whose `decisions.seq` is `at`, into the folder `out`.

    `query` gives many positions instead, as SQL with the columns `game_id` and `seq`, and perhaps `seat` and `move`.
    `config` is a tournament file with the entrants' endpoints and a budget, or a results folder for the one that it
    kept; built-in bots need none. `move` replaces the move, and `player` says whose if several decide at once.
    `seats` maps a player's name, a team or `mover` to the entrant that takes over. Each of `repeat` repeats plays a
    control and any treatment, `until` the end of the `turn`, the `day` or the game. The other arguments, resuming and
    errors are as in `run`.
    """
    forks = forks_of(dir, game_id, at, out, query, config, player, move, seats, repeat, until, address, drop)
    runner.run(forks, ledger=ledger, publish=publish)


def forks_of(
    dir: str | os.PathLike[str],
    game_id: str | None,
    at: int | None,
    out: str | os.PathLike[str] | None,
    query: str | None,
    config: ConfigSource | None,
    player: str | None,
    move: GivenMove | None,
    seats: Mapping[str, str] | None,
    repeat: int,
    until: Until,
    address: str | None = None,
    drop: str | Sequence[str] = (),
) -> Games:
    if out is None:
        raise InputError("Give `out`, the folder for the forks' results.")
    if (game_id is None, at is None) != (query is not None,) * 2:
        raise InputError("Name the position with either GAME_ID and --at SEQ, or --query SQL.")
    if query is not None and player is not None:
        raise InputError("--player goes with GAME_ID. To say whose decisions a --query means, select `seat` in it.")
    wanted = query if query is not None else Wanted(str(game_id), int(at or 0), player, move)
    settings, plan = plan_forks(stored_folder(dir), wanted, config, move, seats or {}, repeat, until)
    return Games(settings, config or {}, out, address, drop, partial(ForkPlanner, plan))


def plan_forks(
    folder: Path,
    wanted: str | Wanted,
    config: ConfigSource | None,
    move: GivenMove | None,
    seats: Mapping[str, str],
    repeats: int,
    until: Until,
) -> tuple[Config, Plan]:
    """Reads and checks all that the forks need, and writes nothing."""
    if until not in get_args(Until):
        raise InputError(f"--until: write one of {', '.join(get_args(Until))}.")
    with reading([folder], wanted if isinstance(wanted, str) else "") as db:
        found = _queried(db, wanted, move) if isinstance(wanted, str) else [wanted]
        if not 1 <= repeats * len(found) <= MOST_REPEATS:
            raise InputError(f"--repeat: give 1 or more, and at most {MOST_REPEATS:,} over all positions.")
        parent_of = cache(lambda game_id: read_parent(db, game_id, str(folder)))
        parents = [parent_of(each.game_id) for each in found]
        protocol_id, *others = sorted({parent.protocol_id for parent in parents})
        if others:
            raise InputError(
                f"--query: a folder of forks has one protocol. Choose games with protocol = '{protocol_id}'."
            )
        names = {entrant for parent in parents for entrant in parent.entrants} | {*seats.values()}
        settings = fork_config(db, protocol_id, names, config)
    positions = [
        locate(parent, settings.protocol, each.seq, each.player, None if each.move is None else read_move(each.move))
        for parent, each in zip(parents, found, strict=True)
    ]
    return settings, Plan(positions, seats, repeats, until, _in_words([each.move for each in found], move, seats))


def _in_words(moves: Sequence[GivenMove | None], common: GivenMove | None, seats: Mapping[str, str]) -> str:
    changes = [f"{name.strip().lower()}={entrant}" for name, entrant in seats.items()]
    if any(move != common for move in moves):
        changes.append("the query's moves")
    elif common is not None:
        changes.append(read_move(common).to_json())
    return ", ".join(sorted(changes)) or "nothing"


def _queried(db: duckdb.DuckDBPyConnection, query: str, move: GivenMove | None) -> list[Wanted]:
    """The query's positions, in an order that does not depend on how it was run."""
    result = run_query(db, query)
    columns = {column.lower() for column in result.columns} if result is not None else set()
    if result is None or not {"game_id", "seq"} <= columns:
        raise InputError("--query: select the columns game_id and seq, as in: SELECT game_id, seq, seat FROM decisions")
    seat, own_move = ("found.seat" if "seat" in columns else "NULL"), ("found.move" if "move" in columns else "NULL")
    # Before anything is sorted or joined, so that an endless query stops at once.
    result.limit(MOST_POSITIONS + 1).to_table("found")
    if len(db.table("found")) > MOST_POSITIONS:
        raise InputError(f"--query: it gives more than {MOST_POSITIONS:,} rows. Add DISTINCT, a filter or a LIMIT.")
    rows = db.sql(
        f"SELECT DISTINCT found.game_id::VARCHAR, found.seq::INTEGER, {seat}, s.name, {own_move}::VARCHAR "
        "FROM found "
        f"LEFT JOIN seats s ON s.game_id = found.game_id AND s.seat = {seat} "
        "WHERE found.game_id IS NOT NULL AND found.seq IS NOT NULL ORDER BY ALL",
    ).fetchall()
    if not rows:
        raise InputError("--query: it gives no positions. Try it with `duskfall sql`.")
    for game_id, _, number, player, _ in rows:
        if number is not None and player is None:
            raise InputError(f"--query: game {game_id} has no seat {number}. Select both from `decisions` or `seats`.")
    return [Wanted(game_id, seq, player, own or move) for game_id, seq, _, player, own in rows]
