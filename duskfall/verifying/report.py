"""What verifying finds."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

_SHOWN = 60


class Differs(Exception):
    """Something stored is not what it should be."""


@dataclass
class Verification:
    """It is true if nothing differs."""

    digest: str = ""
    games: int = 0
    replayed: int = 0
    calls: int = 0
    """How many recorded replies were read again."""
    differences: list[str] = field(default_factory=list)
    """The first for each game, and any in the schedule or the settings."""
    unplayed: list[str] = field(default_factory=list)
    """Games that were scheduled, and that the folder says were never finished."""
    not_shown: Counter[str] = field(default_factory=Counter)
    """What could not be checked, and in how many games."""

    def add(self, other: "Verification", prefix: str) -> None:
        self.games += other.games
        self.replayed += other.replayed
        self.calls += other.calls
        self.differences += (prefix + each for each in other.differences)
        self.unplayed += (prefix + each for each in other.unplayed)
        self.not_shown.update(other.not_shown)

    @property
    def ok(self) -> bool:
        return not self.differences

    def __bool__(self) -> bool:
        return self.ok


def compare(place: str, stored: Mapping[str, Any], right: Mapping[str, Any], source: str = "the replay") -> None:
    """Raises Differs at the first of the `right` values that is stored otherwise."""
    for key, value in right.items():
        found = stored.get(key)
        if found != value and _plain(key, found) != _plain(key, value):
            pairs = zip(str(found), str(value), strict=False)
            start = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
            was, now = (_excerpt(each, max(start - _SHOWN // 2, 0)) for each in (found, value))
            raise Differs(f"{place}: `{key}` is {was}, but {source} gives {now}.")


def _plain(key: str, value: Any) -> Any:
    """JSON is compared by value, and without the last digits, which vary between machines."""
    if key in ("data", "args", "answer", "design") and isinstance(value, str):
        try:
            return json.dumps(json.loads(value, parse_float=lambda text: round(float(text), 6)), sort_keys=True)
        except (ValueError, RecursionError):
            return value
    return list(value) if isinstance(value, tuple) else value


def _excerpt(value: Any, start: int) -> str:
    if isinstance(value, str):
        value = "..." * bool(start) + value[start : start + _SHOWN] + "..." * (len(value) > start + _SHOWN)
    return json.dumps(value, ensure_ascii=False, default=str)
