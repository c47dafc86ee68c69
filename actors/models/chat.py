"""Chat Completions, as OpenAI and the many servers that imitate it speak it."""

import json
import re
from collections.abc import Sequence
from typing import Any, ClassVar

from duskfall.actors.models import caching
from duskfall.actors.models.dialect import Dialect, count, label, missing_counts, reported_cost
from duskfall.actors.models.faults import classify, cut_short, finish_meaning
from duskfall.actors.models.messages import Json, Reply, Request, ToolCall, Usage

_TEXT_FIELDS = ("content", "refusal", "reasoning", "reasoning_content")
_REASONERS = re.compile(r"^(models/)?gemini-(?!1\.|2\.0)")
"""Other servers send their reasoning unasked, or not at all. Gemini puts its summary in the text, between tags."""


class Chat(Dialect):
    path = "/chat/completions"
    streaming: ClassVar[Json] = {"stream": True, "stream_options": {"include_usage": True}}

    def prompt(self, request: Request) -> Json:
        messages = caching.messages(self.entrant, request, "text", caching.CACHE_CONTROL)
        return {"messages": messages} | caching.cache_key(self.entrant, request)

    def settings(self, request: Request) -> Json:
        entrant = self.entrant
        body = self.opening(entrant.output_cap_field or "max_tokens")
        if entrant.reasoning_effort:
            body["reasoning_effort"] = entrant.reasoning_effort
        elif self.summarises(_REASONERS):  # Gemini refuses this together with an effort
            body["extra_body"] = {"google": {"thinking_config": {"include_thoughts": True}}}
        tools = [{"type": "function", "function": {**tool._asdict(), "strict": True}} for tool in request.tools]
        body |= self.openai_settings(request, tools)
        if request.schema:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def assemble(self, events: Sequence[Json]) -> Json:
        raw: Json = {}
        choice: Json = {}
        texts: dict[str, list[str]] = {}
        calls: list[Json] = []
        for event in events:
            raw |= {key: value for key, value in event.items() if value is not None}
            for part in event.get("choices") or ():
                delta = part.get("delta") or {}
                choice |= {key: value for key, value in part.items() if key != "delta" and value is not None}
                for field in _TEXT_FIELDS:
                    if delta.get(field):
                        texts.setdefault(field, []).append(_text(delta[field]))
                if thought := _thinking(delta.get("content")):
                    texts.setdefault("reasoning", []).append(thought)
                for piece in delta.get("tool_calls") or ():
                    _extend(calls, piece)
        if not (choice.get("finish_reason") or (events and _closes_a_stream(events[-1]))):
            raise cut_short()
        message = {"role": "assistant", "tool_calls": calls} | {k: "".join(v) for k, v in texts.items()}
        return raw | {"choices": [choice | {"message": message}]}

    def usage(self, raw: Json) -> Usage | None:
        if not isinstance(used := raw.get("usage"), dict):
            return None
        sent, written = count(used, "prompt_tokens"), count(used, "completion_tokens")
        missing = missing_counts(used, "prompt_tokens", "completion_tokens")
        # Gemini leaves thinking out of the completion count, but not out of the total.
        uncounted = 0 if missing else max(count(used, "total_tokens") - sent - written, 0)
        return Usage(
            input=sent,
            cached=count(used, "prompt_tokens_details", "cached_tokens") or count(used, "prompt_cache_hit_tokens"),
            cache_write=count(used, "prompt_tokens_details", "cache_write_tokens"),
            output=written + uncounted,
            reasoning=count(used, "completion_tokens_details", "reasoning_tokens") or uncounted,
            cost_usd=reported_cost(used),
            missing=missing,
            service_tier=label(raw, "service_tier"),
        )

    def read(self, raw: Json) -> Reply:
        choice = raw["choices"][0]
        if choice.get("error") and finish_meaning(self.finish_reason(raw)) != "garbled":
            raise classify(200, choice, {})
        message = choice.get("message") or {}
        functions = (call.get("function") or {} for call in message.get("tool_calls") or ())
        return Reply(
            text=_text(message.get("content")),
            calls=tuple(ToolCall(function.get("name"), function.get("arguments")) for function in functions),
            reasoning=_text(message.get("reasoning") or message.get("reasoning_content"))
            or _thinking(message.get("content")),
            stop="refusal" if message.get("refusal") else "done",
            usage=self.usage(raw),
        )

    def finish_reason(self, raw: Json) -> str:
        """OpenRouter may say `stop` or `error` where the host behind it gave a more telling reason."""
        choice = raw["choices"][0]
        native = str(choice.get("native_finish_reason") or "")
        return str(choice.get("finish_reason") or "") if finish_meaning(native) in ("done", "unknown") else native


def _closes_a_stream(event: Json) -> bool:
    """Whether this is the usage that follows a whole reply. Some servers send it and never a `finish_reason`."""
    return bool(event.get("usage")) and not event.get("choices")


def _thinking(content: Any) -> str:
    """Mistral gives its thinking as parts of the content."""
    parts = content if isinstance(content, list) else ()
    return "".join(_text(part.get("thinking")) for part in parts if part.get("type") == "thinking")


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _extend(calls: list[Json], piece: Json) -> None:
    """Adds a streamed piece to its call. Gemini gives no `index`, or the same one to every call."""
    function, index = piece.get("function") or {}, piece.get("index")
    call = next((call for call in reversed(calls) if index in (None, call.get("index"))), None)
    if call is None or (function.get("name") and (index is None or piece.get("id") not in (None, call.get("id")))):
        calls.append(call := {"function": {"name": "", "arguments": ""}})
    call |= {key: value for key, value in piece.items() if key != "function" and value is not None}
    call["function"]["name"] = function.get("name") or call["function"]["name"]
    arguments = function.get("arguments") or ""
    call["function"]["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
