"""What Duskfall needs to know about one API. A dialect is pure: it builds and reads JSON."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import inf
from typing import Any, ClassVar

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.caching import style_of
from duskfall.actors.models.messages import Json, Reply, Request, Usage


class Dialect(ABC):
    sdk: ClassVar[str] = "openai"
    path: ClassVar[str]
    """Appended to `base_url`."""
    echoed: ClassVar[tuple[str, ...]] = ()
    """Fields of a reply that only repeat the request, and are not kept."""
    streaming: ClassVar[Json] = {"stream": True}
    """Added to the body of a streamed request."""

    def __init__(self, entrant: Entrant) -> None:
        self.entrant = entrant

    @property
    def base_url(self) -> str:
        return self.entrant.url

    def tool_choice(self, request: Request) -> str | None:
        """In OpenAI's words, or None to leave the field out."""
        choice = self.entrant.tool_choice or first_tool_choice(self.entrant)
        return None if choice == "omit" else choice if request.must_call else "none"

    def summarises(self, reasoners: re.Pattern[str]) -> bool:
        """Whether to ask for a summary where no effort is set. `reasoners` names the models that then reason."""
        return self.entrant.reasoning_summaries and bool(reasoners.search(str(self.entrant.model)))

    def opening(self, cap_field: str, **more: Any) -> Json:
        """The first of the `settings`."""
        temperature = {} if self.entrant.temperature is None else {"temperature": self.entrant.temperature}
        return {"model": self.entrant.model, cap_field: self.entrant.output_cap, **more, **temperature}

    def openai_settings(self, request: Request, tools: list[Json]) -> Json:
        """What both of OpenAI's APIs say of the cache, and then of tools."""
        # Otherwise OpenAI adds a cache mark of its own at the end of the prompt.
        body: Json = {"prompt_cache_options": {"mode": "explicit"}} if style_of(self.entrant) == "gpt" else {}
        if tools:
            body["tools"] = tools
            if choice := self.tool_choice(request):
                body["tool_choice"] = choice
            if self.entrant.single_call:
                body["parallel_tool_calls"] = False
        return body

    @abstractmethod
    def prompt(self, request: Request) -> Json:
        """The part of the body that holds the system prompt and the user message."""

    @abstractmethod
    def settings(self, request: Request) -> Json:
        """The rest of the body, less the entrant's `params`."""

    @abstractmethod
    def assemble(self, events: Sequence[Json]) -> Json:
        """A stream's events as the reply that an unstreamed call gives. Raises ProviderError if it broke off."""

    @abstractmethod
    def usage(self, raw: Json) -> Usage | None:
        """What a reply, or an error in its place, says was used."""

    @abstractmethod
    def read(self, raw: Json) -> Reply:
        """Raises ProviderError if the reply holds an error. A reply of the wrong shape may raise anything."""

    @abstractmethod
    def finish_reason(self, raw: Json) -> str:
        """Why generation ended, in the provider's word, or empty if it does not say."""


def first_tool_choice(entrant: Entrant) -> str:
    """Anthropic's newer models, and any that is thinking, refuse to be forced."""
    return "auto" if entrant.api == "anthropic" else "required"


def count(container: Any, *path: str) -> int:
    """A token count at any depth, or 0 if the server left it out or sent something that is no count."""
    for key in path:
        container = container.get(key) if isinstance(container, dict) else None
    return int(container) if _is_count(container) else 0


def missing_counts(used: Json, input_field: str, output_field: str) -> tuple[str, ...]:
    """The value of `Usage.missing`, given the names that this API has for the two counts."""
    fields = {"input": input_field, "output": output_field}
    return tuple(name for name, field in fields.items() if not _is_count(used.get(field)))


def _is_count(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < inf


def label(container: Json, field: str) -> str | None:
    """A name that a server may report, such as its model or service tier."""
    value = container.get(field)
    return valid_text(value) if value and isinstance(value, str) else None


def valid_text(text: str) -> str:
    """`text` with `?` for any lone surrogate, which JSON can carry but UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def reported_cost(usage: Json) -> float | None:
    """What a router says it billed. With the user's own upstream key, that is its fee plus the upstream bill."""
    parts: list[Any] = [usage.get("cost")]
    if usage.get("is_byok"):
        parts.append((usage.get("cost_details") or {}).get("upstream_inference_cost"))
    return float(sum(parts)) if all(isinstance(part, int | float) and 0 <= part < 1e9 for part in parts) else None
