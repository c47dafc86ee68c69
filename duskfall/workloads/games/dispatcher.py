"""Hands games to the fleet's shards, as their schedule and the budget allow."""

import asyncio
import time
from bisect import insort
from collections import deque
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from duskfall.actors.rpc.calls import ActorDead
from duskfall.actors.storyteller import Result
from duskfall.cluster.ledger.export import export_batch
from duskfall.cluster.ledger.ledger import BATCH_GAMES, Status
from duskfall.cluster.log import log
from duskfall.cluster.run.dispatcher import Dispatcher
from duskfall.cluster.run.interrupts import Interrupts
from duskfall.cluster.run.progress import Progress
from duskfall.engine.spec import GameSpec
from duskfall.errors import Paused
from duskfall.workloads.scheduling.admission import Admission
from duskfall.workloads.scheduling.planner import Planner

if TYPE_CHECKING:
    from duskfall.cluster.fleet.fleet import Fleet

_REFRESH_S = 2.0
_PLACE = attrgetter("match_index", "game_id")


class GameDispatcher(Dispatcher[GameSpec]):
    def __init__(
        self,
        fleet: "Fleet",
        planner: Planner,
        specs: Sequence[GameSpec],
        concurrency: int,
        admission: Admission,
        progress: Progress,
        interrupts: Interrupts,
    ) -> None:
        super().__init__(fleet.ledger, progress, interrupts)
        self._fleet = fleet
        self._planner = planner
        self._following = planner.growing
        self._news = asyncio.Event()
        self._planning = False
        """Whether there are results that the planner has yet to act on."""
        self._queue = deque(specs)
        self._concurrency = concurrency
        self._admission = admission
        self._refreshed, self._exported = -_REFRESH_S, time.monotonic()
        self.failed: dict[str, str] = {}
        """The error of each game that a bug stopped."""
        self.set_aside: dict[str, str] = {}
        """The reason for each game that a provider's rejection stopped."""

    async def play(self, ledger: Path, out: Path) -> None:
        self._places = ledger, out
        try:
            await self.dispatch(self._plan())
        except ActorDead as error:
            raise Paused(f"The ledger's actor could not be restarted: {error}") from error

    def has_more(self) -> bool:
        return bool(self._queue or self._planning)

    async def tick(self) -> None:
        if time.monotonic() - self._refreshed > _REFRESH_S:
            # While more may come, a shard that is idle between two steps must not be dismissed.
            waiting = max(len(self._queue), int(self._planner.growing))
            await self._fleet.refresh(min(self._concurrency, waiting + len(self.running)), waiting)
            self._refreshed = time.monotonic()
        self.nodes = self._fleet.nodes

    def next_unit(self, status: Status) -> GameSpec | None:
        """Results reach the planner before their places are filled, so that nothing starts once a duel knows."""
        if self._planning or len(self.running) >= self._concurrency or not self._fleet.ready:
            return None
        spec = next(filter(self._planner.is_ready, self._queue), None)
        if spec is None or not self._admission.allows(spec, self.running.values(), status):
            return None
        self._queue.remove(spec)
        self._planner.started(spec)
        return spec

    def start(self, unit: GameSpec) -> asyncio.Task[Result]:
        return self._fleet.play(unit)

    def finished(self, unit: GameSpec, result: Result) -> None:
        game_id = unit.game_id
        if result.set_aside:
            self.set_aside[game_id] = str(result.error)
            log.warning("game set aside", game_id=game_id, reason=result.error)
        elif result.error:
            self.failed[game_id] = result.error.strip().splitlines()[-1]
            log.error("game failed", game_id=game_id, error=self.failed[game_id])
        else:
            if result.replays:
                log.info("game was replayed from its journal", game_id=game_id, times=result.replays)
            self._admission.finished(unit, result.spent)
            self.progress.unit_done()
            self._planner.finished(unit)
        if self._planner.lobby and result.error:
            # Their later games wait for this one, so the run will not reach its closing advice.
            log.warning(f"its people are waiting: stop, and start again to retry it, or add --drop {game_id}")
        if self._following:
            self._planning = True
            self._news.set()

    def cancelled(self, unit: GameSpec) -> None:
        """Its shard was lost, so another carries it on."""
        insort(self._queue, unit, key=_PLACE)

    async def save(self) -> None:
        waiting = self.status.unexported if self.status else 0
        if waiting >= BATCH_GAMES or (waiting and time.monotonic() - self._exported > self._planner.export_s):
            await export_batch(self._fleet.ledger, *self._places)
            self.status, self._exported = await self._fleet.ledger.status(), time.monotonic()

    def stop(self) -> None:
        self._fleet.dismiss_shards()
        self._news.set()

    async def _plan(self) -> None:
        while await self._news.wait() and not self.over:
            self._news.clear()
            added = await self._planner.advance(self._fleet.ledger)
            self._queue = deque(sorted(filter(self._planner.wants, [*self._queue, *added]), key=_PLACE))
            self.progress.expect(self._planner.games()[1])
            self._planning = self._news.is_set()
            self.fill()
