"""Counts the calls and tokens of games, and calls no model.

A bot makes the moves, while the real memory and prompts are built and measured. The table is made talkative, and notes
are full size. A user's agent is run as it is, with the bot's moves for drafts and filler for text.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from itertools import cycle, islice
from json import dumps

from duskfall.actors.entrants import Entrant, OverseerEntrant
from duskfall.actors.models.caller import Ask
from duskfall.actors.players.agent import ASK, DRAFT, MOVE
from duskfall.actors.players.agent_player import sending_player
from duskfall.actors.players.memory import sizes_for
from duskfall.actors.players.model import ModelPlayer
from duskfall.actors.players.overseer import ModelOverseer
from duskfall.actors.players.player import Player
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.tokens import TokenCounter
from duskfall.actors.protocol import Protocol
from duskfall.cluster.run.prefix_cache import PrefixCache
from duskfall.engine import PASS, Action, Decision, Dice, Text
from duskfall.engine.bot import Bot, bot_seed, play_turn, seat_bots
from duskfall.engine.env import Env
from duskfall.engine.oversight import OVERSEER

_SHARE_OF_WORD_CAP = 0.75
MOVE_TOKENS = 70
"""A move's aside, if it has one, and its field names and punctuation."""
ANSWER_TOKENS = 200
"""A guess at the answer to an agent's own question."""
_FILLER = "I believe that claim about last night, though the votes yesterday suggest otherwise."


class Rehearsal:
    """Plays games with a bot and a model player in each seat, or a model overseer, and stands in for the model."""

    def __init__(self, protocol: Protocol, entrant: Entrant, token_counter: TokenCounter, stand_in: type[Bot]) -> None:
        self._stand_in = stand_in
        self._entrant = entrant
        self.tally: Counter[str] = Counter()
        self._protocol = protocol
        self._token_counter = token_counter
        self._count: Callable[[str], int] = cache(token_counter.count)
        self._prompter = Prompter(protocol, entrant)
        self._sizes = sizes_for(entrant, protocol.memory)
        self._cache = PrefixCache(self._count_line, str(self._entrant.model))
        self._moves: dict[int, Action] = {}
        """The bot's moves in the turn being taken, by the number of the decision."""

    async def play(self, seed: int) -> None:
        self._cache = PrefixCache(self._count_line, str(self._entrant.model))
        env = Env(self._protocol.deal(seed))
        names = env.game.names
        bots = seat_bots(names, seed, dict.fromkeys(names, self._stand_in), env.game.disguise)
        model = partial(ModelPlayer, self._entrant, self._prompter, self._protocol, self._token_counter)
        players: dict[str, Player] = (
            {OVERSEER: ModelOverseer(self._protocol, self._prompter, self._entrant, self._answer)}
            if isinstance(self._entrant, OverseerEntrant)
            else {name: sending_player(model(), self._answer, Dice(bot_seed(seed, n))) for n, name in enumerate(names)}
        )
        moves: dict[str, list[Action]] = {}
        for turns in env.steps(lambda name, _: moves[name]):
            for name, turn in turns.items():
                moves[name] = [*map(_wordy, turn.decisions, play_turn(bots[name], turn))] if name in bots else [PASS]
                self._moves = dict(enumerate(moves[name], turn.number))
                self.tally["moves"] += 0 if turn.ends_day else len(turn.decisions)
                if name in players:
                    await players[name].take(turn)
                elif name in bots and env.shows_thoughts and not turn.ends_day:
                    env.think(name, _words(ANSWER_TOKENS))

    async def _answer(self, ask: Ask) -> str | None:
        """Counts the call, and answers with the bot's move, or with filler of full size."""
        slot, request = ask.slot, ask.request
        tools = dumps([request.tools, request.schema])
        sent = sum(map(self._count_line, (tools, *request.system, *request.dialogue)))
        cached, written = self._cache.send(tools, request.system, request.user[: request.stable])
        size = ANSWER_TOKENS if slot.purpose == ASK else getattr(self._sizes, slot.purpose, 0)
        self.tally.update({"calls": 1, "in": sent, "out": size or MOVE_TOKENS, "cached": cached, "written": written})
        self.tally["for moves"] += slot.purpose in (ASK, DRAFT, MOVE)
        if slot.purpose in (DRAFT, MOVE):
            move = self._moves[slot.decision]
            self.tally["out"] += sum(self._count(words) for words in move.args.values() if _is_filler(words))
            return move.to_json()
        return self._token_counter.cut(_words(size), size) if size else None

    def _count_line(self, piece: str) -> int:
        return self._count(piece) + 1


def _wordy(decision: Decision, action: Action) -> Action:
    """The bot's move at a model's length. Where the bot passes up a chance to just talk, a model would not."""
    for option in decision.options:
        required = [field for field in option.fields if not field.optional]
        speech = next((field for field in required if isinstance(field, Text)), None)
        if speech and (action.name == option.name or (action == PASS and len(required) == 1)):
            words = _words(int(speech.max_words * _SHARE_OF_WORD_CAP) or 1)
            return Action(option.name, {**action.args, speech.name: words})
    return action


def _words(count: int) -> str:
    return " ".join(islice(cycle(_FILLER.split()), count))


def _is_filler(value: object) -> bool:
    return isinstance(value, str) and value == _words(len(value.split()))
