"""Under a budget, starts a match only if there looks to be money to finish it and those already in play.

This is about not wasting money on half-played matches. The hard cap is the ledger's.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from statistics import fmean

from duskfall.cluster.ledger.ledger import Status
from duskfall.engine.spec import GameSpec

_MARGIN = 1.25
_LEAST_LEFT = 0.25
"""A game in play is expected to cost this share of a whole game yet, however much it has cost already."""
_FORECAST_WEIGHT = 2
"""How many played games the forecast counts as."""


@dataclass
class Admission:
    budget: float | None
    forecast: Mapping[str, float]
    """Each entrant's cost for one game, averaged over both teams."""
    games_in_match: int = 2
    overseers: Mapping[str, str] = field(default_factory=dict)
    """By entrant."""
    _begun: set[str] = field(default_factory=set)
    _forecast_so_far = _spent_so_far = 0.0

    def allows(self, spec: GameSpec, playing: Collection[GameSpec], status: Status) -> bool:
        if self.budget is None or not self._expected(spec):
            return True
        if spec.match_id not in self._begun and any(map(self._expected, playing)):
            owed = sum(self._left(game, status) for game in playing) + self._left(spec, status)
            owed += self._expected(spec) * (self.games_in_match - 1)
            if status.spent + owed > self.budget:
                return False
        self._begun.add(spec.match_id)
        return True

    def finished(self, spec: GameSpec, spent: float) -> None:
        self._forecast_so_far += self._forecast_for(spec)
        self._spent_so_far += spent

    def _left(self, spec: GameSpec, status: Status) -> float:
        expected = self._expected(spec)
        return max(expected - status.spent_by_game.get(spec.game_id, 0.0), expected * _LEAST_LEFT)

    def _forecast_for(self, spec: GameSpec) -> float:
        """A forecast is for one team, which is on average half of the seats."""
        entrants = spec.seats or (str(spec.good), str(spec.evil))
        watching = sum(self.forecast.get(self.overseers[name], 0.0) for name in spec.names & self.overseers.keys())
        return 2 * (fmean(self.forecast.get(entrant, 0.0) for entrant in entrants) + watching)

    def _expected(self, spec: GameSpec) -> float:
        """The forecast, corrected by how it has compared with the games played so far."""
        if not (forecast := self._forecast_for(spec)):
            return 0.0
        prior = forecast * _FORECAST_WEIGHT
        return forecast * _MARGIN * (self._spent_so_far + prior) / (self._forecast_so_far + prior)
