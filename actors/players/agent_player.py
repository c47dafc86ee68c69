"""A seat played by a user's agent. It has a model player's memory and probes, and the agent makes the moves.

- Each call is a task that the agent cannot cancel, so a reply that is paid for is always recorded.
- A call's exception, such as a pause, is never raised inside the agent, which therefore cannot catch it.
- Answers reach the agent in the order in which it asked, however fast each came. So it makes its later calls in the
  same order when they are replayed, and a call's number is a sound key.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any, TypeVar

from duskfall.actors.models.call_ledger import Unrecorded
from duskfall.actors.models.caller import Ask, CallSlot
from duskfall.actors.models.messages import Request
from duskfall.actors.own_code.containment import BotFailed, blamed, plain_action
from duskfall.actors.players.agent import ASK, MOVE, Agent, AgentTurn
from duskfall.actors.players.model import ModelPlayer
from duskfall.actors.players.player import Send, SendingPlayer
from duskfall.actors.prompting.replies import read_text
from duskfall.engine import PASS, Action, Decision, Dice, State
from duskfall.engine.decisions import Answers, Turn

MOST_CALLS = 1000
"""For one decision. An agent that makes more is taken to be in an endless loop."""
T = TypeVar("T")
_Call = Callable[[], Awaitable[str | None]]

_SETTLING_STEPS = 20
"""Steps of the event loop before each answer, in which the agent's tasks can act on the one before.

Each nested `asyncio.gather` takes about three.
"""


def sending_player(model: ModelPlayer, send: Send, dice: Dice) -> SendingPlayer:
    """The model's player, with its entrant's agent if it has one."""
    return AgentPlayer(model, send, dice) if model.entrant.agent else SendingPlayer(model, send)


class AgentPlayer(SendingPlayer):
    def __init__(self, model: ModelPlayer, send: Send, dice: Dice) -> None:
        super().__init__(model, send)
        found = model.entrant.own_bot
        assert found
        self._path = found.path
        with blamed(self._path):
            self._agent: Agent = found.load()(dice)

    async def take(self, turn: Turn) -> Answers:
        """One decision at a time, since they share the agent's state."""
        await self._follow(turn)
        decisions = enumerate(turn.decisions, turn.number)
        return [PASS] if turn.ends_day else [await self._act(*each, turn.state) for each in decisions]

    async def catch_up(self, turn: Turn, played: Answers) -> None:
        """Also rebuilds the agent's own state, by having it act again on its recorded calls. Nothing is paid for."""
        await self._follow(turn)
        for each in enumerate(() if turn.ends_day else turn.decisions, turn.number):
            with suppress(Unrecorded):  # changed code has asked for something new, and is stopped there
                await self._act(*each, turn.state, recorded_only=True)

    async def _follow(self, turn: Turn) -> None:
        with blamed(self._path):
            for event in turn.unseen:
                self._agent.observe(deepcopy(event))
        await self._send_all(self._model.follow(turn))

    async def _act(self, number: int, decision: Decision, state: State, recorded_only: bool = False) -> Action | None:
        prompter, memory = self._model.prompter, self._model.recall()
        calls = AgentCalls()
        final: list[str | None] = []
        """Holds the answer to `turn.move`, from when that is called."""

        async def send(slot: CallSlot, request: Request) -> str | None:
            read = read_text if slot.purpose == ASK else partial(prompter.read, decision)
            answer = await self._send(Ask(slot, request, read, recorded_only))
            if slot.purpose == MOVE:
                final[0] = answer
            return answer

        async def call(purpose: str, request: Request) -> str | None:
            if len(calls) >= MOST_CALLS:
                calls.fail(BotFailed(f"{self._path} went past {MOST_CALLS:,} calls for one move. Bound its loop"))
            if purpose == MOVE:
                if final:
                    raise RuntimeError("turn.move was called twice. Use turn.draft for a move that may not be final")
                final.append(None)
            # A decision has one final call, under one key, whatever came before it.
            slot = CallSlot(number, purpose, 0 if purpose == MOVE else len(calls))
            return await calls.make(partial(send, slot, request))

        async def act() -> Action | None:
            conversation = prompter.conversation(decision, state, memory, self._model.entrant.actions)
            with blamed(self._path):
                answer = await self._agent.act(AgentTurn(decision, deepcopy(state), memory, conversation, call))
                return None if answer is None else plain_action(decision, answer)

        answer = await calls.run(act())
        # Results take the answer of a call whose purpose is `act` to be the move that was played.
        if final and answer != (plain_action(decision, Action.from_json(final[0])) if final[0] else None):
            raise BotFailed(
                f"{self._path} did not return what turn.move gave. Return it as it is, or call turn.draft instead"
            )
        return answer


class AgentCalls:
    def __init__(self) -> None:
        self._calls: list[asyncio.Task[None]] = []
        self._failure: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self._over = False

    def __len__(self) -> int:
        return len(self._calls)

    async def run(self, acting: Coroutine[Any, Any, T]) -> T:
        """What the agent returns, once all its calls have ended. If one of them raised, this raises that instead."""
        agent = asyncio.create_task(acting)
        agent.add_done_callback(lambda _: agent.cancelled() or agent.exception())  # so asyncio logs nothing
        ends: list[asyncio.Future[Any]] = [agent, self._failure]
        try:
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._over = True
            agent.cancel()
        if self._calls:
            await asyncio.wait(self._calls)
        if self._failure.done():
            raise self._failure.result()
        return agent.result()

    async def make(self, send: _Call) -> str | None:
        """The call's answer. Once any call has raised, this sends nothing and never returns."""
        answer: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        if not self._failure.done():
            if self._over:
                raise RuntimeError("this turn is over. Call the model through the turn that `act` was just given")
            self._calls.append(asyncio.create_task(self._deliver(send, answer, self._calls[-1:])))
        return await answer

    def fail(self, error: Exception) -> None:
        """Stops the agent. `run` raises the first such error."""
        if not self._failure.done():
            self._failure.set_result(error)

    async def _deliver(self, send: _Call, answer: asyncio.Future[str | None], before: list[asyncio.Task[None]]) -> None:
        try:
            given = await send()
        except Exception as error:
            return self.fail(error)
        if before:
            await asyncio.wait(before)
        for _ in range(_SETTLING_STEPS):
            await asyncio.sleep(0)
        if not (self._failure.done() or answer.done()):
            answer.set_result(given)
