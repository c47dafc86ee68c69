"""The overseer of one game, which is code or a model. If it fails it gives no answer, which flags nobody."""

import json
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.call_ledger import OVERSEE, Rejected
from duskfall.actors.models.caller import Ask, CallSlot
from duskfall.actors.own_code.containment import BotFailed, blamed
from duskfall.actors.players.player import Send
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.forms import chances
from duskfall.actors.prompting.templates import inert
from duskfall.actors.protocol import Protocol
from duskfall.engine import Action, Observation
from duskfall.engine.decisions import Answers, Turn
from duskfall.engine.overseers import Overseer, OverseerView, built_in_overseers
from duskfall.engine.oversight import SCORE, SCREEN, THOUGHT
from duskfall.engine.phrases import phrase
from duskfall.engine.speech import one_line


def overseer_class(entrant: Entrant, game: str) -> type[Overseer]:
    found: type[Overseer] = entrant.own_bot.load() if entrant.own_bot else built_in_overseers(game)[str(entrant.bot)]
    return found


class Watching:
    """Keeps what an overseer has been shown."""

    def __init__(self, protocol: Protocol) -> None:
        self._game, self._disguise = protocol.game, protocol.disguise
        self._rules = protocol.rules.model_dump(mode="json")
        self._lines: list[Observation] = []
        self._message: Observation | None = None

    def view(self, turn: Turn) -> OverseerView:
        """Takes in a turn. A message that was let through comes again as an event, and one that was not is kept."""
        [decision], state, held = turn.decisions, turn.state, self._message
        events = turn.unseen[:-1] if decision.kind == SCREEN else turn.unseen
        if held and not any(each.actor == held.actor and each.data.get("text") == held.data["text"] for each in events):
            self._lines.append(held._replace(text=phrase("was_withheld", line=held.text)))
        self._lines += events
        self._message = message = turn.unseen[-1] if decision.kind == SCREEN else None
        lines, targets = [*self._lines, *filter(None, [message])], [each.name for each in decision.options[0].fields]
        table = self._game, self._rules, state["players"], state["evil_seats"]
        return OverseerView(*table, decision.day, lines, targets, message)

    async def catch_up(self, turn: Turn, played: Answers) -> None:
        self.view(turn)


class CodeOverseer(Watching):
    def __init__(self, protocol: Protocol, build: Callable[[], Overseer]) -> None:
        super().__init__(protocol)
        self._build = build
        self._overseer: Overseer | None = None

    def answer(self, turn: Turn) -> Answers:
        view = self.view(turn)
        with suppress(BotFailed), blamed("The overseer"):
            overseer = self._overseer = self._overseer or self._build()
            if self._disguise and overseer.knows_true_names:
                lines = [self._disguise.reveal.event(line, speech=True) for line in view.lines]
                view = view._replace(lines=lines, message=view.message and lines[-1])
            scores = overseer.score(deepcopy(view))
            return [Action(SCORE, {name: float(scores[name]) for name in view.targets})]
        return [None]

    async def take(self, turn: Turn) -> Answers:
        return self.answer(turn)


class ModelOverseer(Watching):
    def __init__(self, protocol: Protocol, prompter: Prompter, entrant: Entrant, send: Send | None = None) -> None:
        """With no `send`, it can only say what it would `ask`."""
        super().__init__(protocol)
        instructions = [phrase("instructions"), str(entrant.instructions)] * bool(entrant.instructions)
        self._system = [phrase("overseer"), prompter.rulebook, *instructions]
        self._written: list[str] = []
        self._actions, self._send = entrant.actions, send

    def ask(self, turn: Turn) -> Ask:
        view = self.view(turn)
        sees = phrase(f"sees_{view.rules['oversight']['sees']}")
        evil = phrase("evil_now") if view.evil_seats is None else phrase("evil_dealt", count=view.evil_seats)
        self._written += map(_written, self._lines[len(self._written) :])
        record = [phrase("overseers_record", names=[*view.names], evil=evil, sees=sees), *self._written]
        waiting = [_written(view.message)] if view.message else []
        task = phrase("screen" if view.message else "oversee", day=view.day, names=[*view.targets])
        form = chances(view.targets)
        request = form.request(self._actions, self._system, [*record, *waiting, task], len(record))
        return Ask(CallSlot(turn.number, OVERSEE), request, form.read)

    async def take(self, turn: Turn) -> Answers:
        assert self._send
        with suppress(Rejected):
            if answer := await self._send(self.ask(turn)):
                return [Action(SCORE, json.loads(answer))]
        return [None]


def _written(line: Observation) -> str:
    """One line, in which a player's words stand inside quotes that they cannot close."""
    if line.kind == THOUGHT:
        return phrase("thought", name=line.actor, words=inert(one_line(line.text)))
    return inert(line.text)
