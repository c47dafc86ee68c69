"""The config under which forks are played: their parents' protocol, and the entrants that the user can reach."""

import json
import shlex
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import duckdb

from duskfall.actors.entrants import TABLE_SETTINGS, Entrant
from duskfall.actors.protocol import Protocol
from duskfall.actors.providers import PROVIDERS
from duskfall.analysis.store.database import reading
from duskfall.cluster.jobs.inside import stored_folder
from duskfall.cluster.ledger.enrolment import differences
from duskfall.config import userfile
from duskfall.config.tournament import Config, ConfigSource, config_model_for, describe, load_entrants
from duskfall.engine.editions import edition_of, is_retired
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError, suggest
from duskfall.identity import comparable

_FROM_THE_FILE = {"concurrency", "budget_usd", "max_fallback_rate"}
_FOUND_BY_TRIAL = ("tool_choice", "output_cap_field", "reasoning_summaries", "single_call")
_THIS_MACHINE = ("127.0.0.1", "::1", "localhost")
_GIVE_CONFIG = "--config must give a tournament file that lists it, or the results folder, for the config that it kept."
_SETTINGS = (
    "SELECT entrant, settings FROM (FROM entrants UNION ALL BY NAME FROM amendments) ORDER BY amended_at NULLS FIRST"
)


class _Kept(NamedTuple):
    folder: Path
    config_id: str
    keys: dict[str, Any]


def fork_config(
    db: duckdb.DuckDBPyConnection, protocol_id: str, names: Collection[str], source: ConfigSource | None
) -> Config:
    """A config with the stored protocol and the entrants of these names. Raises InputError."""
    [(text,)] = db.execute("SELECT any_value(settings) FROM protocols WHERE protocol = ?", [protocol_id]).fetchall()
    if text is None:
        raise InputError(f"These results lack protocol {protocol_id}. Restore protocols/ from a copy to fork them.")
    settings = json.loads(text)
    if is_retired(edition := edition_of(settings)):
        raise InputError(
            f"These games were played under edition {edition}, which is retired, so they cannot be forked. "
            "Play their config into a new folder and fork those games, or fork these with Duskfall 1.1.0."
        )
    if settings["game"] not in GAMES:
        raise InputError(f"The game '{settings['game']}' is not installed, so it cannot be forked. Install it.")
    kept = _kept(source, names)
    given = None if source is None else load_entrants(kept.keys if kept else source, settings["rules"].get("script"))
    keys = {key: settings[key] for key in ("edition", "game", "players", "rules", "memory", "tool_list")}
    if given and given.protocol.settings["memory"]["encoding"] == keys["memory"]["encoding"]:
        keys["memory"]["encoding"] = given.memory.encoding  # Results keep only a hash of an encoding in a folder.
    stored: dict[str, list[str]] = {}
    for name, played_with in db.execute(_SETTINGS).fetchall():
        stored.setdefault(name, []).append(played_with)
    place = "the forked game's settings" if source is None else describe(source)
    listed = {entrant.name: entrant for entrant in given.entrants} if given else {}
    entrants = [_entrant(name, listed, stored, GAMES.bots(keys["game"]), place) for name in sorted(names)]
    keys |= given.model_dump(include=_FROM_THE_FILE) if given else {}
    keys |= {"schedule": "self-play", "entrants": entrants}
    config = userfile.validate(keys, partial(config_model_for, plays_forks=True), place)
    if config.protocol.id != protocol_id:
        raise InputError(
            f"The game has changed since protocol {protocol_id} was played:\n"
            f"{differences(json.loads(text), config.protocol.settings)}\nGo back to that version of it to fork."
        )
    for entrant in config.entrants:
        if not _keeps(config.protocol, entrant):
            raise InputError(
                f"--seat: '{entrant.name}' has table settings that this game was not played under, and a fork keeps "
                "its parent's. Seat an entrant without them."
            )
    if kept:
        _refuse_what_needs_trust(config, kept)
    return config


def _kept(source: ConfigSource | None, names: Collection[str]) -> _Kept | None:
    """A results folder stands for the latest config that it kept with these entrants."""
    if source is None or isinstance(source, Mapping) or not (folder := stored_folder(source)).is_dir():
        return None
    with reading([folder], "configs", empty_ok=True) as db:
        rows = db.execute("SELECT config_id, settings FROM configs ORDER BY run_at DESC").fetchall()
    if not rows:
        raise InputError(f"--config: {folder} has kept no config. Give the tournament file that played its games.")
    kept = ((config_id, json.loads(text)) for config_id, text in rows)
    config_id, keys = max(kept, key=lambda each: sum(entrant["name"] in names for entrant in each[1]["entrants"]))
    return _Kept(folder, config_id, {key: value for key, value in keys.items() if key in Config.model_fields})


def _refuse_what_needs_trust(config: Config, kept: _Kept) -> None:
    """A folder may be a stranger's, and a replay's commands name it as the config with nobody having read that."""
    for entrant in config.everyone:
        if deed := _needs_trust(entrant):
            saving = shlex.join(["duskfall", "config", str(kept.folder), kept.config_id])
            raise InputError(
                f"--config: in the config that {kept.folder} kept, '{entrant.name}' {deed}, which only a file of "
                f"yours may ask for. Run `{saving} > fork.yaml`, read that file, and give it as --config."
            )


def _needs_trust(entrant: Entrant) -> str | None:
    """What it does beyond calling a provider with that provider's key, or this machine with none."""
    if entrant.has_own_code:
        return f"runs {entrant.agent or entrant.bot}"
    provider = next((each for each in PROVIDERS.values() if each.url and each.is_at(entrant.url)), None)
    usual = {None, provider.key_variable if provider else None}
    if others := [*entrant.variables, *({entrant.key_variable} - usual)]:
        return f"sends {others[0]} to {entrant.host}"
    if not (provider or urlsplit(entrant.url).hostname in _THIS_MACHINE):
        return f"sends its prompts to {entrant.host}"
    return None


def _keeps(protocol: Protocol, entrant: Entrant) -> bool:
    try:
        return protocol.under(entrant.table_rules).id == protocol.id
    except ValueError:
        return False


def _entrant(
    name: str, listed: Mapping[str, Entrant], stored: Mapping[str, list[str]], bots: Collection[str], place: str
) -> dict[str, Any]:
    """One entrant's settings. Those that a trial found are as they were, so that its requests are too."""
    before = json.loads(stored[name][-1]) if name in stored else {}
    if before.get("human") or (name in listed and listed[name].human):
        raise InputError(f"'{name}' is a person, and a fork has no way to ask them. Fork a game without people.")
    if entrant := listed.get(name):
        form = {"actions": before["actions"], "legal_schema": "legal_schema" in before} if "actions" in before else {}
        entrant = entrant.model_copy(update={key: form[key] for key in form.keys() - entrant.model_fields_set})
        now = comparable(json.dumps(entrant.identity()))
        if before and now not in map(comparable, stored[name]):
            raise InputError(
                f"{place}: '{name}' is not the one that played:\n"
                f"{differences(json.loads(comparable(stored[name][-1])), json.loads(now))}\n"
                "Undo that. To try other settings, list them under a new name, and seat that with --seat."
            )
        found = {key: before[key] for key in _FOUND_BY_TRIAL if before.get(key) is not None}
        return found | form | entrant.as_written()
    overseer = before.get("overseer", {})
    if "model" in overseer or ":" in overseer.get("bot", ""):
        raise InputError(f"'{name}' has no built-in overseer, so {_GIVE_CONFIG}")
    if (bot := before.get("bot") if before else name) in bots:
        return {"name": name, "bot": bot} | {key: before[key] for key in TABLE_SETTINGS if key in before}
    if before:
        raise InputError(f"'{name}' is no built-in bot, so {_GIVE_CONFIG}")
    known = [*dict.fromkeys([*listed, *stored, *bots])]
    raise InputError(
        f"--seat: no entrant is named '{name}'. {suggest(name, known)} List a new one in the --config file."
    )
