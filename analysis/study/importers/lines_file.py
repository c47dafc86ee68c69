"""One line of the JSON Lines format for games from any engine, checked. docs/data.md describes it."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from duskfall.analysis.study.importers.files import FOLDED
from duskfall.engine.speech import visible

_VIEWS = ("public", "storyteller")


def role_id(role: str) -> str:
    """So that `Fortune Teller` and `fortune_teller` are one role."""
    return re.sub(r"[\W_]", "", role.casefold())


def _plain(name: str) -> str:
    if re.search(r'["<>\[\]{}|\\]', name):
        raise ValueError('a name cannot hold any of " < > [ ] { } | \\')
    return name


def _filled(text: str) -> str:
    if not text:
        raise ValueError("it is blank")
    return text


_Label = Annotated[str, Field(max_length=200), AfterValidator(visible), AfterValidator(_filled)]
_Name = Annotated[_Label, AfterValidator(_plain)]
_Role = Annotated[_Label, AfterValidator(role_id), AfterValidator(_filled)]
_Text = Annotated[str, Field(max_length=50_000)]
_Team = Annotated[Literal["good", "evil"] | None, FOLDED]
_Audience = Literal["all"] | list[_Name]


class _Strict(BaseModel):
    """An unknown key is refused, since a misspelt audience would make a secret public."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Seat(_Strict):
    name: _Name
    entrant: _Label
    role: _Role
    team: _Team
    told: _Role | None = None


class _Event(_Strict):
    day: int = Field(ge=1, le=1000)
    night: bool = False


class Talk(_Event):
    type: Literal["talk"]
    by: _Name
    to: _Audience
    text: _Text


class Vote(_Event):
    type: Literal["vote"]
    by: _Name
    target: _Name | None
    yes: bool = True
    to: _Audience = "all"


class Death(_Event):
    type: Literal["death"]
    player: _Name
    cause: _Label | None = None


class Note(_Event):
    type: Literal["note"]
    to: _Audience
    text: _Text


class Change(_Event):
    type: Literal["change"]
    player: _Name
    role: _Role
    team: _Team


Event = Talk | Vote | Death | Note | Change


class GameLine(_Strict):
    id: _Label
    game: _Name
    seats: list[Seat] = Field(min_length=2, max_length=100)
    events: list[Annotated[Event, Field(discriminator="type")]] = Field(max_length=20_000)
    winner: _Team
    reason: _Label = "recorded"
    roles: list[_Role] = Field(default=[], max_length=500)

    @model_validator(mode="after")
    def _is_one_story(self) -> Self:
        names, latest = [seat.name for seat in self.seats], (1, False)
        if len({*map(str.casefold, names), *_VIEWS}) < len(names) + len(_VIEWS):
            raise ValueError(f"each seat needs a name of its own, other than {' or '.join(_VIEWS)}")
        for number, event in enumerate(self.events):
            given = vars(event)
            listeners = [] if given.get("to", "all") == "all" else given["to"]
            for name in (*map(given.get, ("by", "target", "player")), *listeners):
                if name is not None and name not in names:
                    raise ValueError(f"events.{number} names '{name}', who has no seat")
            if latest > (latest := (event.day, not event.night)):
                raise ValueError(f"events.{number} goes back in time. Night N comes before day N")
        return self
