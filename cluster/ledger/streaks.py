"""Notices when too many of one entrant's calls fail alike, and replays the games that this touched.

Such a streak more often shows a fault in a server or a setting than the model's skill. So it pauses the run, and no
unsaved game with one of its failures is rated. The next run takes those games back to just before their first such
failure, unless `max_fallback_rate` says that so many are the model's own. A game with people is dropped instead,
since they cannot forget what they saw.
"""

import json
from collections import defaultdict, deque
from itertools import takewhile
from typing import NamedTuple

from duskfall.actors.models.call_ledger import CallRecord
from duskfall.cluster.ledger.call_counts import Excess
from duskfall.cluster.ledger.journal import discard_calls
from duskfall.cluster.ledger.store import Statement, Store
from duskfall.engine.spec import PEOPLE

WINDOW = 30
ALIKE = 27
"""It is a streak when this many of an entrant's last WINDOW answered calls failed in the same way."""
UNBROKEN = 9
"""A low `max_fallback_rate` pauses a run sooner than that. It is then a streak if this many in a row failed alike."""

_KEY = "streak:"
_FAILURES = (
    "FROM calls WHERE replayable AND batch IS NULL AND json_extract(row, '$.entrant') = ?1"
    " AND json_extract(row, '$.outcome') = ?2"
    " AND json_extract(row, '$.started_at') + 1000 * json_extract(row, '$.latency_s') >= ?3"
    " AND game_id IN (SELECT game_id FROM games)"
)


class Streak(NamedTuple):
    entrant: str
    outcome: str
    since_ms: int
    """When its first failure came back."""
    run: str
    reason: str
    share: float = 1.0
    """The lowest `max_fallback_rate` that accepts it."""


class _Answered(NamedTuple):
    game_id: str
    outcome: str
    ended_ms: int


class Streaks:
    def __init__(self, store: Store, run: str, max_fallback_rate: float | None) -> None:
        self._limit = max_fallback_rate
        self._store = store
        self._run = run
        self._latest: defaultdict[str, deque[_Answered]] = defaultdict(lambda: deque(maxlen=WINDOW))
        rows = store.read(f"SELECT value FROM meta WHERE key LIKE '{_KEY}%'")
        self.open = {streak.entrant: streak for streak in (Streak(*json.loads(value)) for (value,) in rows)}
        """By entrant, the streaks whose games have been neither replayed nor accepted."""

    def add(self, game_id: str, call: CallRecord, excess: Excess | None) -> list[Statement]:
        """Counts an answered call of a game. If that makes a streak, gives the writes that hold its games back."""
        if self._limit == 1:
            return []
        latest = self._latest[call.entrant]
        latest.append(_Answered(game_id, call.outcome, int(call.started_at + 1000 * call.latency_s)))
        if call.outcome == "ok" or call.entrant in self.open:
            return []
        alike, among = [each.ended_ms for each in latest if each.outcome == call.outcome], len(latest)
        unbroken = [each.ended_ms for each in takewhile(lambda each: each.outcome == call.outcome, reversed(latest))]
        if len(alike) < ALIKE and excess and len(unbroken) >= UNBROKEN and self._limit is not None:
            alike, among = unbroken, len(unbroken)
        elif len(alike) < ALIKE:
            return self._hold(call.entrant, excess) if excess and self._limit is None else []
        reason = f"{len(alike)} of the last {among} calls of '{call.entrant}' failed alike, as {call.outcome}."
        return self._hold(call.entrant, Excess(f"{reason} The last: {call.detail}", 1.0, call.outcome, min(alike)))

    def _hold(self, entrant: str, excess: Excess) -> list[Statement]:
        reason = (
            f"{excess.reason} The unsaved games with these failures are not rated. Mend the server or the entrant's "
            "settings, and they will be played again from the first failure, or dropped if they seat people. To rate "
            "the failures as the model's own, set `max_fallback_rate: 1`."
        )
        streak = self.open[entrant] = Streak(entrant, excess.outcome, excess.since_ms, self._run, reason, excess.share)
        reopen = "UPDATE games SET state = 'started' WHERE state = 'done' AND batch IS NULL AND game_id IN"
        return [
            ("INSERT OR REPLACE INTO meta VALUES (?, ?)", [_KEY + entrant, json.dumps(streak)]),
            (f"{reopen} (SELECT game_id {_FAILURES})", streak[:3]),
        ]

    def touching(self, game_id: str) -> Streak | None:
        """An open streak that has a failure in this game."""
        query = f"SELECT 1 {_FAILURES} AND game_id = ?4 LIMIT 1"
        return next((each for each in self.open.values() if self._store.read(query, *each[:3], game_id)), None)

    def doubtful_games(self) -> list[str]:
        """The games with failures that could yet prove to be the start of a streak. Their export waits."""
        games = []
        for latest in self._latest.values():
            successes = 0
            for each in reversed(latest):
                if (successes := successes + (each.outcome == "ok")) > WINDOW - ALIKE:
                    break
                if each.outcome != "ok":
                    games.append(each.game_id)
        return games

    async def settle(self) -> int:
        """Closes the open streaks, and returns how many games that takes back."""
        writes: list[Statement] = []
        games = set()
        for streak in (each for each in self.open.values() if each.share > (self._limit or 0)):
            for game_id, first in self._store.read(f"SELECT game_id, min(rowid) {_FAILURES} GROUP BY 1", *streak[:3]):
                if self._store.read("SELECT 1 FROM games WHERE game_id = ? AND schedule = ?", game_id, PEOPLE):
                    writes.append(("UPDATE games SET state = 'dropped' WHERE game_id = ?", [game_id]))
                    continue
                games.add(game_id)
                failed_moves = f"SELECT game_id, seat, decision {_FAILURES} AND game_id = ?4"
                cut = f"SELECT min(rowid) FROM moves WHERE (game_id, seat, decision) IN ({failed_moves})"
                writes.append((f"DELETE FROM moves WHERE game_id = ?4 AND rowid >= ({cut})", [*streak[:3], game_id]))
                writes.append(discard_calls(game_id, first))
        await self._store.write(*writes, (f"DELETE FROM meta WHERE key LIKE '{_KEY}%'", []))
        self.open.clear()
        return len(games)
