"""One HTTP exchange with a model. Whatever comes back is scrubbed of the key before anything else sees it."""

import json
import marshal
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from pydantic import SecretStr

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.anthropic import Anthropic
from duskfall.actors.models.chat import Chat
from duskfall.actors.models.clients import LARGEST_REPLY, Client, too_large
from duskfall.actors.models.credentials import Credentials
from duskfall.actors.models.dialect import Dialect, label, valid_text
from duskfall.actors.models.evidence import require_evidence, with_finish
from duskfall.actors.models.faults import ProviderError, classify
from duskfall.actors.models.messages import Json, Reply, Request, Stop, Usage
from duskfall.actors.models.output_cap import HIGH
from duskfall.actors.models.responses import Responses
from duskfall.written_secrets import VARIABLE, each_text, filled

DIALECTS: dict[str, type[Dialect]] = {"chat": Chat, "responses": Responses, "anthropic": Anthropic}

_LONGEST_DETAIL = 600
_PAGE_TIMEOUT_S = 20
_NO_REPLY = "duskfall_no_reply"
_MODELS_OWN: dict[str, Stop] = {"moderated": "refusal", "garbled": "done", "cut_off": "length"}
"""Errors that the same prompt may earn for ever. They stand for the entrant's reply, and are no outage."""


class Body(NamedTuple):
    """A request in the endpoint's dialect. Streaming is how it travels, so it is no part of `digest`."""

    content: bytes
    settings: str
    digest: str
    output_cap: int


Route = Callable[[Body], Awaitable[Any]]
"""Another way for a request to reach the model. It gives the reply's JSON, or raises ProviderError."""


class Endpoint:
    def __init__(self, entrant: Entrant, key: SecretStr | None, variables: Mapping[str, SecretStr] = {}) -> None:
        self.entrant = entrant
        self._key = key.get_secret_value() if key else ""
        self._credentials = Credentials(entrant, self._key, variables)
        self._variables = variables
        address = {"base_url": entrant.base_url and filled(entrant.base_url, variables)}
        self.dialect = DIALECTS[entrant.api](entrant.model_copy(update=address))
        # Sorted, so that the order in which a config lists them does not make it another request.
        self._params = json.loads(json.dumps(entrant.params, sort_keys=True))
        self._last_settings: tuple[tuple[Request, int], str] | None = None

    def encode(self, request: Request, output_cap: int | None = None, batched: bool = False) -> Body:
        output_cap = output_cap or self.entrant.output_cap
        settings = self._settings(request, output_cap)
        content = _joined(settings, json.dumps(self.dialect.prompt(request)))
        digest = blake2b(content.encode(), digest_size=12).hexdigest()
        if self.entrant.stream and not batched:
            streaming = json.dumps(self.dialect.streaming)
            content, settings = _joined(streaming, content), _joined(streaming, settings)
        return Body(self._with_secrets(content, settings).encode(), settings, digest, output_cap)

    def arguments(self, request: Request) -> Json:
        """What `encode` would send unstreamed, as values that the caller may change."""
        settings: Json = marshal.loads(_marshalled(self._settings(request, self.entrant.output_cap)))
        return settings | self.dialect.prompt(request)

    def warm_up(self) -> None:
        """Loads the SDK, so that doing so is not taken for the first call's latency."""
        assert self._client

    async def send(self, body: Body, via: Route | None = None) -> tuple[str, Reply]:
        """The reply as JSON text, and as read. Raises ProviderError."""
        try:
            whole = await (via or self._exchange)(body)
            if isinstance(whole, dict):
                whole = {key: value for key, value in whole.items() if key not in self.dialect.echoed}
            if len(raw := json.dumps(whole)) > LARGEST_REPLY:
                raise too_large()
            raw = self._credentials.scrub_reply(raw)
            reply, reason = self._read(raw, body.output_cap)
            require_evidence(reply, reason)
            return raw, reply
        except ProviderError as error:
            if error.kind in _MODELS_OWN:
                return self.as_reply(self._scrubbed(error), error.kind)
            raise self._scrubbed(error) from None

    def as_reply(self, error: ProviderError, failure: str) -> tuple[str, Reply]:
        """What `send` gives for an error that stands for one of the model's own failures."""
        usage = error.usage or (None if error.maybe_billed else Usage(cost_usd=0.0))
        raw = json.dumps({_NO_REPLY: failure, "detail": error.detail, "usage": usage})
        return raw, self.read(raw)

    async def request(self, method: str, path: str, **body: Any) -> str:
        """The text at another of the API's paths, however long. Raises ProviderError."""
        try:
            page = await self._client.page(method, self.dialect.base_url + path, self.entrant.timeout_s, True, **body)
        except ProviderError as error:
            raise self._scrubbed(error) from None
        return self._credentials.scrub_reply(page)

    async def fetch(self, path: str, body: Json | None = None) -> Json:
        """A page beside the API, in which the server describes itself. It is empty if there is no such page."""
        method, timeout = ("POST", self.entrant.timeout_s) if body else ("GET", _PAGE_TIMEOUT_S)
        url = self.dialect.base_url.removesuffix("/v1") + path
        try:
            page = json.loads(await self._client.page(method, url, timeout, False, json=body))
        except (ProviderError, ValueError, RecursionError):
            return {}
        return page if isinstance(page, dict) else {}

    def read(self, raw: str) -> Reply:
        """A reply that is on record. It was accepted when it came, so it is not asked for evidence again."""
        body = json.loads(raw)
        if not (isinstance(body, dict) and body.get(_NO_REPLY) in _MODELS_OWN):
            return self._read(raw, self.entrant.output_cap)[0]
        usage = body["usage"] and Usage(*body["usage"])
        return Reply(stop=_MODELS_OWN[body[_NO_REPLY]], usage=usage and usage._replace(missing=tuple(usage.missing)))

    def _settings(self, request: Request, output_cap: int) -> str:
        """A fixed list of tools is long, and is the same for call after call."""
        form = Request((), (), tools=request.tools, must_call=request.must_call, schema=request.schema)
        if not self._last_settings or self._last_settings[0] != (form, output_cap):
            settings = type(self.dialect)(self.entrant.capped(output_cap)).settings(form)
            self._last_settings = (form, output_cap), json.dumps(_merged(settings, self._params))
        return self._last_settings[1]

    def _with_secrets(self, content: str, settings: str) -> str:
        """Fills in the variables of `params`, and never one that a prompt names. What is stored keeps their names."""
        if not (self._variables and VARIABLE.search(settings)):
            return content
        sent = each_text(self._params, lambda _, text: filled(text, self._variables))
        return json.dumps(_merged(json.loads(content), sent))

    def _read(self, raw: str, output_cap: int) -> tuple[Reply, str]:
        """The reply, and the provider's reason for ending it."""
        body, usage = json.loads(raw), None
        try:
            if isinstance(body, list) and body[0].get("error"):
                body = body[0]  # as Gemini wraps an error
            usage = self.dialect.usage(body)
            if body.get("error"):
                raise classify(200, body, {})
            reply, reason = self.dialect.read(body), self.dialect.finish_reason(body)
            reply = reply._replace(
                text=valid_text(reply.text),
                reasoning=valid_text(reply.reasoning),
                host=label(body, "provider"),  # a router names the host that served the call
                served_model=label(body, "model"),
            )
            return with_finish(reply, reason, output_cap), reason
        except ProviderError as error:
            error.usage = usage
            raise
        except Exception:
            detail = f"The reply is not in the form of `api: {self.entrant.api}`: {raw}"
            raise ProviderError("transient", detail, maybe_billed=True) from None

    async def close(self) -> None:
        if "_client" in self.__dict__:
            await self._client.close()

    @cached_property
    def _client(self) -> Client:
        return Client(self.dialect, self._credentials.headers)

    async def _exchange(self, body: Body) -> Any:
        # A cap that has had to rise gives the model longer in proportion.
        timeout = self.entrant.timeout_s * (1 if self.entrant.max_output_tokens else max(body.output_cap / HIGH, 1))
        return await self._client.call(body.content, timeout)

    def _scrubbed(self, error: ProviderError) -> ProviderError:
        error.detail = valid_text(self._credentials.scrub_error(error.detail)[:_LONGEST_DETAIL])
        error.args = error.kind, error.detail
        return error


@lru_cache(maxsize=4)
def _marshalled(text: str) -> bytes:
    """JSON in the form from which fresh copies are made fastest."""
    return marshal.dumps(json.loads(text))


def _joined(first: str, second: str) -> str:
    """Two JSON objects as one, without encoding either again."""
    return f"{first[:-1]}, {second[1:]}"


def _merged(base: Json, extra: Json) -> Json:
    """A null takes a field out."""
    merged = dict(base)
    for key, value in extra.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _merged(base[key], value)
        else:
            merged[key] = value
    return merged
