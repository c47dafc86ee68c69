"""Finds the stored game, or the player in one, that a user has named."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from duskfall.analysis.store.database import Database, column
from duskfall.errors import InputError, named, suggest

_LISTED = 5


def find_game(db: Database, wanted: str, folder: str | Path) -> str:
    """The id that is `wanted`, or else the only one that starts with it, in any letter case."""
    ids = column(db, "SELECT DISTINCT game_id FROM games ORDER BY game_id")
    if game_id := named(wanted, ids):
        return game_id
    start = wanted.strip().casefold()
    found: list[str] = [game for game in ids if start and game.casefold().startswith(start)]
    if not found:
        listing = f"duskfall sql {shlex.quote(str(folder))} 'SELECT game_id, good, evil, winner FROM games'"
        raise InputError(f"No game's id starts with '{wanted}'. List the games with: {listing}")
    if len(found) > 1:
        some = ", ".join(found[:_LISTED]) + (", ..." if len(found) > _LISTED else "")
        raise InputError(f"{len(found)} games' ids start with '{wanted}': {some}. Give more of the id.")
    return found[0]


def find_player(names: Sequence[str], wanted: str, game_id: str) -> str:
    """The one of a game's `names` that is `wanted`, in any letter case."""
    if name := named(wanted, names):
        return name
    raise InputError(f"Nobody called '{wanted}' played in game {game_id}. {suggest(wanted, names)}")
