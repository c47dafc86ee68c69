"""What games will take in calls, tokens and money, as a range.

An entrant that has games in the folder is forecast from those. For any other, the low end is a rehearsal of strong
play with a prefix cache that never misses, and the high end one of random play, whose games are longer, with no cache.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache, partial
from importlib.resources import files
from itertools import cycle, islice
from json import dumps
from pathlib import Path
from statistics import fmean

from duskfall.actors.entrants import Entrant, OverseerEntrant
from duskfall.actors.models import costs
from duskfall.actors.models.call_ledger import CallRecord
from duskfall.actors.models.caller import Ask
from duskfall.actors.models.messages import Usage
from duskfall.actors.own_code.containment import BotFailed
from duskfall.actors.players.agent import ASK, DRAFT, MOVE
from duskfall.actors.players.agent_player import sending_player
from duskfall.actors.players.memory import sizes_for
from duskfall.actors.players.model import ModelPlayer
from duskfall.actors.players.overseer import ModelOverseer
from duskfall.actors.players.player import Player
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.tokens import TokenCounter, Vocabulary
from duskfall.actors.protocol import Protocol
from duskfall.cluster.run.prefix_cache import PrefixCache
from duskfall.cluster.run.workload import Estimate, Load
from duskfall.engine import PASS, Action, Decision, Dice, Text
from duskfall.engine.bot import Bot, bot_seed, play_turn, seat_bots
from duskfall.engine.env import Env
from duskfall.engine.oversight import OVERSEER
from duskfall.engine.registry import GAMES
from duskfall.errors import DuskfallError

_GAMES = 10
"""Rehearsed for each end of the range."""
_FEWEST_PLAYED = 4
"""An entrant with fewer games than this in the folder is rehearsed."""
_SHAPE_PROMPTS = {"model", "actions", "rationale", "instructions", "memory", "agent", "sees"}
"""Entrants that agree on these settings share a rehearsal."""
_SHARE_OF_WORD_CAP = 0.75
MOVE_TOKENS = 70
"""A move's aside, if it has one, and its field names and punctuation."""
ANSWER_TOKENS = 200
"""A guess at the answer to an agent's own question."""
_FILLER = "I believe that claim about last night, though the votes yesterday suggest otherwise."


def from_games(out: Path, protocol: Protocol, entrant: str) -> Estimate | None:
    """The mean of its games in this folder, if it has enough, two standard errors either way."""
    if not (any(out.glob("games/*.parquet")) and any(out.glob("calls/*.parquet"))):
        return None
    from duskfall.analysis.store.database import reading

    query = files(__package__).joinpath("played_load.sql").read_text(encoding="utf-8")
    with reading([out], "calls games seats") as db:
        rows = db.execute(query, [protocol.id, entrant, _FEWEST_PLAYED]).fetchall()
    return next((Estimate(Load(*low), Load(*high), games) for games, low, high in rows), None)


class Forecaster:
    def __init__(self, protocol: Protocol, vocabulary: Vocabulary) -> None:
        self._protocol = protocol
        self._token_counter = TokenCounter(vocabulary)
        self._rehearsed: dict[str, list[Counter[str]]] = {}

    async def forecast(self, entrant: Entrant, trial: Sequence[CallRecord] = ()) -> Estimate:
        """`trial` shows how much output the model is billed for beyond its answers."""
        if (form := entrant.model_dump_json(include=_SHAPE_PROMPTS)) not in self._rehearsed:
            try:
                with entrant.own_bot.borrowed() if entrant.own_bot else nullcontext():
                    self._rehearsed[form] = await self._rehearse(entrant)
            except BotFailed as error:  # it may be sound, and only unable to read filler
                plain = await self.forecast(entrant.model_copy(update={"agent": None}), trial)
                unknown = f"Its calls are unknown, so this is for one call a move. On made-up replies, {error}."
                return plain._replace(caveat=unknown)
        short, long = self._rehearsed[form]
        unseen = fmean([*map(self._unseen_output, trial)] or [0])
        high = _load(entrant, long, unseen, cached=False)
        lows = (_load(entrant, short, unseen, cached) for cached in (True, False))  # a cache may cost more than none
        caveat = entrant.agent and (
            f"On made-up replies it made {short['for moves'] / short['moves']:.1f} calls a move, with "
            f"{ANSWER_TOKENS} tokens for each answer in text. Real replies may lead it to make more."
        )
        if getattr(entrant, "sees", None) == "reasoning":
            caveat = f"This allows for {ANSWER_TOKENS} words of each player's reasoning before each move."
        return Estimate(min(lows, key=lambda load: load.usd or 0.0), high, caveat=caveat)

    def _unseen_output(self, call: CallRecord) -> int:
        """Reasoning, whether or not the provider itemises it."""
        beyond_answer = (call.output_tokens or 0) - self._token_counter.count(call.answer or "")
        return max(beyond_answer, call.reasoning_tokens or 0)

    async def _rehearse(self, entrant: Entrant) -> list[Counter[str]]:
        """The totals with the game's random bot and with its last-listed, the smaller first."""
        bots = GAMES.bots(self._protocol.game)
        stand_ins = bots["random"], [*bots.values()][-1]
        rehearsals = [Rehearsal(self._protocol, entrant, self._token_counter, bot) for bot in stand_ins]
        for seed in range(_GAMES):
            try:
                for rehearsal in rehearsals:
                    await rehearsal.play(seed)
            except BotFailed:
                raise
            except Exception as error:
                raise DuskfallError(
                    f"The cost cannot be forecast, because a rehearsal of '{self._protocol.game}' with seed {seed} "
                    f"failed: {error!r}. That is a bug in the game, its prompts or its last-listed bot. Play a few "
                    "matches among bots, which report each failed game in full."
                ) from error
        return sorted((rehearsal.tally for rehearsal in rehearsals), key=lambda tally: tally["in"])


class Rehearsal:
    """Counts the calls and tokens of games, with a model player in each seat or a model overseer, and calls no model.

    A bot makes the moves, while the real memory and prompts are built and measured. The table is made talkative, and
    notes are full size. A user's agent is run as it is, with the bot's moves for drafts and filler for text.
    """

    def __init__(self, protocol: Protocol, entrant: Entrant, token_counter: TokenCounter, stand_in: type[Bot]) -> None:
        self._stand_in = stand_in
        self._entrant = entrant
        self.tally: Counter[str] = Counter()
        self._protocol = protocol
        self._token_counter = token_counter
        self._count: Callable[[str], int] = cache(token_counter.count)
        self._prompter = Prompter(protocol, entrant)
        self._sizes = sizes_for(entrant, protocol.memory)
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


def _load(entrant: Entrant, tally: Counter[str], unseen_output: float, cached: bool) -> Load:
    calls = max(tally["calls"], 1)
    sent, out, read, stored = (tally[key] / calls for key in ("in", "out", "cached", "written"))
    out = min(out + unseen_output, costs.worst_case(entrant, 0).output)
    usd = costs.list_cost(entrant, Usage(round(sent), round(read) * cached, round(stored) * cached, round(out)))
    count = tally["calls"] / _GAMES / 2
    return Load(count, count * sent, count * out, None if usd is None else count * usd)
