"""The half-price way for a request to travel: it joins others in a batch, and waits for that to end.

A batch's members are on disk before it is created, and stay there until each is recorded. So whoever asks for one of
them after a restart waits for the same batch. If its id never reached the disk, it is looked for by its first member's.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple, Protocol, TypeVar

from duskfall.actors.models.batch_services import Results, batch_service
from duskfall.actors.models.call_ledger import CallKey, PermitRequest
from duskfall.actors.models.endpoint import Body, Endpoint
from duskfall.actors.models.faults import ProviderError
from duskfall.actors.models.messages import Json
from duskfall.actors.models.remedies import explain
from duskfall.errors import Paused

T = TypeVar("T")

IN_FLIGHT = 10_000
"""How many questions to have open for a model that is asked in batches. Each holds its prompt in memory."""

_GATHER_S = 2.0
"""A batch leaves once no request has joined it for this long."""
_FIRST_LOOK_S, _LONGEST_LOOK_S = 1.0, 60.0
_LOOKS_FOR_A_STRAY = 5
"""A provider may still be taking in a batch whose sender has gone."""
_CLOCK_ERROR_S = 86_400.0


class Batch(NamedTuple):
    label: str
    """The id of its first request."""
    size: int
    account: str
    sent_at: float
    id: str | None = None
    """The provider's, once we have heard it."""


class Member(NamedTuple):
    """A request in a batch, with its permit's id and reservation."""

    id: str
    key: CallKey
    usd: float
    output_cap: int


class BatchLedger(Protocol):
    def claim(self, key: CallKey) -> tuple[Member, Batch] | None:
        """The request that an earlier command left in a batch. It is given once."""

    async def note(self, batch: Batch, members: list[Member]) -> None:
        """Returns once they are on disk."""

    async def left(self) -> str:
        """Returns when the command should leave its batches running, and says why."""


@dataclass
class _Gathering:
    members: list[Member] = field(default_factory=list)
    lines: list[bytes] = field(default_factory=list)
    size: int = 0


class Batches:
    """One model's batches."""

    def __init__(self, endpoint: Endpoint, account: str, ledger: BatchLedger) -> None:
        self.ledger = ledger
        self._entrant = endpoint.entrant
        self._service = batch_service(endpoint)
        self.account = f"{account}/batches"
        """Apart from the key's own, whose `limits` are for calls that are sent at once."""
        self._gathering = _Gathering()
        self._tasks: dict[str, asyncio.Task[Results]] = {}
        """By label."""

    async def send(self, permit: PermitRequest, earlier: Batch | None, body: Body) -> Json:
        """The reply. Raises ProviderError, or Paused with the request still in its batch."""
        if earlier and earlier.label not in self._tasks:
            self._start(earlier.label, self._collect(earlier))
        label = earlier.label if earlier else self._join(permit, body)
        results = await asyncio.shield(self._tasks[label])
        result = results.by_id.pop(permit.id, results.others)
        if isinstance(result, ProviderError):
            raise replace(result, suspect=False)  # a copy, as a whole batch may share one
        return result

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    def _join(self, permit: PermitRequest, body: Body) -> str:
        service, gathering = self._service, self._gathering
        line = service.line(permit.id, body.content)
        if len(gathering.lines) >= service.most_requests or gathering.size + len(line) > service.most_bytes:
            gathering = self._gathering = _Gathering()
        if not gathering.lines:
            self._start(permit.id, self._submit(gathering))
        gathering.members.append(Member(permit.id, permit.key, permit.worst_usd, body.output_cap))
        gathering.lines.append(line)
        gathering.size += len(line) + 1
        return gathering.members[0].id

    def _start(self, label: str, work: Coroutine[Any, Any, Results]) -> None:
        async def unless_left() -> Results:
            working, left = asyncio.create_task(work), asyncio.create_task(self.ledger.left())
            try:
                await asyncio.wait([working, left], return_when=asyncio.FIRST_COMPLETED)
                if working.done():
                    return working.result()
                raise Paused(left.result())
            finally:
                working.cancel()
                left.cancel()

        self._tasks[label] = asyncio.create_task(unless_left())

    async def _submit(self, gathering: _Gathering) -> Results:
        members, size = gathering.members, 0
        while size < len(members):
            size = len(members)
            await asyncio.sleep(_GATHER_S)
        if self._gathering is gathering:
            self._gathering = _Gathering()
        batch = Batch(members[0].id, size, self.account, time.time())
        try:
            prepared = await _readable(self._service.prepare(gathering.lines, batch.label))
        except ProviderError as error:
            error.maybe_billed = False
            return Results({}, error)
        await self.ledger.note(batch, members)
        try:
            batch = batch._replace(id=await _readable(self._service.create(prepared)))
        except ProviderError as error:
            error.maybe_billed = False
            # After an outage or a timeout, the batch may exist all the same.
            return (error.kind == "transient" and await self._stray(batch)) or Results({}, error)
        gathering.lines.clear()
        del prepared
        await self.ledger.note(batch, members)
        return await self._collect(batch)

    async def _collect(self, batch: Batch) -> Results:
        if results := await (self._ended(batch.id) if batch.id else self._stray(batch)):
            return results
        if batch.account != self.account:
            raise Paused(
                f"Entrant '{self._entrant.name}' has a batch that was sent with another key or address, and is not "
                "found with these. Put those back to collect it, or give the model a new `name` to pay again."
            )
        what = f"{batch.id} is no longer kept by" if batch.id else "never reached"
        return Results({}, ProviderError("transient", f"Its batch {what} the provider.", maybe_billed=bool(batch.id)))

    async def _ended(self, batch_id: str) -> Results | None:
        """Waits for its results. None if the provider does not have them."""

        async def look() -> Results | None:
            return await self._service.results(await self._service.get(batch_id))

        with suppress(ProviderError):
            for looks in count():
                if results := await self._patiently(look):
                    return results
                await _pause(looks)
        return None

    async def _stray(self, batch: Batch) -> Results | None:
        """The results of a batch whose id we never heard, or None if it was not created."""
        service, seen = self._service, set()

        async def candidates() -> list[str]:
            listed = service.since(batch.sent_at - _CLOCK_ERROR_S)
            return [each["id"] async for each in listed if service.may_be(each, batch.label, batch.size)]

        for looks in range(_LOOKS_FOR_A_STRAY):
            await _pause(looks)
            try:
                found = await self._patiently(candidates)
            except ProviderError:
                return None
            for batch_id in (each for each in found if each not in seen):
                seen.add(batch_id)
                if (results := await self._ended(batch_id)) and (service.keeps_label or batch.label in results.by_id):
                    return results
        return None

    async def _patiently(self, ask: Callable[[], Awaitable[T]]) -> T:
        """Raises ProviderError only for a 404. Any other failure says nothing of the batch, which has to be kept."""
        began, looks = time.monotonic(), count()
        while True:
            try:
                return await _readable(ask())
            except ProviderError as error:
                if error.status == 404:
                    raise
                if not error.passing or time.monotonic() - began > self._entrant.patience_s:
                    raise Paused(explain(self._entrant, error)) from None
            await _pause(next(looks))


async def _pause(looks: int) -> None:
    await asyncio.sleep(min(_FIRST_LOOK_S * 2 ** min(looks, 10), _LONGEST_LOOK_S))


async def _readable(asking: Awaitable[T]) -> T:
    try:
        return await asking
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ProviderError("transient", "The reply is not in the form of a batch service's.") from None
