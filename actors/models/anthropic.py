"""Anthropic's Messages API, with prompt caching and thinking."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from duskfall.actors.models import caching
from duskfall.actors.models.dialect import Dialect, count, label, missing_counts, reported_cost
from duskfall.actors.models.faults import cut_short
from duskfall.actors.models.messages import Json, Reply, Request, ToolCall, Usage

_SUMMARISED = {"type": "adaptive", "display": "summarized"}
_UNSUPPORTED = ("minLength", "maxLength", "maxItems")
_REASONERS = re.compile(r"claude-[a-z]+-([5-9]|\d\d)\b")
"""From the fifth generation, Claude thinks unless told not to, and shows none of it unless asked."""


class Anthropic(Dialect):
    sdk = "anthropic"
    path = "/v1/messages"

    @property
    def base_url(self) -> str:
        return self.entrant.url.removesuffix("/v1")

    def prompt(self, request: Request) -> Json:
        system, user = caching.marked(request, "claude", "text", caching.CACHE_CONTROL)
        return {"system": system, "messages": [{"role": "user", "content": user}, *request.later_messages()]}

    def settings(self, request: Request) -> Json:
        entrant = self.entrant
        body = self.opening("max_tokens")
        if entrant.reasoning_effort == "none":
            body["thinking"] = {"type": "disabled"}
        elif entrant.reasoning_effort:
            body["thinking"] = _SUMMARISED if entrant.reasoning_summaries else {"type": "adaptive"}
            body["output_config"] = {"effort": entrant.reasoning_effort}
        elif self.summarises(_REASONERS) and "thinking" not in entrant.params:
            body["thinking"] = _SUMMARISED
        if request.tools:
            # Not strict: that compiles a grammar for each new list of legal moves, and refuses a complex one.
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in request.tools
            ]
            if choice := self.tool_choice(request):
                body["tool_choice"] = {"type": "any" if choice == "required" else choice}
                if entrant.single_call and choice != "none":
                    body["tool_choice"]["disable_parallel_tool_use"] = True
        if request.schema:
            form = {"type": "json_schema", "schema": _unbounded(request.schema)}
            body.setdefault("output_config", {})["format"] = form
        return body

    def assemble(self, events: Sequence[Json]) -> Json:
        raw: Json = {}
        blocks: dict[int, Json] = {}
        for event in events:
            match event.get("type"):
                case "message_start":
                    raw = event["message"]
                    # This count is a placeholder. The true one comes with the stop reason, or not at all.
                    (raw.get("usage") or {}).pop("output_tokens", None)
                case "content_block_start":
                    blocks[event["index"]] = event["content_block"]
                case "content_block_delta":
                    block = blocks[event["index"]]
                    for field in event["delta"].keys() & {"text", "thinking", "signature", "partial_json"}:
                        block[field] = (block.get(field) or "") + event["delta"][field]
                case "message_delta":
                    totals = {key: value for key, value in (event.get("usage") or {}).items() if value is not None}
                    raw |= event["delta"] | {"usage": (raw.get("usage") or {}) | totals}
        if not raw.get("stop_reason"):
            raise cut_short()
        for block in blocks.values():
            if arguments := block.pop("partial_json", None):
                block["input"] = arguments
                with suppress(ValueError, RecursionError):  # broken arguments are the model's fault, and stay text
                    block["input"] = json.loads(arguments)
        return raw | {"content": list(blocks.values())}

    def usage(self, raw: Json) -> Usage | None:
        if not isinstance(used := raw.get("usage"), dict):
            return None
        cached, written = count(used, "cache_read_input_tokens"), count(used, "cache_creation_input_tokens")
        missing = missing_counts(used, "input_tokens", "output_tokens")
        return Usage(
            input=0 if "input" in missing else count(used, "input_tokens") + cached + written,
            cached=cached,
            cache_write=written,
            output=count(used, "output_tokens"),
            reasoning=count(used, "output_tokens_details", "thinking_tokens"),
            cost_usd=reported_cost(used),
            missing=missing,
            service_tier=label(used, "speed"),  # which sets the price here, in place of a tier
        )

    def read(self, raw: Json) -> Reply:
        blocks = raw["content"]
        thoughts = "\n\n".join(filter(None, (block.get("thinking") for block in blocks)))
        return Reply(
            text="".join(block["text"] for block in blocks if block["type"] == "text"),
            calls=tuple(ToolCall(b.get("name"), b.get("input")) for b in blocks if b["type"] == "tool_use"),
            reasoning=thoughts,
            usage=self.usage(raw),
        )

    def finish_reason(self, raw: Json) -> str:
        return str(raw.get("stop_reason") or "")


def _unbounded(schema: Json) -> Json:
    """The schema less the bounds that Anthropic refuses. The prompt states them, and the reply is checked."""
    kept = {key: value for key, value in schema.items() if key not in _UNSUPPORTED}
    if "minItems" in kept:
        kept["minItems"] = min(kept["minItems"], 1)
    if "items" in kept:
        kept["items"] = _unbounded(kept["items"])
    if "anyOf" in kept:
        kept["anyOf"] = [_unbounded(form) for form in kept["anyOf"]]
    if "properties" in kept:
        kept["properties"] = {name: _unbounded(field) for name, field in kept["properties"].items()}
    return kept
