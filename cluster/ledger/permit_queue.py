"""Where calls wait for a permit: adds a clock, a disk and callers who may die to the `Limiter`.

- A permit is on disk before its caller hears of it, or for a request in a batch, before that batch is created.
- Every permit ends in one way: settled at its real cost, given back unused, or written off at its worst case.
- A write-off is corrected if the call's record turns up after all.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Mapping
from math import inf
from pathlib import Path

from duskfall.actors.entrants import Limits
from duskfall.actors.models.call_ledger import IN_BATCH, CallRecord, PermitRequest, Superseded, TooDear
from duskfall.actors.models.costs import OVERCLAIM
from duskfall.cluster.ledger.limiter import Limiter, Permit
from duskfall.cluster.ledger.open_batches import OpenBatches
from duskfall.cluster.ledger.shared_limits import SharedLimits, limited
from duskfall.cluster.ledger.store import Statement, Store
from duskfall.errors import Paused

SILENCE_S = 30.0
"""A holder of permits that has not been heard from for this long is taken for dead."""
OUT_OF_BUDGET = "The budget of"
"""Opens the reason for a pause at the budget."""
_OVERCLAIMS = 3
"""One impossible usage is taken for a glitch. This many from one entrant may be true, so they pause the run."""

_PERMIT = ", ".join(Permit._fields)
_PUT = f"INSERT OR REPLACE INTO permits (run, state, {_PERMIT}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"

Whose = Callable[[str, str], bool]
"""Picks calls by their game and their holder."""


class PermitQueue:
    def __init__(
        self,
        store: Store,
        run: str,
        budget: float | None,
        limits: Mapping[str, Limits],
        shared: Path | None = None,
        spent_before: float = 0.0,
    ) -> None:
        self._store = store
        self._run = run
        self.halted: str | None = None
        [(recorded,)] = store.read("SELECT (SELECT total(spent) FROM games) + (SELECT total(spent) FROM calls)")
        self.limiter = Limiter(budget, recorded + spent_before, limits)
        self._spent_before = spent_before
        self._shared = shared and SharedLimits(shared, store.path, self.limiter, limited(limits))
        self._lost: dict[str, Permit] = {}
        for permit_run, state, *fields in store.read(f"SELECT run, state, {_PERMIT} FROM permits"):
            permit, held = Permit(*fields), state == "held" and permit_run == run
            self.limiter.restore(permit, held)
            if not held and state != "settled":
                self._lost[permit.id] = permit
                self.limiter.spent += permit.usd
        self.batches = OpenBatches(store)
        for member, batch in self.batches.unclaimed.values():
            permit = Permit(member.id, member.key.game_id, IN_BATCH, batch.account, member.usd, 0, 0.0)
            self.limiter.restore(permit, held=True)
        self._claims_close: asyncio.TimerHandle | None = None
        self._waiting: dict[str, tuple[PermitRequest, asyncio.Future[Permit]]] = {}
        self._alarm: asyncio.TimerHandle | None = None
        self._heard: dict[str, float] = {}
        self._replaced: set[str] = set()
        self._swept = time.monotonic()
        self._overclaims: Counter[str] = Counter()

    @property
    def in_flight(self) -> int:
        """The calls that a pause should wait for."""
        held = self.limiter.held
        return sum(each.holder != IN_BATCH for each in held.values()) if self.batches.left_because else len(held)

    async def admit(self, request: PermitRequest) -> None:
        """Returns once the call may go. Raises Paused or Superseded, and then holds nothing for it."""
        self._heard[request.holder] = time.monotonic()
        if self.batches.unclaimed and not self._claims_close:
            self._claims_close = asyncio.get_running_loop().call_later(SILENCE_S, self._write_off_unclaimed)
        try:
            if request.holder != IN_BATCH:
                permit = self.limiter.held.get(request.id) or await self._queue(request)
                await self._store.write(self._put("held", permit))
            elif request.id not in self.limiter.held and request.id not in self._lost:
                await self._queue(request)
        except BaseException:
            self.give_back(request.id)
            raise

    def settle(self, request: PermitRequest, call: CallRecord, slow_down_s: float | None) -> Statement | None:
        """Ends a call, and gives the write that goes with its record. None if it has ended before."""
        spent, limiter, now = call.spent, self.limiter, time.time()
        self._heard[request.holder] = time.monotonic()
        if request.id in limiter.held:
            # A call that failed, or whose usage is not believed, keeps its estimate.
            used = 0 if call.usage_problem else (call.input_tokens or 0) + (call.output_tokens or 0)
            if slow_down_s is not None:
                limiter.slow_down(request.id, slow_down_s, now)
            elif call.outcome != "provider_error":
                limiter.succeeded(request.account, request.model)
            limiter.reported(request, spent)
            permit = self._end(request.id, spent, used or None, call.latency_s, now)
        elif request.id in self._lost:
            permit = self._lost.pop(request.id)
            limiter.spent += spent - permit.usd
        else:
            return None
        if limiter.budget < inf and 0 < request.worst_usd * 1.001 < spent:
            self.halt(
                f"A call by '{call.entrant}' cost ${spent:.4f}, though its price and output cap allow at most "
                f"${request.worst_usd:.4f}, so the budget cannot be held. Correct its `price`. If that is right, "
                "its server ignores the output cap: mend the server, or write `budget_usd: unlimited`."
            )
        if limiter.budget < inf and (call.usage_problem or "").startswith(OVERCLAIM):
            self._overclaims[call.entrant] += 1
            if self._overclaims[call.entrant] >= _OVERCLAIMS:
                self.halt(
                    f"'{call.entrant}' keeps reporting usage that cannot be right, so the budget may not hold. "
                    f"{call.usage_problem} Check the provider's own bill before you carry on."
                )
        self._grant()
        return self.batches.forget(request.id) if request.holder == IN_BATCH else self._put("settled", permit)

    def give_back(self, id_: str) -> None:
        """Undoes all that was done for a request that will not be sent."""
        if id_ in self._waiting:
            self._dismiss({id_})
        elif id_ in self.limiter.held:
            self._store.post(self._put("settled", self._end(id_, 0.0, 0, 0.0, time.time())))
        else:
            return
        self._grant()

    def turn_away(self, whose: Whose) -> None:
        self._dismiss({each.id for each, _ in self._waiting.values() if whose(each.key.game_id, each.holder)})
        self._grant()

    def write_off(self, whose: Whose) -> None:
        for permit in [permit for permit in self.limiter.held.values() if whose(permit.game_id, permit.holder)]:
            self._lost[permit.id] = self._end(permit.id, permit.usd, None, 0.0, time.time())
            self._store.post(self._put("lost", self._lost[permit.id]))
        self.turn_away(whose)

    def halt(self, reason: str) -> None:
        self.halted = self.halted or reason
        if not reason.startswith(OUT_OF_BUDGET):  # or a batch that is paid for could be had only with a higher budget
            self.batches.leave(reason)
        self._dismiss(set(self._waiting))

    def heartbeat(self, holder: str) -> None:
        """A holder is `name/incarnation`. Word from a new incarnation means that the old one is dead."""
        self._heard[holder] = time.monotonic()
        if holder in self._replaced:
            return
        name = holder.partition("/")[0]
        holders = self._holders()
        earlier = {other for other in holders | self._heard.keys() if other.partition("/")[0] == name} - {holder}
        self._replaced |= earlier
        if earlier & holders:
            self.write_off(lambda _, other: other in earlier)

    def sweep(self) -> None:
        """Writes off the holders that have fallen silent. It has to be called every few seconds."""
        now = time.monotonic()
        if now - self._swept > SILENCE_S / 2:
            self._heard.clear()  # it is this process that stalled, and their heartbeats are still in its queue
        self._swept = now
        if silent := {holder for holder in self._holders() if now - self._heard.setdefault(holder, now) > SILENCE_S}:
            self.write_off(lambda _, holder: holder in silent)

    def close(self) -> None:
        self.halt("The ledger was closed.")
        for timer in filter(None, (self._alarm, self._claims_close)):
            timer.cancel()
        if self._shared:
            self._shared.close()

    def _write_off_unclaimed(self) -> None:
        """No call should wait for money that is held by requests which this command no longer asks for."""
        for member, _ in self.batches.unclaimed.values():
            self._lost[member.id] = self._end(member.id, member.usd, None, 0.0, time.time())
        self._grant()

    def _end(self, id_: str, spent: float, tokens: int | None, latency: float, now: float) -> Permit:
        permit = self.limiter.settle(id_, spent, tokens, latency, now)
        if self._shared:
            self._shared.settled(permit)
        return permit

    async def _queue(self, request: PermitRequest) -> Permit:
        if self.halted:
            raise Paused(self.halted)
        if lost := self._lost.pop(request.id, None):
            # Its holder is alive and asking again, so it never heard of the permit and sent nothing.
            self.limiter.spent -= lost.usd
            self._store.post(self._put("settled", lost))
        if request.id not in self._waiting:
            self.limiter.enqueue(request)
            self._waiting[request.id] = request, asyncio.get_running_loop().create_future()
        granted = self._waiting[request.id][1]
        self._grant()
        return await granted

    def _grant(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        # Once halted, nothing waits, but other commands must still hear of the calls that end.
        if self.halted and not self._shared:
            return
        limiter, now = self.limiter, time.time()
        for permit in (self._shared or limiter).grant(now):
            if not (granted := self._waiting.pop(permit.id)[1]).done():
                granted.set_result(permit)
        self._store.expected = len(limiter.held)
        if limiter.unaffordable and limiter.unaffordable.cap_can_fall:
            self._dismiss({limiter.unaffordable.id}, TooDear())
            self._alarm = asyncio.get_running_loop().call_later(0, self._grant)
        elif limiter.unaffordable:
            before = f", ${self._spent_before:,.2f} of it by whoever ran this on the results before they were copied"
            self.halt(
                f"{OUT_OF_BUDGET} ${limiter.budget:g} is used up: the next call could cost more than is left. "
                f"${limiter.spent:,.2f} is spent{before if self._spent_before else ''}. "
                "Write a higher `budget_usd`, or `budget_usd: unlimited`."
            )
        elif limiter.next_look < inf:
            self._alarm = asyncio.get_running_loop().call_later(limiter.next_look - now, self._grant)

    def _dismiss(self, ids: set[str], why: Exception | None = None) -> None:
        if ids:
            self.limiter.withdraw(ids)
        for id_ in ids:
            request, granted = self._waiting.pop(id_)
            if not granted.done():
                granted.set_exception(why or (Paused(self.halted) if self.halted else Superseded(request.key.game_id)))

    def _holders(self) -> set[str]:
        holders = {p.holder for p in self.limiter.held.values()} | {t.holder for t, _ in self._waiting.values()}
        return holders - {IN_BATCH}

    def _put(self, state: str, permit: Permit) -> Statement:
        return _PUT, [self._run, state, *permit]
