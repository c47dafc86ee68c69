"""Reads JSON and values as models write them: in any letter case, spacing or JSON type, and with raw new lines."""

import json
import re
from typing import Any

from duskfall.actors.models.messages import ModelFailure
from duskfall.engine import Choice, Field, Records, Text
from duskfall.engine.phrases import phrase

OBJECT_START = r'\{\s*"'
_LONGEST_VALUE = 200


def broken() -> ModelFailure:
    return ModelFailure("unparseable", phrase("broken_json"))


def no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {key.strip().lower(): value for key, value in pairs}
    if any(found[key.strip().lower()] != value for key, value in pairs):
        raise ModelFailure("unparseable", phrase("repeated_field"))
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=no_repeats, strict=False)


def parse(text: str) -> Any:
    """The value that `text` holds as JSON; otherwise `text` itself."""
    try:
        return _DECODER.decode(text)
    except ValueError:
        return text


def value_at(text: str, start: int) -> tuple[Any, int]:
    """The JSON value that begins at `start`, and where it ends."""
    try:
        return _DECODER.raw_decode(text, start)
    except ValueError:
        raise broken() from None


def is_nothing(value: object) -> bool:
    return _folded(value) in ("", "null", "none", "n/a", "[]") if isinstance(value, str) else value in (None, [])


def respelled(value: Any, field: Field) -> Any:
    if isinstance(value, str) and value.startswith(("[", "{")):
        value = parse(value)  # some servers' tool parsers leave a list as its JSON
    items = value if isinstance(value, list) else [value]
    if isinstance(field, Records):
        return [_record(item, field) for item in items[: field.most]] + items[field.most :]
    if isinstance(field, Text) or len(items) > len(field.values):
        return value
    items = [spelled(item, field.values) for item in items]
    return items[0] if isinstance(field, Choice) and len(items) == 1 else items


def _record(item: Any, field: Records) -> Any:
    if not isinstance(item, dict):
        return item
    given = {key: value for key, value in item.items() if not is_nothing(value)}
    return given | {part.name: respelled(given[part.name], part) for part in field.fields if part.name in given}


def spelled(value: Any, valid: tuple[str, ...]) -> Any:
    """The valid value that `value` is, but for case, spacing or JSON type; otherwise `value` itself."""
    if isinstance(value, bool):
        value = "yes" if value else "no"
    elif isinstance(value, int | float):
        value = repr(value).removesuffix(".0")
    if not isinstance(value, str) or value in valid:
        return value
    return next((candidate for candidate in valid if _folded(candidate) == _folded(value)), value)


def _folded(text: str) -> str:
    if len(text) > _LONGEST_VALUE:
        return text
    return re.sub(r"(?<=[^\W\d_])[ _-](?=[^\W\d_])", "", text.strip().rstrip(".").casefold())
