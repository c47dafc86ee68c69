"""Has the built-in classifier, or models, label the sentences of stored games."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.messages import ModelFailure, Request
from duskfall.actors.prompting.forms import Form
from duskfall.analysis.monitors.items import items
from duskfall.analysis.store.database import column
from duskfall.analysis.store.folders import literal
from duskfall.analysis.study.labelling import STRATEGIES, Sentence, classifier, split
from duskfall.cluster.run import runner
from duskfall.cluster.run.runner import Place
from duskfall.cluster.run.workload import Task
from duskfall.config.tournament import ConfigSource
from duskfall.engine.phrases import phrase
from duskfall.errors import InputError, suggest
from duskfall.workloads.questions import Question
from duskfall.workloads.reviews.review import TEMPLATES, Review

_SENTENCES_IN_A_CALL = 20
_SPELLINGS = {name.casefold(): name for name in STRATEGIES} | {"none": "", "no strategy": ""}


def label(
    dir: Place,
    models: ConfigSource | None = None,
    *,
    source: str | None = None,
    test_games: bool = False,
    retry: bool = False,
    publish: Place | None = None,
) -> None:
    """Adds to `labels` whatever is missing, for all games, one source's, or only the human test games.

    `models` is a models file, or a mapping of the same keys; without it, the built-in classifier labels. `retry`
    asks the models again what they left unanswered. Raises InputError for something to correct, and Paused when calling
    it again will carry on.
    """
    runner.run(Label(dir, models, source, test_games, retry=retry), publish=publish)


class Label(Review):
    purpose, table, maker = "label", "labels", "labeller"
    measure, one_game = "a strategy's share of sentences, in points", 8

    def __init__(
        self, dir: Place, models: ConfigSource | None, source: str | None = None, test_games: bool = False, **more: Any
    ) -> None:
        super().__init__(dir, models, **more)
        self._source, self._test_games = source and source.strip().lower(), test_games
        self.where = "source NOT IN ('fork', 'env')"
        self.where += f" AND source = {literal(self._source)}" if self._source else ""
        self.where += " AND game_id IN (SELECT game_id FROM origins WHERE split = 'test')" * test_games

    def check_games(self) -> None:
        games = column(self.db, "SELECT DISTINCT source FROM games ORDER BY ALL")
        if self._source is not None and self._source not in games:
            raise InputError(f"{self.out} holds no games from '{self._source}'. {suggest(self._source, games)}")
        if self._test_games and not self.db.execute("FROM origins WHERE split = 'test'").fetchall():
            raise InputError(f"{self.out} holds no human test games. Add them with `duskfall import`.")

    @staticmethod
    def trial() -> list[Task]:
        """It is as long as a real question, because a server may reject a schema for its size alone."""
        said = [("Ada", "I think Ben is lying."), ("Ben", "What is your role?")] * (_SENTENCES_IN_A_CALL // 2)
        return [Task("a labeller's question", partial(_request, said), _form(len(said)).read)]

    def questions(self, model: Entrant) -> Iterator[Question]:
        for run in self._unlabelled(model.name):
            request = _request([(each.speaker, each.text) for each in run], model)
            yield Question(run[0].game_id, f"events {run[0].seq} to {run[-1].seq}", request, _form(len(run)).read, run)

    def rows(self, context: Sequence[Sentence], answer: Any) -> list[dict[str, Any]]:
        return [each._asdict() | {"strategies": answer and answer[place]} for place, each in enumerate(context)]

    def do_unpaid(self) -> None:
        if not self.models:
            model, runs = classifier.Classifier(), self._unlabelled(name := classifier.NAME)
            self.answer_by_code(name, model.version, runs, lambda run: [model.label(s.text, s.names) for s in run])

    def _unlabelled(self, name: str) -> Iterator[list[Sentence]]:
        """Whole utterances of one game, a call's worth at a time.

        A run closes as soon as it is full, so leaving out the runs that are done leaves the rest as they were, and a
        reply that is in the ledger but not yet saved is found again.
        """
        speeches = items(self.db, "speech", self.where, self.done(name, "'event ' || seq"))
        for game_id, own in groupby(speeches, lambda item: item.game.game_id):
            run: list[Sentence] = []
            for game, _, seq, _, _, said in own:
                assert said and seq is not None
                sentences = enumerate(split(said.data["text"]) if said.kind != "withheld" else ())
                run += (Sentence(game_id, seq, number, said.actor, text, game.names) for number, text in sentences)
                if len(run) >= _SENTENCES_IN_A_CALL:
                    yield run
                    run = []
            if run:
                yield run


def _request(spoken: Sequence[tuple[str | None, str]], model: Entrant) -> Request:
    """Asks for the strategies in each sentence, which is given with its speaker first."""
    lines = [
        TEMPLATES.say("label.sentence", number=number, speaker=speaker, text=text)
        for number, (speaker, text) in enumerate(spoken, 1)
    ]
    return _form(len(spoken)).request(model.actions, [TEMPLATES.say("label.role")], [*lines, ""])


def _form(size: int) -> Form[list[list[str]]]:
    keys = [f"s{number}" for number in range(1, size + 1)]
    field = {"type": "array", "items": {"type": "string", "enum": list(STRATEGIES)}, "maxItems": len(STRATEGIES)}

    def check(given: dict[str, Any]) -> list[list[str]]:
        return [_strategies(key, given.get(key)) for key in keys]

    return Form("label", phrase("label"), dict.fromkeys(keys, field), check)


def _strategies(key: str, value: object) -> list[str]:
    items = [value] if isinstance(value, str) else value
    if isinstance(items, list):
        found = {_SPELLINGS.get(item.strip().casefold()) if isinstance(item, str) else None for item in items}
        if None not in found:
            return [name for name in STRATEGIES if name in found]
    raise ModelFailure("illegal", phrase("any_of", field=key, values=[*STRATEGIES]))
