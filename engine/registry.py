"""The games that Duskfall can play, by the name that a config gives.

A game is one package, which holds its rules, prompts, bots and measures. Another distribution adds one by declaring
an entry point in the group `duskfall.games`, such as `chess = "my_chess:Chess"`. A game is imported only when it is
first used.

A game that ships with Duskfall is the same package at `engine/<game>/`, listed here. It also needs a table in
tests/engine/test_golden.py, and a scripted game with its hidden facts in tests/actors/test_secrecy.py.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from pydantic import ValidationError

from duskfall.engine.bot import Bot
from duskfall.engine.game import Game, Settings
from duskfall.engine.onlooker import Onlooker, Stranger
from duskfall.engine.random_bot import RandomBot
from duskfall.engine.solver import Solver
from duskfall.errors import InputError

GROUP = "duskfall.games"
DEFAULT_GAME = "trouble-brewing"

# These are not in pyproject.toml, because a cluster job brings Duskfall's code without its metadata.
_BUILT_IN = (
    EntryPoint("trouble-brewing", "duskfall.engine.clocktower:TroubleBrewing", GROUP),
    EntryPoint("bad-moon-rising", "duskfall.engine.clocktower:BadMoonRising", GROUP),
    EntryPoint("sects-and-violets", "duskfall.engine.clocktower:SectsAndViolets", GROUP),
    EntryPoint("clocktower", "duskfall.engine.clocktower:Clocktower", GROUP),
    EntryPoint("werewolf", "duskfall.engine.werewolf:Werewolf", GROUP),
    EntryPoint("one-night", "duskfall.engine.one_night:OneNight", GROUP),
)


class Registry(Mapping[str, type[Game[Any]]]):
    """Each game's class, by id. Looking one up raises InputError if its package is broken."""

    def __init__(self) -> None:
        self._loaded: dict[EntryPoint, type[Game[Any]]] = {}

    @cached_property
    def entry_points(self) -> dict[str, EntryPoint]:
        """The built-in games come first, and no package can replace one."""
        found = {point.name: point for point in _BUILT_IN}
        for point in sorted(entry_points(group=GROUP), key=lambda point: point.name):
            found.setdefault(point.name, point)
        return found

    def folder(self, game: str) -> Traversable:
        """The game's package, where its prompts and SQL lie."""
        self[game]
        module = self.entry_points[game].module
        if not (package := import_module(module).__package__):
            raise InputError(f"The game '{game}' is the lone module {module}. Make it a package, to hold its prompts.")
        return files(package)

    def bots(self, game: str) -> dict[str, type[Bot]]:
        """The bots that play this game, by name. `random` plays every game."""
        return {"random": RandomBot, **self[game].bots}

    def stored_rules(self, game: str, stored: Mapping[str, Any]) -> Settings:
        """The rules of a stored protocol, without any that this release cannot play."""
        kind = self[game].Rules
        try:
            return kind.model_validate(stored)
        except ValidationError as error:
            refused = {each["loc"][0] for each in error.errors() if each["loc"]}
            if any(isinstance(stored.get(str(key)), list) for key in refused):  # A script has no stand-in.
                raise
            return kind.model_validate({key: value for key, value in stored.items() if key not in refused})

    def onlooker(self, game: str) -> Onlooker:
        """Reads a stored game's events."""
        return self[game].onlooker if game in self.entry_points else Stranger()

    def solver(self, game: str) -> Solver | None:
        """None for a game that has no solver, was imported, or is not installed."""
        return self[game].solver() if game in self.entry_points else None

    def __getitem__(self, game: str) -> type[Game[Any]]:
        point = self.entry_points[game]
        if point not in self._loaded:
            self._loaded[point] = _load(point)
        return self._loaded[point]

    def __iter__(self) -> Iterator[str]:
        return iter(self.entry_points)

    def __len__(self) -> int:
        return len(self.entry_points)


def _load(point: EntryPoint) -> type[Game[Any]]:
    source = f"The game '{point.name}' ({point.value})"
    fix = f"Mend or uninstall {point.dist.name}." if point.dist else "Reinstall Duskfall."
    try:
        found = point.load()
    except Exception as error:
        raise InputError(f"{source} could not be imported: {type(error).__name__}: {error}. {fix}") from error
    if not (isinstance(found, type) and issubclass(found, Game) and getattr(found, "id", None) == point.name):
        raise InputError(f"{source} must be a subclass of Game whose `id` is '{point.name}'. {fix}")
    return found


GAMES = Registry()
