"""Who has worked under a ledger, and with what settings."""

import json
import time
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from duskfall.actors.entrants import TABLE_SETTINGS, Entrant
from duskfall.actors.models.call_ledger import CHECK, prompt_hash
from duskfall.cluster.ledger.store import Statement, Store
from duskfall.errors import InputError
from duskfall.identity import without_secrets

EndpointSettings = dict[str, Any]
"""The request settings that an endpoint was found to accept."""
_SHORT_LIST = 4


class _Known(NamedTuple):
    identity: dict[str, Any]
    accepted: str


def check_entrants(store: Store, entrants: Iterable[Entrant], source: str, out: Path) -> None:
    """Refuses an entrant whose settings have changed, unless that may cure a fault that has stopped it."""
    known = _latest(store)
    for entrant in (each for each in entrants if each.name in known):
        before, now = known[entrant.name].identity, entrant.identity()
        if not (changes := differences(before, now)):
            continue
        same = all(before.get(key) == now.get(key) for key in ("model", *TABLE_SETTINGS))
        if not (entrant.model and same and _is_faulted(store, entrant.name)):
            raise InputError(
                f"{source}: '{entrant.name}' is not the one that has results in {out}:\n{changes}\n"
                "Undo that, or give it a new name so that it is scored apart."
            )


def frozen_endpoint_settings(store: Store, entrant: Entrant) -> EndpointSettings | None:
    """None unless the entrant has played here with the settings that it has now."""
    known = _latest(store).get(entrant.name)
    return json.loads(known.accepted) if known and not differences(known.identity, entrant.identity()) else None


def recorded_trials(store: Store, entrant: Entrant) -> dict[int, str]:
    """Where its latest trial of each prompt at this host is on record, however that request was carried."""
    query = "SELECT game_id, row FROM calls WHERE purpose = ? AND attempt = 1 AND replayable ORDER BY rowid"
    calls = ((place, json.loads(row)) for place, row in store.read(query, CHECK))
    return {
        prompt_hash(call["system_texts"], call["user_texts"]): place
        for place, call in calls
        # A router records the name of the host that it chose, which is no address.
        if call["entrant"] == entrant.name and (call["host"] == entrant.host or not {".", ":"} & set(call["host"]))
    }


def amended_since(store: Store, entrant: str, time_ms: int) -> bool:
    return bool(store.read("SELECT 1 FROM amendments WHERE entrant = ? AND amended_at >= ?", entrant, time_ms))


async def add_entrants(
    store: Store, entrants: Iterable[Entrant], accepted: Mapping[str, EndpointSettings]
) -> list[str]:
    """Records those that are new or changed, with the settings that their endpoints accept. Names those changed."""
    known, amended = _latest(store), []
    writes: list[Statement] = []
    for entrant in entrants:
        settings = json.dumps(entrant.identity()), json.dumps(accepted.get(entrant.name, {}))
        if entrant.name not in known:
            writes.append(("INSERT INTO entrants VALUES (?, ?, ?)", [entrant.name, *settings]))
        elif differences(known[entrant.name].identity, entrant.identity()):
            now = int(time.time() * 1000)
            writes.append(("INSERT INTO amendments VALUES (?, ?, ?, ?)", [entrant.name, now, *settings]))
            amended.append(entrant.name)
    await store.write(*writes)
    return amended


def _latest(store: Store) -> dict[str, _Known]:
    """Each entrant as it is after any amendments."""
    rows = store.read("SELECT name, identity, wire FROM entrants")
    rows += store.read("SELECT entrant, identity, wire FROM amendments ORDER BY rowid")
    return {name: _Known(without_secrets(json.loads(each)), accepted) for name, each, accepted in rows}


def _is_faulted(store: Store, entrant: str) -> bool:
    return bool(store.read(files(__package__).joinpath("faulted.sql").read_text(encoding="utf-8"), entrant))


def differences(before: Mapping[str, Any], now: Mapping[str, Any], prefix: str = "") -> str:
    """Values are compared as JSON, as match ids are made from it: there 1 is not 1.0, and null is not absence."""
    lines = []
    for key in {**before, **now}:
        old, new = (json.dumps(side[key], sort_keys=True) if key in side else "not set" for side in (before, now))
        if isinstance(before.get(key), dict) and isinstance(now.get(key), dict):
            lines.append(differences(before[key], now[key], f"{prefix}{key}."))
        elif old != new:
            change = _lost_and_gained(before.get(key), now.get(key)) or f"was {old}, now {new}"
            lines.append(f"  {prefix}{key}: {change}")
    return "\n".join(filter(None, lines))


def _lost_and_gained(before: object, now: object) -> str:
    """How a list has changed, if it is too long to compare by eye."""
    if not (isinstance(before, list) and isinstance(now, list) and len(before) > _SHORT_LIST):
        return ""
    old, new = ([json.dumps(each, sort_keys=True) for each in side] for side in (before, now))
    changes = {"lost": [each for each in old if each not in new], "gained": [each for each in new if each not in old]}
    return "; ".join(f"{verb} {', '.join(items)}" for verb, items in changes.items() if items)
