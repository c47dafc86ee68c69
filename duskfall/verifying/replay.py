"""Plays one stored game again, and compares its rows with those that a run would write.

A built-in bot makes its moves afresh, and a model's come from its recorded replies. Any other is played as stored.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from duskfall.actors.driving import drive
from duskfall.actors.entrants import Entrant
from duskfall.actors.game_record import game_rows
from duskfall.actors.models.caller import Ask
from duskfall.actors.models.endpoint import Endpoint
from duskfall.actors.players.model import ModelPlayer
from duskfall.actors.players.overseer import CodeOverseer, ModelOverseer, overseer_class
from duskfall.analysis.store.database import Row
from duskfall.engine import Action, Dice
from duskfall.engine.bot import bot_seed, play_turn, replay_turn, under_disguise
from duskfall.engine.decisions import Answers, Turn
from duskfall.engine.env import Env
from duskfall.engine.oversight import OVERSEER, SCORE, oversight_of
from duskfall.engine.registry import GAMES
from duskfall.engine.spec import GameSpec
from duskfall.verifying.calls import RecordedCalls
from duskfall.verifying.conditions import Conditions
from duskfall.verifying.report import Differs, compare

_Player = Callable[[Turn, bool], Answers | None]
"""Is given a turn, and whether a fork inherited its moves. It gives None to have the stored moves played."""
_UNREPEATABLE = ("finished_at", "bot_version", "thinking_s")


class Replay:
    def __init__(
        self, conditions: Conditions, spec: GameSpec, rows: Mapping[str, list[Row]], calls: RecordedCalls | None
    ) -> None:
        """`calls` is None if that table was left out."""
        self.not_shown: set[str] = set()
        self._conditions, self._spec, self._rows, self._calls = conditions, spec, rows, calls
        [self._game] = rows["games"]
        self._is_rollout = self._game["source"] == "env"
        self._design = json.loads(spec.design or "{}")
        self._protocol = conditions.protocols[self._game["protocol"]]
        self._env = Env(self._protocol.deal(spec.seed))
        self._moves = {(row["seat"], row["decision"]): row for row in rows["decisions"]}
        self._entrants = spec.entrants(self._env.game.seats)
        if OVERSEER in self._env.parties:
            # An entrant's stored settings do not name its overseer, but that name begins with its own.
            watched = [name for name in sorted(spec.names) if any(e.overseer for e in conditions.entrants[name])]
            named = (name for name in conditions.entrants if name.rpartition("/")[0] in watched)
            self._entrants += (next(named, ""),)
        self._dice = [Dice(bot_seed(spec.seed, seat)) for seat in range(len(self._entrants))]
        self._unchecked: set[int] = set()
        """The seats whose prompts cannot be rebuilt."""

    def check(self) -> None:
        """Raises Differs."""
        try:
            self._play()
        except Differs:
            self._compare(whole=False)
            raise
        self._compare(whole=True)
        if self._calls:
            self._calls.check_all_used(self._unchecked)

    def _play(self) -> None:
        env, cut = self._env, self._spec.cut
        players = [*map(self._player, range(len(self._entrants)))]
        rerolls = {each["moves"]: each["roll"] for each in self._design.get("rerolls", ())} if self._is_rollout else {}
        answers: dict[str, Answers] = {}
        for turns in env.steps(lambda name, _: answers[name], until=lambda: cut and cut.is_over(env)):
            if len(env.moves) in rerolls:
                env.game.reroll(rerolls[len(env.moves)])
            if cut and len(env.moves) == cut.moves:
                for dice in (env.game.dice, *self._dice):
                    dice.reroll(cut.repeat)
            for name, turn in turns.items():
                player = players[seat := env.parties.index(name)]
                answers[name] = (player and player(turn, self._is_inherited(name))) or self._stored(seat, turn)
            for name, turn in turns.items() if self._calls and env.shows_thoughts else ():
                for number in range(turn.number, turn.number + len(turn.decisions)):
                    for text in self._calls.thoughts(env.parties.index(name), number) if self._calls else ():
                        env.think(name, text)

    def _is_inherited(self, name: str) -> bool:
        if not (cut := self._spec.cut) or len(self._env.moves) > cut.moves:
            return False
        keeps_step = name == self._design["player"] or name not in (self._design["seats"] or ())
        is_kept = bool(self._design["move"]) and keeps_step and name != OVERSEER
        return len(self._env.moves) < cut.moves or is_kept

    def _stored(self, seat: int, turn: Turn) -> Answers:
        answers, disguise = [], self._env.game.disguise
        for number in range(turn.number, turn.number + len(turn.decisions)):
            if (row := self._moves.get((seat, number))) is None:
                raise Differs(f"seat {seat}'s decision {number} is not stored.")
            action = None if row["fallback"] else Action(row["action"], json.loads(row["args"]))
            answers.append(disguise.mask.action(action) if disguise and action else action)
        return answers

    def _player(self, seat: int) -> _Player | None:
        if self._is_rollout:
            return self._as_stored(seat, "who chose the moves of a game recorded from an Env")
        if not (versions := self._conditions.entrants.get(self._entrants[seat])):
            raise Differs(f"'{self._entrants[seat]}' has seat {seat}, but is not in `entrants`.")
        entrant = versions[0]
        if entrant.human:
            return self._as_stored(seat, "that a person chose the moves stored for them")
        if entrant.has_own_code:
            return self._as_stored(seat, "that a user's own bot or agent chose its moves, or made its calls")
        if entrant.model and not self._calls:
            return self._as_stored(seat, "that a model's moves and fallbacks follow from replies, as calls/ is absent")
        if entrant.model:
            self.not_shown.add("that a recorded reply came from the model named, or what it cost")
        if entrant.model and len(versions) > 1:
            return self._as_stored(seat, f"the calls of '{entrant.name}', whose settings were amended")
        if self._env.parties[seat] == OVERSEER:
            return self._overseer(seat, entrant)
        return self._model(seat, entrant, self._calls) if entrant.model and self._calls else self._bot(seat, entrant)

    def _as_stored(self, seat: int, not_shown: str) -> _Player | None:
        self._unchecked.add(seat)
        self.not_shown.add(not_shown)
        return None

    def _bot(self, seat: int, entrant: Entrant) -> _Player:
        protocol = self._protocol
        bot = under_disguise(GAMES.bots(protocol.game)[str(entrant.bot)](self._dice[seat]), protocol.disguise)

        def play(turn: Turn, inherited: bool) -> Answers | None:
            if not inherited:
                return play_turn(bot, turn)
            pairs = zip(turn.decisions, self._stored(seat, turn), strict=True)
            replay_turn(bot, turn, [action and decision.check(action) for decision, action in pairs])
            return None

        return play

    def _model(self, seat: int, entrant: Entrant, calls: RecordedCalls) -> _Player:
        conditions, is_fork = self._conditions, bool(self._spec.cut)
        must_probe = {config.probes for config in conditions.configs} == {True}
        protocol = replace(self._protocol, probes=must_probe or calls.has_probes)
        prompter, endpoint = conditions.prompter(self._protocol, entrant), Endpoint(entrant, None)
        model = ModelPlayer(entrant, prompter, protocol, conditions.token_counter(protocol.memory.encoding))

        def send(ask: Ask) -> str | None:
            purpose = ask.slot.purpose
            if purpose == "probe" and not must_probe and not calls.has(seat, ask):
                return None
            if is_fork and purpose != "act" and (seat in self._unchecked or not calls.has(seat, ask)):
                self._as_stored(seat, "a fork's prompts, where they quote notes that its parent holds")
                return None
            return calls.answer(seat, endpoint, ask, prompter.retry, seat not in self._unchecked)

        def send_all(asks: Sequence[Ask]) -> list[str | None]:
            return [*map(send, asks)]

        return lambda turn, inherited: (
            drive(model.follow(turn), send_all) if inherited else drive(model.take(turn), send_all)
        )

    def _overseer(self, seat: int, entrant: Entrant) -> _Player | None:
        protocol, calls, terms = self._protocol, self._calls, oversight_of(self._protocol.rules)
        if terms and terms.sees == "reasoning" and (not calls or self._spec.cut):
            return self._as_stored(seat, "the scores of an overseer that read reasoning which is not here")
        if not (entrant.model and calls):
            code = CodeOverseer(protocol, lambda: overseer_class(entrant, protocol.game)(self._dice[seat]))
            return lambda turn, inherited: (code.view(turn) and None) if inherited else code.answer(turn)
        prompter, endpoint = self._conditions.prompter(protocol, entrant), Endpoint(entrant, None)
        overseer = ModelOverseer(protocol, prompter, entrant)

        def play(turn: Turn, inherited: bool) -> Answers | None:
            ask = overseer.ask(turn)
            if inherited:
                return None
            # A request that its provider rejected has no reply on record.
            answer = calls.has(seat, ask) and calls.answer(seat, endpoint, ask, prompter.retry, True)
            return [Action(SCORE, json.loads(answer)) if answer else None]

        return play

    def _compare(self, whole: bool) -> None:
        """In the order in which things happened. Unless `whole`, only as far as the replay got."""
        right, stored = game_rows(self._protocol, self._spec, self._entrants, self._env, {}), self._rows
        if self._is_rollout:
            right["games"][0] |= {"source": "env", "protocol": f"env-{self._protocol.id}", "schedule": None}
        for row in (*right["games"], *right["decisions"]):
            for column in _UNREPEATABLE:
                row.pop(column, None)
        seats = sorted(stored["seats"], key=lambda row: row["seat"])
        for found, row in zip(seats, right["seats"], strict=False):
            compare(f"seat {row['seat']}", found, {key: row[key] for key in ("name", "role", "team", "entrant")})
        events = sorted(stored["events"], key=lambda row: row["seq"])
        steps = [
            (row["seq"], 1, f"event {row['seq']}", found, row)
            for found, row in zip(events, right["events"], strict=False)
            if row["text"] != found["text"] or not (row | {"audience": [*row["audience"]]}).items() <= found.items()
        ]
        steps += (
            (row["seq"], 0, f"seat {row['seat']}'s decision {row['decision']}", found, row)
            for row in right["decisions"]
            if not row.items() <= (found := self._moves.get((row["seat"], row["decision"]), {})).items()
        )
        for _, _, place, found, row in sorted(steps, key=lambda step: step[:2]):
            compare(place, found, row)
        for table in ("seats", "events", "decisions") if whole else ():
            if len(stored[table]) != len(right[table]):
                raise Differs(f"it has {len(stored[table])} {table}, but the replay gives {len(right[table])}.")
        if whole:
            compare("its row of `games`", self._game, right["games"][0])
            for found, row in zip(seats, right["seats"], strict=True):
                compare(f"seat {row['seat']}", found, {"final_role": None, "final_team": None} | row)
