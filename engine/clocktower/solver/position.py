"""The position file that `duskfall solve` reads: claims and public events, with no game behind them."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from duskfall.engine.clocktower.scenario_file import Name, Names
from duskfall.engine.clocktower.script_file import role_id
from duskfall.engine.clocktower.solver.evidence import Dusk, Evidence, Happening, Night, Nominated, Shot
from duskfall.engine.clocktower.solver.readings import FIRST_NIGHT_ROLES, AbilityReading
from duskfall.engine.clocktower.solver.roles import EVIL, ROLES, title
from duskfall.engine.game import Settings
from duskfall.errors import named, suggest

MOST_DAYS, MOST_EVENTS = 30, 300

_EXAMPLES = {
    "washerwoman": "{night: 1, seats: [A, B], value: chef}",
    "librarian": "{night: 1, seats: [A, B], value: saint}, or {night: 1, value: 0}",
    "investigator": "{night: 1, seats: [A, B], value: baron}",
    "chef": "{night: 1, value: 0}",
    "empath": "{night: 2, value: 1}",
    "fortuneteller": "{night: 2, seats: [A, B], value: true}",
    "undertaker": "{night: 2, seats: [A], value: imp}",
    "ravenkeeper": "{night: 2, seats: [A], value: imp}",
    "monk": "{night: 2, seats: [A]}",
}
_FORMS = "{night, died}, {day, executed}, {day, by, shoot, died} or {day, by, nominate, died}"
_WORDS = {"true": "yes", "false": "no"}


def _known_role(written: str) -> str:
    if (role := role_id(written)) not in ROLES:
        raise ValueError(f"there is no role {written.strip()[:40]!r}. {suggest(role, ROLES)}")
    return role


Role = Annotated[str, AfterValidator(_known_role)]
Day = Annotated[int, Field(ge=1, le=MOST_DAYS)]


class Told(Settings):
    night: Day
    seats: Names = ()
    value: bool | int | str | None = None


class Became(Settings):
    """Nobody good ever changes role, so a seat that says this is evil."""

    night: Day
    role: Role


class Claim(Settings):
    role: Role
    told: Annotated[tuple[Told, ...], Field(max_length=MOST_DAYS)] = ()
    became: Became | None = None


class PublicEvent(Settings):
    night: Day | None = None
    day: Day | None = None
    by: Name | None = None
    shoot: Name | None = None
    nominate: Name | None = None
    executed: Name | None = None
    died: bool | Name | None = None


class Position(Settings):
    """What a table has claimed and seen."""

    seats: Annotated[tuple[Name, ...], Field(min_length=5, max_length=15, description="5 to 15 names, clockwise.")]
    me: Name | None = Field(default=None, description="A player who is good and truthful, though perhaps the Drunk.")
    hidden: tuple[Role, ...] = Field(
        default=(*EVIL, "drunk"),
        description="Roles that may be held without a claim. Default: every evil role, and the Drunk.",
    )
    claims: dict[Name, Claim] = Field(
        description="For every seat, a `role`, and perhaps `became: {night, role}` or `told`: a list of `{night, "
        "seats, value}`, with any seats shown or chosen, and any role, count or boolean."
    )
    public: Annotated[tuple[PublicEvent, ...], Field(max_length=MOST_EVENTS)] = Field(
        default=(),
        description="The events in order: `{day, by, shoot, died}`, `{day, by, nominate, died}`, `{day, executed}`, "
        "and `{night, died}` for every night from the second.",
    )

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if twice := [name for place, name in enumerate(self.seats) if named(name, self.seats[:place])]:
            raise ValueError(f"seats: two are named '{twice[0]}'; rename one")
        self.evidence()
        return self

    def evidence(self) -> Evidence:
        claims = {self._seat(name, "claims"): claim for name, claim in self.claims.items()}
        if len(claims) < len(self.claims):
            raise ValueError("claims: a player is listed twice; keep one entry")
        if silent := [name for name in self.seats if name not in claims]:
            raise ValueError(f"claims: {silent[0]} has none; add one, as in '{silent[0]}: {{role: chef}}'")
        me, history = self.me and self._seat(self.me, "me"), tuple(self._history())
        nights = sum(isinstance(happening, Night) for happening in history)

        def allowed(name: str) -> frozenset[str]:
            roles = frozenset({claims[name].role, *self.hidden})
            roles &= {claims[name].role, "drunk"} - {*EVIL} if name == me else roles
            return roles & {*EVIL} if claims[name].became else roles

        reports = tuple(report for name in self.seats for report in self._reports(name, claims[name], nights))
        roles = tuple(claims[name].role for name in self.seats)
        return Evidence(self.seats, roles, tuple(map(allowed, self.seats)), history, reports, me)

    def _seat(self, written: str, place: str) -> str:
        if name := named(written, self.seats):
            return name
        raise ValueError(f"{place}: nobody in seats is named '{written}'. {suggest(written, self.seats)}")

    def _reports(self, name: str, claim: Claim, nights: int) -> Iterator[AbilityReading]:
        for index, told in enumerate(claim.told):
            place, role = f"claims.{name}.told[{index}]", claim.role
            if role not in _EXAMPLES:
                raise ValueError(f"{place}: the {title(role)} learns nothing that a position can hold; remove 'told'")
            if told.night > nights:
                raise ValueError(f"{place}: the position ends before night {told.night}; add that night to 'public'")
            if told.night in (earlier.night for earlier in claim.told[:index]):
                raise ValueError(f"{place}: night {told.night} is told twice; keep one")
            players, value = tuple(self._seat(seat, place) for seat in told.seats), role_id(str(told.value))
            if role == "monk":
                report = AbilityReading(name, role, told.night, players, "") if len(players) == 1 else None
            else:
                report = AbilityReading.parse(name, role, told.night, players, _WORDS.get(value, value))
            if report is None or (role in FIRST_NIGHT_ROLES and told.night > 1):
                raise ValueError(f"{place}: the {title(role)} cannot be told that; write it like {_EXAMPLES[role]}")
            yield report

    def _history(self) -> Iterator[Happening]:
        """Fills in the first night, and each day that ended with no execution."""
        day, is_over, dead = 1, False, set[str]()
        yield Night(1, None)
        for index, event in enumerate(self.public):
            place = f"public[{index}]"
            happening = self._happening(event, place)
            if isinstance(happening, Night):
                if happening.number != day + 1:
                    raise ValueError(f"{place}: night {day + 1} is next; list every night, with 'died: null' if quiet")
                yield from () if is_over else (Dusk(None),)
                day += 1
            elif event.day != day or is_over:
                raise ValueError(f"{place}: this is out of turn on day {day}; list events in order, with every night")
            actor, victim = _acting_and_dying(happening)
            if gone := dead & {actor, None if isinstance(happening, Dusk) else victim}:
                raise ValueError(f"{place}: {min(gone)} is already dead; name a living player")
            dead |= {victim} if victim else set()
            is_over = isinstance(happening, Dusk) or (isinstance(happening, Nominated) and happening.died)
            yield happening

    def _happening(self, event: PublicEvent, place: str) -> Happening:
        def seat(name: object) -> str:
            return self._seat(str(name), place)

        died = _WORDS.get(str(event.died).lower(), str(event.died).lower())
        match sorted(key for key, value in event if value is not None and key != "died"):
            case ["night"] if event.night:
                return Night(event.night, None if event.died is None else seat(event.died))
            case ["day"] | ["day", "executed"] if "executed" in event.model_fields_set and event.died is None:
                return Dusk(event.executed and seat(event.executed))
            case ["by", "day", "shoot"] if died in ("yes", "no"):
                return Shot(seat(event.by), seat(event.shoot), died == "yes")
            case ["by", "day", "nominate"] if died in ("yes", "no"):
                return Nominated(seat(event.by), seat(event.nominate), died == "yes")
        raise ValueError(f"{place}: write one of {_FORMS}. By day, 'died' is true or false")


def _acting_and_dying(happening: Happening) -> tuple[str | None, str | None]:
    match happening:
        case Shot(by, target, died):
            return by, target if died else None
        case Nominated(by, _, died):
            return by, by if died else None
        case Night(_, name) | Dusk(name):
            return None, name
