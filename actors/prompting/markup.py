"""Tells what a model said from what it thought, and from its chat template's markup. The table is quirks.yaml.

Thinking that is never closed runs to the end, even over a well-formed call, since that call may be a draft.
"""

import json
import re
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import yaml

from duskfall.actors.prompting.spelling import OBJECT_START, broken

QUIRKS: dict[str, list[dict[str, Any]]] = yaml.safe_load(
    files("duskfall.actors.prompting").joinpath("quirks.yaml").read_text(encoding="utf-8")
)

SIGNS = re.compile(r"[<\[{\u25c1]|assistant|analysis|thought\n|functions\.|reasoning|rationale")
"""Speech that holds none of these holds no markup, which spares nearly all speech the slower patterns."""

_BEGINS = r"""(?=[<{\u25c1"'#:]|\[[/a-z]|assistant|here|to=|call:|function)|\A|(?<=[)}>])"""


def any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    """One pattern for all of these, tried only where markup can begin, which makes a search much faster."""
    return re.compile(f"(?:{_BEGINS})(?:{'|'.join(patterns)})", re.IGNORECASE | re.DOTALL)


def column(section: str, key: str = "pattern") -> list[str]:
    return [row[key] for row in QUIRKS[section]]


def captured(match: re.Match[str]) -> str:
    """The name that a match holds, where each alternative of its pattern has one group."""
    return match[match.lastindex or 0]


_MOST_BROKEN_OBJECTS = 100
_SKIPPER = json.JSONDecoder(strict=False)
_ROWS = dict(enumerate(QUIRKS["thinking"]))
_WRAPPER = any_of(column("wrappers"))
_CALLS = [row["pattern"] for row in QUIRKS["calls"] if not row.get("bare")]
STOP = any_of([*column("stops"), *column("parameters", "opens"), *_CALLS])


def _markers(rows: dict[int, dict[str, Any]], *kinds: str) -> list[str]:
    """Patterns in groups named for their kind and row, such as `opens_3`."""
    return [f"(?P<{kind}_{number}>{row[kind]})" for number, row in rows.items() for kind in kinds if kind in row]


IN_TEXT = any_of(_markers(_ROWS, "opens", "closes"))
IN_SPEECH = any_of(_markers({n: row for n, row in _ROWS.items() if not row.get("prose")}, "opens", "closes"))
AROUND_JSON = any_of([f"(?P<object_>{OBJECT_START})", IN_TEXT.pattern])
"""Markers inside a JSON string belong to that string, and are dealt with field by field."""

# Only the template that opened the thinking can close it, whatever other markers the model quotes there.
_INSIDE = {str(n): any_of(_markers({n: row}, "opens", "closes", "ends")) for n, row in _ROWS.items()}


def split_thoughts(text: str, markers: re.Pattern[str] = IN_TEXT) -> tuple[str, str]:
    """Splits a reply into what was said and what was thought.

    Either marker may be missing: a chat template may open the thinking itself, and the output cap may cut it off.
    """
    text = text.lstrip("\ufeff").strip()
    if not text:
        return "", ""
    said: list[str] = []
    thought: list[str] = []
    depth = start = position = broken_objects = 0
    row = ""
    while mark := (_INSIDE[row] if depth else markers).search(text, position):
        position = mark.end()
        kind, _, row = str(mark.lastgroup).partition("_")
        if kind == "object":
            try:
                _, position = _SKIPPER.raw_decode(text, mark.start())
            except (ValueError, RecursionError):
                if (broken_objects := broken_objects + 1) > _MOST_BROKEN_OBJECTS:
                    raise broken() from None
            continue
        (thought if depth else said).append(text[start : mark.start()])
        if kind == "opens":
            depth += 1
        elif depth:
            depth -= 1
        else:
            thought += said
            said = []
        start = position
    (thought if depth else said).append(text[start:])
    return "".join(said).strip(), "\n".join(thought).strip()


def split_markup(text: str) -> tuple[str, str]:
    """Splits `text` into the words before a chat template's first stop marker, and the rest."""
    text = _WRAPPER.sub("", text)
    end = stop.start() if (stop := STOP.search(text)) else len(text)
    return text[:end].strip(), text[end:]


def split_speech(text: str) -> tuple[str, str]:
    """Splits a speech into what the table may hear, and the thinking or markup that stays private."""
    if not SIGNS.search(text):
        return text.strip(), ""
    said, thoughts = split_thoughts(text, IN_SPEECH)
    said, rest = split_markup(said)
    return said, f"{thoughts}\n{rest}"
