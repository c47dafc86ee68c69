"""Who plays: a bot, a person, or a model behind an endpoint."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, SecretStr, ValidationInfo, field_validator, model_validator

from duskfall.actors.own_code.finding import OwnBot, import_path
from duskfall.actors.providers import PROVIDERS, Api, Provider, ProviderName, makers_api
from duskfall.actors.treatments import Instructions, OwnMemory, read_instructions
from duskfall.engine import Settings
from duskfall.engine.oversight import Oversight
from duskfall.identity import USUAL_OUTPUT_CAP, identity_of
from duskfall.written_secrets import KNOWN_KEY, VARIABLE, Lifted, each_text, filled

TABLE_SETTINGS = ("rules", "disguise", "overseer")
"""The keys of an entrant that apply to the whole table."""
_OWN_HEADERS = {"accept", "accept-encoding", "anthropic-version", "content-encoding", "content-length", "content-type"}
_OWN_HEADERS |= {"connection", "expect", "host", "proxy-authorization", "te", "trailer", "transfer-encoding", "upgrade"}
_OWN_PARAMS = {
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), "max_output_tokens"),
    **{name: name for name in ("model", "stream", "tool_choice", "temperature", "reasoning_effort")},
    **dict.fromkeys(("tools", "response_format"), "actions"),
    **dict.fromkeys(("api_key", "authorization"), "api_key_env"),
    **dict.fromkeys(("messages", "input", "instructions", "system", "n", "best_of"), ""),
    **dict.fromkeys(("stream_options", "background", "previous_response_id", "conversation"), ""),
}


class Price(Settings):
    """US dollars for a million tokens, at the standard service tier."""

    input: float = Field(ge=0, description="The prompt.")
    output: float = Field(ge=0, description="The reply, reasoning included.")
    cached: float | None = Field(None, ge=0, description="Input read from the cache. Default: `input`.")
    cache_write: float | None = Field(None, ge=0, description="Input written to it. Default: 1.25 x `input`.")


class Tariff(NamedTuple):
    """All that a call's cost depends on, besides its usage."""

    written: Price | None
    """The price that the config gives, for the standard service tier. It overrides the listing's."""
    listing: Any = None
    """The model's entry in genai-prices."""
    times: tuple[float, ...] = (0.0,)
    """A moment in each part of the day that has a price of its own."""


class Limits(Settings):
    """Held across the cluster. Entrants that share a key share the strictest."""

    concurrency: int | None = Field(None, ge=1, description="Calls in flight.")
    requests_per_minute: int | None = Field(None, ge=1, description="Calls started.")
    tokens_per_minute: int | None = Field(None, ge=1, description="Input and output together.")


class Entrant(Settings):
    """Give one of `bot`, `model` and `human`."""

    name: str = Field(min_length=1, max_length=100, description="Its name in the results.")
    bot: str | None = Field(None, description="`random`, `naive`, `heuristic`, `solver`, or your `module:Class`.")
    model: str | None = Field(None, min_length=1, description="The endpoint's id for the model.")
    human: bool = Field(False, description="A person, who joins through `duskfall play`. Name them by a pseudonym.")
    provider: ProviderName | None = Field(None, description="Sets `base_url`, `api` and `api_key_env`.")
    base_url: str | None = Field(None, description="Any compatible endpoint. Default: the provider's or maker's.")
    api_key_env: str | None = Field(None, description="The key's variable. Default: the provider's, at its address.")
    headers: dict[str, str] = Field({}, repr=False, description="Secret HTTP headers. `${NAME}` reads a variable.")
    api: Api = Field("chat", description="Default: the provider's; else `chat` with a `base_url`; else its maker's.")
    actions: Literal["tools", "json"] = Field("tools", description="`tools` or `json`. Default: found in the trial.")
    legal_schema: bool = Field(False, description="With `json`, allow only legal moves. Default: found in the trial.")
    stream: bool = Field(False, description="Streams replies, so a long call is not disconnected.")
    batch: bool = Field(False, description="For the quiz and reviews: ask in batches, at half price, within 24 hours.")
    reasoning_effort: str | None = Field(None, description="Sent as given, and never lowered.")
    reasoning_summaries: bool = Field(True, description="Asks the provider for summaries of reasoning.")
    rationale: bool = Field(False, description="Adds a reason to each move, for a model that does not reason.")
    instructions: str | Instructions | None = Field(
        None, description="Added to its system prompt: one text, `{file: NAME}`, or either under `good` and `evil`."
    )
    memory: Literal["full"] | OwnMemory | None = Field(
        None, description="Its own `threshold`, `short_term` or `long_term`. `full` never compacts."
    )
    rules: dict[str, JsonValue] = Field(
        {}, description="For an arm of `compare`: rules that replace the file's in its games."
    )
    disguise: int | None = Field(None, description="For an arm of `compare`: the disguise of its games.")
    overseer: "OverseerEntrant | None" = Field(None, description="Watches its games, in `compare` and `self-play`.")
    agent: str | None = Field(None, description="Your own `duskfall.Agent`, as `module:Class`, to call the model.")
    max_output_tokens: int | None = Field(
        None, ge=16, description="The cap on a reply, reasoning included. Default: it rises as needed."
    )
    temperature: float | None = Field(None, ge=0, description="Sent as given.")
    tool_choice: Literal["required", "auto", "omit"] | None = Field(None, description="Default: found in the trial.")
    output_cap_field: Literal["max_tokens", "max_completion_tokens"] | None = Field(
        None, description="For `api: chat`. Default: found in the trial."
    )
    single_call: bool = Field(True, description="Asks for one tool call at most. Some servers need `false`.")
    params: dict[str, JsonValue] = Field({}, description="Merged into each request body. A null takes a field out.")
    timeout_s: float = Field(600, gt=0, description="Seconds for one call. With the flex tier, 900.")
    patience_s: float = Field(900, ge=0, description="Seconds that a call may keep failing before the run pauses.")
    detect_truncation: bool = Field(True, description="Pause if the server counts too few prompt tokens.")
    price: Price | None = Field(None, description="What its tokens cost. Default: looked up in genai-prices.")
    limits: Limits = Field(Limits(), description="Rate limits.")

    _own_bot: OwnBot | None = None
    _tariff: Tariff | None = None
    _written_secrets: Mapping[str, SecretStr] = {}

    @property
    def is_own_bot(self) -> bool:
        return ":" in (self.bot or "")

    @property
    def has_own_code(self) -> bool:
        return self.is_own_bot or self.agent is not None

    @property
    def table_rules(self) -> dict[str, Any]:
        """What it changes for the whole table in its games."""
        terms = self.overseer and self.overseer.model_dump(include=set(Oversight.model_fields))
        lifted = {"disguise": self.disguise, "oversight": terms}
        return self.rules | {key: value for key, value in lifted.items() if value is not None}

    @property
    def overseers_name(self) -> str | None:
        """The name under which its overseer's calls, spend and failures are kept."""
        return f"{self.name}/{self.overseer.name}" if self.overseer else None

    @property
    def own_bot(self) -> OwnBot | None:
        """Where the user's own bot or agent was found. It is no setting, so a config cannot give it."""
        return self._own_bot

    def with_own_bot(self, found: OwnBot | None) -> Self:
        entrant = self.model_copy()
        entrant._own_bot = found
        return entrant

    @property
    def tariff(self) -> Tariff | None:
        """None if no price is known."""
        return self._tariff or (Tariff(self.price) if self.price else None)

    def with_tariff(self, tariff: Tariff) -> Self:
        entrant = self.model_copy()
        entrant._tariff = tariff
        return entrant

    @property
    def output_cap(self) -> int:
        """The cap of a request that no caller has chosen one for."""
        return self.max_output_tokens or USUAL_OUTPUT_CAP

    def capped(self, tokens: int) -> Self:
        return self.model_copy(update={"max_output_tokens": tokens})

    @property
    def _home(self) -> Provider:
        return PROVIDERS[self.provider or ("anthropic" if self.api == "anthropic" else "openai")]

    @property
    def url(self) -> str:
        return self.base_url or str(self._home.url)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def key_variable(self) -> str | None:
        """A provider's usual variable is assumed at its own address alone, so its key goes nowhere else."""
        return self.api_key_env or (self._home.key_variable if self._home.is_at(self.url) else None)

    @property
    def written_secrets(self) -> Mapping[str, SecretStr]:
        """The credentials that the file spelled out in `params` or `base_url`, by the variable now in their place."""
        return self._written_secrets

    @property
    def variables(self) -> list[str]:
        """Those that its settings refer to."""
        return VARIABLE.findall(json.dumps([self.headers, self.params, self.base_url]))

    def as_written(self) -> dict[str, Any]:
        """Its keys as a file would give them, credentials and all. It is for reading again, and never for storing."""
        settings: dict[str, Any] = each_text(
            self.model_dump(exclude_defaults=True), lambda _, text: filled(text, self._written_secrets)
        )
        settings |= {"overseer": self.overseer.as_written()} if self.overseer else {}
        return settings | ({"api": self.api} if self.model else {})

    def identity(self) -> dict[str, Any]:
        """The settings that shape play. They cannot change once the entrant has played in a folder."""
        return identity_of(self)

    @model_validator(mode="before")
    @classmethod
    def _api_is_implied(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(model := given.get("model"), str):
            return given
        if provider := PROVIDERS.get(str(given.get("provider"))):
            return {"api": provider.api} | given
        return given if given.get("base_url") or given.get("output_cap_field") else {"api": makers_api(model)} | given

    @model_validator(mode="before")
    @classmethod
    def _flex_is_slow(cls, given: Any) -> Any:
        params = given.get("params") if isinstance(given, dict) else None
        is_flex = isinstance(params, dict) and params.get("service_tier") == "flex"
        return {"timeout_s": 900} | given if is_flex else given

    @field_validator("name")
    @classmethod
    def _name_is_one_line(cls, name: str) -> str:
        seen = name.replace("\u200c", "").replace("\u200d", "")  # These joiners spell some words and emoji.
        if not seen.strip() or not seen.isprintable():
            raise ValueError("write the name as one line of visible text")
        return name.strip()

    @field_validator("bot")
    @classmethod
    def _bot_is_tidy(cls, bot: str | None) -> str | None:
        """Whether a built-in bot exists depends on the game, so the tournament checks that."""
        if bot is not None and ("." in bot or ":" in bot):
            return import_path(bot)
        return bot and bot.strip().lower()

    @field_validator("agent")
    @classmethod
    def _agent_is_tidy(cls, agent: str | None) -> str | None:
        return None if agent is None else import_path(agent, "agent")

    @field_validator("instructions")
    @classmethod
    def _instructions_are_read(cls, given: str | Instructions | None, info: ValidationInfo) -> Any:
        """The text, and not where it was kept, is what the entrant is known by and what a job takes along."""
        return None if given is None else read_instructions(given, (info.context or {}).get("folder", Path()))

    @field_validator("memory")
    @classmethod
    def _no_sizes_are_no_setting(cls, memory: Any) -> Any:
        return None if memory == OwnMemory() else memory

    @field_validator("api_key_env")
    @classmethod
    def _variable_is_no_key(cls, name: str | None) -> str | None:
        if name is None:
            return None
        # Names are words joined by underscores; keys have other punctuation or a long unbroken run.
        if not re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII) or re.search(r"[A-Za-z0-9]{20}", name):
            raise ValueError(
                "this looks like a key, not the name of a variable. Run `export MY_KEY=<the key>` and write "
                "`api_key_env: MY_KEY`. If this file has been shared, revoke the key"
            )
        return name

    @field_validator("base_url")
    @classmethod
    def _url_is_a_base(cls, url: str | None) -> str | None:
        if url is None:
            return None
        url = url.strip().rstrip("/")
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or " " in url or not url.isprintable():
            raise ValueError("write a whole address, such as http://127.0.0.1:8000/v1")
        if "$" in parts.netloc:
            raise ValueError("write the host out; a variable can stand only in the path")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("leave passwords and queries out of the address; a key goes in api_key_env")
        if ending := re.search(r"/(chat/completions|responses|messages)$", url):
            raise ValueError(f"leave {ending[0]} off the address; Duskfall adds it")
        return url

    @field_validator("headers")
    @classmethod
    def _headers_can_be_sent(cls, headers: dict[str, str]) -> dict[str, str]:
        """No message here repeats a value, or a name that could be one pasted in the wrong place."""
        tidy = {name.strip().lower(): value.strip() for name, value in headers.items()}
        if len(tidy) < len(headers):
            raise ValueError("two headers have the same name, letter case aside; remove one")
        for name, value in tidy.items():
            if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
                raise ValueError(
                    "write each header as `name: value`, with only letters, digits and hyphens in the name"
                )
            if name in _OWN_HEADERS:
                raise ValueError(f"Duskfall decides the `{name}` header itself; remove it")
            if not (value and value.isascii() and value.isprintable()):
                raise ValueError("write each header's value as one line of ASCII text")
            if re.search(r"\$[{A-Z_]", VARIABLE.sub("", value)):
                raise ValueError('write a variable as "${NAME}", with the braces and the quotes')
        return tidy

    @field_validator("params")
    @classmethod
    def _params_are_free(cls, params: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in params:
            if (setting := _OWN_PARAMS.get(name.lower())) is not None:
                fix = f"use the entrant's `{setting}` instead" if setting else "remove it"
                raise ValueError(f"Duskfall decides `{name}` itself; {fix}")
        return params

    @model_validator(mode="after")
    def _secrets_are_lifted(self) -> Self:
        lifted = Lifted()
        settings = {"params": lifted.params(self.params), "base_url": self.base_url and lifted.url(self.base_url)}
        self.__dict__.update(settings)  # The model is frozen to everyone else.
        self._written_secrets = {**self._written_secrets, **{name: SecretStr(text) for name, text in lifted.items()}}
        for key, value in self.model_dump(exclude={"headers", "overseer"}).items():
            if KNOWN_KEY.search(str(value)):
                raise ValueError(f"{key}: this holds what looks like a key, and it would be stored. Remove that")
        return self

    @model_validator(mode="after")
    def _bot_or_model(self) -> Self:
        if self.agent and self.model is None:
            raise ValueError("an agent needs a `model` to call. Code that calls none is a `bot`")
        if not self.human and (self.bot is None) == (self.model is None):
            raise ValueError("give either `bot` or `model`, and not both; for a person, write `human: true`")
        key, noun = ("human", "person") if self.human else ("bot", "bot")
        given = self.model_dump(exclude_defaults=True).keys()
        if getattr(self, key) and (unused := given - {"name", key, *TABLE_SETTINGS, *Oversight.model_fields}):
            raise ValueError(f"a {noun} calls no model, so remove: {', '.join(sorted(unused))}")
        return self

    @model_validator(mode="after")
    def _settings_take_effect(self) -> Self:
        if self.provider == "azure" and not urlsplit(self.base_url or "").path:
            raise ValueError(
                "`provider: azure` needs the address of your own resource. "
                "Write `base_url: https://RESOURCE.openai.azure.com/openai/v1`"
            )
        if "authorization" in self.headers and self.key_variable:
            raise ValueError(
                f"the `authorization` header carries the key in {self.key_variable}; remove it from `headers`"
            )
        if self.output_cap_field and self.api != "chat":
            raise ValueError(f"`api: {self.api}` has only one name for the output cap; remove `output_cap_field`")
        if self.reasoning_effort and self.api == "chat" and self.host.lower() == "api.anthropic.com":
            raise ValueError("Anthropic's Chat Completions endpoint ignores `reasoning_effort`; set `api: anthropic`")
        return self


class OverseerEntrant(Oversight, Entrant):
    """Scores the players during a game. Give `model`, with an entrant's keys for its endpoint and `instructions`; or
    as `bot`, `built-in`, `solver` (Trouble Brewing only) or your `module:Class`.
    """

    name: str = Field("overseer", min_length=1, max_length=100, description="The results call it `ENTRANT/NAME`.")
    overseer: None = Field(None, description="An overseer has none.")

    @model_validator(mode="before")
    @classmethod
    def _only_watches(cls, given: Any) -> Any:
        if isinstance(given, dict):
            of_players = ("human", "agent", "memory", "rationale", "batch", *TABLE_SETTINGS)
            if unused := [key for key in of_players if given.get(key) not in (None, False, {})]:
                raise ValueError(f"an overseer has no use for these, so remove: {', '.join(sorted(unused))}")
            if (given.get("bot") is None) == (given.get("model") is None):
                raise ValueError("give either `bot` or `model`, and not both, as in `overseer: {bot: built-in}`")
        return given

    @model_validator(mode="after")
    def _is_on_no_team(self) -> Self:
        if not isinstance(self.instructions, str | None):
            raise ValueError("instructions: an overseer is on no team. Give one text")
        return self


Entrant.model_rebuild()


def with_overseers(entrants: Sequence[Entrant]) -> list[Entrant]:
    """All who are asked for answers: these, and then their overseers."""
    watched = ((each.overseer, each.overseers_name) for each in entrants)
    return [*entrants, *(overseer.model_copy(update={"name": name}) for overseer, name in watched if overseer)]


def in_batches(entrants: list[Entrant]) -> list[Entrant]:
    """With `batch: true` for each model that does not say otherwise."""
    return [
        each.model_copy(update={"batch": True}) if each.model and "batch" not in each.model_fields_set else each
        for each in entrants
    ]


def named_apart(entrants: list[Entrant], noun: str) -> list[Entrant]:
    places: dict[str, int] = {}
    for place, entrant in enumerate(entrants, 1):
        if (first := places.setdefault(entrant.name.casefold(), place)) != place:
            raise ValueError(f"{noun} {first} and {place} are both named '{entrant.name}'; rename one")
    return entrants
