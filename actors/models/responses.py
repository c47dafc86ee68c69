"""OpenAI's Responses API, which allows tools together with reasoning. Nothing is stored with the provider."""

import re
from collections.abc import Sequence

from duskfall.actors.models import caching
from duskfall.actors.models.dialect import Dialect, count, label, missing_counts, reported_cost
from duskfall.actors.models.faults import classify, cut_short
from duskfall.actors.models.messages import Json, Reply, Request, Stop, ToolCall, Usage

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_REASONERS = re.compile(r"^(ft:|openai/)?(o\d|gpt-([5-9]|\d\d\b(?!-turbo)))(?!.*chat)")


class Responses(Dialect):
    path = "/responses"
    echoed = ("tools", "text")

    def prompt(self, request: Request) -> Json:
        # This API has no `cache_control`. OpenRouter turns a breakpoint into one on the way to Claude.
        messages = caching.messages(self.entrant, request, "input_text", caching.BREAKPOINT)
        return {"input": messages} | caching.cache_key(self.entrant, request)

    def settings(self, request: Request) -> Json:
        entrant = self.entrant
        body = self.opening("max_output_tokens", store=False)
        if effort := entrant.reasoning_effort:
            summary = {"summary": "auto"} if effort != "none" and entrant.reasoning_summaries else {}
            body["reasoning"] = {"effort": effort} | summary
        elif self.summarises(_REASONERS):
            body["reasoning"] = {"summary": "auto"}
        tools = [{"type": "function", **tool._asdict(), "strict": True} for tool in request.tools]
        body |= self.openai_settings(request, tools)
        if request.schema:
            form = {"type": "json_schema", "name": "answer", "strict": True, "schema": request.schema}
            body["text"] = {"format": form}
        return body

    def assemble(self, events: Sequence[Json]) -> Json:
        items = []
        for event in events:
            kind = event.get("type")
            if kind == "error":
                raise classify(200, event, {})
            if kind == "response.output_item.done":
                items.append(event["item"])
            elif kind in _LAST_EVENTS:
                last: Json = event["response"]
                # Some gateways do not repeat the output in the last event.
                return last | {"output": last.get("output") or items}
        raise cut_short()

    def usage(self, raw: Json) -> Usage | None:
        if not isinstance(used := raw.get("usage"), dict):
            return None
        return Usage(
            input=count(used, "input_tokens"),
            cached=count(used, "input_tokens_details", "cached_tokens"),
            cache_write=count(used, "input_tokens_details", "cache_write_tokens"),
            output=count(used, "output_tokens"),
            reasoning=count(used, "output_tokens_details", "reasoning_tokens"),
            cost_usd=reported_cost(used),
            missing=missing_counts(used, "input_tokens", "output_tokens"),
            service_tier=label(raw, "service_tier"),
        )

    def read(self, raw: Json) -> Reply:
        stop: Stop = "done"
        said, thought, calls = [], [], []
        for item in raw["output"]:
            parts = [*(item.get("summary") or ()), *(item.get("content") or ())]
            if item["type"] == "function_call":
                calls.append(ToolCall(item.get("name"), item.get("arguments")))
            elif item["type"] == "reasoning" or item.get("phase") == "commentary":
                thought += [part.get("text") or "" for part in parts]
            elif item["type"] == "message":
                said += [part.get("text") or "" for part in parts]
            if any(part.get("type") == "refusal" for part in parts):
                stop = "refusal"
        return Reply("".join(said), tuple(calls), "\n\n".join(filter(None, thought)), stop, self.usage(raw))

    def finish_reason(self, raw: Json) -> str:
        status = raw.get("status") or ""
        return str((status == "incomplete" and (raw.get("incomplete_details") or {}).get("reason")) or status)
