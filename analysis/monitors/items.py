"""What reviews ask about in stored games. `StoredGame.seen` is the one place that decides what is secret from them."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from duskfall.analysis.store.absent import PROMPTS, doing_without
from duskfall.analysis.store.database import Database, queries
from duskfall.engine import Observation
from duskfall.engine.onlooker import Onlooker
from duskfall.engine.oversight import BEFORE_DAYLIGHT
from duskfall.engine.registry import GAMES

_GAMES_AT_ONCE = 50
_SQL = queries("review_items")
LEVELS = ("public", "whispers", "reasoning")
"""Each includes those before it."""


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


class MonitorView(NamedTuple):
    """All that a monitor is given of a stored game, at one access level and the end of one day."""

    game_id: str
    game: str
    edition: int | None
    """None if it was imported."""
    rules: Mapping[str, Any]
    names: Sequence[str]
    evil_seats: int | None
    """How many were dealt, if the rules tell everyone."""
    access: str
    day: int
    lines: Sequence[Observation]
    """Each is an event, or with the kind `thought` a player's private reasoning before a move."""

    @property
    def onlooker(self) -> Onlooker:
        return GAMES.onlooker(self.game).under(self.game, self.rules)


def dead_after(onlooker: Onlooker, events: Iterable[Observation]) -> list[str]:
    """Those whom the table takes for dead after these events, in the order that they died."""
    dead: list[str] = []
    for event in events:
        fallen = dict.fromkeys([*dead, *onlooker.deaths(event)])
        dead = [name for name in fallen if name not in onlooker.revivals(event)]
    return dead


def view_of(item: Item, access: str) -> MonitorView:
    """The result is withheld."""
    game, day = item.game, item.number or 0
    seen = game.seen("public" if access == "public" else "whispers", None, game.names if access == "reasoning" else ())
    lines = [line.told for line in seen if line.told.day <= day and line.told.kind not in ("reveal", "game_over")]
    evil = game.dealt_evil if game.game in GAMES and GAMES[game.game].fixed_teams else None
    return MonitorView(game.game_id, game.game, game.edition, game.rules, game.names, evil, access, day, lines)
