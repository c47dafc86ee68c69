"""Hosts the players of one seat number, at many tables at once.

A process is too dear to start for each game, so a host is long-lived and keeps a separate player, with its own
memory, for each table. The players at any one table all have different hosts, and so are in different processes.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from duskfall.actors.entrants import OverseerEntrant
from duskfall.actors.models.call_ledger import CallLedger, Superseded
from duskfall.actors.models.caller import Ask, CallContext, Caller
from duskfall.actors.models.resolved import ResolvedEntrant
from duskfall.actors.players.agent_player import sending_player
from duskfall.actors.players.model import ModelPlayer
from duskfall.actors.players.overseer import CodeOverseer, ModelOverseer, overseer_class
from duskfall.actors.players.player import BotPlayer, Player
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.tokens import TokenCounter, Vocabulary
from duskfall.actors.protocol import Protocol
from duskfall.engine import Dice
from duskfall.engine.bot import under_disguise
from duskfall.engine.decisions import Answers, Turn
from duskfall.engine.registry import GAMES


class SeatAssignment(NamedTuple):
    """Who sits here in one attempt at one game. It holds no seed from which the deal could be worked out."""

    game_id: str
    epoch: int
    seat: int
    entrant: str
    bot_seed: int
    priority: int
    arm: str | None = None
    """The entrant whose table settings the game is played under, if any has some."""
    roll: int = 0
    """Passed to `Dice.reroll`. It is 0, except that each repeat of a fork has its own number after the cut."""


class PlayerLost(Exception):
    """The seat's host was restarted and has lost this game's player. The game has to be replayed."""


@dataclass
class _SeatedPlayer:
    epoch: int
    player: Player
    dice: Dice
    next_number: int = 0
    last: tuple[int, asyncio.Future[Answers | None]] | None = None


def hosts_needed(protocol: Protocol, entrants: Mapping[str, ResolvedEntrant]) -> int:
    """An overseer has a host of its own, so that it shares a process with no player at its table."""
    return protocol.players + any(resolved.entrant.overseer for resolved in entrants.values())


class SeatHost:
    def __init__(
        self,
        protocol: Protocol,
        entrants: Mapping[str, ResolvedEntrant],
        vocabulary: Callable[[], Awaitable[Vocabulary]],
        ledger: CallLedger,
        holder: str,
    ) -> None:
        self._protocols = {None: protocol} | {
            name: protocol.under(resolved.entrant.table_rules) for name, resolved in entrants.items()
        }
        self._prompters: dict[tuple[str, str | None], Prompter] = {}
        self._entrants = entrants
        self._vocabulary = vocabulary
        self._callers = {name: Caller(each, ledger, holder) for name, each in entrants.items() if each.entrant.model}
        self._token_counter: TokenCounter | None = None
        self._fetching = asyncio.Lock()
        self._seated: dict[str, _SeatedPlayer] = {}

    def warm_up(self) -> None:
        """Loads the SDKs now, beside the other seats, instead of holding up this seat's first turn."""
        for caller in self._callers.values():
            caller.endpoint.warm_up()

    async def take(self, assignment: SeatAssignment, turn: Turn, played: Answers | None = None) -> Answers | None:
        """Plays a turn or, given the moves that were `played` in it before, only catches up with it and gives None.

        Sent the same turn again, it gives the same answer and makes no second call.
        """
        if self._token_counter is None and assignment.entrant in self._callers:
            async with self._fetching:  # or each table would be sent its own copy, of 5 MB
                self._token_counter = self._token_counter or TokenCounter(await self._vocabulary())
        seated = self._seated.get(assignment.game_id)
        if seated and seated.epoch > assignment.epoch:
            raise Superseded(assignment.game_id)
        if seated is None or seated.epoch < assignment.epoch:
            dice = Dice(assignment.bot_seed)
            seated = _SeatedPlayer(assignment.epoch, self._player(assignment, dice), dice)
            self._seated[assignment.game_id] = seated
        if seated.last is None or seated.last[0] != turn.number:
            if turn.number != seated.next_number:
                raise PlayerLost(assignment.game_id)
            seated.dice.reroll(assignment.roll)
            seated.next_number += len(turn.decisions)
            play = seated.player.catch_up(turn, played) if played else seated.player.take(turn)
            seated.last = turn.number, asyncio.ensure_future(play)
        return await seated.last[1]

    async def leave(self, game_id: str, epoch: int) -> None:
        if game_id in self._seated and self._seated[game_id].epoch <= epoch:
            del self._seated[game_id]

    async def close(self) -> None:
        for caller in self._callers.values():
            await caller.close()

    def _player(self, assignment: SeatAssignment, dice: Dice) -> Player:
        entrant, protocol = self._entrants[assignment.entrant].entrant, self._protocols[assignment.arm]
        if entrant.bot and isinstance(entrant, OverseerEntrant):
            return CodeOverseer(protocol, lambda: overseer_class(entrant, protocol.game)(dice))
        if entrant.bot:
            build = entrant.own_bot or GAMES.bots(protocol.game)[entrant.bot]
            return BotPlayer(under_disguise(build(dice), protocol.disguise))
        assert self._token_counter
        context = CallContext(assignment.game_id, assignment.epoch, assignment.seat, assignment.priority, set())
        caller, key = self._callers[assignment.entrant], (assignment.entrant, assignment.arm)
        prompter = self._prompters[key] = self._prompters.get(key) or Prompter(protocol, caller.entrant)

        async def send(ask: Ask) -> str | None:
            return (await caller.ask(context, ask, prompter.retry)).answer

        if isinstance(entrant, OverseerEntrant):
            return ModelOverseer(protocol, prompter, entrant, send)
        return sending_player(ModelPlayer(entrant, prompter, protocol, self._token_counter), send, dice)
