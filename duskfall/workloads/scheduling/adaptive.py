"""An adaptive schedule: plays the matches that teach most for their cost, until every interval is narrow enough."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import count
from math import ceil, inf
from pathlib import Path
from statistics import fmean

from duskfall.analysis.ratings.allocation import choose
from duskfall.analysis.ratings.fit import Tally, fit
from duskfall.cluster.ledger.schedule import StoredSchedule
from duskfall.config.tournament import Config
from duskfall.workloads.scheduling.matches import Match
from duskfall.workloads.scheduling.sequential import Sequential, scores
from duskfall.workloads.scheduling.sizes import most_games

_STEPS = 4
"""Matches are chosen a quarter of a lookahead at a time, so that the rest stay in play while it chooses."""
_LEAST_COST = 0.01
"""No entrant counts as cheaper than this share of the dearest one, because a free entrant's games still take time."""
_NANO = 10**9


def widest(tallies: list[Tally], entrants: Collection[str]) -> tuple[float, str]:
    """The widest half-width, and whose it is. Unconnected entrants have no bound."""
    ratings = [row for row in fit(tallies).ratings if row.entrant in entrants] if tallies else []
    widths = {row.entrant: (row.high - row.low) / 2 for row in ratings if row.component == ratings[0].component}
    return max((widths.get(name, inf), name) for name in entrants)


class Adaptive(Sequential):
    """Each step is a function of the schedule so far and a prefix of its results, so a resumed run needs no replay."""

    def __init__(self, config: Config, stored: StoredSchedule) -> None:
        super().__init__(config, stored)
        self._entrants = {entrant.name: entrant for entrant in config.entrants}
        self._scheduled: Counter[tuple[str, str]] = Counter()
        self._taken = set(self._dropped)
        self._counted = 0
        self._outcomes: Counter[tuple[str, str, float, float]] = Counter()
        self._games: Counter[str] = Counter()
        self._nanodollars: Counter[str] = Counter()
        self._widths: dict[int, tuple[float, str]] = {}

        self._signature = self._terms(entrants=sorted(self._entrants), cap=self._cap)
        self._resuming = self._notes.get("schedule") == self._signature
        specs = (game.spec for game in self._earlier)
        known = {s.match_id: Match(s.match_id, s.seed, *sorted((s.good, s.evil))) for s in specs if s.good and s.evil}
        if self._resuming:
            self._add([known[id_] for id_ in stored.picks()])
            self._inherited, self._forecast = json.loads(self._notes["adaptive"])
        else:
            self._add([match for match in known.values() if self._is_inherited(match)])
            self._inherited, self._forecast = len(self._matches), {}

    def conclude(self, out: Path) -> str:
        target, played = f"±{self._config.schedule.interval:g} Elo", len(self._prefix)
        if self.growing:
            return f"The target of {target} is not reached yet."
        width, name = self._widest(played)
        if self._met(played):
            return f"Target reached after {played:,} matches: every 95% interval is within {target}."
        widest = f"{name} is at ±{ceil(width)}" if width < inf else f"{name} cannot be placed yet"
        return (
            f"The cap of {self._cap:,} matches a pair ended the run, not the target of {target}: {widest}. "
            "Raise `matches` and run again to carry on."
        )

    def _is_inherited(self, match: Match) -> bool:
        """Whether to count an earlier schedule's match: it must be done, or begun by two of these entrants."""
        if match.first in self._entrants and match.second in self._entrants:
            return match.match_id in self._begun
        return all(spec.game_id in self._played for spec in match.specs(0))

    async def _leave_notes(self, stored: StoredSchedule, forecast: Mapping[str, float]) -> None:
        if not self._resuming:
            # Kept, because a forecast rests on a trial call and the next run's could differ.
            self._forecast = dict(forecast)
            notes = {"schedule": self._signature, "adaptive": json.dumps([self._inherited, self._forecast])}
            await stored.note(notes, [match.match_id for match in self._matches])

    def _add(self, matches: list[Match]) -> None:
        super()._add(matches)
        self._scheduled.update((match.first, match.second) for match in matches if match.match_id not in self._dropped)
        self._taken.update(match.match_id for match in matches)

    def _decide(self) -> list[Match]:
        ahead, length = self._config.schedule.ahead, len(self._matches)
        step = max(ahead // _STEPS, 1)
        seen = max(length + step - ahead, min(self._inherited, length))
        if len(self._prefix) < seen:
            return []
        pairs = sorted((min(a.name, b.name), max(a.name, b.name)) for a, b in self._config.pairs)
        room = {pair: max(self._cap - self._scheduled[pair], 0) for pair in pairs}
        if self._met(seen) or not any(room.values()):
            # The matches still in play can widen an interval, so the last word is with the whole schedule.
            self._expected, seen = 2 * length, length
            if len(self._prefix) < length:
                return []
            if self._met(length) or not any(room.values()):
                self.growing = False
                return []
        if seen >= ahead and (width := self._widest(seen)[0]) < inf:
            needed = 2 * ceil(seen * (width / self._config.schedule.interval) ** 2)
            self._expected = min(needed, most_games(self._config))
        pending = Counter((match.first, match.second) for match in self._matches[seen:])
        tallies = self._tallies(seen)
        return self._meetings(choose(tallies, pending, self._costs(), room, min(step, sum(room.values()))))

    def _meetings(self, pairs: list[tuple[str, str]]) -> list[Match]:
        numbers = {pair: count(self._scheduled[pair]) for pair in pairs}

        def untaken(pair: tuple[str, str]) -> Match:
            meetings = (self._meeting((self._entrants[pair[0]], self._entrants[pair[1]]), n) for n in numbers[pair])
            return next(match for match in meetings if match.match_id not in self._taken)

        return [*map(untaken, pairs)]

    def _met(self, seen: int) -> bool:
        return self._widest(seen)[0] <= self._config.schedule.interval

    def _widest(self, seen: int) -> tuple[float, str]:
        if seen not in self._widths:
            self._widths[seen] = widest(self._tallies(seen), self._entrants)
        return self._widths[seen]

    def _tallies(self, seen: int) -> list[Tally]:
        """Moves the running totals, either way, to cover this many matches. Whole numbers keep that exact."""
        sign = 1 if seen > self._counted else -1
        for place in range(min(seen, self._counted), max(seen, self._counted)):
            match, (first, second) = self._matches[place], self._prefix[place]
            self._outcomes[(match.first, match.second, *scores((first, second)))] += sign
            spent = {match.first: first.good_usd + second.evil_usd, match.second: first.evil_usd + second.good_usd}
            for name, usd in spent.items():
                self._games[name] += 2 * sign
                self._nanodollars[name] += round(usd * _NANO) * sign
        self._counted = seen
        return [Tally(*outcome, times) for outcome, times in sorted(self._outcomes.items()) if times]

    def _costs(self) -> dict[str, float]:
        """For one game: as measured in the matches last tallied, else as forecast, else like the others'."""
        measured = {name: total / _NANO / self._games[name] for name, total in self._nanodollars.items() if total}
        bots = {name: 0.0 for name, entrant in self._entrants.items() if entrant.bot}
        known = bots | self._forecast | measured
        paid = sorted(cost for cost in known.values() if cost) or [1.0]
        names = sorted({*self._entrants, *+self._games})
        return {name: max(known.get(name, fmean(paid)), paid[-1] * _LEAST_COST) for name in names}
