"""What a run asks of its schedule, and the schedules that are known from the start."""

import json
from collections.abc import Mapping, Sequence, Set
from itertools import product
from pathlib import Path
from typing import Any

from duskfall.actors.entrants import Entrant
from duskfall.cluster.ledger.ledger import Ledger
from duskfall.cluster.ledger.schedule import StoredSchedule
from duskfall.cluster.run.interrupts import interruptible
from duskfall.cluster.run.workload import Interval
from duskfall.config.tournament import Config
from duskfall.engine.spec import GameSpec
from duskfall.workloads.scheduling import sizes
from duskfall.workloads.scheduling.matches import Match, SharedDeal, meeting, shared_deals

_GAMES_IN_A_WRITE = _SAMPLED_GAMES = 20_000


class Planner:
    """Making one writes nothing. `begin` does, once nothing is left that could refuse the run."""

    growing = False
    """Whether results may yet add to the schedule."""
    games_in_match = 2
    export_s = 60.0
    """A slow run exports this often, so that its results can be read while it goes on."""
    lobby: str | None = None
    """The socket through which its people are reached, if it seats any."""

    def __init__(self, config: Config, stored: StoredSchedule) -> None:
        self._config = config
        self._identities = stored.identities()
        self._earlier = stored.games()
        """The games that earlier runs scheduled, as they stood when this one began."""
        self._places = {game.spec.match_id: game.spec.match_index for game in self._earlier}
        self._dropped = {game.spec.match_id for game in self._earlier if game.state == "dropped"}

    def check_unchanged(self, source: str, out: Path) -> None:
        """Raises InputError if this schedule cannot follow on from what the folder `out` has played."""

    def needed(self) -> set[str]:
        """The entrants that may have games left to play."""
        raise NotImplementedError

    async def begin(self, ledger: Ledger, forecast: Mapping[str, float]) -> list[GameSpec]:
        """The games to play first, which are then in the ledger. `forecast` is each priced entrant's cost a game."""
        raise NotImplementedError

    def games(self) -> tuple[int, int]:
        """How many are done, and how many there look to be in all."""
        raise NotImplementedError

    def teams_left(self) -> Mapping[str, float]:
        """How many teams' worth of whole games each entrant has yet to play."""
        done, total = self.games()
        return sizes.teams_in(self._config, self._sample(), total - done)

    def interval(self) -> Interval | None:
        return sizes.interval(self._config, self.games()[1])

    def started(self, spec: GameSpec) -> None:
        pass

    def finished(self, spec: GameSpec) -> None:
        pass

    async def advance(self, ledger: Ledger) -> list[GameSpec]:
        """Takes in the games that have finished, and returns those it has added to the ledger."""
        return []

    def wants(self, spec: GameSpec) -> bool:
        """Whether a scheduled game is still worth starting."""
        return True

    def is_ready(self, spec: GameSpec) -> bool:
        """Whether a game can start now. Later ones that can do not wait for it."""
        return True

    def conclude(self, out: Path) -> str | None:
        """Saves any answer that the schedule was to find, and says in a sentence how it stands."""
        return None

    def _sample(self) -> list[GameSpec]:
        """Games like those that are left."""
        few = self._config.model_copy(update={"matches": 1})
        return [game for match in fixed_matches(few) for game in match.specs(0)]

    def _meeting(self, pair: tuple[Entrant, Entrant], number: int) -> Match:
        return meeting(self._config, pair, number, self._identities)

    def _specs(self, match: Match | SharedDeal) -> tuple[GameSpec, ...]:
        """A match's games. One that is new takes the next place in the schedule."""
        return match.specs(self._places.setdefault(match.match_id, len(self._places)))

    def _terms(self, **more: Any) -> str:
        return json.dumps(self._config.schedule.terms() | more, sort_keys=True)


class Fixed(Planner):
    """A schedule that no result changes. In a round robin, every pair meets once before any meets again."""

    def __init__(self, config: Config, stored: StoredSchedule) -> None:
        super().__init__(config, stored)
        matches = self._matches()
        done = {game.spec.game_id for game in self._earlier if game.state == "done"}
        kept = (match for match in interruptible(matches) if match.match_id not in self._dropped)
        specs = [spec for match in kept for spec in self._specs(match)]
        specs += self._begun_elsewhere({match.match_id for match in matches})
        self._remaining = sorted((spec for spec in specs if spec.game_id not in done), key=lambda s: s.match_index)
        self._wanted = {spec.game_id for spec in self._remaining}
        self._total = len(specs)
        self._done = self._total - len(self._remaining)
        self.games_in_match = len(matches[0].specs(0))

    def needed(self) -> set[str]:
        return {name for spec in self._remaining for name in spec.names}

    async def begin(self, ledger: Ledger, forecast: Mapping[str, float]) -> list[GameSpec]:
        if self._remaining:
            for start in interruptible(range(0, len(self._remaining), _GAMES_IN_A_WRITE)):
                await ledger.schedule.add(self._remaining[start : start + _GAMES_IN_A_WRITE])
            await ledger.schedule.note({"schedule": self._terms()})
        return self._remaining

    def finished(self, spec: GameSpec) -> None:
        self._done += 1
        self._wanted.discard(spec.game_id)

    def wants(self, spec: GameSpec) -> bool:
        return spec.game_id in self._wanted

    def games(self) -> tuple[int, int]:
        return self._done, self._total

    def _sample(self) -> list[GameSpec]:
        return [spec for spec in self._remaining if spec.game_id in self._wanted][:_SAMPLED_GAMES]

    def _matches(self) -> Sequence[Match | SharedDeal]:
        return fixed_matches(self._config, self._identities)

    def _begun_elsewhere(self, scheduled: Set[str]) -> list[GameSpec]:
        """The games of matches that an earlier config left part-played, if their entrants are all still here."""
        names = {entrant.name for entrant in self._config.entrants}
        skipped = scheduled | self._dropped
        others = [game for game in self._earlier if game.spec.match_id not in skipped]
        begun = {game.spec.match_id for game in others if game.epoch}
        left = [game.spec for game in others if game.state != "done" and game.spec.match_id in begun]
        return [spec for spec in left if names.issuperset(spec.names)]


def fixed_matches(config: Config, enrolled: Mapping[str, Any] = {}) -> Sequence[Match | SharedDeal]:
    if not config.schedule.mirrored:
        return shared_deals(config, enrolled)
    meetings = interruptible(product(range(config.matches), config.pairs))
    return [meeting(config, pair, number, enrolled) for number, pair in meetings]
