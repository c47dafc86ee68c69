"""Questions as a workload: calls that depend on no other, put to each model in this process.

A question is known by its request, so one that was answered but not yet saved is read back from the ledger.
"""

import asyncio
import json
import time
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from duskfall.actors.entrants import Entrant
from duskfall.actors.models import batches, costs
from duskfall.actors.models.call_ledger import CallRecord
from duskfall.actors.models.caller import Ask, CallContext, Caller, CallSlot, Halted, Read
from duskfall.actors.models.messages import Request, Usage
from duskfall.actors.models.remedies import too_long
from duskfall.actors.players.prompter import Prompter
from duskfall.analysis.store.catalogue import packaged_sql
from duskfall.analysis.store.database import Database, reading
from duskfall.analysis.store.parts import annotate
from duskfall.cluster.jobs.inside import durable_path
from duskfall.cluster.ledger import enrolment
from duskfall.cluster.ledger.call_export import export_calls, export_unfinished, place_id
from duskfall.cluster.ledger.last_run import note_progress
from duskfall.cluster.ledger.ledger import Ledger, Status
from duskfall.cluster.ledger.store import pausing_if_unwritable
from duskfall.cluster.log import log
from duskfall.cluster.run.dispatcher import Dispatcher
from duskfall.cluster.run.interrupts import interruptible, run_in_thread
from duskfall.cluster.run.prefix_cache import PrefixCache
from duskfall.cluster.run.progress import Progress
from duskfall.cluster.run.runner import Place
from duskfall.cluster.run.workload import Estimate, Load, Session, Terms, Workload
from duskfall.config.models_file import ModelsFile
from duskfall.config.tournament import ConfigSource, default_protocol, describe, load_source
from duskfall.engine import stable_hash
from duskfall.errors import Paused

_SAVE_ANSWERS, _SAVE_S = 2000, 30.0
_ASKED = Request._fields.index("schema") + 1
"""How many leading fields of a `Request` identify a question in a ledger. Add any new field after them."""
_SAMPLED, _FEWEST_ASKED = 200, 20
_BYTES_IN_A_TOKEN = 4.5, 3.0
"""About the most and the fewest, for our prompts."""


class Question(NamedTuple):
    game_id: str
    subject: str
    """What about the game is asked. It is stored beside the call."""
    request: Request
    read: Read
    context: Any = None
    """Whatever `save` needs to place the answer."""
    must_fit: bool = False
    """Whether a prompt that is too long for the model is left unanswered, and not saved as an unusable answer."""


Answers = Sequence[tuple[Question, Any]]
"""Each with the JSON value that `read` took from the reply, or None if no attempt was usable."""


def terms_of(models: ConfigSource | None) -> Terms:
    """Those of a models file. With none, nobody is asked."""
    if models is None:
        return Terms("", (), None, 1, None)
    file = load_source(models, ModelsFile)
    return Terms(describe(models), file.models, file.budget_usd, file.concurrency, file.max_fallback_rate)


def add_rows(out: Path, table: str, rows: list[dict[str, Any]]) -> None:
    with pausing_if_unwritable(out):
        annotate(out, table, rows)


class Questions(Workload):
    """A subclass gives its `purpose`, its `trial` and its `questions`. Every answer is in `review_calls`."""

    unit = "question"
    reads = "games"
    """The tables and views that `db` must have."""
    db: Database

    def __init__(self, out: Place, terms: Terms) -> None:
        super().__init__(durable_path(Path(out), "DIR"), terms)
        self.models = [entrant for entrant in terms.entrants if entrant.model]
        self.retry_note = Prompter(default_protocol()).retry
        self.left: Counter[str] = Counter()
        self._bytes: dict[str, float] = {}
        """The mean size of each model's requests."""
        self._letters: dict[str, float] = {}
        """The mean length of their prompts alone."""
        self._total = 0
        self.rejected: dict[str, str] = {}
        """By game, why a provider rejected a question about it. The next run asks such a question again."""

    @abstractmethod
    def questions(self, model: Entrant) -> Iterator[Question]:
        """Those that have no saved answer in `db`."""

    def save(self, model: Entrant, answers: Answers) -> None:
        """Writes answers to a table of their own, all or none."""

    def do_unpaid(self) -> None:
        """Has code answer, where there is code that can."""

    def read_folder(self) -> None:
        """Opens `db`, under the lock, so that what another command has just saved is not done twice."""
        self.db = self.resources.enter_context(reading([self.out], self.reads, empty_ok=True))

    async def open(self, ledger: Ledger) -> set[str]:
        enrolment.check_entrants(ledger.store, self.models, self.terms.source, self.out)
        self.read_folder()
        for model in self.models:
            sizes = [
                (len(json.dumps(each.request[:_ASKED])), len("\n".join(each.request.system + each.request.user)))
                for each in interruptible(self.questions(model))
            ]
            self.left[model.name] = len(sizes)
            self._bytes[model.name], self._letters[model.name] = map(fmean, zip(*sizes or [(0, 0)], strict=True))
        self._total = self.left.total()
        return set(+self.left)

    async def estimate(self, entrant: Entrant, trial: Sequence[CallRecord]) -> Estimate:
        if measured := _measured(self.out, self.purpose, entrant, self._letters[entrant.name]):
            return measured
        cache, read, stored = PrefixCache(lambda text: len(text) // 4, str(entrant.model)), 0, 0
        sample = [each.request for each in islice(self.questions(entrant), _SAMPLED)]
        for request in sample:
            tools = json.dumps([request.tools, request.schema])
            use = cache.send(tools, request.system, request.user[: request.stable])
            read, stored = read + use.read, stored + use.written
        few, many = (round(self._bytes[entrant.name] / size) for size in _BYTES_IN_A_TOKEN)
        read, stored = (min(tokens // max(len(sample), 1), few) for tokens in (read, stored))
        written = max((call.output_tokens or 0 for call in trial), default=0)

        def load(usage: Usage) -> Load:
            return Load(1, usage.input, usage.output, costs.list_cost(entrant, usage))

        # A real question is longer than the trial's, and so may its answer and the reasoning be.
        lows = load(Usage(few, output=written)), load(Usage(few, read, min(stored, few - read), written))
        return Estimate(min(lows, key=lambda each: each.usd or 0.0), load(Usage(many, output=3 * written)))

    def progress(self) -> tuple[int, int]:
        return self._total - self.left.total(), self._total

    def shares_left(self) -> Mapping[str, float]:
        return self.left

    def outlook(self) -> list[str]:
        return super().outlook() if self.models else [f"only code answers, for `duskfall {self.purpose}`."]

    def work(self, session: Session) -> None:
        self.do_unpaid()
        if session.entrants:
            run_in_thread(self._ask(session), session.interrupts)

    async def wind_up(self, ledger: Ledger) -> None:
        await export_calls(ledger.store, self.out, None)
        export_unfinished(ledger, self.out)

    def conclude(self) -> Paused | None:
        named = "".join(f"\n  {game_id}: {reason}" for game_id, reason in islice(self.rejected.items(), 10))
        told = f"A provider rejected questions about {len(self.rejected)} of the games; the other answers are saved."
        return Paused(f"{told}{named}\nTo change a model's settings, give it a new name.") if named else None

    async def _ask(self, session: Session) -> None:
        with closing(Ledger(session.options)) as ledger, closing(Progress(*self.progress(), self.unit)) as progress:
            asking = _Asking(self, session, ledger, progress)
            try:
                await asking.dispatch()
            finally:
                await asking.close()


def _measured(out: Path, purpose: str, model: Entrant, letters: float) -> Estimate | None:
    """From this model's questions in the folder, if it has had enough, for prompts of this length at today's price."""
    if not any(out.glob("review_calls/*.parquet")):
        return None
    with reading([out], "review_calls", empty_ok=True) as db:
        found = db.execute(packaged_sql("asked_load"), [purpose, model.name, letters, _FEWEST_ASKED]).fetchall()

    def load(calls: float, sent: float, written: float, read: float, stored: float, paid: float | None) -> Load:
        each = [round(tokens / max(calls, 1)) for tokens in (sent, read * sent, stored * sent, written)]
        usd = costs.list_cost(model, Usage(each[0], each[1], each[2], each[3]))
        return Load(calls, sent, written, paid and paid * (sent + written) if usd is None else usd * max(calls, 1))

    return next((Estimate(load(*low, *rates), load(*high, *rates), asked) for asked, low, high, *rates in found), None)


class _Asking(Dispatcher[tuple[str, Question]]):
    """Keeps `concurrency` questions in flight for each model, or as many as its batches should hold."""

    def __init__(self, workload: Questions, session: Session, ledger: Ledger, progress: Progress) -> None:
        super().__init__(ledger, progress, session.interrupts)
        self._workload, self._store = workload, ledger.store
        entrants, concurrency = session.entrants.items(), workload.terms.concurrency
        self._callers = {name: Caller(each, ledger, workload.purpose, ledger.batches) for name, each in entrants}
        self._waiting = {name: workload.questions(caller.entrant) for name, caller in self._callers.items()}
        self._room = {each.name: batches.IN_FLIGHT if each.batch else concurrency for each in workload.models}
        self._unsaved: defaultdict[str, list[tuple[Question, Any]]] = defaultdict(list)
        self._saved_at = time.monotonic()

    def has_more(self) -> bool:
        return bool(self._waiting)

    def next_unit(self, status: Status) -> tuple[str, Question] | None:
        for name in [name for name in self._waiting if self._room[name]]:
            if question := next(self._waiting[name], None):
                self._room[name] -= 1
                return name, question
            del self._waiting[name]
        return None

    def start(self, unit: tuple[str, Question]) -> asyncio.Task[Any]:
        return asyncio.create_task(self._answer(*unit))

    def finished(self, unit: tuple[str, Question], result: Any) -> None:
        name, question = unit
        self._room[name] += 1
        if isinstance(result, Halted):
            self._workload.rejected[question.game_id] = str(result)
        else:
            self._unsaved[name].append((question, result))
            self._workload.left[name] -= 1
            self.progress.unit_done()

    async def save(self) -> None:
        is_due = sum(map(len, self._unsaved.values())) >= _SAVE_ANSWERS or time.monotonic() - self._saved_at > _SAVE_S
        while (is_due or self.over) and self._unsaved:
            name, answers = self._unsaved.popitem()
            await export_calls(self._store, self._workload.out, [_place(name, each) for each, _ in answers])
            self._workload.save(self._callers[name].entrant, answers)
            note_progress(self._store, *self._workload.progress())
            self._saved_at = time.monotonic()

    async def close(self) -> None:
        await asyncio.gather(*self.running, return_exceptions=True)
        await asyncio.gather(*(caller.close() for caller in self._callers.values()))
        await self.save()

    async def _answer(self, name: str, question: Question) -> Any:
        """The answer, or the provider's rejection of this one question."""
        context = CallContext(_place(name, question), 0, 0, 0, set())
        ask = Ask(CallSlot(0, self._workload.purpose), question.request, question.read)
        try:
            call = await self._callers[name].ask(context, ask, self._workload.retry_note)
        except Halted as halt:
            if too_long(halt.error) and not question.must_fit:
                log.warning("too long for the model, so unanswered", model=name, game_id=question.game_id)
                return None
            if halt.error.kind != "rejected":
                raise
            return halt
        return call.answer and json.loads(call.answer)


def _place(model: str, question: Question) -> str:
    return place_id(model, question.game_id, question.subject, stable_hash(json.dumps(question.request[:_ASKED])))
