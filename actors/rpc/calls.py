"""Calls to an object in another process, whatever carries them.

A call and its answer each travel as bytes, under a number that pairs them. A `Client` never repeats a call: if the
other end goes, each unanswered one raises `ActorUnavailable`. It is a `Proxy` that tries again.
"""

import asyncio
import pickle
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from itertools import count
from typing import Any

Message = tuple[int, bytes]

_RETRY_S = 0.2


class ActorUnavailable(Exception):
    """The actor restarted or could not be reached. The call may or may not have run."""


class ActorDead(ActorUnavailable):
    """The actor is dead for good."""


class Client(ABC):
    lost = False
    """Whether it will never carry another call."""

    def __init__(self) -> None:
        self._numbers = count()
        self._unanswered: dict[int, asyncio.Future[bytes]] = {}

    async def call(self, method: str, *args: Any) -> Any:
        number, call = next(self._numbers), pickle.dumps((method, args))
        self._unanswered[number] = answered = asyncio.get_running_loop().create_future()
        self._send(number, call)
        failed, value = pickle.loads(await answered)
        if failed:
            raise value
        return value

    @abstractmethod
    def _send(self, number: int, body: bytes) -> None: ...

    def _receive(self, number: int, body: bytes) -> None:
        answered = self._unanswered.pop(number, None)
        if answered and not answered.done():
            answered.set_result(body)

    def _fail_all(self, error: Exception) -> None:
        unanswered, self._unanswered = self._unanswered, {}
        for answered in unanswered.values():
            if not answered.done():
                answered.set_exception(error)


class Proxy:
    """Stands in for the object in another actor. It waits out a restart, so every method must be safe to repeat."""

    def __init__(self, connect: Callable[[], Coroutine[Any, Any, Client]]) -> None:
        self._connect = connect
        self._connecting: asyncio.Task[Client] | None = None

    def __getattr__(self, method: str) -> Callable[..., Coroutine[Any, Any, Any]]:
        async def call(*args: Any) -> Any:
            while True:
                try:
                    client = await self._client()
                    return await client.call(method, *args)
                except ActorDead:
                    raise
                except ActorUnavailable:
                    await asyncio.sleep(_RETRY_S)

        setattr(self, method, call)
        return call

    def _client(self) -> asyncio.Future[Client]:
        """All the calls that are waiting share one attempt to connect."""
        last = self._connecting
        if last is None or (last.done() and (last.exception() or last.result().lost)):
            last = self._connecting = asyncio.create_task(self._connect())
            # Or asyncio would print a failure that came after every caller had left, as on Ctrl-C.
            last.add_done_callback(lambda task: task.cancelled() or task.exception())
        return asyncio.shield(last)


async def answer(service: object, call: bytes) -> bytes:
    """Makes a call, and packs whether it failed, with its error or else its result."""
    try:
        method, args = pickle.loads(call)
        return pickle.dumps((False, await getattr(service, method)(*args)))
    except Exception as error:
        return _failure(error)
    except asyncio.CancelledError as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        # Something that the method awaited was cancelled. Left unanswered, its caller would wait for ever.
        return _failure(RuntimeError(f"{method} was cancelled: {error!r}"))


def _failure(error: Exception) -> bytes:
    """The error with its traceback as a note, or a stand-in if it would not survive the trip."""
    trace = "".join(traceback.format_exception(error))
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(repr(error))
    copy.add_note(f"In the other actor: {trace}")
    return pickle.dumps((True, copy))
