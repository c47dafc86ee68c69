"""Writes JSON Lines that load with the right types.

Loaders such as `datasets` and DuckDB take a file's types from its first rows, and fail on a later row that differs. So
each row that shows a new field or type goes to the front. There are a few dozen of those, however long the file is.
"""

import gzip
import json
import shutil
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from duskfall.analysis.store.database import Row


def write_lines(rows: Iterable[Row], path: Path, packed: bool) -> None:
    """With `packed` the file is two gzip members, which read as one stream."""

    def packing(file: IO[bytes]) -> gzip.GzipFile | nullcontext[IO[bytes]]:
        return gzip.GzipFile("", "wb", 4, file) if packed else nullcontext(file)

    seen: set[object] = set()
    with path.open("wb") as file, TemporaryFile(dir=path.parent) as later:
        with packing(file) as front, packing(later) as rest:
            for row in rows:
                known = len(seen)
                _note_types(row, (), seen)
                (front if len(seen) > known else rest).write(f"{json.dumps(row)}\n".encode())
        later.seek(0)
        shutil.copyfileobj(later, file)


def _note_types(value: Any, place: tuple[str, ...], seen: set[object]) -> None:
    if isinstance(value, dict):
        seen.add((place, frozenset(value)))
        for key, part in value.items():
            _note_types(part, (*place, key), seen)
    else:
        seen.add((place, type(value)))
        for item in value if isinstance(value, list | tuple) else ():
            _note_types(item, (*place, "[]"), seen)
