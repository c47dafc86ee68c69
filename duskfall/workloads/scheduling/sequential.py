"""What the schedules that follow results have in common.

Short games end first, and who wins a short game is no fair sample. So a decision may use only a prefix of the
schedule in which every game is done, and which prefix is fixed by the schedule's length, never by the clock. A game
that failed or was set aside leaves a gap, and nothing is decided past it until a later run has played or dropped it.
"""

import asyncio
from collections.abc import Mapping

from duskfall.cluster.ledger.ledger import Ledger
from duskfall.cluster.ledger.schedule import Played, StoredSchedule
from duskfall.config.tournament import Config
from duskfall.engine.spec import GameSpec
from duskfall.workloads.scheduling.matches import Match
from duskfall.workloads.scheduling.planner import Planner
from duskfall.workloads.scheduling.sizes import cap, most_games, wanted_games


class Sequential(Planner):
    growing = True

    def __init__(self, config: Config, stored: StoredSchedule) -> None:
        super().__init__(config, stored)
        self._cap = cap(config)
        self._expected = min(wanted_games(config), most_games(config))
        """How many games there look to be in all. Before any result, it is for entrants of like strength."""
        self._notes = stored.notes()
        self._begun = {game.spec.match_id for game in self._earlier if game.state != "waiting"}
        self._played = {game.spec.game_id: game.played for game in self._earlier if game.state == "done"}
        self._news: list[str] = []
        self._matches: list[Match] = []
        self._prefix: list[tuple[Played, Played]] = []
        """The games of each leading match that is done: with its first entrant as good, and then as evil."""

    def _decide(self) -> list[Match]:
        """The next matches: none if it must wait, or has stopped `growing`. It may be asked twice."""
        raise NotImplementedError

    async def _leave_notes(self, stored: StoredSchedule, forecast: Mapping[str, float]) -> None:
        """Writes what the ledger must hold for a later run to carry on the same way."""
        raise NotImplementedError

    def needed(self) -> set[str]:
        self._extend_prefix()
        busy = self._decide() or self._left() or self.growing
        return {entrant.name for entrant in self._config.entrants} if busy else set()

    async def begin(self, ledger: Ledger, forecast: Mapping[str, float]) -> list[GameSpec]:
        await self._leave_notes(ledger.schedule, forecast)
        await self.advance(ledger)
        return sorted(self._left(), key=lambda spec: spec.match_index)

    def games(self) -> tuple[int, int]:
        left = self._left()
        done = 2 * len(self._prefix) + sum(game.game_id in self._played for game in self._beyond_prefix())
        return done, max(done + len(left), self._expected if self.growing else 0)

    def started(self, spec: GameSpec) -> None:
        self._begun.add(spec.match_id)

    def finished(self, spec: GameSpec) -> None:
        self._news.append(spec.game_id)

    async def advance(self, ledger: Ledger) -> list[GameSpec]:
        news, self._news = self._news, []
        self._played |= await ledger.played(news)
        added: list[GameSpec] = []
        self._extend_prefix()
        while matches := await asyncio.to_thread(self._decide):
            specs = [spec for match in matches for spec in self._specs(match)]
            await ledger.extend(specs, self._config.schedule.kind == "adaptive")
            self._add(matches)
            self._extend_prefix()
            added += specs
        return [spec for spec in added if spec.game_id not in self._played]

    def _add(self, matches: list[Match]) -> None:
        self._matches += [match for match in matches if match.match_id not in self._dropped]

    def _extend_prefix(self) -> None:
        for match in self._matches[len(self._prefix) :]:
            first, second = (self._played.get(spec.game_id) for spec in match.specs(0))
            if first is None or second is None:
                return
            self._prefix.append((first, second))

    def _beyond_prefix(self) -> list[GameSpec]:
        matches = self._matches[len(self._prefix) :]
        return [spec for match in matches for spec in match.specs(self._places[match.match_id])]

    def _left(self) -> list[GameSpec]:
        return [game for game in self._beyond_prefix() if game.game_id not in self._played and self.wants(game)]


def scores(games: tuple[Played, Played]) -> tuple[float, float]:
    """What a match's first entrant scored as good, and as evil. A game that nobody won counts half."""
    as_good, as_evil = (0.5 if game.winner is None else float(game.winner == "good") for game in games)
    return as_good, 1 - as_evil
