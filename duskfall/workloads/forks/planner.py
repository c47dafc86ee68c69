"""The games that a fork plays: for each position and repeat, a control and, if anything is changed, a treatment."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from duskfall.cluster.ledger import journal
from duskfall.cluster.ledger.journal import Inheritance
from duskfall.cluster.ledger.ledger import Ledger
from duskfall.cluster.ledger.schedule import StoredSchedule
from duskfall.cluster.run.workload import Interval
from duskfall.config.tournament import Config
from duskfall.engine.spec import FORK, Cut, GameSpec, Until
from duskfall.errors import InputError
from duskfall.workloads.forks.parents import Parent
from duskfall.workloads.forks.positions import ForkPosition, seat_name
from duskfall.workloads.scheduling.matches import SharedDeal, short_id
from duskfall.workloads.scheduling.planner import Fixed

MOVER = "mover"


class Plan(NamedTuple):
    positions: Sequence[ForkPosition]
    seats: Mapping[str, str]
    """The entrant for each of: a player's name, a team, or `mover`."""
    repeats: int
    until: Until
    change: str
    """What the user asked to change, in words. Forks with the same words are pooled."""


class _Fork(NamedTuple):
    """One change at one position."""

    position: ForkPosition
    seated: tuple[str, ...]
    """The treatment's entrants, in seat order."""


class ForkPlanner(Fixed):
    def __init__(self, plan: Plan, config: Config, stored: StoredSchedule) -> None:
        self._entrants = {entrant.name: entrant for entrant in config.entrants}
        self._plan = plan
        parents = {position.parent.game_id: position.parent for position in plan.positions}
        self._parent_keys = {game_id: _key(parent, stored) for game_id, parent in parents.items()}
        self._forks: dict[str, _Fork] = {}
        """By the id of each of their games."""
        super().__init__(config, stored)

    async def begin(self, ledger: Ledger, forecast: Mapping[str, float]) -> list[GameSpec]:
        """Writes what each game inherits, and only then schedules it, so that no fork can start without its past."""
        forks = [(spec, self._forks[spec.game_id]) for spec in self._remaining]
        for parent in {fork.position.parent.game_id: fork.position.parent for _, fork in forks}.values():
            key = self._parent_keys[parent.game_id]
            await journal.add_parent(ledger.store, key, list(parent.moves.values()), parent.calls)
        writes = []
        for spec, fork in forks:
            position = fork.position
            replaced = [position.replaced] if position.replaced and spec.game_id.endswith("-t") else []
            seats = [self._inheritance(fork, seat, entrant) for seat, entrant in enumerate(spec.seats)]
            seats += (Inheritance(scored, 0, 0) for scored in position.before[len(seats) :])  # the overseer's
            writes += journal.add_fork(spec.game_id, self._parent_keys[position.parent.game_id], seats, replaced)
        await ledger.store.write(*writes)
        return await super().begin(ledger, forecast)

    def teams_left(self) -> Mapping[str, float]:
        """A fork is taken to ask each seat as much as its parent did, from the cut to where the fork stops."""
        teams, made = defaultdict[str, float](float), dict[int, Counter[int]]()
        for spec in filter(self.wants, self._remaining):
            position = self._forks[spec.game_id].position
            if id(position) not in made:
                made[id(position)] = self._moves_by_the_end(position)
            if overseer := next(filter(None, (self._entrants[name].overseers_name for name in spec.seats)), None):
                teams[overseer] += 2 * (made[id(position)].total() - sum(position.before)) / len(position.parent.moves)
            for seat, entrant in enumerate(spec.seats):
                teams[entrant] += 2 * (made[id(position)][seat] - position.before[seat]) / len(position.parent.moves)
        return teams

    def interval(self) -> Interval | None:
        """Only forks that change something, and are played to the end, give a difference in win rate."""
        return super().interval() if self._plan.until == "end" and self.games_in_match > 1 else None

    def _moves_by_the_end(self, position: ForkPosition) -> Counter[int]:
        """How many moves each seat of the parent had made, at the point where its fork stops."""
        parent, cut = position.parent, Cut(sum(position.before), position.day, 0, self._plan.until)
        for env in parent.replay(self._config.protocol) if cut.until != "end" else ():
            if cut.is_over(env):
                return Counter(move.seat for move in env.moves)
        return Counter(seat for seat, _ in parent.moves)

    def _matches(self) -> list[SharedDeal]:
        forks = [_Fork(position, self._seated(position)) for position in self._plan.positions]
        matches = (self._repeat(fork, repeat) for repeat in range(self._plan.repeats) for fork in forks)
        return [*{match.match_id: match for match in matches}.values()]

    def _seated(self, position: ForkPosition) -> tuple[str, ...]:
        """A player's own name counts before `mover`, and that before their team."""
        names = [seat.name for seat in position.seats]
        given = {seat_name(key, [*names, "good", "evil", MOVER], "--seat"): to for key, to in self._plan.seats.items()}
        if MOVER in given:
            if position.player is None:
                raise InputError(
                    f"Several players decide at SEQ {position.seq} of game {position.parent.game_id}, so `{MOVER}` "
                    "names nobody. Add --player NAME, or a `seat` column to the query."
                )
            given.setdefault(position.player, given[MOVER])
        pairs = zip(position.seats, position.parent.entrants, strict=True)
        seated = tuple(given.get(seat.name) or given.get(seat.team or "") or entrant for seat, entrant in pairs)
        was, now = (
            {self._entrants[e].overseers_name for e in each} - {None} for each in (position.parent.entrants, seated)
        )
        if len(now) != len(was):
            raise InputError(
                f"--seat: game {position.parent.game_id} was watched, so exactly one entrant of its forks must have an "
                "overseer. Leave the watched entrant a seat, or give all of its seats to one with the same terms."
            )
        return seated

    def _repeat(self, fork: _Fork, repeat: int) -> SharedDeal:
        (position, seated), until = fork, self._plan.until
        parent, replaced = position.parent, position.replaced
        move = json.loads(replaced.action.to_json()) if replaced and replaced.action else None
        fork_id = short_id(self._parent_keys[parent.game_id], position.seq, position.player, move, seated, until)
        match_id, cut = f"{fork_id}-{repeat}", Cut(sum(position.before), position.day, repeat, until)
        taken_over = {
            seat.name: now for seat, was, now in zip(position.seats, parent.entrants, seated, strict=True) if now != was
        }
        design = cut._asdict() | {"fork_id": fork_id, "parent_id": parent.game_id, "at_seq": position.seq}
        design |= {"player": position.player, "move": move, "seats": taken_over or None, "change": self._plan.change}
        arms = {"control": parent.entrants} | ({"treatment": seated} if move or taken_over else {})
        games = [
            GameSpec(
                f"{match_id}-{arm[0]}",
                match_id,
                0,
                parent.seed,
                None,
                None,
                seats,
                FORK,
                json.dumps(design | {"arm": arm}),
            )
            for arm, seats in arms.items()
        ]
        self._forks |= {game.game_id: fork for game in games}
        return SharedDeal(match_id, tuple(games))

    def _inheritance(self, fork: _Fork, seat: int, entrant: str) -> Inheritance:
        """How much of its parent's past one seat takes over.

        Every seat inherits its moves before the cut. If one move is replaced, the other moves of that step are
        inherited too, except in seats that change hands. Notes carry over only to an entrant with the same memory
        settings.
        """
        position = fork.position
        was, before = position.parent.entrants[seat], position.before[seat]
        after = before + position.pending[seat]
        is_kept = position.replaced and (position.replaced.seat == seat or fork.seated[seat] == was)
        moves = after if is_kept else before
        notes = after if self._entrants[entrant].memory == self._entrants[was].memory else 0
        return Inheritance(moves, notes, moves if entrant == was else 0)


def _key(parent: Parent, stored: StoredSchedule) -> str:
    """What a parent is known by in the ledger and in its forks' ids. Two plays of one config share their games' ids.

    Release 1.1.0 stored a parent under its id alone. That key stands for the play whose moves it holds.
    """
    moves = {place: entry.action for place, entry in parent.moves.items()}
    held = {(entry.seat, entry.decision): entry.action for entry in stored.parent_moves(parent.game_id)}
    if held and moves.items() <= held.items():
        return parent.game_id
    return short_id(parent.game_id, [(place, move and (move.name, move.args)) for place, move in sorted(moves.items())])
