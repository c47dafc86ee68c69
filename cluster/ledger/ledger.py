"""The only writer of a run's record.

- A reservation is on disk before its request is sent, and a reply before it is acted on.
- A reservation that nobody settles counts as spent.
- Only the latest attempt at a game, its `epoch`, may begin calls, leave replies or moves to replay, or finish it.
- Every method is safe to call twice, because its caller cannot tell a lost request from a lost answer.
"""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from duskfall.actors.entrants import Limits
from duskfall.actors.game_record import GameRecord
from duskfall.actors.journal import JournalEntry
from duskfall.actors.models.call_ledger import (
    IN_GAME,
    OVERSEE,
    CallRecord,
    Diverged,
    PermitRequest,
    Superseded,
    Unrecorded,
    prompt_hash,
)
from duskfall.cluster.ledger import enrolment, journal
from duskfall.cluster.ledger.call_counts import CallCounts, Excess
from duskfall.cluster.ledger.permit_queue import PermitQueue
from duskfall.cluster.ledger.schedule import Played, StoredSchedule
from duskfall.cluster.ledger.store import Statement, Store
from duskfall.cluster.ledger.streaks import Streaks
from duskfall.engine.spec import GameSpec
from duskfall.errors import Paused

BATCH_GAMES = 100

_KEY = "game_id = ? AND seat = ? AND decision = ? AND purpose = ? AND step = ? AND attempt = ?"
_RECORDED = (
    f"SELECT row, reply FROM calls WHERE {_KEY} AND (replayable"
    " OR request_hash = ? AND reply IS NULL AND json_extract(row, '$.outcome') = 'superseded') ORDER BY replayable DESC"
)
_INSERT_CALL = "INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?)"
_COST = "spent + (SELECT total(spent) FROM calls WHERE calls.game_id = games.game_id)"
_TEAM_COST = (
    "SELECT round(total(spent), 9) FROM calls"
    " WHERE calls.game_id = games.game_id AND replayable AND json_extract(row, '$.entrant') = games.{}"
)
_MEMBERS = "game_id IN (SELECT game_id FROM games WHERE batch = ?1)"
_START = "UPDATE games SET state = 'started', epoch = ?, started_at = ? WHERE game_id = ? AND state != 'done'"
_FINISH = (
    "UPDATE games SET state = ?, winner = ?, error = ?,"
    f" good_usd = ({_TEAM_COST.format('good')}), evil_usd = ({_TEAM_COST.format('evil')}) WHERE game_id = ?"
)
_MORE_REJECTIONS = 5
"""The run pauses once an entrant's rejections since its last answer exceed the games in play by this many."""


class LedgerOptions(NamedTuple):
    """What a ledger is opened with."""

    path: Path
    run: str
    """Names this invocation. Its permits outlive a restart of the ledger; an earlier run's do not."""
    budget: float | None
    limits: Mapping[str, Limits]
    max_fallback_rate: float | None = None
    shared: Path | None = None
    """The file through which limits hold across commands."""
    spent_before: float = 0.0
    """What the results show was spent on the same work, under a ledger that is gone."""


class Status(NamedTuple):
    spent: float
    in_flight: int
    halted: str | None
    unexported: int
    spent_by_game: dict[str, float]
    """For the games that have begun and not ended."""
    outcomes: Counter[tuple[str, str]]
    """Calls by entrant and outcome, since the ledger was opened."""
    tokens: Counter[tuple[str, str]]
    last_errors: dict[str, str]
    notices: Sequence[str] = ()
    """What the user should be told, since the ledger was opened."""


class Ledger:
    def __init__(self, options: LedgerOptions) -> None:
        self.store = store = Store(options.path, lambda reason: self._permits.halt(reason))
        try:
            self._permits: PermitQueue = PermitQueue(
                store, options.run, options.budget, options.limits, options.shared, options.spent_before
            )
            self.streaks = Streaks(store, options.run, options.max_fallback_rate)
            started = store.read(f"SELECT game_id, epoch, {_COST} FROM games WHERE state = 'started'")
        except BaseException:
            store.close()
            raise
        self.schedule = StoredSchedule(store)
        self.batches = self._permits.batches
        self._epochs: dict[str, int] = {game_id: epoch for game_id, epoch, _ in started}
        self._spent_by_game: dict[str, float] = {game_id: spent for game_id, _, spent in started}
        self._closing: Counter[str] = Counter()
        self._counts = CallCounts(options.max_fallback_rate)
        self._notices: list[str] = []
        self._rejections: Counter[str] = Counter()
        """By entrant, the games that have been set aside for the first time since it last got an answer."""
        for streak in self.streaks.open.values():
            if streak.run == options.run:  # only the ledger's actor has restarted
                self._permits.halt(streak.reason)

    # The schedule

    async def extend(self, specs: Sequence[GameSpec], picked: bool) -> None:
        await self.schedule.add(specs, picked)

    async def played(self, game_ids: Sequence[str]) -> dict[str, Played]:
        return self.schedule.played(game_ids)

    # Games

    async def start_game(self, game_id: str) -> int | None:
        """Begins a new attempt and returns its epoch, or None if the game is done.

        Calls that the last attempt has in flight are waited for, so that they are not paid for twice.
        """
        self._closing[game_id] += 1
        try:
            if game_id in self._epochs:
                self._permits.turn_away(lambda game, _: game == game_id)
                while any(permit.game_id == game_id for permit in self._permits.limiter.held.values()):
                    await asyncio.sleep(0.05)
        finally:
            self._closing -= Counter([game_id])
        # Numbered before the write, so that two starts which share a commit do not share an epoch.
        epoch = self._epochs[game_id] = max(self._standing(game_id)[1], self._epochs.get(game_id, 0)) + 1
        await self.store.write((_START, [epoch, time.time(), game_id]))
        if self._standing(game_id)[0] == "done":
            self._epochs.pop(game_id, None)
            return None
        self._spent_by_game[game_id] = self._cost_of(game_id)
        return epoch

    async def finish_game(self, game_id: str, epoch: int, record: GameRecord) -> float:
        """Returns what the game cost."""
        state = "set_aside" if record.rejected else "failed" if record.error else "done"
        if self._epochs.get(game_id) != epoch or game_id in self._closing:
            if self._standing(game_id) == (state, epoch):
                return self._cost_of(game_id)
            raise Superseded(game_id)
        if state == "done" and (streak := self.streaks.touching(game_id)):
            raise Paused(streak.reason)
        del self._epochs[game_id]
        if record.rejected:
            self._count_rejection(game_id, record.rejected, str(record.error))
        self._spent_by_game.pop(game_id, None)
        # A bug between a permit and its record would otherwise hold that permit for the rest of the run.
        self._permits.write_off(lambda game, _: game == game_id)
        error = record.error and record.error.encode(errors="backslashreplace").decode()
        await self.store.write(
            (_FINISH, [state, record.winner, error, game_id]),
            ("INSERT OR REPLACE INTO records VALUES (?, ?)", [game_id, record.packed]),
        )
        return self._cost_of(game_id)

    # The journal

    async def journal(self, game_id: str) -> list[JournalEntry]:
        return journal.read_moves(self.store, game_id)

    async def thoughts(self, game_id: str, seat: int, decisions: Sequence[int]) -> list[str]:
        return [text for decision in decisions for text in journal.thoughts(self.store, game_id, seat, decision)]

    async def extend_journal(self, game_id: str, epoch: int, entries: Sequence[JournalEntry]) -> None:
        self._refuse_superseded(game_id, epoch)
        await self.store.write(*journal.add_moves(game_id, entries))

    async def discard_later_calls(self, game_id: str, epoch: int) -> None:
        self._refuse_superseded(game_id, epoch)
        await self.store.write(journal.discard_calls(game_id))
        self._notices.append(
            f"Game {game_id} went another way than before, as your code has changed. Its model replies that no longer "
            "fit are marked `superseded`, and are asked afresh."
        )

    # Calls

    async def begin(self, request: PermitRequest) -> CallRecord | None:
        key = request.key
        current = key.purpose not in IN_GAME or self._epochs.get(key.game_id) == request.epoch
        if not current or key.game_id in self._closing:
            self._permits.give_back(request.id)  # it holds a permit if it is asking again after a restart
            raise Superseded(key.game_id)
        if inherited := journal.inherited_call(self.store, key):
            return inherited
        for row, reply in self.store.read(_RECORDED, *key, request.request_hash if request.cap_can_rise else None):
            self._permits.give_back(request.id)
            call = CallRecord(**json.loads(row), reply=reply)
            if not self._still_stands(call, request):
                raise Diverged(f"{key} is not the prompt that was recorded. Has the game's code changed?")
            return call
        if request.recorded_only:
            raise Unrecorded(str(key))
        await self._permits.admit(request)
        return None

    async def record(
        self, request: PermitRequest, call: CallRecord, texts: dict[int, str], slow_down_s: float | None = None
    ) -> None:
        if superseded := call.reply is not None and not self._may_leave_reply(request):
            call = call._replace(outcome="superseded")
        values = [request.id, *request.key, request.request_hash, call.reply is not None and not superseded, call.spent]
        writes: list[Statement] = [(_INSERT_CALL, [*values, json.dumps(call.row()), call.reply, json.dumps(texts)])]
        if settled := self._permits.settle(request, call, slow_down_s):
            excess = self._counts.add(request.key, call)
            if call.reply is not None and not superseded and request.key.purpose in IN_GAME - {OVERSEE}:
                writes += self._count_answer(request.key.game_id, call, excess)
            if excess:
                self._permits.halt(
                    f"{excess.reason} Mend its settings under a new name, take it out, or raise `max_fallback_rate`."
                )
            if request.key.game_id in self._spent_by_game:
                self._spent_by_game[request.key.game_id] += call.spent
            writes.append(settled)
        await self.store.write(*writes)
        if superseded:
            raise Superseded(request.key.game_id)

    async def halt(self, reason: str) -> None:
        self._permits.halt(reason)

    async def heartbeat(self, holder: str) -> None:
        self._permits.heartbeat(holder)

    async def status(self) -> Status:
        """Also looks for dead holders, so a run has to ask for it every few seconds."""
        self._permits.sweep()
        [(unexported,)] = self.store.read("SELECT count(*) FROM games WHERE batch IS NULL AND state = 'done'")
        counts = self._counts.outcomes.copy(), self._counts.tokens.copy(), dict(self._counts.last_errors)
        return Status(
            self._permits.limiter.spent,
            self._permits.in_flight,
            self._permits.halted,
            unexported,
            dict(self._spent_by_game),
            *counts,
            [*self._notices],
        )

    # Export

    async def open_batch(self) -> int | None:
        """A batch that a crash interrupted, or else a new one. Its members are on disk before any part is."""
        unwritten = "SELECT batch FROM batches WHERE NOT written"
        ready = (
            "SELECT game_id FROM games WHERE batch IS NULL AND state = 'done'"
            " AND game_id NOT IN (SELECT value FROM json_each(?))"
        )
        doubtful = json.dumps(self.streaks.doubtful_games())
        if not self.store.read(unwritten) and self.store.read(f"{ready} LIMIT 1", doubtful):
            [(batch,)] = self.store.read("SELECT coalesce(max(batch), 0) + 1 FROM batches")
            await self.store.write(
                ("INSERT OR IGNORE INTO batches (batch) VALUES (?)", [batch]),
                (f"UPDATE games SET batch = ? WHERE game_id IN ({ready} LIMIT {BATCH_GAMES})", [batch, doubtful]),
                (f"UPDATE calls SET batch = ?1 WHERE {_MEMBERS}", [batch]),
            )
        return next((int(batch) for (batch,) in self.store.read(unwritten)), None)

    async def close_batch(self, batch: int) -> None:
        """The batch is in Parquet now, so the ledger keeps only what it cost."""
        cost = "SELECT total(spent) FROM calls WHERE calls.game_id = games.game_id AND calls.batch = ?1"
        await self.store.write(
            (f"UPDATE games SET spent = spent + ({cost}) WHERE batch = ?1", [batch]),
            (f"DELETE FROM calls WHERE {_MEMBERS} AND batch = ?1", [batch]),
            (f"DELETE FROM records WHERE {_MEMBERS}", [batch]),
            (f"DELETE FROM moves WHERE {_MEMBERS}", [batch]),
            ("UPDATE batches SET written = 1 WHERE batch = ?", [batch]),
            ("DELETE FROM permits WHERE state = 'settled' AND counts_until < ?", [time.time()]),
        )

    def close(self) -> None:
        self._permits.close()
        self.store.close()

    def _still_stands(self, call: CallRecord, request: PermitRequest) -> bool:
        """Whether a recorded call answers this request.

        It does if it had the same prompt. It also does if its move is already in the journal, or if its entrant has
        been amended since, because what was played then cannot be taken back.
        """
        return (
            prompt_hash(call.system_texts or (), call.user_texts or ()) == request.prompt
            or journal.has_move(self.store, request.key)
            or enrolment.amended_since(self.store, call.entrant, call.started_at)
        )

    def _count_answer(self, game_id: str, call: CallRecord, excess: Excess | None) -> list[Statement]:
        del self._rejections[call.entrant]
        if writes := self.streaks.add(game_id, call, excess):
            self._permits.halt(self.streaks.open[call.entrant].reason)
        return writes

    def _count_rejection(self, game_id: str, entrant: str, reason: str) -> None:
        """A game that was stopped before does not count, or retrying a few such games would block all the rest."""
        if self.store.read("SELECT 1 FROM games WHERE game_id = ? AND error IS NULL", game_id):
            self._rejections[entrant] += 1
            if self._rejections[entrant] >= len(self._epochs) + _MORE_REJECTIONS:
                self._permits.halt(f"Every recent request of '{entrant}' has been rejected. {reason}")

    def _refuse_superseded(self, game_id: str, epoch: int) -> None:
        if self._epochs.get(game_id) != epoch or game_id in self._closing:
            raise Superseded(game_id)

    def _cost_of(self, game_id: str) -> float:
        return float(self.store.read(f"SELECT {_COST} FROM games WHERE game_id = ?", game_id)[0][0])

    def _standing(self, game_id: str) -> tuple[str, int]:
        """A game's state and epoch, as they are on disk."""
        [(state, epoch)] = self.store.read("SELECT state, epoch FROM games WHERE game_id = ?", game_id)
        return state, epoch

    def _may_leave_reply(self, request: PermitRequest) -> bool:
        """A game that a bug stopped will be replayed, so its last attempt's late replies are still wanted."""
        if request.key.purpose not in IN_GAME:
            return True
        if request.key.game_id in self._epochs:
            return self._epochs[request.key.game_id] == request.epoch
        state, epoch = self._standing(request.key.game_id)
        return state != "done" and epoch == request.epoch
