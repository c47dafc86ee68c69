"""A decision's options as tools, or as one JSON schema.

Schemas are strict in OpenAI's sense: every property is required, and an optional one is nullable. They accept
every legal move, and just two illegal ones, which are refused when the reply is read: speech that is blank once
made plain, and a list that names someone twice, since strict mode has no `uniqueItems`.

The exceptions are lists of records, and the fields that the prompts name under `without_enum`. Their values would
run to hundreds, which costs tokens and which some providers refuse. They are plain strings and lists, left empty to
give nothing, and are checked only when the reply is read. A JSON schema for one decision lists them all, and its
tools list those that are required.
"""

from collections.abc import Collection, Mapping
from typing import Any

from duskfall.actors.models.messages import Tool
from duskfall.actors.prompting.templates import Templates
from duskfall.engine import Choice, Choices, Field, Option, Records, Text
from duskfall.engine.speech import CHARACTERS_PER_WORD

REASONING, RATIONALE = "reasoning", "rationale"
ASIDES = frozenset({REASONING, RATIONALE})
"""An aside is a field of an answer that is stored as its reasoning, and is shown to no player."""

_ASIDE_LENGTH = 400
_VALUE_LENGTH = 40


def tools(options: tuple[Option, ...], templates: Templates, aside: str | None, is_fixed: bool) -> tuple[Tool, ...]:
    described, unlisted = templates.source["fields"], templates.source.get("without_enum", ())
    found = []
    for option in options:
        properties = aside_field(aside) | {
            f.name: _field(f, unlisted if is_fixed or f.optional else None, False) for f in option.fields
        }
        for name in properties.keys() & described.keys():
            properties[name]["description"] = described[name]
        found.append(Tool(option.name, templates.source["moves"][option.name], strict(properties)))
    return tuple(found)


def json_schema(options: tuple[Option, ...], templates: Templates, aside: str | None, is_fixed: bool) -> dict[str, Any]:
    """Text is bounded here, because a small model under a grammar may otherwise never close its string.

    Such a model also strays from values that are not listed, so a schema for one decision has room to list them.
    """
    unlisted = templates.source.get("without_enum", ()) if is_fixed else None
    actions = {each.name: {field.name: _field(field, unlisted, True) for field in each.fields} for each in options}
    return choice_of(actions, aside)


def choice_of(actions: Mapping[str, Mapping[str, Any]], aside: str | None) -> dict[str, Any]:
    """Any aside, and then one of these actions with its fields."""
    moves = [strict({"action": {"type": "string", "enum": [name]}, **fields}) for name, fields in actions.items()]
    move = moves[0] if len(moves) == 1 else {"anyOf": moves}
    return strict(aside_field(aside, maxLength=_ASIDE_LENGTH) | {"move": move})


def aside_field(aside: str | None, **bounds: int) -> dict[str, Any]:
    return {aside: {"type": "string", **bounds}} if aside else {}


def _field(field: Field, unlisted: Collection[str] | None, bounded: bool) -> dict[str, Any]:
    """With `unlisted` as None, even the values of records are listed."""
    schema: dict[str, Any]
    if unlisted is not None and not isinstance(field, Text) and (isinstance(field, Records) or field.name in unlisted):
        return without_enum(field, bounded)
    if isinstance(field, Records):
        record = strict({part.name: _field(part, None, bounded) for part in field.fields})
        return {"type": "array", "items": record, "maxItems": field.most} | ({} if field.optional else {"minItems": 1})
    if isinstance(field, Choice):
        schema = {"type": "string", "enum": list(field.values)}
    elif isinstance(field, Choices):
        items = {"type": "string", "enum": list(field.values)}
        schema = {"type": "array", "items": items, "minItems": field.fewest, "maxItems": field.most}
    else:
        bounds = {"minLength": 1, "maxLength": field.max_words * CHARACTERS_PER_WORD}
        schema = {"type": "string"} | (bounds if bounded else {})
    return {"anyOf": [schema, {"type": "null"}]} if field.optional else schema


def without_enum(field: Choice | Choices | Records, bounded: bool) -> dict[str, Any]:
    items: dict[str, Any] = {"type": "string"} | ({"maxLength": _VALUE_LENGTH} if bounded else {})
    if isinstance(field, Choice):
        return items
    if isinstance(field, Records):
        items = strict({part.name: without_enum(part, bounded) for part in field.fields})
    return {"type": "array", "items": items} | ({"maxItems": field.most} if bounded else {})


def strict(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
