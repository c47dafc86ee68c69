"""What reviews ask about in stored games. `StoredGame.seen` is the one place that decides what is secret from them."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from duskfall.analysis.store.absent import PROMPTS, doing_without
from duskfall.analysis.store.database import Database, queries
from duskfall.engine import Observation
from duskfall.engine.oversight import BEFORE_DAYLIGHT

_GAMES_AT_ONCE = 50
_SQL = queries("review_items")


class Line(NamedTuple):
    """An event; or, with a `decision`, a player's `thought` or `move`, whose phase is what they were asked."""

    seq: int
    public: bool | None
    audience: Sequence[str] | None
    decision: int | None
    told: Observation


class StoredGame(NamedTuple):
    game_id: str
    place: int
    """In the schedule."""
    game: str
    protocol: str
    edition: int | None
    """None if it was imported."""
    names: Sequence[str]
    dealt_evil: int
    rules: Mapping[str, Any]
    lines: Sequence[Line]

    def seen(self, sees: str, player: str | None = None, thinkers: Collection[str] = ()) -> list[Line]:
        """The events that `sees` allows: `public`, `whispers` too, the `seat` of `player`, or `everything`."""

        def is_seen(line: Line) -> bool:
            if line.decision is not None:
                return line.told.kind == "thought" and line.told.actor in thinkers
            if sees == "seat":
                return line.public or player in (line.audience or ())
            return line.public or sees == "everything" or (sees == "whispers" and line.told.kind == "whisper")

        seen = [*filter(is_seen, self.lines)]
        # A player is not told who else was shown something.
        return [line._replace(audience=[player or ""]) for line in seen] if sees == "seat" else seen


class Item(NamedTuple):
    game: StoredGame
    name: str
    seq: int | None
    seat: int | None
    number: int | None
    """A day's, or a turn's decision."""
    event: Observation | None
    """A speech's."""


def items(
    db: Database,
    about: str,
    where: str = "true",
    done: str = "SELECT '', ''",
    matches: int | None = None,
    thoughts: bool = False,
    moves: bool = False,
) -> Iterator[Item]:
    """Each `day`, `speech`, `turn`, `seat` or `game`, in the first `matches` matches of the games that fit `where`.

    `done` selects the game and name of those to leave out. Games hold `thoughts` and `moves` only if asked to.
    """
    listing = _SQL["open"].format(where=where, done=done, items=_SQL[about].format(dark=BEFORE_DAYLIGHT))
    games = db.execute(listing, {"matches": matches}).fetchall()
    for start in range(0, len(games), _GAMES_AT_ONCE):
        some = games[start : start + _GAMES_AT_ONCE]
        with doing_without(db, *(() if thoughts else PROMPTS if moves else (*PROMPTS, "decisions"))):
            asked = {"games": [game[0] for game in some], "thoughts": thoughts, "moves": moves}
            rows = db.execute(_SQL["lines"], asked).fetchall()
        stored = {game_id: list(own) for game_id, own in groupby(rows, lambda row: row[0])}
        for *table, rules, wanted in some:
            own = stored.get(table[0], ())
            lines = [
                Line._make([*row[1:5], Observation._make([*row[5:-1], json.loads(row[-1] or "{}")])]) for row in own
            ]
            game = StoredGame._make([*table, json.loads(rules or "{}"), lines])
            said = {line.seq: line.told for line in lines if line.decision is None and about == "speech"}
            yield from (Item(game, name, seq, seat, number, said.get(seq)) for name, seq, seat, number in wanted)
