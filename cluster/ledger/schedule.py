"""The schedule as the ledger holds it: every game that has been planned, and what became of each."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from duskfall.actors.journal import JournalEntry
from duskfall.cluster.ledger import journal
from duskfall.cluster.ledger.store import Statement, Store
from duskfall.engine.spec import GameSpec
from duskfall.errors import InputError

_SPEC = ", ".join(GameSpec._fields)
_INSERT_GAME = f"INSERT OR IGNORE INTO games ({_SPEC}) VALUES ({', '.join('?' * len(GameSpec._fields))})"
_PICK = "INSERT OR IGNORE INTO picks (match_id) VALUES (?)"


class Played(NamedTuple):
    """What a schedule may know of a game that is done."""

    winner: str | None
    good_usd: float
    evil_usd: float


class ScheduledGame(NamedTuple):
    spec: GameSpec
    state: str
    """`waiting`, `started`, `done`, `failed` (by a bug), `set_aside` (by a rejected request) or `dropped`."""
    epoch: int
    played: Played


class Failure(NamedTuple):
    """A game that a bug stopped. `packed` holds its rows up to that point."""

    spec: GameSpec
    error: str
    packed: bytes


class StoredSchedule:
    def __init__(self, store: Store) -> None:
        self._store = store

    def games(self) -> list[ScheduledGame]:
        """In schedule order."""
        query = f"SELECT state, epoch, winner, good_usd, evil_usd, {_SPEC} FROM games ORDER BY match_index, game_id"
        rows = self._store.read(query)
        return [ScheduledGame(_spec(*row[5:]), row[0], row[1], Played(*row[2:5])) for row in rows]

    def played(self, game_ids: Sequence[str]) -> dict[str, Played]:
        """Those of these games that are done."""
        query = "SELECT winner, good_usd, evil_usd FROM games WHERE game_id = ? AND state = 'done'"
        return {game_id: Played(*row) for game_id in game_ids for row in self._store.read(query, game_id)}

    def replayed(self) -> list[str]:
        """The games that are done, and took more than one attempt."""
        rows = self._store.read("SELECT game_id FROM games WHERE state = 'done' AND epoch > 1")
        return [game_id for (game_id,) in rows]

    def failures(self) -> list[Failure]:
        rows = self._store.read(
            f"SELECT error, packed, {_SPEC} FROM games JOIN records USING (game_id) WHERE state = 'failed'"
        )
        return [Failure(_spec(*spec), error, packed) for error, packed, *spec in rows]

    def identities(self) -> dict[str, dict[str, Any]]:
        """Each entrant's identity as it was when it entered the folder. Its match ids are made from that."""
        return {name: json.loads(each) for name, each in self._store.read("SELECT name, identity FROM entrants")}

    def parent_moves(self, parent_id: str) -> list[JournalEntry]:
        """The moves that forks here inherit from this parent."""
        return journal.parent_moves(self._store, parent_id)

    def notes(self) -> dict[str, str]:
        """What earlier runs noted, by key."""
        return dict(self._store.read("SELECT key, value FROM meta"))

    def picks(self) -> list[str]:
        """The ids of the matches that the adaptive schedule counts, in order."""
        return [match_id for (match_id,) in self._store.read("SELECT match_id FROM picks ORDER BY place")]

    async def add(self, specs: Sequence[GameSpec], picked: bool = False) -> None:
        """Adds games, all or none. `picked` makes their matches the adaptive schedule's next."""
        games = [(_INSERT_GAME, _row(spec)) for spec in specs]
        await self._store.write(*games, *((_PICK, [spec.match_id]) for spec in specs if picked))

    async def drop(self, game_ids: Sequence[str]) -> None:
        """Gives up for good on these games and their matches. A game of theirs that is done stays, and is not rated.

        Only a game that was stopped can be dropped, so that nobody picks among matches by how they are going.
        """
        query = "SELECT game_id, match_id FROM games WHERE error IS NOT NULL AND state != 'done'"
        stopped = dict(self._store.read(query))
        for game_id in game_ids:
            if game_id not in stopped:
                others = f"Those are: {', '.join(sorted(stopped)[:10])}." if stopped else "There are none here."
                raise InputError(
                    f"--drop takes games that failed or were set aside, and '{game_id}' is not one. {others}"
                )
        drop = "UPDATE games SET state = 'dropped' WHERE match_id = ? AND state != 'done'"
        await self._store.write(*((drop, [stopped[game_id]]) for game_id in game_ids))

    async def note(self, notes: Mapping[str, str], picks: Sequence[str] | None = None) -> None:
        """Keeps what a later run needs to carry on the same way. `picks`, if given, replace those there are."""
        writes: list[Statement] = [("INSERT OR REPLACE INTO meta VALUES (?, ?)", item) for item in notes.items()]
        if picks is not None:
            writes += [("DELETE FROM picks", []), *((_PICK, [match_id]) for match_id in picks)]
        await self._store.write(*writes)


def _row(spec: GameSpec) -> list[Any]:
    return list((spec._asdict() | {"seats": json.dumps(spec.seats) if spec.seats else None}).values())


def _spec(*row: Any) -> GameSpec:
    fields = dict(zip(GameSpec._fields, row, strict=True))
    fields["seats"] = tuple(json.loads(fields["seats"] or "[]"))
    return GameSpec(**fields)
