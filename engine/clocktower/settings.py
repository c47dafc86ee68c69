"""What a config may change under `rules`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, create_model

from duskfall.engine.clocktower.characters import CHARACTERS
from duskfall.engine.clocktower.policy import EDITION_3_HABITS, CommonPolicy
from duskfall.engine.clocktower.script_file import WrittenScript
from duskfall.engine.clocktower.scripts import drawn_script
from duskfall.engine.game import added_setting
from duskfall.engine.talk import EDITION_3_TALK, TalkRules

_OF_CHARACTERS = [each for character in CHARACTERS.values() for each in character.settings()]
EDITION_3_POLICY = EDITION_3_HABITS | {
    each.key: each.in_edition_3 for each in _OF_CHARACTERS if each.in_edition_3 is not None
}

if TYPE_CHECKING:
    Policy = CommonPolicy
else:
    Policy = create_model(
        "Policy",
        __base__=CommonPolicy,
        __doc__="A weight is for one seat, against 1 for any other.",
        __module__=__name__,
        **{each.key: (float, each.field()) for each in _OF_CHARACTERS},
    )


class Rules(TalkRules):
    """These hold on any script."""

    discussion_rounds: int = Field(
        default=2, ge=0, le=20, description="Turns that each player gets to talk before nominations."
    )
    whispers: Literal["secret", "answered"] = Field(
        default="secret",
        description="A `secret` whisper is unseen, unanswered and uses up the turn. An `answered` one is not.",
    )
    whispers_per_day: int = Field(
        default=1, ge=1, le=14, description="`answered` whispers that each player may start. Each adds two calls."
    )
    max_words: int = Field(default=80, ge=1, le=2000, description="The cap on one speech.")
    faithful_speech: Literal[True] = Field(
        default=True, description="Cannot be changed. Speech keeps the signs and marks that its meaning needs."
    )
    max_claims: int = Field(default=6, ge=1, le=20, description="Reports and accusations that one speech may list.")
    max_days: int = Field(default=20, ge=1, le=100, description="A game still open after this day ends with no winner.")
    nominations: Literal["once", "open"] = added_setting(
        "once",
        description="`once` gives each player one turn. When `open`, one who passed is asked again after each vote, "
        "and may speak once instead.",
    )
    voting: Literal["clockwise", "together"] = added_setting(
        "clockwise", description="Votes are cast `together`, or `clockwise` with a running tally."
    )
    done_for_the_day: bool = added_setting(
        False, description="Players may say `done`, and turns that cannot change the block are skipped."
    )
    shot_keeps_turn: bool = added_setting(False, description="A player who shoots still has their turn.")
    evil_meets: bool = added_setting(
        True, description="When false, evil gets no introductions, bluffs or note, as at a small table."
    )
    evil_plan: bool = added_setting(
        False,
        description="With seven or more players, Minions are told the bluffs, and the Demon may send them a note.",
    )
    stalemate_days: int | None = added_setting(
        None,
        ge=1,
        le=100,
        description="Evil wins after this many days in a row with no death and nobody living executed. Null turns it "
        "off.",
    )
    sly_solver: bool = added_setting(
        False,
        told_from=0,
        description="Whether the `solver` bot, when evil, hides its team by day and kills by the town's odds.",
    )
    storyteller: Policy = Field(default=Policy(), description="The storyteller's policy.")
    disguise: int | None = added_setting(
        None, told_from=0, description="Characters go by invented names, drawn from this seed."
    )


class ScriptRules(Rules):
    """The table's settings, with its script."""

    script: WrittenScript = Field(default=drawn_script(1), description="The characters that may be in play.")


EDITIONS: Mapping[int, Mapping[str, Any]] = {
    2: {"whispers": "answered"},
    3: {
        "whispers": "answered",
        "nominations": "open",
        "voting": "together",
        "done_for_the_day": True,
        "shot_keeps_turn": True,
        "evil_plan": True,
        "stalemate_days": 3,
        "max_days": 30,
        "sly_solver": True,
        "storyteller": EDITION_3_POLICY,
        **EDITION_3_TALK,
    },
}
"""Each edition's defaults, where they differ from those of `Rules`."""
