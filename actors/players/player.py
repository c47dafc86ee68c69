"""What a seat holds: a bot, or a model whose requests someone sends."""

from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

from duskfall.actors.driving import drive_async, together
from duskfall.actors.models.caller import Ask, Asking
from duskfall.actors.players.model import ModelPlayer
from duskfall.engine.bot import Bot, play_turn, replay_turn
from duskfall.engine.decisions import Answers, Turn

T = TypeVar("T")
Send = Callable[[Ask], Awaitable[str | None]]
"""Gives the usable answer to a request, if there was one."""


class Player(Protocol):
    """One seat in one game. It is given each of its turns once, in order, through one of these two methods."""

    async def take(self, turn: Turn) -> Answers: ...

    async def catch_up(self, turn: Turn, played: Answers) -> None:
        """Goes through a turn whose moves, `played`, are already in the journal, so as to remember what it did then."""


class BotPlayer:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    async def take(self, turn: Turn) -> Answers:
        return play_turn(self._bot, turn)

    async def catch_up(self, turn: Turn, played: Answers) -> None:
        replay_turn(self._bot, turn, played)


class SendingPlayer:
    """A model player, with the function that sends its requests."""

    def __init__(self, model: ModelPlayer, send: Send) -> None:
        self._model = model
        self._send = send

    async def take(self, turn: Turn) -> Answers:
        return await self._send_all(self._model.take(turn))

    async def catch_up(self, turn: Turn, played: Answers) -> None:
        """Rebuilds the memory. The notes that it asks for are in the ledger, so they cost nothing."""
        await self._send_all(self._model.follow(turn))

    async def _send_all(self, asking: Asking[T]) -> T:
        return await drive_async(asking, lambda asks: together([*map(self._send, asks)]))
