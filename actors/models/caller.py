"""The one path of every model call, and the only place that retries.

A reply is on disk before it is acted on. One that is on disk is never requested again, and what was taken from it
then still stands, however replies are read now. The model's own failure is retried a few times with a note of what
was wrong. A provider's failure uses up no attempt: it is waited out, sets its game aside, or pauses the run.
Nor does a reply that our own output cap cut off: it is asked for again with a higher one.
"""

import asyncio
import time
from collections.abc import Callable, Generator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from duskfall.actors.driving import drive_async
from duskfall.actors.models import costs
from duskfall.actors.models.batches import Batches, BatchLedger
from duskfall.actors.models.call_ledger import (
    CHECK,
    IN_BATCH,
    IN_GAME,
    CallKey,
    CallLedger,
    CallRecord,
    PermitRequest,
    Rejected,
    TooDear,
    prompt_hash,
)
from duskfall.actors.models.endpoint import Body, Endpoint, Route
from duskfall.actors.models.evidence import refuse_truncated
from duskfall.actors.models.faults import ProviderError
from duskfall.actors.models.messages import ModelFailure, ParsedReply, Reply, Request
from duskfall.actors.models.outage import Outage
from duskfall.actors.models.output_cap import OutputCap, OutputCaps
from duskfall.actors.models.remedies import explain
from duskfall.actors.models.resolved import ResolvedEntrant
from duskfall.engine import stable_hash
from duskfall.errors import Paused

T = TypeVar("T")
Read = Callable[[Reply], ParsedReply]
"""Takes the answer from a reply, or raises ModelFailure."""
RetryNote = Callable[[str, int, int], str]
"""Words what was wrong for the model, given the problem, the next attempt's number, and how many there are."""

ATTEMPTS = 3
"""call_totals.sql and live.sql count a failed third attempt as a fallback, so they must change with this."""
_CONTROL_TOKENS = 16

_text_id = lru_cache(maxsize=4096)(stable_hash)


class CallContext(NamedTuple):
    """Where a series of calls belongs."""

    game_id: str
    epoch: int
    seat: int
    priority: int
    recorded_texts: set[int]


class CallSlot(NamedTuple):
    """Which of a seat's calls this is: during which decision, for what, and its number among those."""

    decision: int
    purpose: str
    step: int = 0


class Ask(NamedTuple):
    """A request, and how to read its reply."""

    slot: CallSlot
    request: Request
    read: Read
    recorded_only: bool = False
    """Whether to raise Unrecorded, and send nothing, if no call on record answers it."""


Asking = Generator[Sequence[Ask], Sequence[str | None], T]
"""Yields the requests that it needs next, which can go at once. It is sent each one's usable answer, or None."""


class Halted(Paused):
    """A provider's failure that waiting did not cure. In a game, the run has been told to pause."""

    def __init__(self, reason: str, error: ProviderError) -> None:
        super().__init__(reason)
        self.error = error

    def __reduce__(self) -> tuple[Any, ...]:
        return Paused, self.args


class _Attempt(NamedTuple):
    context: CallContext
    key: CallKey
    ask: Ask
    cap: OutputCap
    outage: Outage


class Caller:
    """One process's connection to one entrant's model. Without `batches`, every request is sent at once."""

    def __init__(
        self, resolved: ResolvedEntrant, ledger: CallLedger, holder: str, batches: BatchLedger | None = None
    ) -> None:
        self.entrant = resolved.entrant
        self._account = resolved.account
        self._resolved = resolved
        self.endpoint = Endpoint(resolved.entrant, resolved.key, resolved.variables)
        self._caps = OutputCaps(resolved.entrant, resolved.server.window)
        self._ledger = ledger
        self._holder = holder
        self.has_sent = False
        self._batches = Batches(self.endpoint, resolved.account, batches) if batches else None

    async def ask(self, context: CallContext, ask: Ask, retry_note: RetryNote) -> CallRecord:
        """The last attempt. Its `answer` is None if no attempt gave a usable one."""
        request = ask.request._replace(table=context.game_id) if ask.slot.purpose in IN_GAME else ask.request
        cap = self._caps.for_request(request)

        async def attempt(numbered: tuple[int, Request]) -> CallRecord:
            key, cap.outgrown = CallKey(context.game_id, context.seat, *ask.slot, numbered[0]), 0
            return await self._attempt(_Attempt(context, key, ask._replace(request=numbered[1]), cap, Outage()))

        return await drive_async(attempts(request, retry_note), attempt)

    async def close(self) -> None:
        if self._batches:
            await self._batches.close()
        await self.endpoint.close()

    async def _attempt(self, attempt: _Attempt) -> CallRecord:
        """One attempt, sent again for as long as it is the provider, or a cap of ours, that fails it."""
        cap = attempt.cap
        while True:
            try:
                call = await self._call(attempt)
            except TooDear:
                cap.tokens = cap.cheaper or cap.tokens
            except ProviderError as error:
                if not cap.fall(error, attempt.outage.recurs):
                    await self._wait_out(attempt, error)
            else:
                if call.outcome != "superseded":
                    return call
                cap.rise(call.input_tokens or 0)

    async def _call(self, attempt: _Attempt) -> CallRecord:
        """One request, or its record. Raises ProviderError once that is on record."""
        context, key, (_, request, read, recorded_only), cap, outage = attempt
        # A request that is already in a batch is waited for as it was sent, whatever `batch` says now.
        member, batch = (self._batches and self._batches.ledger.claim(key)) or (None, None)
        batches = self._batches if member or (self.entrant.batch and key.purpose != CHECK) else None
        cap.tokens = member.output_cap if member else cap.tokens
        body = self.endpoint.encode(request, cap.tokens, bool(batches))
        billed = self.entrant.model_copy(update={"max_output_tokens": cap.tokens, "batch": bool(batches)})
        worst = costs.worst_case(billed, len(body.content))
        pieces = (*request.system, *request.dialogue, body.settings)
        ids = [*map(_text_id, pieces)]
        system_ids, user_ids = ids[: len(request.system)], ids[len(request.system) : -1]
        self.endpoint.warm_up()

        permit = PermitRequest(
            member.id if member else uuid4().hex,
            key,
            context.epoch,
            body.digest,
            IN_BATCH if batches else self._holder,
            batches.account if batches else self._account,
            context.priority,
            worst.usd,
            worst.tokens,
            str(self.entrant.model),
            prompt_hash(system_ids, user_ids),
            recorded_only,
            slots=None if self.entrant.limits.concurrency else self._resolved.server.slots,
            cap_can_fall=cap.cheaper is not None,
            cap_can_rise=cap.can_rise and not member,
            trial_usd=self._resolved.trial_usd,
        )
        if recorded := await self._ledger.begin(permit):
            if recorded.outcome == "ok" or recorded.detail is not None:  # it has been read
                return recorded
            return judged(recorded, self.endpoint.read(str(recorded.reply)), read, key.attempt)[0]

        self.has_sent = True
        started, call, slow_down_s = batch.sent_at if batch else time.time(), None, None
        try:
            raw, reply = await self._send(attempt, body, partial(batches.send, permit, batch) if batches else None)
            call = costs.bill(billed, worst, reply.usage, True, started, max(time.time() - started, 0.0))
            call = call._replace(reply=raw, host=reply.host or call.host, served_model=reply.served_model)
            call, cut_off = judged(call, reply, read, key.attempt)
            if cut_off and cap.wants_more(reply):
                detail = f"It was cut off at {cap.tokens:,} tokens, and is asked again with a higher cap."
                call = call._replace(outcome="superseded", detail=detail, reply=None, answer=None)
            cap.served(call.outcome == "ok")
            return call
        except ProviderError as error:
            call = costs.bill(billed, worst, error.usage, error.maybe_billed, started, max(time.time() - started, 0.0))
            call = call._replace(outcome="provider_error", detail=f"{error.kind}: {error.detail}")
            wait = outage.add(error, 0.0 if batches else call.latency_s)
            slow_down_s = wait if error.crowded else None
            raise
        finally:
            # A reply is paid for, so it is kept even if reading it hits a bug of ours. A replay reads it again.
            if call:
                call = call._replace(system_texts=system_ids, user_texts=user_ids, request_text=ids[-1])
                texts = {id_: text for id_, text in zip(ids, pieces, strict=True) if id_ not in context.recorded_texts}
                await self._ledger.record(permit, call, texts, slow_down_s)
                context.recorded_texts.update(texts)

    async def _send(self, attempt: _Attempt, body: Body, via: Route | None) -> tuple[str, Reply]:
        try:
            raw, reply = await self.endpoint.send(body, via)
        except ProviderError as error:
            if attempt.cap.meets_models_limit(error):
                return self.endpoint.as_reply(error, "cut_off")
            if attempt.outage.is_models_own(error):
                return self.endpoint.as_reply(error, "garbled")
            raise
        if self.entrant.detect_truncation:
            refuse_truncated(attempt.ask.request, reply, self._resolved.server.window)
        return raw, reply

    async def _wait_out(self, attempt: _Attempt, error: ProviderError) -> None:
        """Returns when the request should be sent again. Raises Rejected or Halted if it should not."""
        purpose, outage = attempt.key.purpose, attempt.outage
        curable = (error.passing and error.worth_waiting) if purpose == CHECK else (error.passing or error.suspect)
        curable = curable and not outage.never_fits and outage.lasted_s <= self.entrant.patience_s
        if curable and outage.needs_control and not await self._answers_another_prompt(attempt):
            outage.control_failed()
            curable = error.passing
        if curable:
            await asyncio.sleep(outage.pause_s)
            return
        reason = explain(self.entrant, error)
        if purpose in IN_GAME:
            if error.kind in ("rejected", "truncated", "overflow"):
                raise Rejected(self.entrant.name, reason) from None
            await self._ledger.halt(reason)
        raise Halted(reason, error) from None

    async def _answers_another_prompt(self, attempt: _Attempt) -> bool:
        """Sends the prompt less its task, for a few tokens. A server that answers that is up, and can read as much."""
        request = attempt.ask.request
        control = Request(request.system, request.user[: request.stable or 1], request.stable)
        key = CallKey(f"{CHECK}:{self.entrant.name}:{uuid4().hex[:16]}", 0, 0, CHECK, 0, 1)
        context = attempt.context._replace(recorded_texts=set())
        cap = OutputCap(self._caps, _CONTROL_TOKENS, fixed=True)
        ask = Ask(CallSlot(0, CHECK), control, lambda _: ParsedReply(""))
        try:
            await self._call(_Attempt(context, key, ask, cap, Outage()))
        except ProviderError:
            return False
        return True


def attempts(request: Request, retry_note: RetryNote) -> Generator[tuple[int, Request], CallRecord, CallRecord]:
    """The one loop that retries an unusable reply. It yields each attempt with its number, and gives the last call."""
    number = 1
    call = yield number, request
    while call.outcome != "ok" and (again := retried(request, retry_note, str(call.detail), number)):
        number += 1
        call = yield number, again
    return call


def retried(request: Request, retry_note: RetryNote, problem: str, attempt: int) -> Request | None:
    """What follows a failed `attempt`, unless it was the last: the first request, with a note of what was wrong."""
    return request.extended(retry_note(problem, attempt + 1, ATTEMPTS)) if attempt < ATTEMPTS else None


def judged(call: CallRecord, reply: Reply, read: Read, attempt: int) -> tuple[CallRecord, bool]:
    """The call with what was taken from its reply, or with what was wrong; and whether it needed more tokens."""
    try:
        parsed = read(reply)
        if parsed.loss and attempt < ATTEMPTS:
            raise ModelFailure("illegal", parsed.loss)
    except ModelFailure as failure:
        call = call._replace(outcome=failure.outcome, detail=str(failure), reasoning=reply.reasoning or None)
        return call, failure.outcome == "cut_off"
    reasoning = "\n\n".join(filter(None, (reply.reasoning, parsed.reasoning))) or None
    return call._replace(outcome="ok", answer=parsed.answer, reasoning=reasoning, detail=parsed.loss), parsed.partial
