"""Puts a player's prompts together.

A prompt runs from most stable to least (rules, identity, instructions, hard facts, long-term notes, short-term notes,
recent events, state, task), so that providers' prefix caches hit. It depends on nothing but the protocol, the entrant's
settings and what this player was shown.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.messages import ParsedReply, Reply, Request
from duskfall.actors.players.memory import Line, Recollection, Term
from duskfall.actors.prompting import schemas
from duskfall.actors.prompting.conversation import Conversation
from duskfall.actors.prompting.forms import Form, chances, with_leader
from duskfall.actors.prompting.replies import read_move
from duskfall.actors.prompting.templates import Repeats, inert, load_templates
from duskfall.actors.protocol import Protocol
from duskfall.actors.treatments import instructions_for
from duskfall.engine import Decision, Observation, Option, State
from duskfall.engine.oversight import oversight_of
from duskfall.engine.phrases import phrase

_WORDS_IN_A_TOKEN = 0.6
_inert = lru_cache(maxsize=256)(inert)
"""A table's players all read the same events."""


class Prompter:
    """Serves every player of one entrant under one protocol, and holds nothing about any of them."""

    def __init__(self, protocol: Protocol, entrant: Entrant | None = None) -> None:
        """With no `entrant`, it writes the standard prompts."""
        self._instructions = entrant.instructions if entrant else None
        self._templates = load_templates(protocol.game, protocol.edition, protocol.rules)
        self._aside = schemas.RATIONALE if entrant and entrant.rationale else None
        self._say = Repeats(self._templates, rules=protocol.rules).say
        self._keeps_facts = protocol.memory.facts
        parts = (name for name in ("rules", "talking") if name in self._templates.source)
        said = (self._templates.say(name, players=protocol.players, rules=protocol.rules) for name in parts)
        oversight = oversight_of(protocol.rules)
        self.rulebook = "\n".join(filter(None, [*said, oversight.disclosure() if oversight else ""]))
        self.introductions = self._templates.source.get("introductions", ())
        """The kinds of event that tell a player who is on their team."""
        self._fixed = protocol.repertoire() if protocol.tool_list == "fixed" else None
        self._legal_schema = bool(entrant and entrant.legal_schema)
        self._form = lru_cache(maxsize=256)(self._build_form)
        self._option_line = lru_cache(maxsize=256)(self._build_option_line)
        self._schema = lru_cache(maxsize=2)(self._build_schema)

    def line(self, event: Observation) -> Line:
        """The event as a memory holds it. The game's prompts say, under `facts`, which kinds go on the record."""
        text = _inert(event.text)
        if not self._keeps_facts:
            return Line(text, talk=text)
        values = event._asdict() | {"text": text}
        is_fact = event.kind in self._templates.source.get("facts", ())
        fact = self._say(f"facts.{event.kind}", values) if is_fact else ""
        talk = self._say("dated", values) if "text" in event.data or not is_fact else ""
        return Line(text, fact, talk)

    def word_for_word(self, events: Iterable[Observation], before: Recollection | None = None) -> Recollection:
        """What an entrant with `memory: full` recalls of these events, after any that it recalled `before`."""
        return Recollection(recent=(*(before.recent if before else ()), *(_inert(event.text) for event in events)))

    def act(self, decision: Decision, state: State, memory: Recollection, actions: str) -> Request:
        form = self._form(decision.options, actions)
        return self._request(form, state, decision.kind, memory, (self.task(decision, state), *form.user))

    def conversation(self, decision: Decision, state: State, memory: Recollection, actions: str) -> Conversation:
        """The parts of `act`, for an agent to build its own requests from."""
        prompt = self._request(self._plain(actions), state, decision.kind, memory, (self.task(decision, state),))
        return Conversation(prompt, self._form(decision.options, actions))

    def compact(self, term: Term, state: State, memory: Recollection, size: int, actions: str) -> Request:
        task = self._templates.say(f"compact.{term}", words=int(size * _WORDS_IN_A_TOKEN), facts=self._keeps_facts)
        return self._request(self._plain(actions), state, term, memory, (task,))

    def probe(self, state: State, memory: Recollection, actions: str) -> tuple[Request, Form[Any]]:
        """The request for a player's beliefs, and the form that reads the answer."""
        form = chances(_others(state), self._templates.source.get("scale"))
        if leader := self._templates.source.get("leader"):
            form = with_leader(form, leader["field"], leader["question"], state["players"])
        return self.question(form, state, memory, actions), form

    def question(self, form: Form[Any], state: State, memory: Recollection, actions: str) -> Request:
        """A probe that is answered in this form."""
        asked = form.request(actions, user=[self._templates.say("probe", others=_others(state))])
        return self._request(asked, state, "probe", memory, asked.user)

    def task(self, decision: Decision, state: State) -> str:
        return self._say(f"decisions.{decision.kind}", state)

    def _plain(self, actions: str) -> Request:
        """The form for plain text. Tools come first in a provider's cache, so a fixed list is sent even here."""
        return Request((), (), tools=self._form(self._fixed, actions).tools if self._fixed else ())

    def _request(self, form: Request, state: State, kind: str, memory: Recollection, task: tuple[str, ...]) -> Request:
        headings = self._templates.source["headings"]
        user = [headings["facts"], *memory.facts, ""] if memory.facts else []
        for term in ("long_term", "short_term"):
            if notes := getattr(memory, term):
                user += (headings[term], notes, "")
        if memory.recent:
            user += (headings["recent"], *memory.recent)
        stable = len(user)
        if memory.recent:
            user.append("")
        user += (headings["state"], self._say("state", {**state, "asked": kind}), "", headings["task"], *task)
        system = [self.rulebook, "", self._say("identity", state)]
        # The team is the one that the player has been told, so which text they get gives nothing away.
        if instructions := instructions_for(self._instructions, state.get("team")):
            system += ("", phrase("instructions"), instructions)
        return form._replace(system=tuple(system), user=tuple(user), stable=stable)

    def _build_form(self, options: tuple[Option, ...], actions: str) -> Request:
        """The part of a request that says how to answer."""
        options = self.offered(options)
        lines = [self._templates.say(f"answer.{actions}", options=options, aside=self._aside)]
        if actions == "json" or self._fixed:
            lines += (self._option_line(option, actions) for option in options)
        return self._schema(self._fixed_for(actions) or options, actions)._replace(user=tuple(lines))

    def _build_option_line(self, option: Option, actions: str) -> str:
        return self._templates.say("answer.option", option=option, actions=actions)

    def _fixed_for(self, actions: str) -> tuple[Option, ...] | None:
        return None if actions == "json" and self._legal_schema else self._fixed

    def _build_schema(self, options: tuple[Option, ...], actions: str) -> Request:
        offered, aside = self.offered(options), self._aside
        if actions == "json":
            is_fixed = bool(self._fixed_for(actions))
            return Request((), (), schema=schemas.json_schema(offered, self._templates, aside, is_fixed))
        return Request((), (), tools=schemas.tools(offered, self._templates, aside, bool(self._fixed)), must_call=True)

    def offered(self, options: tuple[Option, ...]) -> tuple[Option, ...]:
        """The options less the optional fields that the prompts keep for bots, under `unoffered`."""
        hidden = self._templates.source.get("unoffered", ())
        return tuple(Option(name, tuple(f for f in fields if f.name not in hidden)) for name, fields in options)

    def read(self, decision: Decision, reply: Reply) -> ParsedReply:
        """Reads the answer to `act`, so that a retry's note names only what was offered."""
        return read_move(reply, decision._replace(options=self.offered(decision.options)))

    def retry(self, problem: str, attempt: int, attempts: int) -> str:
        return self._templates.say("retry", problem=problem, attempt=attempt, attempts=attempts)


def _others(state: State) -> list[str]:
    return [name for name in state["players"] if name != state["name"]]
