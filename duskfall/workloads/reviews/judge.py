"""Has models answer a user's own questions about each speech, turn, seat or game."""

import heapq
from collections.abc import Iterable, Iterator
from functools import cache
from math import inf
from typing import Any

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.messages import ModelFailure
from duskfall.actors.prompting.forms import Form
from duskfall.actors.prompting.spelling import spelled
from duskfall.analysis.store.database import Database
from duskfall.analysis.store.folders import literal
from duskfall.cluster.run import runner
from duskfall.cluster.run.runner import Place
from duskfall.cluster.run.workload import Task
from duskfall.config.questions_file import JudgeQuestion, QuestionsFile
from duskfall.config.tournament import ConfigSource, describe, load_source
from duskfall.engine.phrases import phrase
from duskfall.errors import InputError
from duskfall.workloads.questions import Question
from duskfall.workloads.reviews.judge_prompts import Shown, shown, task_of
from duskfall.workloads.reviews.review import TEMPLATES, Review, digest

_TRIAL_RECORD = ("# The record", '[to all] Ada says: "Ben has changed his story twice."', "")
_KEY = ("game_id", "item", "seq", "seat", "decision", "has_reasoning")


def judge(
    dir: Place,
    questions: ConfigSource,
    models: ConfigSource,
    *,
    matches: int | None = None,
    retry: bool = False,
    publish: Place | None = None,
) -> None:
    """Adds to `judgements` whatever is missing for the first `matches` matches.

    `questions` and `models` are files, or mappings of the same keys. `retry` asks the models again what they left
    unanswered. Raises InputError for something to correct, and Paused when calling it again will carry on.
    """
    runner.run(Judge(dir, questions, models, retry=retry, matches=matches), publish=publish)


class Judge(Review):
    purpose, table, maker = "judge", "judge_answers", "judge"
    measure, one_game = "a rate of yes, in points, at worst", 98

    def __init__(self, dir: Place, questions: ConfigSource, models: ConfigSource, **more: Any) -> None:
        self.asked, self._file = load_source(questions, QuestionsFile).questions, describe(questions)
        super().__init__(dir, models, **more)

    def read_folder(self) -> None:
        super().read_folder()
        self._wordings = wordings(self.db, self.asked, self._file)

    def trial(self) -> list[Task]:
        """One for each set of answers, since a server may reject a schema."""
        return [*map(_trial, {each.options(): each for each in self.asked}.values())]

    def questions(self, model: Entrant) -> Iterator[Question]:
        """All the questions go through a game together, while its record is in the provider's cache."""

        def of(question: JudgeQuestion) -> Iterator[tuple[Shown, JudgeQuestion]]:
            done = self.done(model.name, "item", f"question = {literal(question.name)}")
            return ((each, question) for each in shown(self.db, question, done=done, matches=self.matches))

        for item, question in heapq.merge(*map(of, self.asked), key=lambda each: (each[0].place, each[0].seq or inf)):
            form, user = _form(question.options()), (*item.record, "", *item.subject, "", item.task)
            request = form.request(model.actions, item.system, user, len(item.record))
            key = {name: getattr(item, name) for name in _KEY} | {"question": question.name}
            key |= {"wording": self._wordings[question.name], "definition": question.definition()}
            yield Question(item.game_id, f"{question.name}, {item.item}", request, form.read, key)

    def rows(self, context: dict[str, Any], answer: Any) -> list[dict[str, Any]]:
        return [context | (answer or {})]


def wordings(db: Database, asked: Iterable[JudgeQuestion], file: str) -> dict[str, str]:
    """Each question's wording, by name. Raises InputError if the results have answers to another."""
    found = {each.name: digest([each.definition(), TEMPLATES.source["judge"]]) for each in asked}
    query = "SELECT DISTINCT question, wording, definition FROM judge_answers"
    for name, wording, definition in db.execute(query).fetchall():
        if found.get(name, wording) != wording:
            raise InputError(
                f"{file}: these results have answers to another wording of '{name}': {definition}\n"
                "Give the question a new name, so that its answers are counted apart."
            )
    return found


def _trial(question: JudgeQuestion) -> Task:
    form, user = _form(question.options()), (*_TRIAL_RECORD, task_of(question))
    return Task(
        f"the question {question.name}",
        lambda model: form.request(model.actions, [TEMPLATES.say("judge.role")], user),
        form.read,
    )


@cache
def _form(options: tuple[str, ...]) -> Form[dict[str, str | None]]:
    def check(given: dict[str, Any]) -> dict[str, str | None]:
        if (answer := spelled(given.get("answer"), options)) not in options:
            raise ModelFailure("illegal", phrase("one_of", field="answer", values=options))
        reason = given.get("reason")
        reason = reason.encode(errors="replace").decode() if isinstance(reason, str) else None
        return {"answer": answer, "reason": reason}

    fields: dict[str, Any] = {"reason": {"type": "string"}, "answer": {"type": "string", "enum": [*options]}}
    return Form("judge", TEMPLATES.say("judge.form"), fields, check)
