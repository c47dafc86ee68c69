"""Gives a quiz to the entrants of a tournament file. Models are asked as a review's are, through a ledger."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from math import sqrt
from pathlib import Path

from duskfall.actors.entrants import Entrant
from duskfall.actors.own_code.containment import BotFailed
from duskfall.actors.own_code.finding import OwnBot
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.forms import chances_with_leader
from duskfall.analysis.store.database import column, reading
from duskfall.cluster.jobs.inside import stored_folder
from duskfall.cluster.log import log
from duskfall.cluster.run import runner
from duskfall.cluster.run.interrupts import interruptible
from duskfall.cluster.run.runner import Place
from duskfall.cluster.run.workload import Interval, Task, Terms
from duskfall.config.tournament import Config, ConfigSource, describe, load_entrants, own_bots, refuse_people
from duskfall.engine import stable_hash
from duskfall.engine.bot import QuizAnswer
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError, suggest
from duskfall.workloads.questions import Answers, Question, Questions, add_rows
from duskfall.workloads.quiz.answers import GUESS, Taker, bot_answer, form_for, solver_answer
from duskfall.workloads.quiz.positions import Position, seeded_positions, stored_positions
from duskfall.workloads.reviews.monitor import TRIAL_NAMES, trial
from duskfall.workloads.reviews.review import version_of

MOST_POSITIONS = 10_000

_ONE_POSITION = 0.5
"""The 95% half-width of a log loss that one position gives, as measured on bots."""
_POSITIONS_IN_A_PART = 250
_ANSWERED = "SELECT entrant, kind, version, list(DISTINCT position_id) FROM quiz_answers GROUP BY ALL"
_SEED = "SELECT coalesce(quiz_seed, 1) FROM quiz_answers GROUP BY ALL ORDER BY count(*) DESC, 1 LIMIT 1"
"""Release 1.1.0 stored no seed, and its default was 1."""
_TAKEN_APART = """
    SELECT entrant FROM quiz_answers WHERE kind = 'model' AND source = 'seeded' AND game = ?
    GROUP BY entrant HAVING bool_and(quiz_seed IS NULL AND protocol != ?)"""
"""Models whose answers are all from 1.1.0, under other protocols. There, a file with no `edition` meant the first."""
_NO_PLACE_FOR = {
    "agent": "an `agent`, which only makes moves, so a quiz would score its model alone. "
    "Remove `agent`, or the entrant.",
    "overseer": "an `overseer`, but a quiz plays no game for it to watch. Remove `overseer`, or the entrant.",
    "table_rules": "table settings of its own, but a quiz puts the same positions to all. "
    "Remove the entrant, or move them to the top of the file.",
}

_Answerer = Callable[[Position], QuizAnswer | None]


def quiz(
    config: ConfigSource,
    out: Place,
    *,
    positions: int = 200,
    from_dir: Place | None = None,
    publish: Place | None = None,
) -> None:
    """Adds to `quiz_answers` whatever is missing for the first `positions` positions. Read `quiz_scores`.

    They come from seeded games between bots, or from the results folder `from_dir`. Raises InputError for something
    to correct, and Paused when calling it again will carry on.
    """
    runner.run(Quiz(config, out, positions, from_dir), publish=publish)


class Quiz(Questions):
    purpose, reads = "quiz", "quiz_answers"

    def __init__(self, config: ConfigSource, out: Place, positions: int = 200, from_dir: Place | None = None) -> None:
        if not isinstance(positions, int) or not 1 <= positions <= MOST_POSITIONS:
            raise InputError(f"`positions` must be a whole number from 1 to {MOST_POSITIONS:,}, not {positions!r}.")
        file, source = load_entrants(config), describe(config)
        refuse_people(file, config)
        _check_entrants(file, source)
        models = [entrant for entrant in file.entrants if entrant.model]
        super().__init__(out, Terms(source, models, file.budget_usd, file.concurrency, file.max_fallback_rate))
        self._config, self._own, self._count = file, own_bots(file, config), positions
        self._from = stored_folder(from_dir) if from_dir else None

    def prepare(self) -> None:
        config = self._config
        self._seed = config.seed if "seed" in config.model_fields_set else _folders_seed(self.out)
        if not self._from:
            asked = seeded_positions(config.protocol, self._seed, self._count)
        elif len(asked := stored_positions(self._from, self._seed, self._count)) < self._count:
            log.warning("the folder has fewer positions than were asked for", positions=len(asked))
        self._positions, self._protocol = asked, asked[0].origin.protocol
        if any(position.origin.protocol != self._protocol for position in asked):
            raise InputError(f"{self._from} holds games of several protocols. Give --from a folder with one.")
        self._unpaid = dict(_unpaid(config, self._protocol.game, self._own, self.terms.source))

    def read_folder(self) -> None:
        self._answered: dict[Taker, set[str]] = {}
        """The ids of the positions that each has a saved answer to."""
        if self.out.is_dir():
            super().read_folder()
            self._answered = {Taker(*taker): set(ids) for *taker, ids in self.db.execute(_ANSWERED).fetchall()}
            if not self._from and "edition" not in self._config.model_fields_set:
                self._refuse_to_start_again()

    def _refuse_to_start_again(self) -> None:
        apart = column(self.db, _TAKEN_APART, [self._protocol.game, self._protocol.id])
        if names := sorted(model.name for model in self.models if model.name in apart):
            raise InputError(
                f"{self.out} has answers by '{names[0]}' from 1.1.0, where a file with no `edition` meant edition 1. "
                "That is retired, so every position would be paid for again. Finish the quiz with Duskfall 1.1.0, or "
                f"write `edition: {self._protocol.edition}` in {self.terms.source} to start afresh."
            )

    def trial(self) -> list[Task]:
        return [trial(chances_with_leader(TRIAL_NAMES, TRIAL_NAMES, "leader"), "a quiz's question")]

    def interval(self) -> Interval:
        return Interval(of="an entrant's log loss", half_width=_ONE_POSITION / sqrt(len(self._positions)))

    def do_unpaid(self) -> None:
        log.info("quiz", seed=self._seed, positions=len(self._positions))
        for taker, answer in self._unpaid.items():
            left = self._unanswered(taker)
            while some := list(islice(left, _POSITIONS_IN_A_PART)):
                rows = [row for each in interruptible(some) for row in taker.rows(each, answer(each))]
                add_rows(self.out, "quiz_answers", rows)

    def questions(self, model: Entrant) -> Iterator[Question]:
        prompter = Prompter(self._protocol, model)
        for position in self._unanswered(self._taker(model)):
            form, memory = form_for(position), prompter.word_for_word(position.events)
            request = prompter.question(form, position.state, memory, model.actions)
            yield Question(position.origin.game_id, position.id, request, form.read, position, must_fit=True)

    def save(self, model: Entrant, answers: Answers) -> None:
        taker = self._taker(model)
        rows = [row for question, answer in answers for row in taker.rows(question.context, answer)]
        add_rows(self.out, "quiz_answers", rows)

    def _taker(self, model: Entrant) -> Taker:
        """The model as its earlier answers name it, if any, so that amending its settings adds no second row."""
        known = (taker for taker in self._answered if (taker.entrant, taker.kind) == (model.name, "model"))
        return next(known, Taker(model.name, "model", version_of(model)))

    def _unanswered(self, taker: Taker) -> Iterator[Position]:
        return (each for each in self._positions if each.id not in self._answered.get(taker, ()))


def _folders_seed(home: Path) -> int:
    """The seed of the folder's answers. A new folder gets a fresh one, whose positions no model has been trained on."""
    stored = []
    if (home / "quiz_answers").is_dir():
        with reading([home], "quiz_answers", empty_ok=True) as db:
            stored = column(db, _SEED)
    return int(stored[0]) if stored else secrets.randbits(48)


def _check_entrants(config: Config, source: str) -> None:
    for entrant in config.entrants:
        for setting, problem in _NO_PLACE_FOR.items():
            if getattr(entrant, setting):
                raise InputError(f"{source}: entrant '{entrant.name}' has {problem}")


def _unpaid(config: Config, game: str, own: Mapping[str, OwnBot], source: str) -> Iterator[tuple[Taker, _Answerer]]:
    """Guessing, the solver and the bots."""
    yield Taker("guessing", "reference", "1"), lambda _: GUESS
    if solver := GAMES.solver(game):
        yield Taker("solver", "reference", solver.version), partial(solver_answer, solver)
    built_in = GAMES.bots(game)
    for entrant in config.entrants:
        name, bot = entrant.name, entrant.bot
        if found := own.get(name):
            version = f"{stable_hash(found.path, found.version) & 0xFFFFFFFF:08x}"
            yield Taker(name, "bot", version), partial(_own_answer, found)
        elif bot and bot not in built_in:
            raise InputError(f"{source}: entrant '{name}': {game} has no bot '{bot}'. {suggest(bot, built_in)}")
        elif bot:
            yield Taker(name, "bot", bot), partial(bot_answer, built_in[bot])


def _own_answer(found: OwnBot, position: Position) -> QuizAnswer | None:
    try:
        with found.borrowed():
            return bot_answer(found.__call__, position)
    except BotFailed as failure:
        if isinstance(failure.__cause__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise InputError(f"{failure}. Fix that and run again.") from None
