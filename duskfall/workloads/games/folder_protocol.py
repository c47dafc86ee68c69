"""Keeps the games of a folder under one protocol, or under those that a comparison's arms make of it."""

import json
from pathlib import Path
from typing import Any

from duskfall.cluster.ledger.enrolment import check_entrants, differences
from duskfall.cluster.ledger.export import ARM_PROTOCOL
from duskfall.cluster.ledger.location import ledger_path
from duskfall.cluster.ledger.store import Store, peek
from duskfall.config.tournament import Config
from duskfall.engine.editions import edition_of, is_retired
from duskfall.engine.spec import FORK
from duskfall.errors import InputError
from duskfall.version import VERSION

_SET_BY_RELEASE = ("rules_version", "prompts")


def played_edition(ledger: Path) -> int | None:
    """The edition of the games in this ledger, if it has any."""
    return edition_of(played) if (played := _played_protocol(ledger)) else None


def played_script(out: Path) -> list[Any] | None:
    """The script of the games in this folder, if their rules name one."""
    played = _played_protocol(ledger_path(out.expanduser()))
    return played["rules"].get("script") if played else None


def _played_protocol(ledger: Path) -> dict[str, Any] | None:
    stored = peek(ledger, "SELECT value FROM meta WHERE key = 'protocol'")
    return json.loads(stored[0][0]) if stored else None


def check_unchanged(store: Store, config: Config, source: str, out: Path) -> None:
    """Refuses a config whose games could not be pooled with those already in the folder."""
    meta = dict(store.read("SELECT key, value FROM meta"))
    if "protocol" not in meta:
        return
    before = json.loads(meta["protocol"]) | {"seed": int(meta["seed"])}
    if is_retired(edition := edition_of(before)):
        raise InputError(
            f"{out} was played under edition {edition}, which is retired, so it cannot be resumed or added to. Its "
            "games still open, and `duskfall run` saves the calls of any that are unfinished in `unfinished_calls`. "
            "Give --out a new folder to play the newest edition, or finish this run with Duskfall 1.1.0."
        )
    _check_forks_apart(store, config, out)
    now = config.protocol.settings | {"seed": config.seed}
    if before["game"] != now["game"]:
        before, now = {"game": before["game"]}, {"game": now["game"]}
    elif before["rules"] != now["rules"]:
        before["prompts"] = now["prompts"]  # They tell the rules, so they change with them.
    if changes := differences(before, now):
        fix = "Undo that, or give --out a new folder."
        if config.plays_forks:
            source, fix = "The parents' protocol", "A folder of forks has one protocol. Give --out a new folder."
        elif edition != config.edition:
            fix = f"Set `edition: {edition}`, or give --out a new folder."
        elif any(before.get(key) != now.get(key) for key in _SET_BY_RELEASE):
            fix = "The game itself has changed. Go back to that version of it, or give --out a new folder."
        raise InputError(f"{source} differs from the protocol that {out} was played under:\n{changes}\n{fix}")
    check_entrants(store, config.entrants, source, out)
    for arm, protocol in config.arm_protocols.items():
        stored = meta.get(ARM_PROTOCOL + arm)
        if stored and (changes := differences(json.loads(json.loads(stored)["settings"]), protocol.settings)):
            raise InputError(
                f"The game has changed since '{arm}' played in {out}:\n{changes}\n"
                "Go back to that version of it, or give --out a new folder."
            )


def _check_forks_apart(store: Store, config: Config, out: Path) -> None:
    schedules = {schedule for (schedule,) in store.read("SELECT DISTINCT schedule FROM games")}
    if config.plays_forks and schedules - {FORK}:
        raise InputError(f"{out} holds a tournament. Give --out a folder for forks alone.")
    if not config.plays_forks and schedules == {FORK}:
        raise InputError(f"{out} holds forks. Give --out another folder for a tournament.")


async def record_protocol(store: Store, config: Config) -> None:
    meta = {
        "release": VERSION,
        "protocol": json.dumps(config.protocol.settings),
        "protocol_id": config.protocol.id,
        "seed": str(config.seed),
    }
    for arm, protocol in config.arm_protocols.items():
        if protocol.id != config.protocol.id:
            row = {"protocol": protocol.id, "settings": json.dumps(protocol.settings), "release": VERSION}
            meta[ARM_PROTOCOL + arm] = json.dumps(row)
    await store.write(*(("INSERT OR IGNORE INTO meta VALUES (?, ?)", item) for item in meta.items()))
