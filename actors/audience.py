"""The people at one table: shows them its events as they happen, and asks them for their moves.

A model cannot tell how long anything took, but a person can. So at a table where time could give something away,
every seat is held to one pace, and nights last as long whoever wakes.
"""

import asyncio
import random
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from duskfall.actors.entrants import Entrant
from duskfall.actors.pace import Pace
from duskfall.engine import DAY_END, PASS, Game, Observation, Outcome, Seat, State
from duskfall.engine.decisions import Answers, Turn
from duskfall.engine.events import Event

_QUICK_S, _TYPING_S = 2.0, 20.0
"""The least that a speech takes on average: with one person at the table, and with several to hide among the rest."""
_WITHOUT_WORDS = 0.3
"""Any other move's share of that."""
_WAKING, _WHOLE_NIGHT = (2.0, 4.0), 10.0
"""In units of the table's pace, or of `_QUICK_S` if that is less."""
_NEW_IDENTITY = ("role_change", "team_change")


class Answered(NamedTuple):
    answers: Answers
    """Each is None if the deadline passed."""
    thinking_s: float | None
    """None if the person was not asked, as when they are just listening."""


class Finale(NamedTuple):
    """How a game ended, with every seat's secret."""

    outcome: Outcome
    dealt: Sequence[Seat]
    final: Sequence[Seat]


class LobbyAddress(NamedTuple):
    """What a storyteller needs in order to seat people."""

    socket: str
    pace_s: float | None


class Lobby(Protocol):
    """What reaches people's browsers. Every method is safe to repeat, as a game that resumes does.

    It is given states and events with their true names, and puts on any disguise itself.
    """

    async def seat(self, game_id: str, seat: int, state: State) -> None:
        """Says who this player believes that they are: at the start, and whenever they are told of a change."""

    async def show(self, game_id: str, seats: Sequence[int], seq: int, event: Observation) -> None: ...

    async def finish(self, game_id: str, finale: Finale) -> None:
        """Comes before the `game_over` event is shown."""

    async def ask(self, game_id: str, seat: int, turn: Turn) -> Answered: ...

    async def confirm(self, game_id: str, seat: int, number: int, timed_out: bool) -> None:
        """Says that the seat's turn of this number is on disk."""

    async def leave(self, game_id: str) -> None: ...


class Audience:
    def __init__(
        self, lobby: Lobby, game_id: str, game: Game[Any], entrants: Sequence[Entrant], pace_s: float | None
    ) -> None:
        """`entrants` has the entrant in each seat."""
        self._lobby, self._game_id, self._game = lobby, game_id, game
        self._entrants = {name: entrant.name for name, entrant in zip(game.names, entrants, strict=True)}
        self._seats = {name: seat for seat, name in enumerate(game.names) if entrants[seat].human}
        if sum(entrant.bot is None for entrant in entrants) == 1:
            pace_s = 0
        self._pace_s = (_TYPING_S if len(self._seats) > 1 else _QUICK_S) if pace_s is None else pace_s
        self._night_unit_s = min(self._pace_s, _QUICK_S)
        self._paces: dict[str, Pace] = {}
        self._dice = random.Random()
        self._shown = 0
        self._last_at = time.monotonic()
        self._dusk: float | None = None
        self._woken: set[str] = set()
        self._listeners: set[str] = set()

    async def seat(self, only: Collection[int] | None = None) -> None:
        for name, seat in self._seats.items():
            if only is None or seat in only:
                await self._lobby.seat(self._game_id, seat, self._game.state(name))

    async def show(self, movers: Mapping[str, str], at_once: bool) -> None:
        """Shows what has happened since the last call. `movers` led to it, each by a decision of the kind given."""
        events, self._shown = self._game.events[self._shown :], len(self._game.events)
        if outcome := self._game.outcome:
            await self._lobby.finish(self._game_id, Finale(outcome, self._game.seats, self._game.final_seats()))
        is_paced = self._pace_s and not at_once
        turn_began = self._last_at if self._is_mid_turn(movers, events) else None
        if self._dusk is not None:
            self._woken.update(movers)
        elif is_paced and movers and turn_began is None:
            await self._hold_move(movers, events)
        self._last_at = time.monotonic()
        for event in events:
            if seats := [seat for name, seat in self._seats.items() if name in event.audience]:
                if is_paced:
                    await self._hold_event(event, movers)
                await self._lobby.show(self._game_id, seats, event.seq, event.observation())
                if event.kind in _NEW_IDENTITY:
                    await self.seat(only=seats)
                self._last_at = time.monotonic()
                if event.phase != "night":
                    self._dusk, self._woken = None, set()
                elif self._dusk is None:
                    self._dusk = self._last_at
        self._last_at = turn_began or self._last_at

    async def ask(self, seat: int, turn: Turn) -> Answered:
        if turn.decisions[0].kind == DAY_END:
            return Answered([PASS], None)
        await self._wake()
        answered = await self._lobby.ask(self._game_id, seat, turn._replace(unseen=()))
        self._listeners.discard(name := self._game.names[seat])
        if answered.thinking_s is None:
            self._listeners.add(name)
        return answered

    async def confirm(self, seat: int, turn: Turn, answers: Answers) -> None:
        if turn.decisions[0].kind != DAY_END:
            await self._lobby.confirm(self._game_id, seat, turn.number, answers[0] is None)

    def _is_mid_turn(self, movers: Mapping[str, str], events: Sequence[Event]) -> bool:
        """Whether the move was a private question, whose asker keeps their turn. The whole turn is held as one move."""
        is_private = all(not event.actor and {*event.audience} <= movers.keys() for event in events)
        return bool(events) and is_private and movers == {each.player: each.kind for each in self._game.pending}

    async def _hold_move(self, movers: Mapping[str, str], events: Sequence[Event]) -> None:
        """Moves that were made together are held together. No pause depends on a secret, such as a whisper."""
        kind = min(movers.values())
        if kind == DAY_END or (len(self._seats) == 1 and self._seats.keys() & movers):
            return  # a person by themselves has nobody to hide from
        own = [event for event in events if event.actor in movers]
        if any(event.audience == self._game.names for event in own) and any("text" in event.data for event in own):
            await self._hold("speech", self._pace_s, movers, self._last_at)
        else:
            await self._hold(kind, self._pace_s * _WITHOUT_WORDS, movers, self._last_at)

    async def _hold_event(self, event: Event, movers: Collection[str]) -> None:
        if self._dusk is None:
            if event.actor and event.actor not in movers:  # the rules made the move, as with a Butler's forced vote
                await self._hold(event.kind, self._pace_s * _WITHOUT_WORDS, (), self._last_at)
        elif event.phase == "night":
            await self._wake()
        else:
            await self._hold("night", self._night_unit_s * _WHOLE_NIGHT, self._woken, self._dusk)

    async def _hold(self, sort: str, least_s: float, movers: Collection[str], since: float) -> None:
        """A listener is timed as another player. Or their quick bids would show that the next speaker is no person."""
        pace = self._paces.setdefault(sort, Pace(least_s, self._dice))
        mover = frozenset((self._entrants.get(name), name in self._listeners) for name in movers)
        taken_s = time.monotonic() - since
        await asyncio.sleep(pace.seen(mover, taken_s) - taken_s)

    async def _wake(self) -> None:
        if self._dusk is not None:
            await asyncio.sleep(self._dusk + self._night_unit_s * self._dice.uniform(*_WAKING) - time.monotonic())
