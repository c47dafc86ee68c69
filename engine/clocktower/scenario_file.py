"""The scenario file: a script, seats, and the moves to try.

Validation catches whatever is wrong whichever way play goes. Whether a move is legal is left to play.
"""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidationInfo,
    WithJsonSchema,
    create_model,
    field_validator,
    model_validator,
)

from duskfall.engine.clocktower.characters import CHARACTERS
from duskfall.engine.clocktower.script import Script
from duskfall.engine.clocktower.script_file import WrittenScript, role_id
from duskfall.engine.clocktower.scripts import BASE_SCRIPTS
from duskfall.engine.clocktower.settings import Policy
from duskfall.engine.clocktower.table import DEMON
from duskfall.engine.decisions import Choice
from duskfall.engine.game import Settings
from duskfall.engine.wording import listed
from duskfall.errors import named, suggest

FEWEST_SEATS = 3
LONGEST_NAME = 40
MOST_STEPS = 100

_DEFAULT_GAME, _SCRIPTED_GAME = next(iter(BASE_SCRIPTS)), "clocktower"
_DAY_MOVERS = {each.day_move.name: each for each in CHARACTERS.values() if each.day_move}
_SECRET_PLAYERS = {each.secret_key: each for each in CHARACTERS.values() if each.secret_key and not each.supposes}


def _name(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError("expected a player's name here; put quotes round a name such as No or Null")
    name = " ".join(str(value).split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise ValueError(f"a name must be 1 to {LONGEST_NAME} printable characters")
    return name


def _as_list(value: object) -> Sequence[object]:
    return () if value is None else value if isinstance(value, list | tuple) else (value,)


def _parts(value: object) -> tuple[str, ...]:
    if len(parts := _as_list(value)) > MOST_STEPS:
        raise ValueError(f"a choice has at most {MOST_STEPS} parts")
    return tuple(map(_name, parts))


def _entry(value: object) -> object:
    if isinstance(value, dict):
        return {_role("a key", _name(key), CHARACTERS): _parts(parts) for key, parts in value.items()}
    return _parts(value)


Name = Annotated[str, BeforeValidator(_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_as_list), Field(max_length=100)]
Entry = Annotated[tuple[str, ...] | dict[str, tuple[str, ...]], BeforeValidator(_entry)]
"""The parts of a night's choice, or those of several, each under its character's id."""


def _role(who: str, written: str, known: Any) -> str:
    if (role := role_id(written)) in known:
        return role
    if role in CHARACTERS:
        games = [f"`game: {name}`" for name, script in BASE_SCRIPTS.items() if role in script.roles]
        fix = " or ".join([*games, "a `script` that has it"])
        raise ValueError(f"{who} has the role '{role}', which is not on this script. Give {fix}")
    raise ValueError(f"{who} has the unknown role {written.strip()[:40]!r}. {suggest(role, known)}")


class _Move(Settings):
    by: Name = Field(description="Who moves.")
    nominate: Name | None = Field(default=None, description="The nominee.")
    votes: Names = Field(default=(), description="Who tries to vote yes.")
    choose: Name | None = Field(default=None, description="Whom a player who has just died names.")
    claim: Annotated[str, BeforeValidator(lambda role: _role("the claim", _name(role), CHARACTERS))] | None = Field(
        default=None, description="A role to claim."
    )
    to: Name | None = Field(default=None, description="Whom the claim is whispered to. Default: it is public.")

    def verb(self) -> tuple[str, Any]:
        [given] = self._verbs().items()
        return given

    def _verbs(self) -> dict[str, Any]:
        verbs = ("nominate", *_DAY_MOVERS, "choose", "claim")
        return {verb: value for verb in verbs if (value := getattr(self, verb)) is not None}

    @model_validator(mode="after")
    def _is_one_move(self) -> Self:
        if len(self._verbs()) != 1:
            verbs = listed([f"'{verb}'" for verb in ("nominate", *_DAY_MOVERS, "choose", "claim")])
            raise ValueError(f"a move needs exactly one of {verbs}")
        if self.votes and not self.nominate:
            raise ValueError("only a nomination has a vote; remove 'votes'")
        if self.to and not self.claim:
            raise ValueError("only a claim is whispered; remove 'to'")
        return self


def _day_value(value: object) -> object:
    return value if value is None or isinstance(value, list | tuple | dict) else _name(value)


def _text_in_blocks(depth: int) -> dict[str, Any]:
    """The schema under which a file's `no` and `007` stay words, in lists and mappings too."""
    if not depth:
        return {"type": "string"}
    inner = _text_in_blocks(depth - 1)
    return {
        "anyOf": [
            {"type": "string"},
            {"type": "array", "items": inner},
            {"type": "object", "additionalProperties": inner},
        ]
    }


DayValue = Annotated[Any, BeforeValidator(_day_value), WithJsonSchema(_text_in_blocks(3))]

if TYPE_CHECKING:
    Move = _Move
else:
    Move = create_model(
        "Move",
        __base__=_Move,
        __doc__="Give `by`, and one move.",
        **dict.fromkeys(
            _DAY_MOVERS, (DayValue, Field(None, description="An ability's move: a name, `{NAME: ROLE}`, or clauses."))
        ),
    )


class Step(Settings):
    """A night's choices, by chooser, or a day's moves."""

    night: dict[Name, Entry] | None = None
    day: Annotated[tuple[Move, ...], Field(max_length=200)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_night_or_day(cls, step: Any) -> Any:
        if not isinstance(step, dict) or not step or {"night", "day"} <= step.keys():
            raise ValueError("a step is either '- night: {...}' or '- day: [...]', each with its own dash")
        blanks: dict[object, object] = {"night": {}, "day": ()}
        return {key: blanks.get(key) if value in (None, [], {}) else value for key, value in step.items()}


class _Scenario(Settings):
    game: str | None = Field(default=None, description=f"A base script. Default: {_DEFAULT_GAME}.")
    script: WrittenScript | None = Field(default=None, validate_default=True, description="As in a tournament file.")
    seats: dict[Name, str] = Field(description="Name to role, clockwise, or to `role/believed`.")
    storyteller: Policy = Field(
        default=Policy(), description="As in `rules.storyteller`, but with edition 2's defaults."
    )
    play: tuple[Step, ...] = Field(
        max_length=MOST_STEPS,
        description="Up to 100 steps, by turns: `night: {CHOOSER: CHOICE}`, and then `day: [MOVE, ...]`.",
    )

    @cached_property
    def played_script(self) -> Script:
        return _script(self.game, self.script)

    def seat(self, written: str) -> str:
        """A name as `seats` spells it. Anything else is left as it is."""
        return named(written, self.seats) or written

    def roles(self) -> dict[str, str]:
        return {name: role.partition("/")[0] for name, role in self.seats.items()}

    def supposed(self) -> dict[str, str]:
        return {name: role.partition("/")[2] for name, role in self.seats.items() if "/" in role}

    def secrets(self) -> dict[str, str]:
        return {key: self.seat(name) for key in _SECRET_PLAYERS if (name := getattr(self, key))}

    @field_validator("game", mode="before")
    @classmethod
    def _game_is_a_script(cls, game: object) -> str | None:
        names = {role_id(name): name for name in (*BASE_SCRIPTS, _SCRIPTED_GAME)}
        if (key := role_id(str(game).replace("&", "and"))) not in names and game is not None:
            raise ValueError(f"a scenario plays Blood on the Clocktower. {suggest(str(game), BASE_SCRIPTS)}")
        return names.get(key)

    @field_validator("script")
    @classmethod
    def _script_suits_the_game(cls, script: Script | None, info: ValidationInfo) -> Script | None:
        if (game := info.data.get("game")) == _SCRIPTED_GAME and not script:
            raise ValueError(f"{game} needs a script; add `script: FILE`, or name a base script as the `game`")
        if game in BASE_SCRIPTS and script:
            raise ValueError(f"{game} has a script of its own; remove `game` or `script`")
        return script

    @field_validator("seats", mode="before")
    @classmethod
    def _names_differ(cls, seats: Any) -> Any:
        if isinstance(seats, dict):
            seen: set[str] = set()
            for name in map(_name, seats):
                if name.casefold() in seen:
                    raise ValueError(f"two seats are named '{name}'; rename one")
                seen.add(name.casefold())
        return seats

    @field_validator("seats")
    @classmethod
    def _roles_can_be_played(cls, written: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        if not {"game", "script"} <= info.data.keys():
            return written
        script = _script(info.data["game"], info.data["script"])
        holders: dict[str, str] = {}
        for name, text in written.items():
            if (role := _role(name, text.partition("/")[0], script.roles)) in holders:
                raise ValueError(f"{holders[role]} and {name} are both the {role}; give one another role")
            holders[role] = name
        if len(holders) < FEWEST_SEATS:
            raise ValueError(f"a game needs at least {FEWEST_SEATS} seats; add players")
        if not holders.keys() & (demons := script.of(DEMON)):
            fix = f"give one player the role '{demons[0]}'" if demons else "add one to the script"
            raise ValueError(f"nobody is the Demon; {fix}")
        return {
            name: _seat(script, name, role, written[name].partition("/")[2], holders) for role, name in holders.items()
        }

    @model_validator(mode="after")
    def _play_fits_the_seats(self) -> Self:
        for place, name, others in self._mentions():
            if self.seat(name) in self.seats or role_id(name) in others:
                continue
            if others and role_id(name) in CHARACTERS:
                raise ValueError(f"{place}: the {role_id(name)} is not on this script; choose a role that is")
            near = [*self.seats, *get_close_matches(role_id(name), others, n=1)]
            raise ValueError(f"{place}: nobody in seats is named '{name}'. {suggest(name, near)}")
        for key, name in self.secrets().items():
            if CHARACTERS[self.roles()[name]].team == "evil":
                raise ValueError(f"{key}: {name} is evil; name a good player")
            if self.roles()[name] == _SECRET_PLAYERS[key].id and not _SECRET_PLAYERS[key].picks:
                raise ValueError(f"{key}: {name} cannot be their own; name another good player")
        for index, step in enumerate(self.play):
            self._check_step(index, step)
        return self

    def _check_step(self, index: int, step: Step) -> None:
        due, blank, content = ("day", "[]", step.day) if index % 2 else ("night", "{}", step.night)
        if content is None:
            raise ValueError(
                f"play[{index}]: a {due} is due, as play starts at night and alternates; "
                f"if nothing happens, put '- {due}: {blank}' before this step"
            )
        choosers = [self.seat(name) for name in step.night or ()]
        if twice := [name for name in choosers if choosers.count(name) > 1]:
            raise ValueError(f"play[{index}].night: {twice[0]} chooses twice; keep one choice")
        for name, entry in (step.night or {}).items():
            for key in entry if isinstance(entry, dict) else ():
                _role(f"play[{index}].night.{name}: a key", key, self.played_script.roles)
        for number, move in enumerate(step.day or ()):
            verb, value = move.verb()
            role = value if verb == "claim" else _DAY_MOVERS[verb].id if verb in _DAY_MOVERS else None
            if role and role not in self.played_script.roles:
                raise ValueError(
                    f"play[{index}].day[{number}].{verb}: the {role} is not on this script; remove this move"
                )

    def _mentions(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        """Every use of a name outside `seats`, with its place, and the other words that could stand there."""
        script = self.played_script
        aimed = [verb for verb, each in script.day_movers.items() if isinstance(each.day_fields(script, ())[0], Choice)]
        yield from ((key, name, ()) for key, name in self.secrets().items())
        for index, step in enumerate(self.play):
            for chooser, entry in (step.night or {}).items():
                yield f"play[{index}].night", chooser, ()
                for parts in entry.values() if isinstance(entry, dict) else [entry]:
                    yield from ((f"play[{index}].night.{chooser}", part, (*script.roles, "pass")) for part in parts)
            for number, move in enumerate(step.day or ()):
                for key in ("by", "to", "nominate", "choose", "votes", *aimed):
                    names = _as_list(getattr(move, key))
                    yield from ((f"play[{index}].day[{number}].{key}", str(name), ()) for name in names)


def _script(game: str | None, script: Script | None) -> Script:
    return script or BASE_SCRIPTS[game or _DEFAULT_GAME]


def _seat(script: Script, name: str, role: str, believed: str, holders: dict[str, str]) -> str:
    """`role`, or `role/believed`. A belief that is not given is the Demon in play, or else needs no night choices."""
    if not (groups := CHARACTERS[role].supposes):
        if believed:
            raise ValueError(f"the {CHARACTERS[role].title} knows their own role; write '{name}: {role}'")
        return role
    roles = [each for each in script.of(*groups) if not CHARACTERS[each].supposes]
    quiet = sorted(roles, key=lambda each: ((each in holders) != (DEMON in groups), *map(bool, _busy(each))))
    if (belief := _role(name, believed, script.roles) if believed else next(iter(quiet), "")) not in roles:
        kinds = " or ".join(group.title() for group in groups)
        raise ValueError(f"{name} must think they are a {kinds}, as in '{role}/{next(iter(roles), 'ROLE')}'")
    return f"{role}/{belief}"


def _busy(role: str) -> tuple[object, ...]:
    character = CHARACTERS[role]
    return character.picks, character.shows, character.names_on_death, character.day_move, character.has_marker


if TYPE_CHECKING:
    Scenario = _Scenario
else:
    Scenario = create_model(
        "Scenario",
        __base__=_Scenario,
        __doc__="A situation needs three seats, a Demon and no repeated role.",
        **dict.fromkeys(
            _SECRET_PLAYERS, (Name | None, Field(default=None, description="A good player; drawn if left out."))
        ),
    )
