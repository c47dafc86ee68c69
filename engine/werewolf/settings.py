"""What a config may change under `rules`."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from duskfall.engine.game import added_setting
from duskfall.engine.talk import EDITION_3_TALK, TalkRules

TABLE_SIZES = range(6, 13)
_LARGEST = TABLE_SIZES[-1]


class Rules(TalkRules):
    """Seats that are left over go to Villagers."""

    speeches: int = Field(default=8, ge=0, le=100, description="Speeches in a day.")
    turns: Literal["bidding", "rotation"] = Field(
        default="bidding",
        description="`bidding` for each speech, which is most of a game's cost, or `rotation` round the table.",
    )
    night_talk: int = Field(
        default=0, ge=0, le=10, description="Turns that each Werewolf gets to talk to the pack before an attack."
    )
    evil_meets: bool = added_setting(
        True, description="When false, Werewolves do not know each other or talk at night, and may kill each other."
    )
    werewolves: int = Field(default=2, ge=1, le=(_LARGEST - 1) // 2, description="Werewolves; under half the table.")
    seers: int = Field(default=1, ge=0, description="Seers; may be 0.")
    doctors: int = Field(default=1, ge=0, description="Doctors; may be 0.")
    polls: bool = Field(
        default=False,
        description="After each speech, record how each player would vote. It adds calls, and changes no other "
        "request.",
    )
    max_words: int = Field(default=80, ge=1, le=2000, description="The cap on one speech.")
    faithful_speech: Literal[True] = Field(
        default=True, description="Cannot be changed. Speech keeps the signs and marks that its meaning needs."
    )
    max_claims: int = Field(default=6, ge=1, le=20, description="Reports and accusations that one speech may list.")
    max_days: int = Field(default=20, ge=1, le=100, description="A game still open after this day ends with no winner.")

    @property
    def special_roles(self) -> int:
        return self.werewolves + self.seers + self.doctors

    @model_validator(mode="after")
    def _fits_some_table(self) -> Self:
        if self.special_roles > _LARGEST:
            raise ValueError(
                f"werewolves, seers and doctors add up to {self.special_roles}, "
                f"but no table seats more than {_LARGEST}; lower them"
            )
        return self


EDITIONS: Mapping[int, Mapping[str, Any]] = {2: {"night_talk": 1}, 3: {"night_talk": 1, **EDITION_3_TALK}}
"""Each edition's defaults, where they differ from those of `Rules`."""
