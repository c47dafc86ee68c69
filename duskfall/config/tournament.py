"""The tournament file."""

import math
import os
from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from itertools import combinations, islice
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from pydantic import (
    BaseModel,
    Field,
    ModelWrapValidatorHandler,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from duskfall.actors.entrants import Entrant, OverseerEntrant, in_batches, named_apart, with_overseers
from duskfall.actors.own_code.finding import OwnBot
from duskfall.actors.players.agent import Agent
from duskfall.actors.protocol import MemorySizes, Protocol, ToolList
from duskfall.analysis.ratings.anchors import read_anchor
from duskfall.config import named_files, userfile
from duskfall.config.arms import check_overseer, checked_arm
from duskfall.config.budget import DEFAULT_BUDGET, Budget
from duskfall.config.deals import is_ever_dealt, pinned_roles, shared_seeds
from duskfall.config.schedule import Schedule
from duskfall.engine import Settings
from duskfall.engine.bot import Bot
from duskfall.engine.editions import EDITIONS, NEWEST, is_retired, overlaid
from duskfall.engine.game import added_setting
from duskfall.engine.overseers import Overseer
from duskfall.engine.oversight import oversight_of
from duskfall.engine.registry import DEFAULT_GAME, GAMES
from duskfall.errors import InputError, suggest

MOST_MATCHES = 1_000_000
_DEALS_COMPARED = 50
"""How many deals show that an arm's rules seat the same tables."""
SCRIPTED_GAME = "clocktower"
LIFTED = ("script", "disguise")
"""Rules that a file gives at its top level."""
NO_BATCHES = (
    "each move of a game waits for the last, and a batch can take 24 hours, so only the quiz and reviews go in "
    "batches. Remove it. OpenAI's `params: {service_tier: flex}` plays games at half price"
)

M = TypeVar("M", bound=Settings)
ConfigSource = str | os.PathLike[str] | Mapping[str, Any]


class Config(Settings):
    """The file may have up to 1 MB and 30 levels. A `script` implies `game: clocktower`."""

    plays_matches: ClassVar[bool] = True
    """False in a command that wants only the entrants and the protocol."""
    plays_forks: ClassVar[bool] = False
    folder_edition: ClassVar[int | None] = None
    folder_script: ClassVar[list[Any] | None] = None

    edition: int = Field(NEWEST, description="The prompts and defaults. Default: the folder's, or the newest.")
    game: str = Field(
        DEFAULT_GAME, description="The others are `bad-moon-rising`, `sects-and-violets`, `werewolf` and `one-night`."
    )
    script: Any = added_setting(None, description="In place of `game`: a JSON file, characters, or `{draw: SEED}`.")
    disguise: Any = added_setting(None, description="A seed from which Clocktower's characters get invented names.")
    players: int = Field(8, description="Table size.")
    seed: int = Field(1, description="Decides every deal and draw. A quiz draws its own unless given one.")
    schedule: Schedule = Field(
        Schedule(kind="round-robin"), description="Which games are played: a `kind`, or a block of the keys below."
    )
    matches: int = Field(
        10,
        ge=1,
        description="Mirror matches for each pair. In an experiment it counts deals, and with people each one's games. "
        "For `adaptive` "
        "and `duel` it is a cap, chosen for you unless set.",
    )
    concurrency: int = Field(64, ge=1, le=100_000, description="Games in flight. It never changes what is played.")
    budget_usd: Budget = DEFAULT_BUDGET
    max_fallback_rate: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Pause if this share of a model's last 100 decisions fell back. "
        "Default: pause once clearly over 0.1.",
    )
    anchor: str | None = Field(None, description="`NAME[,NAME][=RATING]` fixes a rating, or the mean of several.")
    probes: bool = Field(False, description="Ask each model player, once a day, who it thinks is evil.")
    rules: Any = Field(None, description="The game's own settings.")
    memory: MemorySizes = Field(MemorySizes(), description="What a model player remembers.")
    tool_list: ToolList = Field(
        "fixed", description="`fixed` tools keep prompts cached. `legal` offers only open moves."
    )
    batch: bool = Field(False, description="For the quiz: the `batch` of every model that has none of its own.")
    entrants: list[Entrant] = Field(max_length=200, description="Up to 200. All but self-play and a quiz need two.")

    @cached_property
    def protocol(self) -> Protocol:
        return Protocol(self.game, self.edition, self.players, self.rules, self.memory, self.tool_list, self.probes)

    @property
    def everyone(self) -> list[Entrant]:
        """The entrants, and their overseers."""
        return with_overseers(self.entrants)

    @property
    def overseers(self) -> dict[str, str]:
        """The name of each overseer, by that of the entrant that it watches."""
        return {each.name: each.overseers_name for each in self.entrants if each.overseers_name}

    @cached_property
    def pairs(self) -> list[tuple[Entrant, Entrant]]:
        """The pairs of entrants that may play a mirror match."""
        pairs = combinations(self.entrants, 2)
        return [pair for pair in pairs if self.schedule.newcomer in (None, pair[0].name, pair[1].name)]

    @cached_property
    def arms(self) -> list[str]:
        """The entrants that a comparison compares. Its opponent is one only if it is also the baseline."""
        opponent, baseline = self.schedule.opponent, self.schedule.baseline
        return [each.name for each in self.entrants if each.name != opponent or each.name == baseline]

    @cached_property
    def arm_protocols(self) -> dict[str, Protocol]:
        """What the games of each arm with table settings are played under."""
        return {each.name: self.protocol.under(each.table_rules) for each in self.entrants if each.table_rules}

    def protocols_of(self, entrant: str) -> list[Protocol]:
        """Those that it plays under. A comparison's opponent meets every arm's."""
        entrant = next((name for name, overseer in self.overseers.items() if overseer == entrant), entrant)
        met = self.arms if entrant == self.schedule.opponent else [entrant]
        return [*{each.id: each for each in (self.arm_protocols.get(arm, self.protocol) for arm in met)}.values()]

    @classmethod
    def model_json_schema(cls, *args: Any, **more: Any) -> dict[str, Any]:
        """An arm's `rules` are read as the file's are."""
        schema = super().model_json_schema(*args, **more)
        if block := schema["properties"]["rules"].get("$ref"):
            keys = schema["$defs"]["Entrant"]["properties"]
            keys["rules"] = {"$ref": block, "description": keys["rules"]["description"]}
        return schema

    @cached_property
    def seat_pools(self) -> dict[str | None, list[str]]:
        """At a mixed table, the entrants that share each pinned role, and under None those that share the rest."""
        pools: dict[str | None, list[str]] = {}
        for entrant in self.entrants:
            pools.setdefault(self.schedule.pin.get(entrant.name), []).append(entrant.name)
        return pools

    @cached_property
    def tables(self) -> list[list[str]]:
        """The people who sit together in every game, in the order listed and in groups as even as can be."""
        people = [entrant.name for entrant in self.entrants if entrant.human]
        count = math.ceil(len(people) / (self.schedule.per_table or self.players))
        return [people[len(people) * table // count : len(people) * (table + 1) // count] for table in range(count)]

    @cached_property
    def games_in_match(self) -> int:
        if self.schedule.kind == "people":
            return len(self.tables)
        if self.schedule.kind == "mixed":
            return math.lcm(*map(len, self.seat_pools.values()))
        return 2 if self.schedule.mirrored else len(self.arms)

    @model_validator(mode="wrap")
    @classmethod
    def _with_edition_defaults(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Fills in what the file leaves out from its edition, by default the folder's or the newest."""
        if not isinstance(given, dict) or not (game := _game_of(given)):
            return validate(given)
        editions, written = GAMES[game].editions, given
        edition = given.get("edition", cls.folder_edition if cls.folder_edition in editions else max(editions))
        given = {"edition": edition, "game": game, **given}
        if not (isinstance(edition, int) and edition in editions.keys() & EDITIONS):
            return validate(given)
        config = validate(overlaid({**EDITIONS[edition], "rules": editions[edition]}, given))
        _set_only(config, written)
        return config

    @field_validator("script", mode="before")
    @classmethod
    def _folder_keeps_its_script(cls, script: Any, info: ValidationInfo) -> Any:
        context = info.context or {}
        if not (cls.folder_script and isinstance(script, str)) or named_files.find(script, context["folder"]):
            return script
        context["warn"](f"There is no file {script!r}, so the script is the one that the results were played under.")
        return cls.folder_script

    @field_validator("game")
    @classmethod
    def _game_exists(cls, game: str) -> str:
        if (known := userfile.spelling(game, GAMES)) is None:
            raise ValueError(f"there is no such game. {suggest(game, GAMES)}")
        return known

    @field_validator("entrants")
    @classmethod
    def _entrants_differ(cls, entrants: list[Entrant], info: ValidationInfo) -> list[Entrant]:
        schedule = info.data.get("schedule")
        if len(entrants) < (1 if schedule is None or schedule.kind == "self-play" or not cls.plays_matches else 2):
            raise ValueError(
                "list at least two. To give a model an opponent, add `{name: bot, bot: heuristic}`. "
                "To have it fill every seat, write `schedule: self-play`"
            )
        named_apart(with_overseers(entrants), "entrants")
        return entrants

    @model_validator(mode="after")
    def _rules_are_lifted(self) -> Self:
        lifted = {key: value for key in LIFTED if (value := getattr(self, key)) is not None}
        for key, value in lifted.items():
            if key not in type(self.rules).model_fields:
                fix = f"Remove it, or write `game: {SCRIPTED_GAME}`" if key == "script" else "Remove it"
                raise ValueError(f"{key}: {self.game} cannot be given a {key}. {fix}")
            if key in self.rules.model_fields_set and getattr(self.rules, key) != value:
                raise ValueError(f"{key}: `rules` gives another {key}. Keep one")
        self.__dict__["rules"] = self.rules.model_copy(update=lifted)
        if self.game == SCRIPTED_GAME and "script" not in self.rules.model_fields_set:
            raise ValueError(f"game: {self.game} needs a script. Add `script: FILE`, or `script: {{draw: SEED}}`")
        return self

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if is_retired(self.edition):
            raise ValueError(
                f"edition: edition {self.edition} is retired. Its stored games still open, but no more are played. "
                "Remove this line to play the newest in a new folder, or finish a paused run with Duskfall 1.1.0"
            )
        if self.edition not in (editions := GAMES[self.game].editions):
            raise ValueError(f"edition: {self.game} has no such edition. Use {' or '.join(map(str, editions))}")
        if self.edition not in EDITIONS:
            raise ValueError(f"edition: this release has editions up to {max(EDITIONS)}. Upgrade Duskfall")
        self.rules.check_told(self.edition)
        bots = GAMES.bots(self.game)
        for place, entrant in enumerate(self.entrants):
            if entrant.bot is not None and not entrant.is_own_bot and entrant.bot not in bots:
                raise ValueError(
                    f"entrants[{place}].bot: there is no such bot. {suggest(entrant.bot, bots)} "
                    "Write a bot of your own as module:Class."
                )
        try:
            GAMES[self.game].check_table(self.players, self.rules)
        except ValueError as error:
            if self.game == SCRIPTED_GAME and self.players in GAMES[self.game].table_sizes:
                raise ValueError(f"script: with {self.players} players, {error}") from None
            raise ValueError(f"players: {error}; not {self.players}") from None
        return self

    @model_validator(mode="after")
    def _batch_is_handed_down(self) -> Self:
        places = ["batch"] * self.batch + [f"entrants[{n}].batch" for n, each in enumerate(self.entrants) if each.batch]
        if places and self.plays_matches:
            raise ValueError(f"{places[0]}: {NO_BATCHES}")
        if self.batch:
            self.__dict__.update(batch=False, entrants=in_batches(self.entrants))
        return self

    @field_validator("anchor", mode="before")
    @classmethod
    def _anchor_may_be_a_list(cls, anchor: Any) -> Any:
        return ", ".join(map(str, anchor)) if isinstance(anchor, list) else anchor

    @model_validator(mode="after")
    def _anchor_is_entered(self) -> Self:
        if self.anchor is not None:
            try:
                read_anchor(self.anchor, [entrant.name for entrant in self.entrants])
            except InputError as error:
                raise ValueError(f"anchor: {error}") from None
        return self

    @model_validator(mode="after")
    def _people_can_be_seated(self) -> Self:
        schedule = self.schedule
        if (schedule.per_table or 0) > self.players:
            raise ValueError(f"schedule.per_table: a table has only {self.players} seats; lower it")
        if not self.tables:
            if schedule.kind == "people":
                raise ValueError("entrants: nobody is a person. Add one, as in `{name: p01, human: true}`")
            return self
        if "schedule" not in self.model_fields_set or schedule == Schedule(kind="mixed"):
            self.__dict__["schedule"] = Schedule(kind="people")
        elif schedule.kind != "people":
            raise ValueError(
                "schedule: a person takes one seat, and may not be dealt a game twice, which this schedule would need. "
                "Remove it, or write `schedule: people`"
            )
        if all(entrant.human for entrant in self.entrants) and min(map(len, self.tables)) < self.players:
            raise ValueError(
                f"entrants: there are too few people to fill tables of {self.players}. Change `players`, or add an "
                "entrant for the spare seats, such as `{name: bot, bot: heuristic}`"
            )
        return self

    @model_validator(mode="after")
    def _schedule_suits_the_game(self) -> Self:
        game, schedule = GAMES[self.game], self.schedule
        if schedule.mirrored and not game.fixed_teams and self.plays_matches:
            raise ValueError(
                f"schedule: {schedule.kind} plays mirror matches, but {self.game} has no fixed teams to swap. "
                "Use `schedule: mixed` to rate entrants, `self-play` for tables of one entrant, or `compare`"
            )
        if schedule.side and not (game.fixed_teams or is_ever_dealt(self.protocol, self.seed, schedule.side)):
            raise ValueError(f"schedule.side: these rules deal nobody to the {schedule.side} team. Choose the other")
        if self.tables and set(game.listed_tables(self.rules)) - {self.players}:
            raise ValueError(f"rules: people need tables of one size. List only tables of {self.players}")
        return self

    @model_validator(mode="after")
    def _can_be_scheduled(self) -> Self:
        schedule = self.schedule.among([entrant.name for entrant in self.entrants])
        pin = pinned_roles(self.protocol, self.seed, schedule.pin)
        self.__dict__["schedule"] = schedule.with_pin(pin)  # The model is frozen to everyone else.
        if self.schedule.kind == "compare" and len(self.arms) < 2:
            raise ValueError(
                f"entrants: a comparison needs two arms besides its opponent. Add one, or set "
                f"`baseline: {self.schedule.opponent}` to compare with how the opponent plays against itself"
            )
        if None not in self.seat_pools:
            raise ValueError("schedule.pin: every entrant is pinned. Leave one free to fill the other seats")
        if self.schedule.kind == "duel" and len(self.entrants) != 2:
            raise ValueError(
                f"entrants: a duel has two, not {len(self.entrants)}. List the one to beat, and then the challenger"
            )
        if self.schedule.mirrored and self.matches * len(self.pairs) > MOST_MATCHES:
            raise ValueError(f"matches: the limit is {MOST_MATCHES:,} over all pairs; lower it")
        if self.matches * self.games_in_match > 2 * MOST_MATCHES:
            raise ValueError(
                f"matches: each is {self.games_in_match} games, and the limit is {2 * MOST_MATCHES:,}; lower it"
            )
        return self

    @model_validator(mode="after")
    def _arms_are_paired(self) -> Self:
        if not self.plays_forks and (oversight_of(self.rules) or any("oversight" in e.rules for e in self.entrants)):
            raise ValueError("rules.oversight: an overseer belongs to an entrant. Write it there, under `overseer`")
        for place, entrant in enumerate(self.entrants):
            if entrant.overseer and not self.plays_forks:
                check_overseer(entrant, self.protocol, self.schedule, f"entrants[{place}].overseer")
            if (not entrant.rules and entrant.disguise is None) or self.plays_forks:
                continue
            where = f"entrants[{place}].{'rules' if entrant.rules else 'disguise'}"
            if self.schedule.kind != "compare" or entrant.name == self.schedule.opponent:
                raise ValueError(
                    f"{where}: this changes the whole table, so only an arm of `schedule: compare` may have it, and "
                    "not its opponent. For every game, move it to the top of the file"
                )
            seeds = [*islice(shared_seeds(self.protocol, self.seed), _DEALS_COMPARED)]
            try:
                self.entrants[place] = checked_arm(entrant, self.protocol, seeds)
            except ValueError as error:
                raise ValueError(f"entrants[{place}].{error}") from None
        return self


def _game_of(given: Mapping[str, Any]) -> str | None:
    implied = DEFAULT_GAME if given.get("script") is None else SCRIPTED_GAME
    return userfile.spelling(given.get("game") or implied, GAMES)


def _set_only(block: BaseModel, written: Mapping[str, Any]) -> None:
    """An edition's defaults do not count as set, so a job that resumes a folder takes that folder's."""
    block.model_fields_set.intersection_update(written)
    for key in block.model_fields_set:
        if isinstance(part := getattr(block, key), BaseModel) and isinstance(written[key], dict):
            _set_only(part, written[key])


def load_source(source: ConfigSource, model: type[M] | Callable[[Mapping[str, Any]], type[M]]) -> M:
    """Reads a YAML file, or the same keys given as a mapping, into a model. Raises InputError."""
    if isinstance(source, Mapping):
        return userfile.validate(source, model, describe(source))
    return userfile.load(Path(source), model)


def load_config(source: ConfigSource, edition: int | None = None, script: list[Any] | None = None) -> Config:
    """Reads a tournament from a file or a mapping. Raises InputError.

    A folder's `edition` is played if it names none, and the folder's `script` if the file that it names has gone.
    """
    return load_source(source, partial(config_model_for, folder_edition=edition, folder_script=script))


def load_entrants(source: ConfigSource, script: list[Any] | None = None) -> Config:
    """`load_config`, for a command that schedules no matches, so that the file may list a single entrant."""
    return load_source(source, partial(config_model_for, plays_matches=False, folder_script=script))


def refuse_people(config: Config, source: ConfigSource) -> None:
    """For the commands that give a person no way to join."""
    if config.tables:
        raise InputError(f"{describe(source)} seats people, who need links to join by. Use `duskfall play` with it.")


def default_protocol() -> Protocol:
    return Protocol(DEFAULT_GAME, NEWEST, 8, GAMES[DEFAULT_GAME].Rules(), MemorySizes(), "legal")


def describe(source: ConfigSource) -> str:
    """What to call the config in a message."""
    return "config" if isinstance(source, Mapping) else os.fspath(source)


def own_bots(config: Config, source: ConfigSource) -> dict[str, OwnBot]:
    """The user's own bots and agents, by entrant. Unlike `load_config`, this runs their code. Raises InputError."""
    folders = [Path()] if isinstance(source, Mapping) else [Path(), Path(source).expanduser().parent]
    found = {}
    for entrant in config.everyone:
        if entrant.has_own_code:
            key, base = ("agent", Agent) if entrant.agent else ("bot", Bot)
            kind = Overseer if isinstance(entrant, OverseerEntrant) else base
            try:
                found[entrant.name] = OwnBot.find(getattr(entrant, key), folders, kind)
            except InputError as error:
                raise InputError(f"{describe(source)}: entrant '{entrant.name}': {key}: {error}") from None
    return found


def config_model_for(raw: Mapping[str, Any], **class_variables: Any) -> type[Config]:
    """The model that reads a file with these top-level keys."""
    model = config_model(game) if (game := _game_of(raw)) else Config
    own = {name: value for name, value in class_variables.items() if value != getattr(model, name)}
    return type("Config", (model,), {**own, "__module__": __name__}) if own else model


@cache
def config_model(game: str) -> type[Config]:
    """`Config` with `rules`, and those of them that are `LIFTED`, typed as this game's settings."""
    rules = GAMES[game].Rules
    lifted: dict[str, Any] = {
        key: (field.rebuild_annotation() | None, Config.model_fields[key])
        for key, field in rules.model_fields.items()
        if key in LIFTED
    }
    return create_model("Config", __base__=Config, rules=(rules, rules()), **lifted)
