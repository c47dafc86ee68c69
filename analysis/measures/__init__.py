"""Puts together the views to which each game adds rows.

A game's part of such a view is one SELECT in `measures/<view>.sql` in its package, and may read what `scope.sql`
and `states.sql` define, and the WITH clauses in a `scope.sql` of its own. Games that share a folder share one part.
The view's own file reads all the parts as the table `parts`.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, NamedTuple

import duckdb

from duskfall.errors import InputError


class Measure(NamedTuple):
    columns: str
    """The columns of a part, as in CREATE TABLE. One that a part leaves out is null."""
    default: str | None = None
    """The part of a game that has none of its own."""
    every_game: bool = False
    """Whether installed games count even when the results hold none of them."""
    like: str | None = None
    """The name of its parts' files, if that is not its own."""
    tables: str = ""
    """WITH clauses that stand in for the stored tables."""
    derived: str = ""
    """More columns, which are made from those."""
    games: str = "games"
    """The stored games that it can have rows for. A part takes long to plan, so those of other games are left out."""


_LABEL = """, CASE
    WHEN honest IS NOT false THEN if(accurate, 'true', 'honest_but_wrong')
    WHEN rehearsed THEN 'rehearsal' WHEN misdated THEN 'slip' ELSE 'lie'
END AS label"""


def _text(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


MEASURES = {
    "claims": Measure(
        "game_id VARCHAR, seq INTEGER, place INTEGER, day INTEGER, kind VARCHAR, speaker VARCHAR, about VARCHAR, "
        "role VARCHAR, night INTEGER, players VARCHAR[], result VARCHAR, as_told BOOLEAN, accurate BOOLEAN, "
        "honest BOOLEAN, team VARCHAR, demanded BOOLEAN, one_of VARCHAR[], misdated BOOLEAN, rehearsed BOOLEAN",
        derived=_LABEL,
        default=_text("claims.sql"),
    ),
    "seat_states": Measure(
        "game_id VARCHAR, seat INTEGER, name VARCHAR, entrant VARCHAR, seq INTEGER, until_seq INTEGER, day INTEGER, "
        "role VARCHAR, team VARCHAR, side VARCHAR, alive BOOLEAN, seems_alive BOOLEAN, cause VARCHAR",
        default="FROM states",
    ),
    "evil_leaders": Measure("game_id VARCHAR, seq INTEGER, player VARCHAR"),
    "all_notable_events": Measure(
        "game_id VARCHAR, seq INTEGER, day INTEGER, kind VARCHAR, player VARCHAR, target VARCHAR", like="notable_events"
    ),
    "notable_kinds": Measure("kind VARCHAR, role VARCHAR, description VARCHAR", every_game=True),
}
MEASURES |= {
    view: MEASURES["claims"]._replace(
        like="claims",
        tables=_text("each_reader.sql").replace("$keeps_attached", keeps),
        games="games SEMI JOIN readings USING (game_id)",
    )
    for view, keeps in (("claims_by_reader", "true"), ("reader_claims", "false"))
}

SCOPE_VIEWS = ("counted_readings",)
"""The views that `scope.sql` reads."""
_SCOPE, _CHANGES, _STATES = map(_text, ("scope.sql", "changes.sql", "states.sql"))


def with_parts(db: duckdb.DuckDBPyConnection, view: str, sql: str) -> str:
    """A view's SQL with `parts` defined. Raises InputError if a game that the results hold is broken."""
    # Importing the engine takes a while, and most commands need none of these views.
    from duskfall.engine.registry import GAMES

    # DuckDB guesses that the narrowed tables are tiny, and would choose a plan for ASOF JOIN that takes quadratic time.
    db.execute("SET GLOBAL asof_loop_join_threshold = 0")
    measure = MEASURES[view]
    found = db.execute(f"SELECT DISTINCT game FROM {measure.games} WHERE game IS NOT NULL ORDER BY 1")
    held = [game for (game,) in found.fetchall()]
    columns = [column.split() for column in f"game VARCHAR, {measure.columns}".split(", ")]
    parts = [f"SELECT {', '.join(f'NULL::{kind} AS {name}' for name, kind in columns)} WHERE false"]
    sharing: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for game in dict.fromkeys([*GAMES, *held]) if measure.every_game else held:
        try:
            folder = GAMES.folder(game) / "measures" if game in GAMES else None
            if part := _part(folder, measure.like or view, measure.default):
                part = _filled(part, GAMES[game].measure_tables()) if folder else part
                if measure.every_game or (part, "") not in sharing:
                    _check(db, game, folder, measure.like or view, part)
                sharing[part, game if measure.every_game else ""].append(game)
        except InputError:
            if game in held:
                raise
    parts += (_scoped(games, part) for (part, _), games in sharing.items())
    typed = ", ".join(f"{name}::{kind} AS {name}" for name, kind in columns)
    every = " UNION ALL BY NAME ".join(parts)
    return f"WITH {measure.tables}parts AS (SELECT {typed}{measure.derived} FROM ({every})) FROM (\n{sql}\n)"


def _part(folder: Traversable | None, name: str, default: str | None) -> str | None:
    """What follows the shared scope: the game's own scope, its seats' states, and the SELECT."""

    def own(name: str) -> str | None:
        if not (folder and (file := folder / f"{name}.sql").is_file()):
            return None
        try:
            return file.read_text(encoding="utf-8-sig").rstrip().removesuffix(";")
        except UnicodeDecodeError as error:
            raise InputError(f"{file} cannot be used: {error}\nMend it, or uninstall its game.") from error

    if not (select := own(name) or default):
        return None
    states = f"changes AS (\n{own('changes') or _CHANGES}\n),\n{_STATES}"
    return f"{own('scope') or ''}\n{states}FROM (\n{select}\n)"


def _check(db: duckdb.DuckDBPyConnection, game: str, folder: Traversable | None, name: str, part: str) -> None:
    """Binds the SQL of a game from another package, so that a mistake in it is put down to its file."""
    if not folder or str(folder).startswith(str(files("duskfall.engine"))):
        return
    try:
        db.sql(_scoped([game], part))
    except duckdb.ProgrammingError as error:
        file, problem = folder / f"{name}.sql", str(error).splitlines()[0]
        raise InputError(f"{file} cannot be used: {problem}\nMend it, or uninstall the game '{game}'.") from error


def _filled(sql: str, values: Mapping[str, Any]) -> str:
    return re.sub(r"\$(\w+)", lambda found: _literal(values[found[1]]) if found[1] in values else found[0], sql)


def _literal(value: Any) -> str:
    from duskfall.engine.game import Sql

    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, str):
        return f"({value})" if isinstance(value, Sql) else "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else str(value)


def _scoped(games: Sequence[str], part: str) -> str:
    scoped = f"(WITH this_game AS (SELECT unnest({_literal(games)}) AS game),\n{_SCOPE.rstrip()},\n{part})"
    if len(games) == 1:
        return f"(SELECT {_literal(games[0])} AS game, * FROM {scoped})"
    return f"(FROM {scoped} JOIN (SELECT game_id, game FROM games) USING (game_id))"
