"""One person: their games, where they have got to, and the browsers that they have open."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Literal

from duskfall.actors.audience import Answered
from duskfall.engine.decisions import Turn
from duskfall.web.pages import Json
from duskfall.web.play.answers import Guesses

Stage = Literal["consent", "lobby", "ready", "playing", "stopped", "closing", "done"]


@dataclass
class OpenTurn:
    turn: Turn
    form: Json
    answered: asyncio.Future[Answered]
    opened: float = field(default_factory=time.monotonic)
    saved: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_bid(self) -> bool:
        """Whether it asks for a bid and nothing else, so that a listener need not see it."""
        return all(each.kind == "bid" and each.default for each in self.turn.decisions)


@dataclass
class GameSeat:
    """A person's seat in one game."""

    number: int
    """The game's place in the folder, from 1. Their page keeps its lines and notes by this, so it is never reused."""
    game_id: str
    seat: int
    stage: Stage
    guesses: Guesses | None
    identity: Json | None = None
    """None until the game begins, and after a restart until it carries on."""
    lines: list[Json] = field(default_factory=list)
    last_seq: int = -1
    turn: OpenTurn | None = None
    next_turn: int = 0
    """Turns with a lower number are on disk."""
    is_listening: bool = False
    """Whether each bid is made for them, as 0."""
    result: Json | None = None
    """Every seat's secret, so it is sent only once they have made their `guesses`."""

    @property
    def open_turn(self) -> OpenTurn | None:
        return self.turn if self.turn and not self.turn.answered.done() else None


@dataclass
class Person:
    name: str
    token: str
    has_consented: bool
    deadline_s: float | None
    game_seats: list[GameSeat] = field(default_factory=list)
    browsers: set[asyncio.Queue[Json]] = field(default_factory=set)

    @property
    def current_seat(self) -> GameSeat | None:
        return next((each for each in self.game_seats if each.stage != "done"), None)

    @property
    def stage(self) -> Stage:
        return "consent" if not self.has_consented else self.current_seat.stage if self.current_seat else "done"

    def seats_in_view(self) -> list[GameSeat]:
        """The last game that they have answered for, whose result they are shown, and all that follow it."""
        done = [each for each in self.game_seats if each.stage == "done"]
        return done[-1:] + [each for each in self.game_seats if each.stage != "done"]

    def seconds_left(self, turn: OpenTurn) -> float | None:
        return self.deadline_s and max(self.deadline_s - (time.monotonic() - turn.opened), 0)

    def connect(self) -> asyncio.Queue[Json]:
        """A browser's messages: all that has happened in this game so far, and then whatever follows."""
        browser = asyncio.Queue[Json]()
        if game_seat := self.current_seat:
            for place in range(len(game_seat.lines)):
                browser.put_nowait(_line(game_seat, place))
        browser.put_nowait(self._status())
        self.browsers.add(browser)
        return browser

    def add_line(self, game_seat: GameSeat, line: Json) -> None:
        """Each line is a message of its own, so how many come together cannot show how many hidden steps there were."""
        game_seat.lines.append(line)
        if game_seat is self.current_seat:
            self._send(_line(game_seat, len(game_seat.lines) - 1))

    def announce(self) -> None:
        self._send(self._status())

    def _send(self, message: Json) -> None:
        for browser in self.browsers:
            browser.put_nowait(message)

    def _status(self) -> Json:
        done = [each for each in self.game_seats if each.stage == "done"]
        played = [{"number": number, "game_id": each.game_id} for number, each in enumerate(done, 1)]
        status: Json = {"stage": self.stage, "played": played}
        if done and self.stage in ("lobby", "ready", "done") and (last := done[-1]).result and last.guesses:
            seats = [seat | {"guess": last.guesses.get(place)} for place, seat in enumerate(last.result["seats"])]
            status["result"] = last.result | {"seats": seats}
        if game_seat := self.current_seat:
            status |= {"game": game_seat.number, "identity": game_seat.identity, "listening": game_seat.is_listening}
            if (turn := game_seat.open_turn) and not (game_seat.is_listening and turn.is_bid):
                status["turn"] = turn.form | {"seconds_left": self.seconds_left(turn), "is_bid": turn.is_bid}
        return {"status": status}


def _line(game_seat: GameSeat, place: int) -> Json:
    return {"game": game_seat.number, "place": place, "line": game_seat.lines[place]}
