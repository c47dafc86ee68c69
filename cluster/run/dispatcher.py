"""The one loop that keeps paid units in flight, until they are all done or the work has to pause."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar

from duskfall.cluster.ledger.ledger import Ledger, Status
from duskfall.cluster.log import log
from duskfall.cluster.run.interrupts import INTERRUPTED, Interrupts
from duskfall.cluster.run.progress import Progress
from duskfall.errors import Paused

Unit = TypeVar("Unit")

_TICK_S = 0.25


class Dispatcher(ABC, Generic[Unit]):
    """A subclass says which unit may start next, how to run it, and what to do with its result."""

    nodes = 1

    def __init__(self, ledger: Ledger, progress: Progress, interrupts: Interrupts) -> None:
        self._ledger = ledger
        self._interrupts = interrupts
        self._trouble: BaseException | None = None
        self._idle = asyncio.Event()
        self.progress = progress
        self.running: dict[asyncio.Task[Any], Unit] = {}
        self.status: Status | None = None
        self.over = False

    @abstractmethod
    def has_more(self) -> bool:
        """Whether any unit has yet to start, or may yet be added."""

    @abstractmethod
    def next_unit(self, status: Status) -> Unit | None:
        """One that may start now, and is then taken to have."""

    @abstractmethod
    def start(self, unit: Unit) -> asyncio.Task[Any]: ...

    @abstractmethod
    def finished(self, unit: Unit, result: Any) -> None: ...

    @abstractmethod
    async def save(self) -> None:
        """Called at every tick, to write whatever is due."""

    def cancelled(self, unit: Unit) -> None:
        raise Paused(INTERRUPTED)

    async def tick(self) -> None:
        """Called before units are started."""

    def stop(self) -> None:
        """Ends the units that are still running. None of them has a call in flight, unless the user would not wait."""
        for task in self.running:
            task.cancel()

    async def dispatch(self, *chores: Coroutine[Any, Any, None]) -> None:
        """Raises Paused, once the calls in flight are on record, if the work cannot go on. Chores end once `over`."""
        background = [asyncio.create_task(self._guarded(chore)) for chore in (self._keep_saving(), *chores)]
        try:
            await self._watch()
        finally:
            self.over = True
            self._idle.set()
            self.stop()
            await asyncio.gather(*background)
        if self._trouble:
            raise self._trouble

    def fill(self) -> None:
        status, stopping = self.status, self._trouble or self.over or self._interrupts.count
        while status and not (status.halted or stopping) and (unit := self.next_unit(status)):
            self.running[task := self.start(unit)] = unit
            task.add_done_callback(partial(self._ended, unit))

    async def _watch(self) -> None:
        draining = False
        while self.running or self._trouble or self.has_more():
            await self.tick()
            if self._trouble or self._interrupts.count:
                await self._ledger.halt(INTERRUPTED if self._interrupts.count else str(self._trouble))
            self.status = status = await self._ledger.status()
            self.progress.update(status, len(self.running), self.nodes)
            if status.halted and (not status.in_flight or self._interrupts.impatient):
                raise Paused(status.halted) if isinstance(self._trouble, Paused | None) else self._trouble
            if status.halted and not draining:
                log.info("pausing once the calls in flight are recorded; Ctrl-C drops them", calls=status.in_flight)
                draining = True
            self._idle.clear()
            self.fill()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._idle.wait(), _TICK_S)
        self.progress.update(await self._ledger.status(), 0, self.nodes)

    def _ended(self, unit: Unit, task: asyncio.Task[Any]) -> None:
        del self.running[task]
        try:
            if task.cancelled():
                self.cancelled(unit)
            else:
                self.finished(unit, task.result())
            self.fill()
        except Exception as error:
            # Any error pauses the other units, so one that is not a pause goes first.
            if not self.over and isinstance(self._trouble, Paused | None):
                self._trouble = error
        if not self.running:
            self._idle.set()

    async def _keep_saving(self) -> None:
        while not self.over:
            await self.save()
            await asyncio.sleep(_TICK_S / 5)

    async def _guarded(self, chore: Coroutine[Any, Any, None]) -> None:
        try:
            await chore
        except Exception as error:
            self._trouble = self._trouble or error
