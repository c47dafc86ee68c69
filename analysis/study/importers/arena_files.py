"""The two JSON files that Werewolf Arena leaves in a session's folder, checked."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, Field, model_validator

from duskfall.analysis.study.importers.files import FOLDED, parsed, read_text
from duskfall.errors import InputError

T = TypeVar("T")

_Name = Annotated[str, AfterValidator(str.strip)]


class Player(BaseModel):
    role: Annotated[Literal["werewolf", "seer", "doctor", "villager"], FOLDED]
    model: _Name | None = None


class Round(BaseModel):
    players: list[_Name] = []
    """Those alive at its end."""
    eliminated: _Name | None = None
    protected: _Name | None = None
    unmasked: _Name | None = None
    exiled: _Name | None = None
    debate: list[tuple[_Name, str | None]] = []
    votes: list[dict[_Name, _Name | None]] = []
    bids: list[dict[_Name, int]] = []
    success: bool = False

    def named(self) -> set[str]:
        ballots = [name for votes in self.votes for pair in votes.items() for name in pair]
        speakers = [name for name, _ in self.debate] + [name for bids in self.bids for name in bids]
        chosen = self.eliminated, self.protected, self.unmasked, self.exiled
        return {name for name in (*self.players, *chosen, *ballots, *speakers) if name}


class Session(BaseModel):
    players: dict[_Name, Player] = Field(min_length=3, max_length=100)
    rounds: list[Round] = Field(max_length=1000)
    winner: Annotated[Literal["villagers", "werewolves", ""] | None, FOLDED] = None

    @model_validator(mode="after")
    def _names_are_players(self) -> Self:
        for number, round_ in enumerate(self.rounds):
            if strangers := sorted(round_.named() - self.players.keys()):
                raise ValueError(f"rounds.{number} names '{strangers[0][:40]}', who is not in `players`")
        return self


class Call(BaseModel):
    prompt: str = ""
    raw_resp: Any = None
    result: Any = None


class Ballot(BaseModel):
    player: _Name
    log: Call | None = None


class RoundLog(BaseModel):
    eliminate: Call | None = None
    investigate: Call | None = None
    protect: Call | None = None
    bid: list[list[tuple[_Name, Call | None]]] = []
    debate: list[tuple[_Name, Call | None]] = []
    votes: list[list[Ballot]] = []
    summaries: list[tuple[_Name, Call | None]] = []


def load(path: Path, kind: type[T]) -> T:
    text = read_text(path)
    try:
        return parsed(text, kind)
    except ValueError as error:
        raise InputError(f"{path}, {error}. Restore the file as Werewolf Arena wrote it, or move it away.") from None
