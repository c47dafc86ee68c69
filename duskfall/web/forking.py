"""The commands that a replay offers for forking a decision, ready to paste."""

import json
import shlex
from pathlib import Path
from typing import NamedTuple

from duskfall.engine import DAY_END
from duskfall.web.pages import Json


class Stored(NamedTuple):
    """The folder that holds a game, and its id there."""

    folder: Path
    game_id: str


def move_of(decision: Json) -> Json:
    return {"action": decision["action"], **json.loads(decision["args"] or "{}")}


def forking_point(decision: Json) -> Json | None:
    """How `duskfall fork` finds this decision, if it can. Of a player's at one seq, it takes the first that fits."""
    if decision["kind"] == DAY_END or decision["kind"] in decision["earlier"]:
        return None
    point = {key: decision[key] for key in ("seq", "kind", "action")} | {"player": decision["name"]}
    return point | ({"move": move_of(decision)} if decision["earlier"] else {})


def fork_commands(decision: Json, stored: Stored, needs_config: bool) -> Json:
    """One that plays a move of the user's, and one that asks again, unless only its move singles the decision out.

    A folder of forks has one protocol and one set of entrants, so each game gets its own.
    """
    folder, game_id = stored
    place = ["duskfall", "fork", str(folder), game_id, "--at", str(decision["seq"]), "--player", decision["name"]]
    place += ["--config", str(folder)] * needs_config + ["--out", out := f"forks/{folder.name}-{game_id}"]
    return {
        "change": shlex.join([*place, "--move", json.dumps(move_of(decision))]),
        "ask": None if decision["earlier"] else shlex.join(place),
        "serve": shlex.join(["duskfall", "serve", out, str(folder)]),
    }
