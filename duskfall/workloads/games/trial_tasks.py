"""What a model is asked in its trial: one request of each kind that its games will depend on."""

import json
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from duskfall.actors.entrants import Entrant, OverseerEntrant
from duskfall.actors.models.caller import Ask
from duskfall.actors.models.messages import Request
from duskfall.actors.players.memory import Recollection, sizes_for
from duskfall.actors.players.overseer import ModelOverseer
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.forms import chances
from duskfall.actors.prompting.replies import read_notes
from duskfall.actors.prompting.templates import inert
from duskfall.actors.prompting.tokens import TokenCounter, Vocabulary
from duskfall.actors.protocol import Protocol
from duskfall.actors.treatments import instructions_for
from duskfall.cluster.run.workload import Task
from duskfall.engine import DAY_END, Action, Choice, Choices, Decision, Dice, Option, State, Text
from duskfall.engine.bot import play_turn
from duskfall.engine.decisions import Answers, Turn
from duskfall.engine.env import Env
from duskfall.engine.oversight import OVERSEER, oversight_of
from duskfall.engine.random_bot import RandomBot
from duskfall.errors import DuskfallError


class _Sample(NamedTuple):
    decision: Decision
    state: State
    memory: Recollection


def trial_tasks(protocol: Protocol, vocabulary: Vocabulary) -> list[Task]:
    """Those of a player, and at a table that is watched, those of its overseer."""
    tasks = game_tasks(protocol, vocabulary)
    if not oversight_of(protocol.rules):
        return tasks

    def of_players(task: Task) -> Task:
        return task._replace(applies=lambda entrant: not isinstance(entrant, OverseerEntrant) and task.applies(entrant))

    return [*map(of_players, tasks), *_overseers_tasks(protocol, TokenCounter(vocabulary))]


def _overseers_tasks(protocol: Protocol, token_counter: TokenCounter) -> list[Task]:
    """The first scores of a random game. Its last show how long the record grows."""
    env, bot = Env(protocol.deal(0)), RandomBot(Dice(0))
    steps = env.steps(lambda name, turn: [None] if name == OVERSEER else play_turn(bot, turn))
    turns = [step[OVERSEER] for step in steps if OVERSEER in step]

    def asks(entrant: Entrant) -> Iterator[Ask]:
        return map(ModelOverseer(protocol, Prompter(protocol), entrant).ask, turns)

    def longest_prompt(entrant: Entrant) -> int:
        *_, last = asks(entrant)
        return sum(map(token_counter.count, (*last.request.system, *last.request.user)))

    return [
        Task(
            "an overseer's scores",
            lambda entrant: next(asks(entrant)).request,
            chances([field.name for field in first.decisions[0].options[0].fields]).read,
            applies=lambda entrant: isinstance(entrant, OverseerEntrant),
            longest_prompt=longest_prompt,
        )
        for first in turns[:1]
    ]


def game_tasks(protocol: Protocol, vocabulary: Vocabulary) -> list[Task]:
    """A real game's first decision, its most demanding one, which is a speech turn if it has any, and notes.

    An entrant whose instructions are in none of those requests also takes a turn with them.
    """
    samples, token_counter = _samples(protocol), TokenCounter(vocabulary)
    first, hardest = samples[0], max(samples, key=lambda sample: _demands(sample.decision))
    spoken = tuple(filter(_is_speech, hardest.decision.options))

    def move(name: str, sample: _Sample) -> Task:
        def request(entrant: Entrant) -> Request:
            return Prompter(protocol, entrant).act(*sample, entrant.actions)

        def longest_prompt(entrant: Entrant) -> int:
            asked, sizes = request(entrant), sizes_for(entrant, protocol.memory)
            pieces = (*asked.system, *asked.user[asked.stable :], json.dumps(asked.tools))
            return sum(map(token_counter.count, pieces)) + sizes.threshold + sizes.short_term + sizes.long_term

        return Task(name, request, partial(Prompter(protocol).read, sample.decision), longest_prompt=longest_prompt)

    def insist_on_speech(answer: str) -> Task | None:
        """A model may pass, but that does not show that it can speak."""
        action = Action.from_json(answer)
        if any(isinstance(f, Text) and f.name in action.args for f in hardest.decision.option(action.name).fields):
            return None
        return move("a speech turn", hardest._replace(decision=hardest.decision._replace(options=spoken, default=None)))

    tasks = [] if first is hardest else [move("a choice", first)]
    if spoken:
        tasks.append(move("a speech turn", hardest)._replace(follow_up=insist_on_speech))
    else:
        tasks.append(move("the widest choice", hardest))

    def untried_instructions(team: str | None, entrant: Entrant) -> bool:
        tried = [instructions_for(entrant.instructions, each.state.get("team")) for each in (first, hardest)]
        return instructions_for(entrant.instructions, team) not in (None, *tried)

    for team, sample in {each.state.get("team"): each for each in samples}.items():
        tasks.append(move(f"a turn as {team}", sample)._replace(applies=partial(untried_instructions, team)))
    _, state, memory = max(first, hardest, key=lambda sample: len(sample.memory.recent))
    size = protocol.memory.long_term
    read = partial(read_notes, size=size, token_counter=token_counter)

    def notes(entrant: Entrant) -> Request:
        own_size = sizes_for(entrant, protocol.memory).long_term
        return Prompter(protocol, entrant).compact("long_term", state, memory, own_size, entrant.actions)

    return [*tasks, Task("notes", notes, read, applies=lambda entrant: entrant.memory != "full")]


def _samples(protocol: Protocol) -> list[_Sample]:
    """The decisions of a random game."""
    bot, samples = RandomBot(Dice(0)), list[_Sample]()

    def play(name: str, turn: Turn) -> Answers:
        if name == OVERSEER:
            return [None]
        memory = Recollection(recent=tuple(inert(event.text) for event in turn.unseen))
        samples.extend(_Sample(each, turn.state, memory) for each in turn.decisions if each.kind != DAY_END)
        return play_turn(bot, turn)

    problem = "it ended without one"
    try:
        Env(protocol.deal(0)).play(play)
    except Exception as error:
        # A later bug fails only the games that meet it, each with a report, so it must not keep a run from starting.
        problem = repr(error)
    if not samples:
        raise DuskfallError(
            f"The game '{protocol.game}' gave no decision to try the models on: {problem}. That is a bug in the game."
        )
    return samples


def _demands(decision: Decision) -> tuple[bool, bool, bool, int]:
    """What may defeat a model or its server: speech, nullable fields, a choice of moves, and many enum values."""
    fields = [field for option in decision.options for field in option.fields]
    return (
        any(map(_is_speech, decision.options)),
        any(field.optional for field in fields),
        len(decision.options) > 1,
        sum(len(field.values) for field in fields if isinstance(field, Choice | Choices)),
    )


def _is_speech(option: Option) -> bool:
    return any(isinstance(field, Text) for field in option.fields)
