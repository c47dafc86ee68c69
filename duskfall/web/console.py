"""Runs a visitor's query in a process of its own, which can be killed when it passes a limit."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from duskfall.errors import DuskfallError, InputError

SECONDS = 20.0
MOST_MEMORY = 1_500_000_000
MOST_OUTPUT = 50_000_000
ROWS = {"json": 1000, "csv": 100_000}

_INHERITED = ("PATH", "PYTHONPATH", "PYTHONHOME", "HOME", "LD_LIBRARY_PATH", "TMPDIR", "OPENBLAS_NUM_THREADS")
"""The rest of the environment may hold keys."""


async def run(folders: Sequence[Path], anchor: str | None, sql: str, format: str) -> bytes:
    """The result as JSON or CSV. Raises InputError."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-X", "utf8", "-m", "duskfall.web.sandbox"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        env={name: os.environ[name] for name in _INHERITED if name in os.environ},
    )
    limits = {"rows": ROWS[format], "bytes": MOST_OUTPUT}
    asked = {"folders": [*map(str, folders)], "anchor": anchor, "sql": sql, "format": format, **limits}
    done = asyncio.create_task(process.communicate(json.dumps(asked).encode()))
    deadline = time.monotonic() + SECONDS
    try:
        while not (await asyncio.wait([done], timeout=0.05))[0]:
            if time.monotonic() > deadline:
                raise InputError(f"The query ran for over {SECONDS:g} s. Narrow it, or use `duskfall sql`.")
            with suppress(psutil.Error):
                if psutil.Process(process.pid).memory_info().rss > MOST_MEMORY:
                    raise InputError("The query needs too much memory. Narrow it, or use `duskfall sql`.")
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        output, error = await done
    if process.returncode:
        kind = InputError if process.returncode == InputError.exit_status else DuskfallError
        raise kind(error.decode(errors="replace").strip()[-4000:] or "The query's process was stopped.")
    return output
