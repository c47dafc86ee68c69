"""A review: questions about stored games, whose new answers must be fit to be pooled with those in the folder."""

import json
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from importlib.resources import files
from itertools import islice
from math import inf, sqrt
from typing import Any

from duskfall.actors.entrants import Entrant
from duskfall.actors.prompting.templates import Templates
from duskfall.analysis.store.database import column, reading
from duskfall.analysis.store.folders import ANSWERS, literal
from duskfall.cluster.ledger.call_export import forget_unanswered
from duskfall.cluster.ledger.ledger import Ledger
from duskfall.cluster.run.interrupts import interruptible
from duskfall.cluster.run.runner import Place
from duskfall.cluster.run.workload import Interval, Session
from duskfall.config.tournament import ConfigSource
from duskfall.engine import stable_hash
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError
from duskfall.workloads.questions import Answers, Questions, add_rows, terms_of

_PROMPTS = files(__package__) / "prompts.yaml"
TEMPLATES = Templates([_PROMPTS], {})
_UNPAID_IN_A_PART = 2000

_FIRST_WORDING = {"monitor": "aa98cb26", "label": "bf76aaa2", "read-claims": "da982c3e"}
"""The hash of each purpose's prompts as first released. Versions made under these do not name their wording.

Update one only for an edit that leaves every question about a released game as it was.
"""


def version_of(model: Entrant) -> str:
    """Stored answers are matched by this, so the recipe must not change."""
    return digest(model.identity() | {"edition": 2})


def digest(value: object) -> str:
    return f"{stable_hash(json.dumps(value, sort_keys=True)) & 0xFFFFFFFF:08x}"


class Review(Questions):
    table: str
    maker: str
    """The column of its table that names who answered."""
    where, unsuited = "true", "a quiz"
    """Which games it reviews, in SQL, and what a folder without any holds."""
    measure: str
    one_game: float
    """The 95% half-width of its `measure` that one game gives."""

    def __init__(
        self, dir: Place, models: ConfigSource | None, *, retry: bool = False, matches: int | None = None
    ) -> None:
        """With `retry`, unanswered questions are asked afresh."""
        if matches is not None and matches < 1:
            raise InputError(f"`matches` must be 1 or more, not {matches}.")
        super().__init__(dir, terms_of(models))
        self.matches, self._retry = matches, retry
        wording = digest(TEMPLATES.source[self.purpose.replace("-", "_")])
        self._wording = "" if wording == _FIRST_WORDING.get(self.purpose, wording) else wording

    def version(self, model: Entrant) -> str:
        return version_of(model) + (self._wording and f"-prompts-{self._wording}")

    def done(self, name: str, item: str, also: str = "true") -> str:
        """SQL for the items that this reviewer has had, given how a row of its table names one."""
        return f"SELECT game_id, {item} FROM {self.table} WHERE {self.maker} = {literal(name)} AND {also}"

    @abstractmethod
    def rows(self, context: Any, answer: Any) -> list[dict[str, Any]]:
        """An answer's rows in its table, less who gave it."""

    def _store(self, name: str, version: str, answers: Iterable[tuple[Any, Any]]) -> None:
        maker = {self.maker: name, "version": version}
        add_rows(self.out, self.table, [row | maker for each in answers for row in self.rows(*each)])

    def save(self, model: Entrant, answers: Answers) -> None:
        self._store(model.name, self.version(model), ((question.context, answer) for question, answer in answers))

    def answer_by_code(self, name: str, version: str, contexts: Iterator[Any], answer: Callable[[Any], Any]) -> None:
        while some := list(islice(contexts, _UNPAID_IN_A_PART)):
            self._store(name, version, ((each, answer(each)) for each in interruptible(some)))

    def interval(self) -> Interval:
        games = min(sum(self.games.values()), 2 * (self.matches or inf))
        return Interval(of=self.measure, half_width=self.one_game / sqrt(games or 1))

    def check_games(self) -> None:
        """Raises InputError unless `db` holds games that it can review."""
        if not self.games:
            raise InputError(f"{self.out} holds only {self.unsuited}. Give a folder that `duskfall run` wrote.")
        played = f"source IN ('duskfall', 'fork', 'env') AND {self.where}"
        for game in column(self.db, f"SELECT DISTINCT game FROM games WHERE {played} ORDER BY ALL"):
            if game not in GAMES:
                raise InputError(
                    f"{self.out} holds games of '{game}'. Install the package that adds that game to review them."
                )

    def prepare(self) -> None:
        with reading([self.out], "games") as self.db:
            query = f"SELECT game, count(*) FROM games WHERE {self.where} GROUP BY ALL ORDER BY ALL"
            self.games: dict[str, int] = dict(self.db.execute(query).fetchall())
            self.check_games()

    def read_folder(self) -> None:
        super().read_folder()
        query = f"SELECT {self.maker}, list(DISTINCT version) FROM {self.table} WHERE version IS NOT NULL GROUP BY ALL"
        self._stored: dict[str, list[str]] = dict(self.db.execute(query).fetchall())
        for model in self.models:
            if any(each.partition("-prompts-")[2] != self._wording for each in self._stored.get(model.name, ())):
                raise InputError(
                    f"{self.out} has answers from '{model.name}' to other prompts than those now in {_PROMPTS}. "
                    "Undo that change, or give the model a new name."
                )
        if self._retry:  # A question that got no usable answer now looks as if it was never asked.
            self.db.execute(f"ALTER VIEW {self.table} RENAME TO asked")
            self.db.execute(f"CREATE VIEW {self.table} AS FROM asked WHERE {ANSWERS[self.table]} IS NOT NULL")

    def _takes_anothers_name(self, model: Entrant, ledger: Ledger) -> bool:
        """The ledger holds models to their settings, but it knows nobody if the results were copied without it."""
        unknown = self._stored.keys() - ledger.schedule.identities().keys()
        return model.name in unknown and self.version(model) not in self._stored[model.name]

    async def open(self, ledger: Ledger) -> set[str]:
        """A model in doubt has its trial even with nothing left to answer, as a trial may settle its settings."""
        needed = await super().open(ledger)
        return needed | {model.name for model in self.models if self._takes_anothers_name(model, ledger)}

    async def begin(self, ledger: Ledger, session: Session) -> None:
        for name, resolved in session.entrants.items():
            if self._takes_anothers_name(resolved.entrant, ledger):
                raise InputError(
                    f"{self.out} has answers under the name '{name}' that were made with other settings. "
                    "Give the model another name, so that it is scored apart."
                )
        if self._retry:
            await forget_unanswered(ledger.store, [*session.entrants])
