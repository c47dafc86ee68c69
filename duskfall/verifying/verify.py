"""Verifies results folders: each one's settings, then each of its games, then its schedule."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

from duskfall.analysis.store.absent import PROMPTS, is_absent
from duskfall.analysis.store.database import Database, Row, column, reading, records
from duskfall.analysis.store.digest import digest
from duskfall.analysis.store.folders import Parts, find_all, real_path
from duskfall.analysis.store.merging import each_batch
from duskfall.errors import DuskfallError
from duskfall.verifying.calls import COLUMNS, RecordedCalls
from duskfall.verifying.conditions import PLAYED_HERE, Conditions
from duskfall.verifying.replay import Replay
from duskfall.verifying.report import Differs, Verification
from duskfall.verifying.schedule import LedgerNotes, Schedule

_COLUMNS = {"games": "*", "seats": "*", "events": "*", "decisions": "*", "calls": COLUMNS, "texts": "*"}
_GAMES_AT_ONCE = 25
_LEAST_BATCHES = 2
"""Fewer are not worth a process."""


def verify(dir: str | os.PathLike[str], *more: str | os.PathLike[str], processes: int = 1) -> Verification:
    """Replays every game in these results folders, and accounts for every game that their schedules called for.

    It changes nothing, and runs no code that a folder names. Raises InputError if a folder cannot be opened.
    """
    folders = [*{real_path(Path(folder)): Path(folder) for folder in (dir, *more)}.values()]
    with reading(folders, "games") as db:
        report = Verification(digest(db))
    for folder in folders:
        ledger, found = LedgerNotes(real_path(folder)), find_all([folder])
        shares = max(min(processes, len(found[0]["games"]) // _LEAST_BATCHES), 1)
        work = partial(_verify_share, folder, ledger, found, shares)
        with ProcessPoolExecutor(shares, get_context("spawn")) if shares > 1 else nullcontext() as pool:
            for share in (pool.map if pool else map)(work, range(shares)):
                report.add(share, f"{folder}: " if folders[1:] else "")
    return report


def _verify_share(folder: Path, ledger: LedgerNotes, found: Sequence[Parts], shares: int, share: int) -> Verification:
    """Takes one batch in every `shares`. The first share also reports on the settings and the schedule."""
    report = Verification()
    with reading([folder], "games", without=(*PROMPTS, "configs")) as db:
        db.execute("FROM seats, events, decisions LIMIT 0")  # which names any of them that is absent
        absent = {table for table in PROMPTS if is_absent(db, table)}
        whole = Verification() if share else report
        conditions = Conditions(db, whole)
        games = [game for _ in each_batch(db, found) for game in records(db, "FROM games")]
        schedule, copies = Schedule(conditions, games, ledger, whole), Counter(game["game_id"] for game in games)
        whole.games = len(games)
        for _ in islice(each_batch(db, found), share, None, shares):
            for game_id, rows in _games(db):
                try:
                    if not rows["games"]:
                        table = next(table for table in rows if rows[table])
                        raise Differs(f"it has rows in `{table}`, but none in that batch of `games`.")
                    if copies[game_id] > 1:
                        raise Differs(f"it is stored {copies[game_id]} times.")
                    report.not_shown.update(_verify_game(rows, conditions, schedule, absent, report))
                except Differs as difference:
                    report.differences.append(f"Game {game_id}: {difference}")
                except DuskfallError:
                    raise
                except Exception as error:  # An edited cell can hold anything.
                    report.differences.append(f"Game {game_id}: its rows cannot be replayed: {error!r}.")
        schedule.check_complete()
    return report


def _games(db: Database) -> Iterator[tuple[str, dict[str, list[Row]]]]:
    """Each game's rows, by table."""
    every = " UNION ".join(f"SELECT game_id FROM {table}" for table in _COLUMNS)
    ids = column(db, f"{every} ORDER BY ALL")
    for start in range(0, len(ids), _GAMES_AT_ONCE):
        games = {game_id: defaultdict[str, list[Row]](list) for game_id in ids[start : start + _GAMES_AT_ONCE]}
        for table, columns in _COLUMNS.items():
            query = f"SELECT {columns} FROM {table} WHERE list_contains(?::VARCHAR[], game_id)"
            for row in records(db, query, [[*games]]):
                games[row["game_id"]][table].append(row)
        yield from games.items()


def _verify_game(
    rows: dict[str, list[Row]], conditions: Conditions, schedule: Schedule, absent: set[str], report: Verification
) -> set[str]:
    """Gives what could not be checked. Raises Differs."""
    [game] = rows["games"]
    if not schedule.calls_for(game["game_id"]):
        if game["source"] not in PLAYED_HERE:
            if game["protocol"] in conditions.protocols:
                raise Differs("it is marked as imported, but has the protocol of games that were played here.")
            return {"anything about an imported game"}
        if game["protocol"] in conditions.retired:
            return {"anything about a game of a retired edition"}
    spec = schedule.spec(game, tuple(row["entrant"] for row in sorted(rows["seats"], key=lambda row: row["seat"])))
    if game["protocol"] not in conditions.protocols:
        raise Differs(f"its protocol, {game['protocol']}, is missing or cannot be played.")
    calls = None if "calls" in absent else RecordedCalls(rows["calls"], None if "texts" in absent else rows["texts"])
    replay = Replay(conditions, spec, rows, calls)
    replay.check()
    report.replayed += 1
    report.calls += calls.read if calls else 0
    if calls and calls.read and "texts" in absent:
        replay.not_shown.add("the prompts, as texts/ is absent")
    if spec.cut:
        replay.not_shown.add("that a fork's moves up to its cut are its parent's, or what its design says of them")
    return replay.not_shown
