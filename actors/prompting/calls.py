"""Finds the calls in a reply, as a name and fields, whether the server parsed them or left them as text.

In text, the fields may be JSON, or between tags, or `key=value` or `key:value` pairs.
"""

import re
from typing import Any

from duskfall.actors.models.messages import ModelFailure
from duskfall.actors.prompting.markup import IN_SPEECH, QUIRKS, STOP, any_of, captured, column, split_thoughts
from duskfall.actors.prompting.schemas import ASIDES, REASONING
from duskfall.actors.prompting.spelling import OBJECT_START, is_nothing, no_repeats, parse, spelled, value_at
from duskfall.engine.phrases import phrase

Fields = dict[str, Any]
Call = tuple[str, Fields]

MOST_CALLS = 20

_CALL_START = any_of([OBJECT_START, *column("calls")])
_BARE_GROUPS = {group for group, row in enumerate(QUIRKS["calls"], 1) if row.get("bare")}
_STUCK_TO_NAME = any_of(column("names"))
_NAME_KEYS = ("action", "move", *column("envelopes", "key"), "tool")
_IGNORED_KEYS = {key for row in QUIRKS["envelopes"] for key in row["ignored"]}
PARAMETER = any_of(column("parameters", "opens"))
_PARAMETER_END = any_of(column("parameters", "closes"))
_LAST_TAG = re.compile(r"</[^<>]{1,64}>\Z")
_SPACE = re.compile(r"\s*")
_JSON_OBJECT = re.compile(r'\{\s*["}]')
_KEY = re.compile(r"""(['"]?)(\w{1,64})\1\s*[:=]""")
_WORD = re.compile(r"[\w.+-]+")
_SINGLE_QUOTED = re.compile(r"'((?:[^'\\]|\\.)*)'", re.DOTALL)
_AFTER_PYTHON = re.compile(r"[\]\s]*(?:\Z|<)|[,\s]+\w+\(")
_GEMMA_QUOTE = '<|"|>'
_CONSTANTS = {"true": True, "false": False}
_MOST_ITEMS = 100


def several() -> ModelFailure:
    return ModelFailure("illegal", phrase("several_moves"))


def parsed_call(name: object, arguments: object) -> Call:
    """A call that the server parsed, less any markup that its parser left behind."""
    if isinstance(arguments, str):
        bare = arguments.strip().removeprefix("```json").strip("`").strip()
        arguments = parse(bare) if bare else {}
    if not isinstance(name, str) or not isinstance(arguments, dict | None):
        raise malformed()
    pairs = list((arguments or {}).items())
    if not name.isidentifier():
        if parameter := PARAMETER.search(name):
            pairs += fields_at(name, parameter.start())[0].items()
            name = name[: parameter.start()]
        name = _STUCK_TO_NAME.sub("", name.strip())
    return name, no_repeats(pairs)


def written_calls(text: str, offered: tuple[str, ...]) -> list[Call]:
    """The calls in `text`. One broken call spoils all: it may have been the move that was meant."""
    found: list[tuple[str | None, Fields]] = []
    position = 0
    while start := _CALL_START.search(text, position):
        name = captured(start) if start.lastindex else None
        if start.lastindex in _BARE_GROUPS and spelled(name, offered) not in offered:
            position = start.end()
            continue
        fields, position = fields_at(text, start.end()) if name else value_at(text, start.start())
        found.append((name, fields))
        if len(found) > MOST_CALLS:
            raise several()
    return [_written(name, fields, offered) for name, fields in found]


def _written(outer: str | None, found: Fields, offered: tuple[str, ...]) -> Call:
    """A move in our own form, flattened, or in a tool call's. A move that is alone on offer may go unnamed."""
    if isinstance(found.get("move"), dict):
        found = no_repeats([*found.pop("move").items(), *found.items()])
    name = next((found.pop(key) for key in _NAME_KEYS if key in found), outer)
    if name is None and len(offered) == 1 and found.keys() - ASIDES:
        name = offered[0]
    if name is None:
        raise ModelFailure("unparseable", phrase("no_action"))
    nested = next((found.pop(key) for key in ("arguments", "parameters", "args") if key in found), None)
    name, args = parsed_call(name, nested)
    if outer and spelled(parsed_call(outer, None)[0], offered) != spelled(name, offered):
        raise several()
    beside = [(key, value) for key, value in found.items() if nested is None or key not in _IGNORED_KEYS]
    return name, no_repeats([*args.items(), *beside])


def malformed() -> ModelFailure:
    return ModelFailure("unparseable", phrase("fields_not_an_object"))


def fields_at(text: str, position: int) -> tuple[Fields, int]:
    """The fields that follow a tool's name, and where they end."""
    position = _skip(text, position)
    if _JSON_OBJECT.match(text, position):
        return value_at(text, position)
    if text.startswith("{", position):
        pairs, position = _items(text, position + 1, "}")
    elif text.startswith("({", position):
        return value_at(text, position + 1)
    elif text.startswith("(", position):
        pairs, position = _items(text, position + 1, ")")
        if not _AFTER_PYTHON.match(text, position):  # prose goes on, so the call was only mentioned
            raise malformed()
    else:
        pairs, position = _tagged(text, position)
    return no_repeats(pairs), position


def unswallowed(fields: Fields) -> Fields:
    """Gives back the parameters that landed inside another, because the model closed that one with the wrong tag.

    Nothing is taken out of an aside or of thinking, where a parameter may be a draft.
    """
    for key, value in list(fields.items()):
        if key in ASIDES or not isinstance(value, str) or "<" not in value or not PARAMETER.search(value):
            continue
        value, thoughts = split_thoughts(value, IN_SPEECH)
        name, start = key, 0
        pairs = []
        for mark in PARAMETER.finditer(value):
            pairs.append((name, value[start : mark.start()]))
            name, start = captured(mark).lower(), mark.end()
            if len(pairs) > _MOST_ITEMS:
                raise malformed()
        pairs.append((name, value[start:]))
        if key in (name for name, _ in pairs[1:]):
            raise malformed()
        fields[key] = None
        for name, piece in [*pairs, (REASONING, thoughts)]:
            piece = _LAST_TAG.sub("", _PARAMETER_END.split(piece, maxsplit=1)[0].strip())
            if name == REASONING:
                fields[REASONING] = f"{fields.get(REASONING) or ''}\n{piece}"
            elif is_nothing(fields.get(name)):
                fields[name] = piece
            else:
                no_repeats([(name, fields[name]), (name, piece)])
    return fields


def _skip(text: str, position: int) -> int:
    return space.end() if (space := _SPACE.match(text, position)) else position


def _tagged(text: str, position: int) -> tuple[list[tuple[str, Any]], int]:
    pairs: list[tuple[str, Any]] = []
    while opened := PARAMETER.match(text, position):
        closed = _PARAMETER_END.search(text, opened.end())
        if not closed or len(pairs) > _MOST_ITEMS:
            raise malformed()
        pairs.append((captured(opened), text[opened.end() : closed.start()].strip()))
        position = _skip(text, closed.end())
    if position < len(text) and not STOP.match(text, position):
        raise malformed()
    return pairs, position


def _items(text: str, position: int, close: str) -> tuple[list[tuple[str, Any]], int]:
    """Values between commas, up to `close`, each with its key. Those of a list have an empty key."""
    items: list[tuple[str, Any]] = []
    while not text.startswith(close, position := _skip(text, position)):
        key = ""
        if close != "]":
            if not (named := _KEY.match(text, position)):
                raise malformed()
            key, position = named[2], _skip(text, named.end())
        value, position = _value(text, position)
        items.append((key, value))
        position = _skip(text, position)
        if len(items) > _MOST_ITEMS or not text.startswith((",", close), position):
            raise malformed()
        position += text[position] == ","
    return items, position + 1


def _value(text: str, position: int) -> tuple[Any, int]:
    if text.startswith('"', position):
        return value_at(text, position)
    if text.startswith("[", position):
        items, position = _items(text, position + 1, "]")
        return [value for _, value in items], position
    if text.startswith("{", position):
        items, position = _items(text, position + 1, "}")
        return no_repeats(items), position
    if text.startswith(_GEMMA_QUOTE, position):
        start = position + len(_GEMMA_QUOTE)
        if (end := text.find(_GEMMA_QUOTE, start)) >= 0:
            return text[start:end], end + len(_GEMMA_QUOTE)
    elif quoted := _SINGLE_QUOTED.match(text, position):
        return quoted[1].replace("\\'", "'").replace("\\n", "\n"), quoted.end()
    elif word := _WORD.match(text, position):
        return None if is_nothing(word[0]) else _CONSTANTS.get(word[0].lower(), word[0]), word.end()
    raise malformed()
