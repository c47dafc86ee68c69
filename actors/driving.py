"""Meets the needs of a flow that does no I/O of its own: it yields what it needs, and is sent the answer."""

import asyncio
from collections.abc import Awaitable, Callable, Generator, Sequence
from typing import Any, TypeVar, cast

Need = TypeVar("Need")
Answer = TypeVar("Answer")
Result = TypeVar("Result")


def drive(flow: Generator[Need, Answer, Result], answer: Callable[[Need], Answer]) -> Result:
    """What the flow returns, once each of its needs has been answered."""
    given: Any = None
    while True:
        try:
            need = flow.send(given)
        except StopIteration as end:
            return cast(Result, end.value)
        given = answer(need)


async def drive_async(flow: Generator[Need, Answer, Result], answer: Callable[[Need], Awaitable[Answer]]) -> Result:
    given: Any = None
    while True:
        try:
            need = flow.send(given)
        except StopIteration as end:
            return cast(Result, end.value)
        given = await answer(need)


async def together(work: Sequence[Awaitable[Answer]]) -> list[Answer]:
    """Every result. One failure is raised only once all have ended, so that no paid reply goes unrecorded."""
    if len(work) <= 1:
        return [await each for each in work]
    results: list[Any] = await asyncio.gather(*work, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results
