"""The moves of a game in play, kept so that it can resume from where it stood, whoever made them.

A move must be on disk before any paid call depends on it. A model's move already is, as its recorded call, so it
joins the journal with the next write. A move that code chose, a bot's or an agent's, is written before the next model
is asked anything. A table of bots never waits for the disk, and writes its journal only if the game stops early.
At a table with people, every move is written before they see what follows from it.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from duskfall.actors.entrants import Entrant, OverseerEntrant
from duskfall.engine import Action
from duskfall.engine.decisions import Answers, Turn
from duskfall.engine.disguise import Disguise
from duskfall.engine.env import Move


class JournalEntry(NamedTuple):
    seat: int
    decision: int
    action: Action | None
    """None if the player gave no usable answer. Replaying that draws the same fallback."""
    bot_version: str | None
    """Which code of a user's own bot or agent made the move."""
    thinking_s: float | None = None
    """How long a person took over the turn."""


class JournalLedger(Protocol):
    """What a journal needs from the ledger."""

    async def journal(self, game_id: str) -> list[JournalEntry]: ...

    async def extend_journal(self, game_id: str, epoch: int, entries: Sequence[JournalEntry]) -> None:
        """Returns once the entries are on disk. Raises Superseded unless `epoch` is the latest attempt."""


class Journal:
    """The journal of one attempt at one game."""

    def __init__(
        self, ledger: JournalLedger, game_id: str, epoch: int, entrants: Sequence[Entrant], disguise: Disguise | None
    ) -> None:
        """`entrants` has the entrant in each seat. Entries keep the true ids, and answers are as players give them."""
        self._disguise = disguise
        self._ledger = ledger
        self._attempt = game_id, epoch
        self._entrants = entrants
        self.entries: dict[tuple[int, int], JournalEntry] = {}
        """Every move so far, by seat and decision."""
        self._unsaved: list[JournalEntry] = []
        self._bot_has_moved = False

    async def load(self) -> None:
        self.entries = {entry[:2]: entry for entry in await self._ledger.journal(self._attempt[0])}

    def answers(self, seat: int, turn: Turn) -> Answers | None:
        """The moves on record for this turn, if it has been played.

        Raises IllegalAction if one no longer fits, which means that the rules changed without a new `version`.
        """
        found: list[Action | None] = []
        for number, decision in enumerate(turn.decisions, turn.number):
            if (entry := self.entries.get((seat, number))) is None:
                return None
            action = self._disguise.mask.action(entry.action) if self._disguise and entry.action else entry.action
            found.append(action and decision.check(action))
        return found

    def add(self, moves: Sequence[Move]) -> None:
        """Takes in the moves that it does not hold yet. They are not on disk until `save`."""
        for move in moves:
            if move[:2] not in self.entries:
                entrant = self._entrants[move.seat]
                version = entrant.own_bot.version if entrant.own_bot else None
                entry = JournalEntry(move.seat, move.decision, None if move.fallback else move.action, version)
                self.entries[move[:2]] = entry
                self._unsaved.append(entry)
                self._bot_has_moved |= entrant.model is None or entrant.has_own_code
                # An overseer fails with no reply on record if its request is rejected.
                self._bot_has_moved |= move.fallback and isinstance(entrant, OverseerEntrant)

    async def save_turn(self, seat: int, turn: Turn, answers: Answers, thinking_s: float | None) -> None:
        """Saves a person's checked answers, ahead of the step that plays them."""
        if self._disguise:
            answers = [move and self._disguise.reveal.action(move) for move in answers]
        entries = [
            JournalEntry(seat, number, move, None, thinking_s) for number, move in enumerate(answers, turn.number)
        ]
        await self._ledger.extend_journal(*self._attempt, entries)
        self.entries |= {entry[:2]: entry for entry in entries}

    async def save_before_asking(self, seats: Sequence[int]) -> None:
        """Saves, if one of these seats is about to pay for a call that depends on a move that is not on disk."""
        if self._bot_has_moved and any(self._entrants[seat].model for seat in seats):
            await self.save()

    async def save(self) -> None:
        if self._unsaved:
            await self._ledger.extend_journal(*self._attempt, self._unsaved)
            self._unsaved, self._bot_has_moved = [], False
