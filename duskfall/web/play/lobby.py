"""Stands between the storytellers and people's browsers.

It keeps nothing that matters in memory alone. Moves are in the ledger and answers in the results, and a game that
resumes shows it every event again. One that has ended is played again from its stored moves.
"""

import asyncio
import hmac
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from duskfall.actors.audience import Answered, Finale
from duskfall.analysis.store.database import reading
from duskfall.cluster.ledger.schedule import ScheduledGame
from duskfall.cluster.log import log
from duskfall.config.tournament import Config
from duskfall.engine import Observation, State
from duskfall.engine.decisions import Turn
from duskfall.errors import DuskfallError, InputError
from duskfall.web.play import answers
from duskfall.web.play.briefing import Briefing
from duskfall.web.play.person import GameSeat, OpenTurn, Person, Stage
from duskfall.workloads.forks.parents import read_parent
from duskfall.workloads.scheduling.people import folder_secret

ORGANISER = ""
"""No entrant can have this name."""

_STAGES: dict[str, Stage] = {"waiting": "lobby", "done": "closing"}
"""By a game's state in the ledger. One that has begun carries on once its people are back."""
_TIMED_OUT = "Your time ran out, so the move was made for you."
_LISTENING_S = 4.0
"""How long a listener has to read a speech and ask for the floor, unless `pace_s` is less."""


class TooLate(DuskfallError):
    """The person has already gone past what the request is about, perhaps in another tab."""


class Lobby:
    """Only `is_ready` may be called from outside its event loop."""

    def __init__(self, config: Config, out: Path) -> None:
        self.config, self.out, self.secret = config, out, folder_secret(out)
        self.briefing = Briefing(config.protocol)
        self.people: list[Person] = []
        self.opened = asyncio.Event()
        self._tables: dict[str, dict[int, tuple[Person, GameSeat]]] = {}
        """By game and seat."""

    def token_for(self, name: str) -> str:
        """It is the same at every start, so that links last."""
        return hmac.new(self.secret.encode(), name.encode(), "sha256").hexdigest()[:32]

    async def open(self, games: Sequence[ScheduledGame]) -> None:
        schedule, people = self.config.schedule, {}
        consented, guessed = answers.given(self.out, schedule.consent_text)
        for name in (name for table in self.config.tables for name in table):
            has_consented = schedule.consent is None or name in consented
            people[name] = Person(name, self.token_for(name), has_consented, schedule.deadline_s)
        for spec, state, *_ in games:
            table = self._tables[spec.game_id] = {}
            for seat, person in ((seat, people[name]) for seat, name in enumerate(spec.seats) if name in people):
                guesses = guessed.get((spec.game_id, seat))
                stage = "done" if guesses else _STAGES.get(state, "playing")
                person.game_seats.append(GameSeat(spec.match_index + 1, spec.game_id, seat, stage, guesses))
                table[seat] = person, person.game_seats[-1]
        self.people = list(people.values())
        ended = {game.spec.game_id for game in games if game.state == "done"}
        for game_id in ended & {each.game_id for person in self.people for each in person.seats_in_view()}:
            await self._recall(game_id)
        self.opened.set()

    async def _recall(self, game_id: str) -> None:
        """Takes in a stored game as it did when that was played."""
        table = self._tables[game_id]
        try:
            with reading([self.out], "games seats events decisions calls") as db:
                *_, env = read_parent(db, game_id, str(self.out)).replay(self.config.protocol)
        except InputError as error:
            log.warning("its people cannot be shown how this game ended", game_id=game_id, reason=str(error))
            for _person, game_seat in table.values():
                game_seat.stage = "done"
            return
        game = env.game
        assert game.outcome
        await self.finish(game_id, Finale(game.outcome, game.seats, game.final_seats()))
        missed = {(move.seq, move.seat): move.decision for move in reversed(env.moves) if move.fallback}
        for seat in table:
            await self.seat(game_id, seat, game.state(game.names[seat]))
            for event in game.events:
                if (event.seq, seat) in missed:
                    await self.confirm(game_id, seat, missed[event.seq, seat], timed_out=True)
                if game.names[seat] in event.audience:
                    await self.show(game_id, [seat], event.seq, event.observation())

    def is_ready(self, game_id: str) -> bool:
        return all(
            game_seat.stage == "done" or (game_seat.stage != "lobby" and person.has_consented and bool(person.browsers))
            for person, game_seat in self._tables[game_id].values()
        )

    # What a storyteller calls

    async def seat(self, game_id: str, seat: int, state: State) -> None:
        person, game_seat = self._tables[game_id][seat]
        game_seat.identity = self.briefing.identity(state)
        self._move_on(person, game_seat, ("ready", "playing", "stopped"), "playing")

    async def show(self, game_id: str, seats: Sequence[int], seq: int, event: Observation) -> None:
        line = self.briefing.line(event)
        for person, game_seat in map(self._tables[game_id].__getitem__, seats):
            if game_seat.result and event.kind == "game_over":
                line["ending"] = game_seat.result["ending"]
            if seq > game_seat.last_seq:
                game_seat.last_seq = seq
                person.add_line(game_seat, line)
            if event.kind == "game_over":
                self._move_on(person, game_seat, ("playing",), "closing")

    async def finish(self, game_id: str, finale: Finale) -> None:
        result = self.briefing.result(finale, people=self._tables[game_id])
        for seat, (_, game_seat) in self._tables[game_id].items():
            game_seat.result = result | {"seat": seat}

    async def ask(self, game_id: str, seat: int, turn: Turn) -> Answered:
        person, game_seat = self._tables[game_id][seat]
        if not (game_seat.turn and game_seat.turn.turn.number == turn.number):
            form = self.briefing.turn(turn, game_seat.lines)
            game_seat.turn = OpenTurn(turn, form, asyncio.get_running_loop().create_future())
            person.announce()
        asked = game_seat.turn
        if game_seat.is_listening and asked.is_bid:
            limits = _LISTENING_S, self.config.schedule.pace_s, person.seconds_left(asked)
            await asyncio.wait([asked.answered], timeout=min(each for each in limits if each is not None))
            if game_seat.is_listening and not asked.answered.done():
                asked.answered.set_result(Answered([each.default for each in turn.decisions], None))
        await asyncio.wait([asked.answered], timeout=person.seconds_left(asked))
        if not asked.answered.done():
            self._answer(person, asked, [None] * len(turn.decisions))
        return asked.answered.result()

    async def confirm(self, game_id: str, seat: int, number: int, timed_out: bool) -> None:
        person, game_seat = self._tables[game_id][seat]
        if number >= game_seat.next_turn:
            game_seat.next_turn = number + 1
            if timed_out:
                person.add_line(game_seat, {"notice": _TIMED_OUT, "turn": number})
            if game_seat.turn:
                game_seat.turn.saved.set()

    async def leave(self, game_id: str) -> None:
        for person, game_seat in self._tables[game_id].values():
            self._move_on(person, game_seat, ("playing",), "stopped")

    # What a person does

    async def consent(self, person: Person, text: object) -> None:
        """`text` is what their page showed, which may date from before a restart."""
        if text not in (None, self.config.schedule.consent_text):
            raise TooLate("The text has changed. Reload this page to read it.")
        if not person.has_consented:
            await asyncio.to_thread(answers.save_consent, self.out, person.name, str(self.config.schedule.consent))
            person.has_consented = True
            person.announce()

    def sit_down(self, person: Person, game: object) -> None:
        self._move_on(person, self._current_seat(person, game, "lobby"), ("lobby",), "ready")

    async def move(self, person: Person, game: object, number: object, moves: object) -> None:
        """Returns once the move is on disk."""
        asked = self._current_seat(person, game, "playing").open_turn
        if not asked or asked.turn.number != number:
            raise TooLate("That turn has already been played.")
        self._answer(person, asked, self.briefing.read(asked.turn, moves))
        await asked.saved.wait()

    def listen(self, person: Person, game: object, on: object) -> None:
        game_seat = self._current_seat(person, game, "playing")
        if not isinstance(on, bool):
            raise InputError("Send `on` as true or false.")
        game_seat.is_listening = on
        if on and (asked := game_seat.open_turn) and asked.is_bid:
            self._answer(person, asked, [each.default for each in asked.turn.decisions])
        else:
            person.announce()

    async def guess(self, person: Person, game: object, evil: Any, human: Any) -> None:
        game_seat = self._current_seat(person, game, "closing")
        names = game_seat.identity["players"] if game_seat.identity else []
        if not all(isinstance(given, list) and all(name in names for name in given) for given in (evil, human)):
            raise InputError("Send `evil` and `human` as lists of the players' names.")
        guesses: answers.Guesses = {
            about: {
                "evil": name in evil if self.briefing.asks_who_was_evil else None,
                "human": name in human if len(self.people) > 1 else None,
            }
            for about, name in enumerate(names)
            if about != game_seat.seat
        }
        game_seat.stage = "done"  # first, so that a second tab cannot answer while this is saved
        try:
            await asyncio.to_thread(answers.save_guesses, self.out, game_seat.game_id, game_seat.seat, guesses)
        except BaseException:
            game_seat.stage = "closing"
            raise
        game_seat.guesses = guesses
        game_seat.lines.clear()
        person.announce()

    def _current_seat(self, person: Person, game: object, stage: Stage) -> GameSeat:
        if not person.current_seat or (person.current_seat.number, person.stage) != (game, stage):
            raise TooLate("This page was out of date, so that was not taken.")
        return person.current_seat

    def _answer(self, person: Person, asked: OpenTurn, moves: Sequence[Any]) -> None:
        asked.answered.set_result(Answered(moves, round(time.monotonic() - asked.opened, 3)))
        person.announce()

    def _move_on(self, person: Person, game_seat: GameSeat, stages: Sequence[Stage], stage: Stage) -> None:
        if game_seat.stage in stages:
            game_seat.stage = stage
            person.announce()
