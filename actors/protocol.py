"""The conditions of play. Results under different protocols are never pooled."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from pydantic import Field, field_validator

from duskfall.actors.prompting import templates, tokens
from duskfall.engine import Game, Option, Settings, stable_hash
from duskfall.engine.disguise import Disguise
from duskfall.engine.editions import overlaid
from duskfall.engine.registry import GAMES

ToolList = Literal["legal", "fixed"]


class MemorySizes(Settings):
    """Sizes are in tokens of `encoding`, whatever the model."""

    threshold: int = Field(3000, ge=50, description="Recent events past this are compacted.")
    short_term: int = Field(500, ge=10, description="Size of the notes on today.")
    long_term: int = Field(800, ge=10, description="Size of the notes on earlier days.")
    facts: bool = Field(True, description="Code keeps the hard facts, so notes need not.")
    lazy: Literal[True] = Field(
        True, description="Cannot be changed. Notes are written only when a later prompt will hold them."
    )
    encoding: str = Field(
        tokens.DEFAULT, description="A tiktoken encoding, or a folder with vocab.json and merges.txt."
    )

    @field_validator("encoding")
    @classmethod
    def _encoding_exists(cls, encoding: str) -> str:
        encoding = tokens.spelled(encoding)
        tokens.fingerprint(encoding)
        return encoding


@dataclass(frozen=True)
class Protocol:
    game: str
    edition: int
    players: int
    rules: Settings
    memory: MemorySizes
    tool_list: ToolList
    probes: bool = False
    """No part of the id, because a probe changes nothing that a player is shown."""

    def deal(self, seed: int) -> Game[Any]:
        return GAMES[self.game](self.players, seed, self.rules)

    def under(self, rules: Mapping[str, Any]) -> "Protocol":
        """This one with an arm's `rules` laid over its own. Raises ValueError."""
        if not rules:
            return self
        own = self.rules.model_validate(overlaid(self.rules.model_dump(mode="json"), rules))
        own.check_told(self.edition)
        return replace(self, rules=own)

    @property
    def disguise(self) -> Disguise | None:
        return GAMES[self.game].disguise_of(self.rules)

    def repertoire(self) -> tuple[Option, ...]:
        """Every option that a player could be offered, as they would meet it."""
        options = self.deal(0).repertoire()
        return self.disguise.mask.options(options) if self.disguise else options

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Everything that the id stands for."""
        return {
            "edition": self.edition,
            "game": self.game,
            "rules_version": GAMES[self.game].version,
            "prompts": templates.fingerprint(self.game, self.edition, self.rules),
            "players": self.players,
            "rules": self.rules.model_dump(mode="json"),
            "memory": self.memory.model_dump(mode="json") | {"encoding": tokens.fingerprint(self.memory.encoding)},
            "tool_list": self.tool_list,
        }

    @cached_property
    def id(self) -> str:
        return protocol_id(self.settings)


def protocol_id(settings: Mapping[str, Any]) -> str:
    return f"{settings['players']}p-{stable_hash(json.dumps(settings, sort_keys=True)) & 0xFFFFFFFF:08x}"
