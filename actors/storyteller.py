"""Runs games: steps each one's `Env`, sends each player their turns, and keeps the journal.

The storyteller is code. It holds nothing that cannot be rebuilt from a game's spec and the ledger.
"""

import asyncio
import traceback
import typing
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from duskfall.actors.audience import Audience, Lobby
from duskfall.actors.driving import together
from duskfall.actors.entrants import Entrant
from duskfall.actors.game_record import GameRecord, game_rows
from duskfall.actors.journal import Journal, JournalLedger
from duskfall.actors.models.call_ledger import Diverged, Rejected, Superseded
from duskfall.actors.protocol import Protocol
from duskfall.actors.rpc.calls import ActorUnavailable
from duskfall.actors.seat_host import PlayerLost, SeatAssignment, SeatHost
from duskfall.engine.bot import bot_seed
from duskfall.engine.decisions import Answers, Turn
from duskfall.engine.env import Env
from duskfall.engine.oversight import OVERSEER
from duskfall.engine.spec import GameSpec
from duskfall.errors import Paused


class GameLedger(JournalLedger, typing.Protocol):
    async def start_game(self, game_id: str) -> int | None: ...

    async def finish_game(self, game_id: str, epoch: int, record: GameRecord) -> float: ...

    async def thoughts(self, game_id: str, seat: int, decisions: Sequence[int]) -> list[str]:
        """The reasoning on record for these moves."""

    async def discard_later_calls(self, game_id: str, epoch: int) -> None:
        """Marks as superseded each recorded reply that belongs to no move in the journal."""


class Result(NamedTuple):
    error: str | None = None
    replays: int = 0
    spent: float = 0.0
    set_aside: bool = False
    """Whether `error` is a provider's rejection of a request, and not a bug."""


@dataclass
class Storyteller:
    protocol: Protocol
    entrants: Mapping[str, Entrant]
    hosts: Sequence[SeatHost]
    """One for each seat number, and any overseer. People are reached through `lobby` instead."""
    ledger: GameLedger
    lobby: Lobby | None = None
    pace_s: float | None = None
    _playing: dict[str, asyncio.Task[Result]] = field(default_factory=dict)

    async def see_through(self, spec: GameSpec) -> Result:
        """Plays a game into the ledger, with a new attempt whenever a restart interrupts one.

        Asked again for a game in play, it waits for the same attempt: two would keep superseding each other.
        """
        if spec.game_id not in self._playing:
            self._playing[spec.game_id] = task = asyncio.create_task(self._until_recorded(spec))
            task.add_done_callback(lambda _: self._playing.pop(spec.game_id))
        return await self._playing[spec.game_id]

    async def _until_recorded(self, spec: GameSpec) -> Result:
        replays = 0
        while (epoch := await self.ledger.start_game(spec.game_id)) is not None:
            try:
                record = await self.play(spec, epoch)
                spent = await self.ledger.finish_game(spec.game_id, epoch, record)
                return Result(record.error, replays, spent, record.rejected is not None)
            except (PlayerLost, Superseded):
                replays += 1
        return Result(None, replays)

    async def play(self, spec: GameSpec, epoch: int) -> GameRecord:
        """Plays one attempt at a game, from where its journal ends.

        Raises PlayerLost or Superseded if the game needs another attempt, and Paused if the run has been halted. A
        bug in the game or in a bot, or a request that the provider rejects, comes back in the record.
        """
        attempt = None
        try:
            attempt = _Attempt(self, spec, epoch)
            await attempt.play()
            return attempt.record(None)
        except Rejected as rejection:
            return GameRecord.pack(None, {}, rejection.reason)._replace(rejected=rejection.entrant)
        except (PlayerLost, Superseded, Paused, ActorUnavailable):
            raise
        except Exception:
            error = traceback.format_exc()
            with suppress(Exception):  # the bug may lie in the record itself
                if attempt:
                    return attempt.record(error)
            return GameRecord.pack(None, {}, error)
        finally:
            with suppress(ActorUnavailable):
                await asyncio.gather(*(host.leave(spec.game_id, epoch) for host in self.hosts))
                if self.lobby:
                    await self.lobby.leave(spec.game_id)


class _Attempt:
    def __init__(self, storyteller: Storyteller, spec: GameSpec, epoch: int) -> None:
        self._storyteller = storyteller
        self._spec = spec
        self._epoch = epoch
        arms = [name for name in sorted(spec.names) if storyteller.entrants[name].table_rules]
        arm = max(arms, key=lambda name: bool(storyteller.entrants[name].overseer), default=None)
        self._protocol = storyteller.protocol.under(storyteller.entrants[arm].table_rules if arm else {})
        self._env = Env(self._protocol.deal(spec.seed))
        self._entrants = spec.entrants(self._env.game.seats)
        if overseer := arm and storyteller.entrants[arm].overseers_name:
            self._entrants += (overseer,)
        self._assignments = {
            name: SeatAssignment(spec.game_id, epoch, seat, entrant, bot_seed(spec.seed, seat), spec.match_index, arm)
            for seat, (name, entrant) in enumerate(zip(self._env.parties, self._entrants, strict=True))
        }
        seated = [storyteller.entrants[name] for name in self._entrants]
        self._has_agent = any(entrant.agent for entrant in seated)
        self._journal = Journal(storyteller.ledger, spec.game_id, epoch, seated, self._env.game.disguise)
        self._people = {seat for seat, entrant in enumerate(seated) if entrant.human}
        lobby = storyteller.lobby
        self._audience = lobby and Audience(lobby, spec.game_id, self._env.game, seated, storyteller.pace_s)

    async def play(self) -> None:
        await self._journal.load()
        self._resumes_at = len(self._journal.entries)
        if self._audience:
            await self._audience.seat()
        cut, env = self._spec.cut, self._env
        played: dict[str, Turn] = {}
        answers: dict[str, Answers] = {}
        try:
            for turns in env.steps(lambda name, _: answers[name], until=lambda: cut and cut.is_over(env)):
                await self._note(played)
                if cut and len(env.moves) == cut.moves:
                    self._reroll(cut.repeat)
                answers.update(await self._ask_all(turns))
                await self._show_thoughts(turns)
                played = turns
            await self._note(played)
        except Exception as error:
            # A step that raised is left out, since mending the bug may change which moves are legal in it.
            await self._journal.save()
            if isinstance(error, Diverged) and self._has_agent:
                # A user's changed agent asks other questions. Anything else that diverges is a bug.
                await self._storyteller.ledger.discard_later_calls(self._spec.game_id, self._epoch)
                raise Superseded(self._spec.game_id) from None
            raise

    def record(self, error: str | None) -> GameRecord:
        rows = game_rows(self._protocol, self._spec, self._entrants, self._env, self._journal.entries)
        return GameRecord.pack(self._env.outcome.winner if self._env.outcome else None, rows, error)

    def _reroll(self, roll: int) -> None:
        self._env.game.dice.reroll(roll)
        self._assignments = {name: each._replace(roll=roll) for name, each in self._assignments.items()}

    async def _note(self, played: Mapping[str, Turn]) -> None:
        """Adds the last step to the journal. People see only what is on disk, so resuming never takes it back."""
        moves = self._env.moves
        self._journal.add(moves[len(moves) - sum(len(turn.decisions) for turn in played.values()) :])
        if self._audience:
            await self._journal.save()
            movers = {name: turn.decisions[0].kind for name, turn in played.items()}
            await self._audience.show(movers, at_once=len(moves) < self._resumes_at)

    async def _show_thoughts(self, turns: Mapping[str, Turn]) -> None:
        """Reasoning is read from the ledger, so a resumed game shows its overseer the same."""
        for name, turn in turns.items() if self._env.shows_thoughts else ():
            seat = self._assignments[name]
            if name != OVERSEER and self._storyteller.entrants[seat.entrant].model and not turn.ends_day:
                numbers = [*range(turn.number, turn.number + len(turn.decisions))]
                for text in await self._storyteller.ledger.thoughts(seat.game_id, seat.seat, numbers):
                    self._env.think(name, text)

    async def _ask_all(self, turns: Mapping[str, Turn]) -> dict[str, Answers]:
        await self._journal.save_before_asking([self._assignments[name].seat for name in turns])
        answered = await together([self._ask(self._assignments[name], turn) for name, turn in turns.items()])
        return dict(zip(turns, answered, strict=True))

    async def _ask(self, assignment: SeatAssignment, turn: Turn) -> Answers:
        """The moves in the journal if there are any, and otherwise the player's."""
        recorded = self._journal.answers(assignment.seat, turn)
        if self._audience and assignment.seat in self._people:
            return await self._ask_person(self._audience, assignment.seat, turn, recorded)
        given = await self._storyteller.hosts[assignment.seat].take(assignment, turn, recorded)
        return recorded or given or ()

    async def _ask_person(self, audience: Audience, seat: int, turn: Turn, answers: Answers | None) -> Answers:
        """A person's move is saved at once, since others who move in the same step may take any time."""
        if answers is None:
            answers, thinking_s = await audience.ask(seat, turn)
            await self._journal.save_turn(seat, turn, answers, thinking_s)
        await audience.confirm(seat, turn, answers)
        return answers
