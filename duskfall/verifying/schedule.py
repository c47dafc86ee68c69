"""Works out which games a folder's configs called for, and accounts for each that is not there."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from duskfall.analysis.ratings.duel import judge
from duskfall.analysis.ratings.fit import Tally
from duskfall.analysis.store.database import Row
from duskfall.cluster.ledger.location import ledger_path
from duskfall.cluster.ledger.store import peek
from duskfall.config.tournament import Config
from duskfall.engine.spec import FORK, PEOPLE, GameSpec
from duskfall.identity import as_enrolled
from duskfall.verifying.conditions import Conditions
from duskfall.verifying.report import Differs, Verification, compare
from duskfall.workloads.scheduling.adaptive import widest
from duskfall.workloads.scheduling.matches import Match, meeting
from duskfall.workloads.scheduling.people import people_deals
from duskfall.workloads.scheduling.planner import fixed_matches
from duskfall.workloads.scheduling.sizes import cap

_STATES = """
SELECT game_id, CASE WHEN state = 'done' AND NOT coalesce(written, 0) THEN 'unsaved' ELSE state END
FROM games LEFT JOIN batches USING (batch)
"""
_UNPLAYED = {
    "dropped": "given up with --drop, by its ledger",
    "failed": "stopped by a bug, by its ledger",
    "set_aside": "set aside, by its ledger",
    "unsaved": "finished but not yet saved, by its ledger",
    "started": "begun and not finished, by its ledger",
    "waiting": "not begun, by its ledger",
    "withdrawn": "called for only by a config that was then cut down",
}
_LONGEST_GAP = 50
"""How far past a pair's last stored match to look for another."""
_NAMED = 5


class LedgerNotes:
    """Read it before the results, so that a game which a run saves meanwhile is not taken for lost."""

    def __init__(self, folder: Path) -> None:
        self.states: dict[str, str] = dict(peek(path := ledger_path(folder), _STATES))
        self.secret: str | None = dict(peek(path, "SELECT key, value FROM meta")).get("secret")


class Schedule:
    def __init__(self, conditions: Conditions, games: Sequence[Row], ledger: LedgerNotes, report: Verification) -> None:
        self._conditions, self._ledger, self._report = conditions, ledger, report
        self._games = {game["game_id"]: game for game in games}
        self._scheduled = [game for game in games if game["source"] in ("duskfall", FORK)]
        self._plans: dict[str, list[tuple[GameSpec, str]]] = defaultdict(list)
        """Each game as every config that calls for it has it, with its protocol."""
        self._withdrawn: set[str] = set()
        self._secret_deals = 0
        self._shortfall: str | None = None
        configs = conditions.configs
        for config in configs:
            self._shortfall = None
            listed, watched = {each.name for each in configs[-1].entrants}, config.overseers
            for spec in self._called_for(config):
                arm = max(sorted(spec.names & config.arm_protocols.keys()), key=watched.__contains__, default="")
                protocol = config.arm_protocols.get(arm, config.protocol)
                self._plans[spec.game_id].append((spec, protocol.id))
                if configs[-1].matches < config.matches or not spec.names <= listed:
                    self._withdrawn.add(spec.game_id)
                else:
                    self._withdrawn.discard(spec.game_id)

    def spec(self, game: Row, seated: tuple[str, ...]) -> GameSpec:
        """The game as it was scheduled. `seated` is taken on trust only where no config says. Raises Differs."""
        own = GameSpec(
            game["game_id"], game["match_id"], game["match_index"], game["seed"], None, None, seated,
            game["schedule"], game["design"],
        )  # fmt: skip
        if plans := self._plans.get(game["game_id"]):
            spec, protocol = max(plans, key=lambda each: (each[0].design == own.design, each[0].seats == seated))
            right = {key: getattr(spec, key) for key in ("match_id", "seed", "schedule", "design")}
            compare("its row of `games`", game, right | {"protocol": protocol, "source": "duskfall"}, "the config")
            if len(self._conditions.configs) == 1 and not self._conditions.configs[0].schedule.sequential:
                return spec
            return spec._replace(match_index=own.match_index)
        if game["source"] == FORK and own.schedule == FORK:
            design = json.loads(game["design"])
            match_id = f"{design['fork_id']}-{design['repeat']}"
            compare("its row of `games`", game, {"game_id": f"{match_id}-{design['arm'][0]}"}, "its design")
            return own._replace(match_id=match_id)
        if game["source"] == "env" or (own.schedule == PEOPLE and self._secret_deals):
            return own._replace(match_id=own.game_id.removesuffix("-1") if own.schedule else own.game_id)
        raise Differs("no stored config calls for a game with this id.")

    def calls_for(self, game_id: str) -> bool:
        return game_id in self._plans

    def check_complete(self) -> None:
        """Only a ledger can excuse a missing game. Even then it is listed, since a ledger too can be edited."""
        states, differences = self._ledger.states, self._report.differences
        absent, before = defaultdict[str, list[str]](list), len(differences)
        for game_id in sorted({*self._plans, *states, *self._forks()} - self._games.keys()):
            state = states.get(game_id, "withdrawn" if game_id in self._withdrawn else None)
            if state in _UNPLAYED:
                absent[str(state)].append(game_id)
                continue
            why = "the ledger says that it was saved" if state else "no ledger here shows it as unplayed or dropped"
            who = " and ".join(sorted(self._names(game_id)))
            differences.append(f"Game {game_id}{f' of {who}' * bool(who)} is missing, and {why}.")
        for state, ids in absent.items():
            names = Counter(name for game_id in ids for name in sorted(self._names(game_id)))
            tally = "".join(f"; {name} is in {games}" for name, games in names.most_common())
            shown = ", ".join(ids[:_NAMED]) + ", ..." * (len(ids) > _NAMED)
            self._report.unplayed.append(f"{len(ids):,} {_UNPLAYED[state]} ({shown}){tally}.")
        places: dict[int, str] = {}
        for game in self._scheduled:
            if (other := places.setdefault(game["match_index"], game["match_id"])) != game["match_id"]:
                differences.append(f"Game {game['game_id']}: its `match_index` is that of match {other}.")
        if absent or len(differences) > before:
            return
        if len(places) != len({*places.values()}) or {*places} != {*range(len(places))}:
            gap = next(place for place in count() if place not in places)
            differences.append(
                f"A match is missing or has been moved: none has the `match_index` {gap}, or one has two."
            )
        elif (played := sum(game["schedule"] == PEOPLE for game in self._scheduled)) < self._secret_deals:
            differences.append(f"The config calls for {self._secret_deals} games with people, and {played} are here.")
        elif self._shortfall:
            (self._report.unplayed if states else differences).append(self._shortfall)

    def _names(self, game_id: str) -> set[str]:
        return {name for spec, _ in self._plans.get(game_id, ()) for name in spec.names}

    def _forks(self) -> Iterator[str]:
        """Each fork has every repeat up to its last, and a treatment beside each control if it changes anything."""
        for game in self._scheduled:
            fork_id, _, repeat = str(game["match_id"]).rpartition("-")
            if game["source"] == FORK and repeat.isdecimal() and int(repeat) < len(self._games) + _LONGEST_GAP:
                changes = '"move": null' not in str(game["design"]) or '"seats": null' not in str(game["design"])
                numbers = {int(repeat), max(int(repeat) - 1, 0), 0}
                yield from (f"{fork_id}-{number}-{arm}" for number in numbers for arm in "ct"[: 1 + changes])

    def _called_for(self, config: Config) -> list[GameSpec]:
        first = {each.name: each.identity() for kept in self._conditions.configs[::-1] for each in kept.entrants}
        stored = self._conditions.settings
        enrolled = {
            name: as_enrolled(stored[name], given) if name in stored else given for name, given in first.items()
        }
        # A trial may have settled an entrant's form before its ids were made, or after.
        plans = [self._plan(config, each) for each in ([first] if first == enrolled else [first, enrolled])]
        specs, self._shortfall = max(plans, key=lambda plan: sum(spec.game_id in self._games for spec in plan[0]))
        return specs

    def _plan(self, config: Config, enrolled: Mapping[str, Any]) -> tuple[list[GameSpec], str | None]:
        """Its games, and what is said if results should have called for more."""
        if config.schedule.sequential:
            matches = [match for pair in config.pairs for match in self._meetings(config, pair, enrolled)]
            return [spec for match in matches for spec in match.specs(0)], self._stopped_short(config, matches)
        deals = fixed_matches(config, enrolled) if not config.tables else self._people(config)
        return [spec for place, deal in enumerate(deals) for spec in deal.specs(place)], None

    def _people(self, config: Config) -> Sequence[Any]:
        salt = self._ledger.secret if config.seed == Config.model_fields["seed"].default else str(config.seed)
        if salt is None:
            self._secret_deals = config.matches * len(config.tables)
            self._report.not_shown["that people had the deals and seats drawn for them: the ledger has that secret"] = 0
        return people_deals(config, salt) if salt else []

    def _meetings(self, config: Config, pair: Any, enrolled: Mapping[str, Any]) -> list[Match]:
        """A pair's matches are played in order, so all up to the last that is here were called for."""
        matches: list[Match] = []
        last = 0
        while len(matches) < last + _LONGEST_GAP:
            matches.append(match := meeting(config, pair, len(matches), enrolled))
            if any(spec.game_id in self._games for spec in match.specs(0)):
                last = len(matches)
        return matches[:last]

    def _stopped_short(self, config: Config, matches: Sequence[Match]) -> str | None:
        schedule, outcomes = config.schedule, []
        for match in matches:
            games = [self._games.get(spec.game_id) for spec in match.specs(0)]
            won = [{"good": 1.0, "evil": 0.0}.get(game["winner"], 0.5) for game in games if game]
            if len(won) == 2:
                outcomes.append((match.first, match.second, won[0], 1 - won[1]))
        if len(outcomes) >= cap(config) * len(config.pairs):
            return None
        if schedule.kind == "duel":
            challenger = config.entrants[1].name
            scores = [(a + b) / 2 if first == challenger else 1 - (a + b) / 2 for first, _, a, b in outcomes]
            is_over = bool(judge(scores, schedule.margin, schedule.alpha, schedule.beta).answer)
        else:
            tallies = [Tally(*outcome, times) for outcome, times in sorted(Counter(outcomes).items())]
            is_over = widest(tallies, [each.name for each in config.entrants])[0] <= schedule.interval
        short = f"The {schedule.kind} schedule calls for more matches: it has reached neither its answer nor its cap."
        return None if is_over else short
