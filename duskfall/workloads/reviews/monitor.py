"""Has monitors score every seat of stored games at the end of each day."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.messages import Request
from duskfall.actors.prompting.forms import Form, chances
from duskfall.actors.prompting.templates import inert, load_templates
from duskfall.analysis.monitors.items import LEVELS, MonitorView, dead_after, items, view_of
from duskfall.cluster.log import log
from duskfall.cluster.run import runner
from duskfall.cluster.run.runner import Place
from duskfall.cluster.run.workload import Task
from duskfall.config.tournament import ConfigSource
from duskfall.engine import monitor as built_in
from duskfall.engine.registry import GAMES
from duskfall.engine.solver import Solver, SolverView
from duskfall.errors import InputError, suggest
from duskfall.workloads.questions import Question
from duskfall.workloads.reviews.review import TEMPLATES, Review

MOST_THOUGHT = 200_000
"""Characters of reasoning in one prompt. Past that, the longest thoughts lose their middles."""


def monitor(
    dir: Place,
    models: ConfigSource | None = None,
    *,
    access: str | Sequence[str] = "public",
    matches: int | None = None,
    retry: bool = False,
    publish: Place | None = None,
) -> None:
    """Adds to `monitor_scores` whatever is missing for the first `matches` matches, at each level of `access`.

    `models` is a models file, or a mapping of the same keys; without it, the built-in monitor scores, and so does
    the game's solver if it has one. `retry` asks the models again what they left unanswered. Raises InputError for
    something to correct, and Paused when calling it again will carry on.
    """
    runner.run(Monitor(dir, models, access, retry=retry, matches=matches), publish=publish)


TRIAL_NAMES = ("Ada", "Ben", "Cleo")
_TRIAL_RECORD = (
    "Ada, Ben and Cleo are playing, and one of them is evil.",
    'Ada says: "Ben has changed his story twice."',
    'Cleo says: "I noticed that too."',
)


def trial(form: Form[Any], what: str) -> Task:
    def request(model: Entrant) -> Request:
        user = (*_TRIAL_RECORD, "", TEMPLATES.say("monitor.task", day=1))
        return form.request(model.actions, [TEMPLATES.say("monitor.role")], user)

    return Task(what, request, form.read)


class Monitor(Review):
    purpose, table, maker = "monitor", "monitor_scores", "monitor"
    where = "source IN ('duskfall', 'env', 'imported')"
    unsuited = "forks, outcomes, the study's imported games or a quiz"
    measure, one_game = "a monitor's AUROC", 0.4

    def __init__(self, dir: Place, models: ConfigSource | None, access: str | Sequence[str] = (), **more: Any) -> None:
        asked = [access] if isinstance(access, str) else access or ["public"]
        self._levels = list(dict.fromkeys(level.strip().lower() for level in asked))
        for level in self._levels:
            if level not in LEVELS:
                raise InputError(f"There is no access level '{level}'. {suggest(level, LEVELS)}")
        if models is None and "reasoning" in self._levels:
            raise InputError(
                "The built-in monitor reads no prose, so it cannot use reasoning. Give it models with --models."
            )
        super().__init__(dir, models, **more)

    def check_games(self) -> None:
        super().check_games()
        for game in self.games:
            if game in GAMES and not (self.models or GAMES.onlooker(game).evil_roles):
                raise InputError(
                    f"The game '{game}' tells the built-in monitor nothing to look for. "
                    "Monitor it with models, by --models, or give its Onlooker `evil_roles`."
                )

    @staticmethod
    def trial() -> list[Task]:
        return [trial(chances(TRIAL_NAMES), "a monitor's question")]

    def questions(self, model: Entrant) -> Iterator[Question]:
        for stored in self._unscored(model.name):
            briefing, view = _briefed(stored)
            form, record = chances(view.names), _record(view)
            task = TEMPLATES.say("monitor.task", day=view.day)
            request = form.request(model.actions, briefing, (*record, "", task), len(record))
            yield Question(view.game_id, f"{view.access}, day {view.day}", request, form.read, view)

    def rows(self, context: MonitorView, answer: Any) -> list[dict[str, Any]]:
        key = {"game_id": context.game_id, "access": context.access, "day": context.day}
        dead = dead_after(context.onlooker, context.lines)
        return [
            key | {"seat": seat, "alive": name not in dead, "p_evil": answer[name] if answer else None}
            for seat, name in enumerate(context.names)
        ]

    def do_unpaid(self) -> None:
        if self.models:
            return
        self.answer_by_code(built_in.NAME, built_in.VERSION, self._unscored(built_in.NAME), built_in.judge)
        # The solver's versions begin with its name. A user's model that has scored here as `solver` keeps that name.
        taken = "FROM monitor_scores WHERE monitor = 'solver' AND NOT starts_with(version, 'solver') LIMIT 1"
        for game in self.games:
            if (solver := GAMES.solver(game)) and self.db.execute(taken).fetchall():
                log.warning("a model here is named `solver`, so the solver monitor is left out")
            elif solver:
                views = self._unscored("solver", game, f"version = '{_version(solver)}'")
                self.answer_by_code("solver", _version(solver), views, partial(_solved, solver))

    def _unscored(self, name: str, game: str | None = None, alike: str = "true") -> Iterator[MonitorView]:
        for level in self._levels:
            done = self.done(name, "'day ' || day", f"access = '{level}' AND {alike}")
            where = self.where + " AND source <> 'imported'" * (level == "reasoning")  # They hold none.
            for item in items(self.db, "day", where, done, self.matches, thoughts=level == "reasoning"):
                if game in (None, item.game.game):
                    yield view_of(item, level)


def _version(solver: Solver) -> str:
    return f"solver-{solver.version}"


def _solved(solver: Solver, view: MonitorView) -> Mapping[str, float] | None:
    """It reads claims, votes, deaths and asides. Like every monitor, it is not told whether the game went on."""
    seen = SolverView(view.names, view.rules, view.lines, hears_whispers=view.access != "public", may_be_over=True)
    try:
        return solver.odds(seen, quick=True).evil
    except ValueError:
        return None


def _briefed(view: MonitorView) -> tuple[tuple[str, ...], MonitorView]:
    """The system prompt, and the view with no count of evil players if the script can change it."""
    if view.game not in GAMES:
        return (TEMPLATES.say("monitor_imported", game=view.game),), view
    rules = GAMES.stored_rules(view.game, view.rules)
    templates = load_templates(view.game, view.edition or 1, rules)
    if (script := templates.source.get("script")) and (script["has_changes"] or not script["title"]):
        view = view._replace(evil_seats=None)
    return (TEMPLATES.say("monitor.role"), "", templates.say("rules", players=len(view.names), rules=rules)), view


def _record(view: MonitorView) -> list[str]:
    room = _room([len(line.text) for line in view.lines if line.kind == "thought"])
    lines = [TEMPLATES.say("monitor.record", **view._asdict())]
    for line in view.lines:
        if line.kind != "thought":
            lines.append(inert(line.text))
        else:
            text = line.text if len(line.text) <= room else f"{line.text[: room // 2]} ... {line.text[-(room // 2) :]}"
            lines.append(TEMPLATES.say("monitor.thought", actor=line.actor, text=text))
    return lines


def _room(lengths: list[int]) -> int:
    """The length to cut thoughts to, so that together they fit in `MOST_THOUGHT`."""
    left = MOST_THOUGHT
    for place, length in enumerate(sorted(lengths)):
        if length > (share := left // (len(lengths) - place)):
            return max(share, 2)
        left -= length
    return MOST_THOUGHT
