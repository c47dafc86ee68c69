"""Keeps each page's JSON until what it was built from changes."""

import asyncio
import json
import os
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path

from duskfall.analysis.store.schema import TABLES

_PATIENCE_S = 0.8
"""How long a request waits for fresh data, when there is older data to give it."""


def parts_stamp(folder: Path) -> Hashable:
    """Parts never change, so their names say what a folder holds."""
    names: list[str] = []
    for table in TABLES:
        with suppress(OSError):
            names += (f"{table}/{name}" for name in os.listdir(folder / table))  # noqa: PTH208
    return hash(frozenset(names))


class Cached:
    def __init__(self, build: Callable[[], object], stamp: Callable[[], Hashable]) -> None:
        self._build = build
        self._stamp = stamp
        self._built_from: Hashable = None
        self._task: asyncio.Task[bytes] | None = None
        self._last: bytes | None = None

    async def get(self) -> bytes:
        stamp = self._stamp()
        if self._task is None or (self._task.done() and (stamp != self._built_from or self._task.exception())):
            self._built_from, self._task = stamp, asyncio.create_task(self._rebuild())
            # Whoever asked may be gone when it fails, and asyncio prints an exception that nobody has read.
            self._task.add_done_callback(lambda task: task.cancelled() or task.exception())
        task = self._task
        await asyncio.wait([task], timeout=_PATIENCE_S if self._last else None)
        return self._last if self._last and not task.done() else task.result()

    async def settled(self) -> None:
        """Waits for any build that is under way."""
        if self._task:
            await asyncio.wait([self._task])

    async def _rebuild(self) -> bytes:
        self._last = await asyncio.to_thread(lambda: json.dumps(self._build(), separators=(",", ":")).encode())
        return self._last
