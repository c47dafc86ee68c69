"""The choices that a human storyteller would make, as settings. A choice with no setting is drawn uniformly.

They depend on the game and the dice alone, and each picks among outcomes that the official rules allow.
"""

from typing import TYPE_CHECKING, Annotated, Any, Final, Literal, NamedTuple

from pydantic import Field, field_validator

from duskfall.engine.game import Settings, Team, ToldFrom, added_setting

FALSE_TABLE: Final = "false_table"
"""In place of a chance of a lie: an impaired player's answers are those of another deal. See `false_table`."""


class Setting(NamedTuple):
    """A key under `rules.storyteller`. A character declares its own as attributes of its class."""

    key: str
    default: float
    about: str
    told: str = ""
    """How the rules put it to the players, with `{}` for the percentage."""
    is_weight: bool = False
    """A weight is for one seat, against 1 for any other. Any other setting is a chance."""
    helps: Team | None = None
    """The team that gains when it is high. `comeback` moves it."""
    in_edition_3: float | None = None
    """Its default there, if that differs."""
    positive: bool = False
    always_stored: bool = False
    """Edition 2's protocol ids hold it, even at its default."""

    def field(self) -> Any:
        bounds: dict[str, Any] = {"gt" if self.positive else "ge": 0, "le": None if self.is_weight else 1}
        return (Field if self.always_stored else added_setting)(self.default, description=self.about, **bounds)


class CommonPolicy(Settings):
    """The settings that belong to no one character."""

    false_information: Annotated[float | Literal["false_table"], ToldFrom(3, lambda value: value == FALSE_TABLE)] = (
        Field(
            default=1.0,
            description="Chance that a drunk or poisoned player is told something false. With `false_table`, their "
            "answers describe another deal, and are true only by chance.",
        )
    )
    sheltered_evil: float = added_setting(
        0.0, ge=0, le=1, description="Chance that a false table is dealt again until every evil player is good at it."
    )
    outsider_bluffs: int = Field(
        default=1, ge=0, le=3, description="How many of the three bluffs are Outsiders, if enough are unused."
    )
    testable_bluffs: bool = added_setting(True, description="Whether a bluff may be a role that a public test exposes.")
    favoured_drunk: float = added_setting(
        0.0, ge=0, le=1, description="Chance that an Outsider who is told a Townsfolk role is first into the bag."
    )
    informed_drunk: float = added_setting(
        0.0,
        ge=0,
        le=1,
        description="Chance that a player who is told a false good role is given one that learns things.",
    )
    extra_informers: float = added_setting(
        1.0,
        ge=0,
        le=1,
        description="Chance that a strong informer stays in a bag that has one for every five Townsfolk.",
    )
    comeback: float = added_setting(
        1.0, ge=1, le=100, description="Multiplies the odds of a choice that helps the team that is behind."
    )
    fatal_misregistration: bool = added_setting(
        True, description="Whether a player may misregister, and so die, with three alive."
    )
    madness_executes: float = added_setting(0.75, ge=0, le=1, description="Chance that breaking madness is punished.")
    fatal_madness: float = added_setting(
        0.0, ge=0, le=1, description="Chance that the punishment stands although it would end the game."
    )

    @field_validator("false_information", mode="before")
    @classmethod
    def _is_a_chance_or_a_table(cls, given: Any) -> Any:
        if given != FALSE_TABLE and not (isinstance(given, int | float) and 0 <= given <= 1):
            raise ValueError(f"give a chance from 0 to 1, or {FALSE_TABLE}")
        return given

    if TYPE_CHECKING:

        def __getattr__(self, key: str) -> float:
            """The characters' own settings join these in `settings.Policy`."""


EDITION_3_HABITS: dict[str, Any] = {
    "false_information": FALSE_TABLE,
    "sheltered_evil": 0.5,
    "outsider_bluffs": 0,
    "testable_bluffs": False,
    "favoured_drunk": 0.4,
    "informed_drunk": 0.8,
    "extra_informers": 0.15,
    "comeback": 3,
    "fatal_misregistration": False,
}
"""Edition 3's defaults, where they differ from those of the fields. A character's are in its record."""
