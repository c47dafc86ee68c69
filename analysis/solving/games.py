"""Puts a stored game to its solver, as each seat or the public had seen it at any moment.

This is the one place that decides what of a stored game a seat's solver is shown.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from duskfall.analysis.monitors.items import dead_after
from duskfall.analysis.store.database import Database, Row, queries
from duskfall.engine.events import Event
from duskfall.engine.oversight import BEFORE_DAYLIGHT
from duskfall.engine.registry import GAMES
from duskfall.engine.solver import Solver, SolverView

SQL = queries("solver")


class GameToSolve(NamedTuple):
    game_id: str
    game: str
    rules: Mapping[str, Any]
    names: Sequence[str]
    good: Sequence[str]
    events: Sequence[Event]
    asked: Mapping[str, Sequence[int]]
    """For each player, how many events had happened at each of their decisions."""

    def day_ends(self) -> dict[int, int]:
        """How many events had happened by the end of each day. A game that ends at dawn has no end to that day."""
        days = {event.day for event in self.events if event.phase not in BEFORE_DAYLIGHT and event.kind != "game_over"}
        return {event.day: event.seq + 1 for event in self.events if event.day in days}

    def view(self, viewer: str | None, seq: int) -> SolverView:
        """What that player, or the whole table, was shown of the first `seq` events."""
        needed = {viewer} if viewer else set(self.names)
        seen = [event.observation() for event in self.events[:seq] if needed.issubset(event.audience)]
        return SolverView(self.names, self.rules, seen, viewer)

    def dead(self, seq: int) -> set[str]:
        return set(dead_after(GAMES.onlooker(self.game), self.view(None, seq).events))


def load(db: Database, game_ids: Sequence[str]) -> Iterator[GameToSolve]:
    events = defaultdict(list)
    for game_id, *fields, data in db.execute(SQL["events"], [game_ids]).fetchall():
        events[game_id].append(Event._make([*fields, json.loads(data)]))
    for game_id, game, rules, names, good, asked in db.execute(SQL["tables"], [game_ids]).fetchall():
        if events[game_id]:  # a folder that was copied in part may lack them
            by_name = dict(zip(names, asked, strict=True))
            yield GameToSolve(game_id, game, json.loads(rules or "{}"), names, good, events[game_id], by_name)


def scores(game: GameToSolve, solver: Solver) -> Iterator[Row]:
    """Its rows of `solver_scores`."""
    key = {"game_id": game.game_id, "version": solver.version}
    return (key | row for rows in (_day_ends(game, solver), _moves(game, solver)) for row in rows)


def _day_ends(game: GameToSolve, solver: Solver) -> Iterator[Row]:
    for day, seq in game.day_ends().items():
        for viewer in (None, *game.good):
            rows = _logic(game, solver, viewer, seq)
            with suppress(ValueError):  # no deal gives these events, so the chances stay null
                odds = solver.odds(game.view(viewer, seq), quick=True)
                for name, row in rows.items():
                    row |= {"p_evil": odds.evil[name], "p_leader": odds.leader[name], "exact": odds.is_exact}
            yield from (row | {"moment": "day_end", "day": day, "seq": seq} for row in rows.values())


def _moves(game: GameToSolve, solver: Solver) -> Iterator[Row]:
    """What each good player could know of a nominee, when asked for the move that went against them."""
    for moment, event in _moves_against(game):
        if (player := event.actor) and player in game.good:
            asked = max((seq for seq in game.asked[player] if seq <= event.seq), default=event.seq)
            row = _logic(game, solver, player, asked)[event.data["nominee"]]
            yield row | {"moment": moment, "day": event.day, "seq": event.seq}


def _moves_against(game: GameToSolve) -> Iterator[tuple[str, Event]]:
    """Each nomination and yes vote. A yes vote that carried an execution is given again as `execution`."""
    ayes: list[Event] = []
    is_counted = False
    for event in game.events:
        if event.kind == "nomination":
            is_counted = False
            yield "nomination", event
        elif event.kind == "vote" and event.data.get("yes"):
            ayes.append(event)
            yield "vote", event
        elif event.kind == "tally":
            is_counted = True
        elif event.kind == "execution" and is_counted:  # one that cuts a nomination short was not voted for
            against = (event.day, event.data["player"])
            yield from (("execution", vote) for vote in ayes if (vote.day, vote.data["nominee"]) == against)


def _logic(game: GameToSolve, solver: Solver, viewer: str | None, seq: int) -> dict[str, Row]:
    possible, dead = solver.possible(game.view(viewer, seq)), game.dead(seq)
    held = {"can_be_good": possible.good, "can_be_evil": possible.evil, "can_be_leader": possible.leader}
    shared = {"viewer": viewer and game.names.index(viewer), "fits": possible.fits}
    return {
        name: shared
        | {"seat": seat, "alive": name not in dead}
        | {column: found[name] if possible.fits else None for column, found in held.items()}
        for seat, name in enumerate(game.names)
    }
