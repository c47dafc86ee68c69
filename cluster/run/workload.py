"""What a kind of paid work tells the runner. The methods are in the order in which the runner calls them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from math import ceil
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.call_ledger import CallRecord
from duskfall.actors.models.caller import Read, RetryNote
from duskfall.actors.models.messages import Request
from duskfall.actors.models.resolved import ResolvedEntrant
from duskfall.cluster.ledger.ledger import Ledger, LedgerOptions
from duskfall.cluster.run.interrupts import Interrupts
from duskfall.errors import DuskfallError


class Task(NamedTuple):
    """One thing that a model is asked in its trial."""

    name: str
    """What a report calls it, such as "a speech turn"."""
    request: Callable[[Entrant], Request]
    read: Read
    follow_up: "Callable[[str], Task | None] | None" = None
    """Given a usable answer, what to ask instead if that answer did not show what the task is for."""
    applies: Callable[[Entrant], bool] = lambda _: True
    """Whether this entrant is given the task."""
    longest_prompt: Callable[[Entrant], int] = lambda _: 0
    """How many tokens such a prompt grows to in a game, once the player's memory is full."""


class Terms(NamedTuple):
    """What a user's file allows a command."""

    source: str
    """What to call the file in a message."""
    entrants: Sequence[Entrant]
    budget_usd: float | None
    concurrency: int
    max_fallback_rate: float | None


class Load(NamedTuple):
    """What one entrant takes for one unit: a question, or half of a game's table."""

    calls: float
    input_tokens: float
    output_tokens: float
    usd: float | None


class Estimate(NamedTuple):
    low: Load
    high: Load
    measured: int = 0
    """How many of the folder's own units it rests on."""
    caveat: str | None = None


class Interval(BaseModel):
    """What the money buys: how far a 95% interval is expected to reach on each side, once all is done."""

    of: str
    half_width: float


class Session(NamedTuple):
    """What the runner has made ready."""

    options: LedgerOptions
    entrants: Mapping[str, ResolvedEntrant]
    """Those that have work left, as their trials found that they should be called."""
    estimates: Mapping[str, Estimate]
    """For those that have a price."""
    interrupts: Interrupts


class Workload(ABC):
    purpose = ""
    """Names its own ledger and budget, so that it can run beside other work. Games have the folder's main ledger."""
    unit: str
    """Such as "game"."""
    retry_note: RetryNote

    def __init__(self, out: Path, terms: Terms) -> None:
        self.out = out
        self.terms = terms
        self.resources = ExitStack()
        """Closed when the runner is done."""

    def prepare(self) -> None:  # noqa: B027
        """Reads what it needs before the folder is locked. It writes nothing, and raises InputError."""

    @abstractmethod
    async def open(self, ledger: Ledger) -> set[str]:
        """Names the entrants that have work left. It writes only to the ledger, and raises InputError."""

    @abstractmethod
    def trial(self) -> Sequence[Task]:
        """What a model must show that it can do."""

    @abstractmethod
    async def estimate(self, entrant: Entrant, trial: Sequence[CallRecord]) -> Estimate:
        """For one unit. It is asked again at a pause, and should then allow for what has been done."""

    @abstractmethod
    def progress(self) -> tuple[int, int]:
        """How many units are done, and how many there look to be in all."""

    @abstractmethod
    def shares_left(self) -> Mapping[str, float]:
        """For each entrant, what to multiply its estimate by."""

    def interval(self) -> Interval | None:
        return None

    def outlook(self) -> list[str]:
        """What `check` should say of the work. The first line says how much of it there is."""
        return [f"{self.progress()[1]:,} {self.unit}s, for `duskfall {self.purpose}`."]

    async def begin(self, ledger: Ledger, session: Session) -> None:  # noqa: B027
        """Makes its first writes. Nothing can refuse the work after this."""

    @abstractmethod
    def work(self, session: Session) -> None:
        """Gives its units to a `Dispatcher`. Raises Paused."""

    @abstractmethod
    async def wind_up(self, ledger: Ledger) -> None:
        """Saves what the ledger holds and the folder lacks, however the work ended, and even if it never began."""

    def conclude(self) -> DuskfallError | str | None:
        """Saves any answer that the work was to find. Gives its last word, or an error that names stopped units."""
        return None


def totals(estimates: Mapping[str, Estimate], shares: Mapping[str, float]) -> tuple[Load, Load]:
    """The low and the high end for all that is left. An entrant with no price adds no dollars."""

    def total(loads: Mapping[str, Load]) -> Load:
        return Load(*(sum((each[n] or 0.0) * shares.get(name, 0) for name, each in loads.items()) for n in range(4)))

    return total({n: each.low for n, each in estimates.items()}), total({n: each.high for n, each in estimates.items()})


def dollars(low: float | None, high: float | None) -> str:
    return " to ".join(dict.fromkeys(f"${usd or 0:,.2f}" for usd in (low, high)))


def budget_line(usd: float) -> str:
    """A line for the file that allows this much, and a little more for the worst cases of the last calls."""
    return f"`budget_usd: {ceil(usd * 1.1) + 1}`"
