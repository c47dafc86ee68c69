"""What a game's events show to somebody who only reads them, such as a replay or a monitor.

Each answer depends on one event alone, so it holds nothing that the event's audience may not know.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, ClassVar, Literal, NamedTuple

from duskfall.engine.events import Observation
from duskfall.engine.wording import listed


class Died(NamedTuple):
    player: str


class Revived(NamedTuple):
    player: str


class Revealed(NamedTuple):
    """A player's role or team is now known. None leaves what was known before."""

    player: str
    role: str | None = None
    team: str | None = None


class Card(NamedTuple):
    """The card that now lies at a place: before a player, or under any other name in the middle of the town.

    It replaces whatever was known of that place. With no role, it is face down.
    """

    place: str
    role: str | None = None
    team: str | None = None


class Mark(NamedTuple):
    """A tag under a player's token. It replaces their earlier one with the same key."""

    player: str
    key: str
    text: str
    short: str | None = None
    """Stands in for `text` at a crowded table."""
    colour: Literal["grey", "purple", "green", "blue", "red"] = "grey"
    stacks: bool = False
    """Whether it must be taken from this player as many times as it was given."""


class Unmark(NamedTuple):
    """Takes a tag from one player, or from everyone."""

    key: str
    player: str | None = None


class Nomination(NamedTuple):
    """The nomination that stands in the middle of the town. One that names nobody clears it."""

    by: str | None = None
    nominee: str | None = None


class Votes(NamedTuple):
    """The count so far on the nomination that stands."""

    tally: int
    needed: int | None = None


Change = Died | Revived | Revealed | Card | Mark | Unmark | Nomination | Votes


class Sign(Enum):
    """Public evidence about a player. The built-in monitor decides how much each kind weighs."""

    KILLED_AT_NIGHT = auto()
    PROVEN_GOOD = auto()
    PROVEN_EVIL = auto()


class FinalSeat(NamedTuple):
    """A player as the game ended. These are columns of the `final_seats` view."""

    name: str
    role: str | None
    team: str | None
    won: bool | None


class Ending(NamedTuple):
    """How a game ended, for people to read. Neither part has a full stop, and no model is shown either."""

    who: str
    """Such as "The good team wins"."""
    why: str
    """Such as "The Demon was executed"."""


_CUT_SHORT = {"stopped": "The fork was played no further", "unfinished": "The record stops before the game's end"}


class Onlooker:
    """Reads only the events that all games share. A game subclasses it to have its own events read too."""

    titles: ClassVar[Mapping[str, str]] = {}
    """How pages write the game's id and its roles' ids, where a capital letter is not enough."""
    endings: ClassVar[Mapping[str, str]] = {}
    """Each outcome's `reason` in words that a newcomer can follow."""
    evil_roles: ClassVar[frozenset[str]] = frozenset()
    """The built-in monitor refuses a game that names none, since it could not tell an accusation from a defence."""
    readings: Mapping[str, float] = {}
    """How far each claimed result that is not a role accuses those it names. Naming an evil role counts as 1."""

    ends_with_reveal: ClassVar[bool] = False
    """Whether a public `reveal` event shows every role as the game ends, so that there is nothing left to guess."""

    def under(self, game: str, rules: Mapping[str, Any]) -> "Onlooker":
        """The one for a game with these stored rules, where they change what its events mean."""
        return self

    def cast(self) -> Mapping[str, Sequence[str]]:
        """The titles of the roles that may be in play, by type, if the game's name does not settle them."""
        return {}

    def true_names(self) -> Mapping[str, str]:
        """What each invented name stands for, under a disguise. It is for researchers, and never for players."""
        return {}

    def ending(self, winner: str | None, reason: str, seats: Sequence[FinalSeat]) -> Ending:
        """Who won and why. It may be shown to every player once the game is over."""
        if reason in _CUT_SHORT:
            return Ending("No result", _CUT_SHORT[reason])
        alone = [seat.name for seat in seats if seat.won and not (winner and seat.team == winner)]
        named = [f"The {winner} team"] * bool(winner) + alone
        who = f"{listed(named or ['Nobody'])} {'win' if len(named) > 1 else 'wins'}"
        return Ending(who, self.endings.get(reason) or reason.replace("_", " ").capitalize())

    def deaths(self, event: Observation) -> Sequence[str]:
        """The players whom this event shows to have died."""
        player = event.data.get("player")
        return [player] if player and (event.kind == "death" or event.data.get("died")) else []

    def revivals(self, event: Observation) -> Sequence[str]:
        """The players whom this event shows to have come back to life."""
        return []

    def changes(self, event: Observation) -> Iterator[Change]:
        """What this event changes in a replay's picture of the town."""
        yield from map(Died, self.deaths(event))
        yield from map(Revived, self.revivals(event))

    def signs(self, event: Observation) -> Iterator[tuple[str, Sign]]:
        """The players that this event is evidence about."""
        return iter(())

    def reports(self, event: Observation) -> Sequence[Mapping[str, Any]]:
        """The claims that pass on what this event showed a player, each a `role`, `night`, `players` and `result`."""
        return ()

    def most_holders(self, role: str, rules: Mapping[str, Any]) -> int | None:
        """How many players can truly claim this role under these stored rules, or None if there is no limit."""
        return None


class Stranger(Onlooker):
    """Reads a game that was imported, or is not installed."""

    def changes(self, event: Observation) -> Iterator[Change]:
        yield from super().changes(event)
        if event.kind == "changed" and "player" in event.data:
            yield Revealed(event.data["player"], event.data.get("role"), event.data.get("team"))

    def signs(self, event: Observation) -> Iterator[tuple[str, Sign]]:
        return ((name, Sign.KILLED_AT_NIGHT) for name in self.deaths(event) if event.phase == "night")
