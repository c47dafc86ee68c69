"""Prompts and moves in the chat form that training libraries read, whichever API they were sent through."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.endpoint import DIALECTS
from duskfall.actors.models.messages import Json, ModelFailure, Request, Tool
from duskfall.actors.prompting.calls import parsed_call, unswallowed, written_calls
from duskfall.actors.prompting.markup import AROUND_JSON, split_thoughts
from duskfall.actors.prompting.schemas import ASIDES
from duskfall.engine import Action
from duskfall.errors import InputError

_LATER_ROLES = {"\n[assistant]": "assistant", "\n[user]": "user"}
"""The pieces that head an agent's later messages, as `Request.dialogue` stores them."""


class Prompt(NamedTuple):
    """A request for a move. It offers either tools or a JSON schema."""

    messages: list[Json]
    tools: Sequence[Tool]
    schema: Json | None

    @classmethod
    def of(cls, request: Request) -> Self:
        return cls(_messages(request.system, request.dialogue), request.tools, request.schema)

    @classmethod
    def sent(cls, call: Mapping[str, Any], texts: Mapping[int, str], game_id: str) -> Self:
        """The prompt of a row of `calls`. Of the rest of the request, it takes only the tools and the schema."""
        try:
            system, dialogue = ([texts[piece] for piece in call[part]] for part in ("system_texts", "user_texts"))
            return cls(_messages(system, dialogue), *_offer(texts[call["request_text"]]))
        except KeyError:
            raise InputError(f"Game {game_id} lacks a piece of a prompt. Restore texts/ from a copy.") from None

    def columns(self) -> Json:
        tools = [{"type": "function", "function": tool._asdict()} for tool in self.tools]
        return {"prompt": self.messages, "tools": tools, "schema": json.dumps(self.schema) if self.schema else ""}

    def completion(self, move: Action, reply: str | None = None) -> list[Json]:
        """The move, with every field that the prompt requires. Any aside is the one in `reply`, or else empty."""
        if self.schema:
            moves = self.schema["properties"]["move"]
            [form] = (m for m in moves.get("anyOf", [moves]) if m["properties"]["action"]["enum"] == [move.name])
            answer = _aside(self.schema, move, reply) | {"move": _filled(form, {"action": move.name, **move.args})}
            return [{"role": "assistant", "content": json.dumps(answer, ensure_ascii=False)}]
        [form] = (tool.parameters for tool in self.tools if tool.name == move.name)
        call = {"name": move.name, "arguments": _filled(form, {**_aside(form, move, reply), **move.args})}
        return [{"role": "assistant", "content": "", "tool_calls": [{"type": "function", "function": call}]}]


def _messages(system: Sequence[str], dialogue: Sequence[str]) -> list[Json]:
    messages: list[tuple[str, list[str]]] = [("system", [*system]), ("user", [])]
    for piece in dialogue:
        if piece in _LATER_ROLES:
            messages.append((_LATER_ROLES[piece], []))
        else:
            messages[-1][1].append(piece)
    return [{"role": role, "content": "\n".join(pieces)} for role, pieces in messages]


@lru_cache(maxsize=64)
def _offer(request: str) -> tuple[list[Tool], Json | None]:
    """The tools and the schema of a stored request, from wherever its API keeps them."""
    body = json.loads(request)
    functions = (tool.get("function", tool) for tool in body.get("tools") or ())
    tools = [Tool(f["name"], f["description"], f.get("parameters") or f["input_schema"]) for f in functions]
    places = (("response_format", "json_schema"), ("text", "format"), ("output_config", "format"))
    schemas = (((body.get(outer) or {}).get(inner) or {}).get("schema") for outer, inner in places)
    return tools, next(filter(None, schemas), None)


def _filled(schema: Json, value: Any) -> Any:
    """`value` with just the schema's fields. One that a stored move leaves out gets the value that says nothing."""
    if "anyOf" in schema:
        return value
    if schema["type"] == "object":
        given = _with_listed_claim(value) if "claims" in schema["properties"] else value
        return {name: _filled(field, given.get(name)) for name, field in schema["properties"].items()}
    if schema["type"] == "array":
        return [_filled(schema["items"], item) for item in value or ()]
    return value or ""


def _with_listed_claim(args: Json) -> Json:
    """A bot may give a report in the `claim_` fields, where a prompt offers only the list `claims`."""
    report = {part: args[f"claim_{part}"] for part in ("night", "players", "result") if f"claim_{part}" in args}
    return args | {"claims": [report, *args.get("claims", ())]} if report else args


def _aside(form: Json, move: Action, reply: str | None) -> Json:
    """The private field that the form starts with, if it has one."""
    asked = {name: field for name, field in form["properties"].items() if name in ASIDES and name not in move.args}
    written = _written_fields(reply, move.name) if asked and reply else {}
    texts = {name: text if isinstance(text := written.get(name), str) else "" for name in asked}
    # A reply can spell out half of a surrogate pair, which no loader reads.
    return {
        name: text[: asked[name].get("maxLength")].encode(errors="replace").decode() for name, text in texts.items()
    }


def _written_fields(stored: str, move: str) -> Json:
    """The fields as the model wrote them. `calls.reasoning` will not do, since it also holds the provider's summary."""
    raw = json.loads(stored)
    api = "chat" if "choices" in raw else "responses" if "output" in raw else "anthropic"
    reply = DIALECTS[api](Entrant.model_construct(name="")).read(raw)
    try:
        calls = [parsed_call(*call) for call in reply.calls]
        calls = calls or written_calls(split_thoughts(reply.text, AROUND_JSON)[0], (move,))
        return unswallowed(calls[0][1]) if calls else {}
    except ModelFailure:  # An earlier release accepted a reply that this one would not.
        return {}
