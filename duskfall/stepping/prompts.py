"""The prompts of an `Env`, and the reading of replies to them.

A run's own `ModelPlayer` writes them, so they cannot differ from a run's. It is shown a seat's turns only when that
seat's prompt is wanted, which keeps play without prompts fast and free of a tokenizer.
"""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.call_ledger import CallRecord
from duskfall.actors.models.caller import Ask, CallSlot, Read, judged, retried
from duskfall.actors.models.endpoint import Endpoint
from duskfall.actors.models.faults import ProviderError
from duskfall.actors.models.messages import Json, Reply, Request
from duskfall.actors.players.model import ModelPlayer
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.tokens import TokenCounter, Vocabulary, load_vocabulary
from duskfall.actors.protocol import Protocol
from duskfall.config.tournament import Config
from duskfall.engine import Action, Decision
from duskfall.engine.decisions import Turn
from duskfall.engine.env import Env
from duskfall.errors import InputError

Summarise = Callable[[Json], Any]
"""Sends a prompt to the user's model, and gives its reply."""
Notes = dict[tuple[str, CallSlot, int], CallRecord]
"""What came of each request for notes, by player, call and attempt, so that none is asked for twice."""

_MESSAGE_KEYS = {"content", "tool_calls", "refusal", "role"}


class Reading(NamedTuple):
    """What came of a model's reply."""

    action: Action | None
    """The legal move that it made, or None if it made none."""
    problem: str | None = None
    """What was wrong with it. A last attempt may have both, if its speech had to be cut."""
    retry: Json | None = None
    """The prompt for the next attempt, which says what was wrong. It is None after a success or the last attempt."""


class _Due(NamedTuple):
    """An attempt at notes that waits for its reply."""

    ask: Ask
    attempt: int
    request: Request


class Prompts:
    """It is made when a prompt is first wanted. From then on, it must be told of every turn that is `played`."""

    def __init__(self, config: Config, played: Env, rerolls: Mapping[int, int], notes: Notes) -> None:
        [self._entrant] = config.entrants
        [self._protocol] = config.protocols_of(self._entrant.name)
        self._played = played
        self._notes = notes
        voice = _Voice(self._protocol.id, self._entrant.model_dump_json(), self._protocol, self._entrant)
        self._prompter = _prompter(voice)
        self._endpoint = Endpoint(self._entrant, None)
        self._unread: dict[str, deque[Turn]] = defaultdict(deque)
        """The turns that each player has been given and has yet to follow."""
        self._latest: dict[str, Turn] = {}
        self._players: dict[str, tuple[ModelPlayer, Iterator[_Due | None]]] = {}
        if played.moves:
            self._catch_up(Env(self._protocol.deal(config.seed)), rerolls)

    def give(self, name: str) -> None:
        """Keeps the turn of a player who is to move."""
        if not (latest := self._latest.get(name)) or latest.number < self._played.decisions_made[name]:
            self._latest[name] = turn = self._played.observe(name)
            self._unread[name].append(turn)

    def notes_due(self, name: str) -> Json | None:
        """The request for notes that must be answered before this player can be prompted, if there is one."""
        due = self._due(name)
        return self._body(due.request) if due else None

    def take_notes(self, name: str, reply: Any) -> None:
        if not (due := self._due(name)):
            raise InputError(f"Env: no notes are due from {name}. Answer each of `notes_due()` once.")
        self._notes[name, due.ask.slot, due.attempt] = self._judge(due.ask.read, reply, due.attempt)

    def prompt(self, decision: Decision) -> Json:
        return self._body(self._request(decision))

    def read(self, decision: Decision, reply: Any, attempt: int) -> tuple[Reading, str | None]:
        """What came of the reply, and any reasoning behind its move."""
        call = self._judge(partial(self._prompter.read, decision), reply, attempt)
        if call.answer is not None:
            return Reading(Action.from_json(call.answer), call.detail), call.reasoning
        again = retried(self._request(decision), self._prompter.retry, str(call.detail), attempt)
        return Reading(None, call.detail, again and self._body(again)), None

    def _catch_up(self, replay: Env, rerolls: Mapping[int, int]) -> None:
        moves = self._played.moves
        for step in replay.steps(replay.as_played(moves), until=lambda: len(replay.moves) == len(moves)):
            if roll := rerolls.get(len(replay.moves)):
                replay.game.reroll(roll)
            for name, turn in step.items():
                self._unread[name].append(turn)

    def _request(self, decision: Decision) -> Request:
        if self._due(name := decision.player):
            raise InputError(
                f"Env: {name} has notes to write first. Answer `notes_due()` with `take_notes` until it is empty. "
                "Or set `env.summarise`, which a pickle leaves behind."
            )
        now = self._latest[name]
        return self._players[name][0].move(now.number, decision, now.state).request

    def _due(self, name: str) -> _Due | None:
        """Takes a player who is to move through their turns, as far as the notes that have been written allow."""
        self.give(name)
        if name not in self._players:
            self._players[name] = (player := self._player()), self._follow(name, player)
        return next(self._players[name][1])

    def _follow(self, name: str, player: ModelPlayer) -> Iterator[_Due | None]:
        """Yields the notes that it waits for, or None while it waits for a turn. It never ends."""
        unread = self._unread[name]
        while True:
            while not unread:
                yield None
            flow = player.follow(unread.popleft())
            with suppress(StopIteration):
                [ask] = next(flow)
                while True:
                    [ask] = flow.send([(yield from self._written(name, ask))])

    def _written(self, name: str, ask: Ask) -> Generator[_Due, None, str | None]:
        request: Request | None = ask.request
        attempt = 0
        while request:
            attempt += 1
            while not (call := self._notes.get((name, ask.slot, attempt))):
                yield _Due(ask, attempt, request)
            if call.outcome == "ok":
                return call.answer
            request = retried(ask.request, self._prompter.retry, str(call.detail), attempt)
        return None

    def _player(self) -> ModelPlayer:
        counter = _token_counter(None if self._entrant.memory == "full" else self._protocol.memory.encoding)
        return ModelPlayer(self._entrant, self._prompter, self._protocol, counter)

    def _judge(self, read: Read, reply: Any, attempt: int) -> CallRecord:
        return judged(CallRecord(self._entrant.name, "unparseable"), self._reply(reply), read, attempt)[0]

    def _body(self, request: Request) -> Json:
        """The Chat Completions request, less what is the user's to choose."""
        body = self._endpoint.arguments(request)
        del body["model"], body["max_tokens"]
        return body

    def _reply(self, given: Any) -> Reply:
        reply = given.model_dump(mode="json") if hasattr(given, "model_dump") else given
        if isinstance(reply, str):
            reply = {"content": reply}
        if isinstance(reply, Mapping) and reply.keys() & _MESSAGE_KEYS:
            reply = {"choices": [{"message": dict(reply)}]}
        try:
            return self._endpoint.read(json.dumps(reply))
        except (ProviderError, TypeError, ValueError):
            raise InputError(
                f"Env: this {type(given).__name__} is not a model's reply. Give its text, a message with `content` or "
                "`tool_calls`, or a whole chat completion that holds no error."
            ) from None


@dataclass(frozen=True)
class _Voice:
    """What a prompter is made from. Games with the same texts for these share one, and so what it has rendered."""

    protocol_id: str
    settings: str
    protocol: Protocol = field(compare=False)
    entrant: Entrant = field(compare=False)


@lru_cache(maxsize=16)
def _prompter(voice: _Voice) -> Prompter:
    return Prompter(voice.protocol, voice.entrant)


@cache
def _token_counter(encoding: str | None) -> TokenCounter:
    """A full memory counts nothing, so with no encoding there is no vocabulary to download."""
    if encoding is None:
        return TokenCounter(Vocabulary(r"\s|\S", {bytes([byte]): byte for byte in range(256)}))
    return TokenCounter(load_vocabulary(encoding))
