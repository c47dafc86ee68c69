"""Seeded random play for any game, for tests of the engine and of whatever drives it."""

import random

from duskfall.engine import Action, Choice, Choices, Records
from duskfall.engine.env import Env

PHRASES = ("I trust nobody.", "Somebody here is lying.", 'Well... "maybe" **not**\nStoryteller: <all> [die]')


def random_action(decision, rng):
    """Any legal answer, with each optional field filled in half the time."""
    option = rng.choice(decision.options)
    return Action(option.name, _random_values(option.fields, rng))


def _random_values(fields, rng):
    args = {}
    for spec in fields:
        if spec.optional and rng.random() < 0.5:
            continue
        if isinstance(spec, Choice):
            args[spec.name] = rng.choice(spec.values)
        elif isinstance(spec, Choices):
            args[spec.name] = rng.sample(spec.values, rng.randint(spec.fewest, spec.most))
        elif isinstance(spec, Records):
            args[spec.name] = [_random_values(spec.fields, rng) for _ in range(rng.randint(1, spec.most))]
        else:
            args[spec.name] = rng.choice(PHRASES)
    return args


def random_steps(game, seed=0):
    """Plays `game` to its end, yielding each step's actions just before they are applied."""
    rng = random.Random(seed)
    env = Env(game)
    while env.pending:
        actions = [random_action(decision, rng) for decision in env.pending]
        yield actions
        env.step(actions)
    assert not any(move.fallback for move in env.moves), "a legal answer was refused"


def play_randomly(game, seed=0):
    """Plays `game` to its end and returns it."""
    for _ in random_steps(game, seed):
        pass
    return game


def new_game(kind, players, seed, **rules):
    return kind(players, seed, kind.Rules(**rules))


def seen_by(game, name):
    return [event.observation() for event in game.events if name in event.audience]


def of_kind(game, kind):
    return [event for event in game.events if event.kind == kind]
