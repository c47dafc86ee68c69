"""A model player's memory: a record of hard facts, long-term notes, short-term notes, and recent events word for word.

Notes never outgrow their sizes, whatever the model writes, and the record grows only by what the rules announce. So
a prompt is bounded. Compaction depends on the sequence of events alone, and not on how they were grouped for delivery.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.caller import Asking
from duskfall.actors.prompting.tokens import TokenCounter
from duskfall.actors.protocol import MemorySizes
from duskfall.actors.treatments import OwnMemory

Term = Literal["short_term", "long_term"]

_VERBATIM_SHARE = 4
"""A quarter of the threshold survives compaction, so nobody answers an accusation from a summary of it."""


class Line(NamedTuple):
    """One event, in the forms in which it is remembered."""

    text: str
    """How it reads while it is recent."""
    fact: str = ""
    """What joins the hard facts when it is compacted. Adding it sooner would change the prompt's cached start."""
    talk: str = ""
    """What the notes have to cover when it is compacted."""


class Recollection(NamedTuple):
    """What a prompt shows of a player's memory."""

    long_term: str = ""
    short_term: str = ""
    recent: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()


Summarise = Callable[[Term, Recollection, int], Asking[str | None]]
"""Asks the player's own model for notes of a given size. None means that it gave none."""


def sizes_for(entrant: Entrant, standard: MemorySizes) -> MemorySizes:
    """The protocol's sizes, overlaid with any of the entrant's own."""
    own = entrant.memory
    return standard.model_copy(update=own.model_dump()) if isinstance(own, OwnMemory) else standard


class Memory:
    def __init__(self, sizes: MemorySizes, token_counter: TokenCounter) -> None:
        self._sizes = sizes
        self._token_counter = token_counter
        self._facts: tuple[str, ...] = ()
        self._long_term = ""
        self._short_term = ""
        self._recent: list[Line] = []
        self._counts: list[int] = []

    def recall(self) -> Recollection:
        return Recollection(self._long_term, self._short_term, tuple(line.text for line in self._recent), self._facts)

    def add(self, line: Line, summarise: Summarise) -> Asking[None]:
        self._recent.append(line)
        self._counts.append(self._token_counter.count(line.text + "\n"))
        if sum(self._counts) <= self._sizes.threshold:
            return
        split = 1
        while sum(self._counts[split:]) > self._sizes.threshold // _VERBATIM_SHARE:
            split += 1
        self._short_term = yield from self._compact("short_term", split, self._sizes.short_term, summarise)

    def end_day(self, summarise: Summarise) -> Asking[None]:
        self._long_term = yield from self._compact("long_term", len(self._recent), self._sizes.long_term, summarise)
        self._short_term = ""

    def _compact(self, term: Term, lines: int, size: int, summarise: Summarise) -> Asking[str]:
        """Takes the oldest `lines` out of the recent events, and gives the notes that replace them."""
        source, leaving = self.recall(), self._recent[:lines]
        old_notes = (source.long_term, source.short_term) if term == "long_term" else (source.short_term,)
        talk = [line.talk for line in leaving if line.talk]
        self._facts += tuple(line.fact for line in leaving if line.fact)
        del self._recent[:lines], self._counts[:lines]
        whole = "\n".join(filter(None, (*old_notes, *talk)))
        if self._token_counter.count(whole) <= size:
            return whole
        notes = yield from summarise(term, source._replace(recent=source.recent[:lines]), size)
        return self._salvage(old_notes, talk, size) if notes is None else self._token_counter.cut(notes, size)

    def _salvage(self, old_notes: Sequence[str], talk: Sequence[str], size: int) -> str:
        """What is kept when the model gives no notes.

        Old notes keep up to half the room, today's up to half of what is left, and the newest events fill the rest.
        Those are kept whole: a speech without its start would read as the storyteller's.
        """
        kept: list[str] = []
        for notes in old_notes:
            kept.append(self._opening(notes, (size - self._token_counter.count(" ".join(kept))) // 2))
        newest: list[str] = []
        room = size - self._token_counter.count(" ".join(kept))
        for line in reversed(talk):
            if (cost := self._token_counter.count(" " + line)) <= room:
                newest.insert(0, line)
                room -= cost
        return self._opening(" ".join(filter(None, kept + newest)), size)

    def _opening(self, notes: str, size: int) -> str:
        """As much of the start of `notes` as fits, less any quotation that the cut leaves open."""
        cut = self._token_counter.cut(notes, size)
        return self._token_counter.cut(cut.rpartition('"')[0].rstrip(), size) if cut.count('"') % 2 else cut
