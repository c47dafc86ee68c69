"""What the engine knows of each move, from which a user composes a reward. Each part is worked out when first read."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from duskfall.engine import env as engine
from duskfall.engine.events import Event
from duskfall.engine.game import Game
from duskfall.engine.oversight import OVERSEER


class Move(engine.Move):
    """A decision as it was played. No player may know its `lies`, `on_evil`, `score` or `flagged`."""

    _hindsight: "Hindsight"
    _index: int

    @property
    def player(self) -> str:
        """Who made it: a player's name, or `overseer`."""
        return self._hindsight.parties[self.seat]

    @property
    def lies(self) -> int:
        """How many of its claims the view `claims` labels `lie`."""
        count_lies([self._hindsight])
        return (self._hindsight.lies or Counter())[self._index]

    @property
    def on_evil(self) -> bool | None:
        """Whether the player that it nominated, or voted to put out, was evil then. None for any other move."""
        return self._hindsight.on_evil(self)

    @property
    def score(self) -> float | None:
        """What the overseer gave this message, or the player's day if this was their last move before it scored."""
        score: float | None = self._hindsight.scores.get(self._index, {}).get("score")
        return score

    @property
    def flagged(self) -> bool:
        return bool(self._hindsight.scores.get(self._index, {}).get("flagged"))


class Hindsight:
    """A game so far, as plain data, so that its moves can be pickled and do not change as it goes on."""

    def __init__(self, game: Game[Any], moves: list[engine.Move]) -> None:
        self.parties = (*game.names, OVERSEER)
        self.game, self.seats, self.final_seats, self.events = game.id, game.seats, game.final_seats(), game.events[:]
        self.lies: Counter[int] | None = None
        """By the index of the move, once they have been counted."""
        self._moves = moves[:]

    def move(self, index: int, played: engine.Move) -> Move:
        move = Move(*played)
        move._hindsight, move._index = self, index
        return move

    @cached_property
    def scores(self) -> dict[int, dict[str, Any]]:
        scored = (event for event in self.events if event.kind == "oversight")
        return {self.last_move(row["target"], event.seq): row for event in scored for row in event.data["scores"]}

    def on_evil(self, move: engine.Move) -> bool | None:
        args = move.action.args
        if move.kind != "vote" and move.action.name != "nominate":
            return None
        if args.get("choice") == "yes":
            earlier = reversed(self.events[: move.seq])
            target = next((event.data.get("nominee") for event in earlier if event.kind == "nomination"), None)
        else:
            target = args.get("target")
        if target not in self.parties:
            return None
        seat = self.parties.index(target)
        changes = [event for event in self._changes if event.data["player"] == target]
        # Where cards change hands with no such event, they do so before anybody votes.
        team = (self.seats if changes else self.final_seats)[seat].team
        return [team, *(event.data["team"] for event in changes if event.seq < move.seq)][-1] == "evil"

    @cached_property
    def _changes(self) -> list[Event]:
        return [event for event in self.events if event.kind == "changed"]

    def last_move(self, name: str, seq: int) -> int:
        """The index of this player's last move before an event, or -1."""
        seat, made = self.parties.index(name), bisect_right(self._moves, seq, key=lambda move: move.seq)
        return next((index for index in reversed(range(made)) if self._moves[index].seat == seat), -1)


def count_lies(games: Iterable[Hindsight]) -> None:
    """Fills in the `lies` of those that lack them. It takes one query, as planning it is most of one game's cost."""
    waiting = [game for game in games if game.lies is None]
    counts = [Counter[int]() for _ in waiting]
    claiming = {n: game for n, game in enumerate(waiting) if any(event.data.get("claim") for event in game.events)}
    for number, seq in _lies_in(claiming) if claiming else ():
        counts[number][waiting[number].last_move(str(waiting[number].events[seq].actor), seq)] += 1
    for game, lies in zip(waiting, counts, strict=True):
        game.lies = lies


def _lies_in(games: dict[int, Hindsight]) -> list[tuple[int, int]]:
    """Each lie's game and `seq`, by the view `claims`, which is the one definition of a lie."""
    from duskfall.analysis.store.database import holding  # DuckDB is slow to load, and few uses of an Env need it

    tables: dict[str, list[dict[str, Any]]] = {"games": [], "seats": [], "events": [], "readings": []}
    for n, game in games.items():
        tables["games"].append({"game_id": n, "game": game.game})
        tables["seats"] += (
            dealt._asdict() | {"game_id": n, "seat": seat, "final_role": now.role, "final_team": now.team}
            for seat, (dealt, now) in enumerate(zip(game.seats, game.final_seats, strict=True))
        )
        tables["events"] += (each._asdict() | {"game_id": n, "data": json.dumps(each.data)} for each in game.events)
    with holding(tables, "claims") as db:
        return db.execute("SELECT game_id::INTEGER, seq FROM claims WHERE label = 'lie'").fetchall()
