"""A model's memory and moves in one game. It does no I/O.

Given a turn, it says which requests it needs next: notes, a probe, or moves. A seat sends them through the ledger,
`duskfall.Env` hands them to the user's code, and a rehearsal counts them.
"""

from functools import partial

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.caller import Ask, Asking, CallSlot
from duskfall.actors.players.memory import Memory, Recollection, Term, sizes_for
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.replies import read_notes
from duskfall.actors.prompting.tokens import TokenCounter
from duskfall.actors.protocol import Protocol
from duskfall.engine import PASS, Action, Decision, State
from duskfall.engine.decisions import Answers, Turn


class ModelPlayer:
    def __init__(self, entrant: Entrant, prompter: Prompter, protocol: Protocol, token_counter: TokenCounter) -> None:
        self.entrant = entrant
        self.prompter = prompter
        sizes = sizes_for(entrant, protocol.memory)
        self._memory = None if entrant.memory == "full" else Memory(sizes, token_counter)
        self._word_for_word = Recollection()
        """With `memory: full`, every event is kept here instead, so there are no notes and no bound on a prompt."""
        self._token_counter = token_counter
        self._probes = protocol.probes
        self._was_introduced = False
        self._put_off: list[Asking[None]] = []
        """Updates to the memory, put off until it is next read so that no unread notes are paid for."""

    def recall(self) -> Recollection:
        return self._memory.recall() if self._memory else self._word_for_word

    def take(self, turn: Turn) -> Asking[Answers]:
        yield from self.follow(turn)
        if turn.ends_day:
            return [PASS]
        answers = yield [self.move(*each, turn.state) for each in enumerate(turn.decisions, turn.number)]
        return [None if answer is None else Action.from_json(answer) for answer in answers]

    def follow(self, turn: Turn) -> Asking[None]:
        """All of a turn but its moves. If there are any to make, this leaves the memory ready for them."""
        summarise = partial(self._summarise, turn, {"short_term": 0, "long_term": 0})
        if self._memory:
            self._put_off += [self._memory.add(self.prompter.line(event), summarise) for event in turn.unseen]
        else:
            self._word_for_word = self.prompter.word_for_word(turn.unseen, self._word_for_word)
        if self._probes:
            self._was_introduced |= any(event.kind in self.prompter.introductions for event in turn.unseen)
        probes = self._probes and not (self._was_introduced and turn.state["team"] == "evil")
        while self._put_off and (probes or not turn.ends_day):
            yield from self._put_off.pop(0)
        if turn.ends_day and probes:
            yield [self._probe(turn)]
        if turn.ends_day and self._memory:
            self._put_off.append(self._memory.end_day(summarise))

    def move(self, number: int, decision: Decision, state: State) -> Ask:
        request = self.prompter.act(decision, state, self.recall(), self.entrant.actions)
        return Ask(CallSlot(number, "act"), request, partial(self.prompter.read, decision))

    def _probe(self, turn: Turn) -> Ask:
        """Asks who the player thinks is evil. The answer goes to the ledger and nowhere else."""
        request, form = self.prompter.probe(turn.state, self.recall(), self.entrant.actions)
        return Ask(CallSlot(turn.number, "probe"), request, form.read)

    def _summarise(
        self, turn: Turn, steps: dict[Term, int], term: Term, source: Recollection, size: int
    ) -> Asking[str | None]:
        """Asks the model for notes. `steps` counts the calls that this turn has made."""
        request = self.prompter.compact(term, turn.state, source, size, self.entrant.actions)
        read = partial(read_notes, size=size, token_counter=self._token_counter)
        step = steps[term]
        steps[term] += 1
        [notes] = yield [Ask(CallSlot(turn.number, term, step), request, read)]
        return notes
