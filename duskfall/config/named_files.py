"""Reads the JSON files that a user's file names, such as a script."""

import json
import os
from pathlib import Path
from typing import Any

from duskfall.decoding import text_of
from duskfall.yaml_file import MOST_DEPTH, TOO_DEEP


def find(name: str, folder: Path) -> Path | None:
    """A relative path starts from `folder`, or else from the working directory."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises on "~nobody")
    return next(filter(os.path.exists, (folder / path, path)), None)


def read_json(name: str, folder: Path) -> Any:
    """Raises ValueError, naming the file and the fix."""
    if (path := find(name, folder)) is None:
        places = " or ".join(dict.fromkeys(str(each.absolute()) for each in (folder, Path())))
        raise ValueError(f"there is no file {name[:200]!r} in {places}. Correct the path")
    try:
        return _shallow(json.loads(text_of(path)))
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}. Name a JSON file that you can read") from None
    except json.JSONDecodeError as error:
        raise ValueError(
            f"{path} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. Put text in double "
            "quotes, and drop any comments, ``` lines, and comma before a closing bracket"
        ) from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"cannot read {path}. {error if isinstance(error, ValueError) else TOO_DEEP}") from None


def _shallow(value: Any, depth: int = 0) -> Any:
    if depth > MOST_DEPTH:
        raise ValueError(TOO_DEEP)
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _shallow(part, depth + 1)
    return value
