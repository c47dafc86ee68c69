"""Decides which of several folders' entrants are the same one.

Those that share a name are the same if their settings and amendments agree, and one provider or address served them.
A folder's `aliases.yaml` overrules that.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import duckdb

from duskfall.analysis.linking import linked
from duskfall.analysis.store.catalogue import named_statements, packaged_sql
from duskfall.analysis.store.folders import Parts
from duskfall.errors import InputError, named, suggest
from duskfall.identity import comparable

ALIASES = "aliases.yaml"

_SQL = named_statements(packaged_sql("namesakes"))
_LOOPBACK = re.compile(r"(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])(:\d+)?")

Key = tuple[int, str]
"""A folder's number, and a name there."""
ByName = Mapping[Key, str]


class Namesakes(NamedTuple):
    settings: ByName
    """A hash of the settings that each entrant began with, and of who served it."""
    amendments: Mapping[Key, Sequence[str]]
    """The settings that each amended entrant was given, in order."""
    renamed: ByName
    served_apart: ByName
    """What to add to the version of a reviewer, or a quiz's taker, whose namesake had another server."""


def tell_apart(db: duckdb.DuckDBPyConnection, found: Sequence[Parts]) -> Namesakes:
    settings = {key: _digest(sorted(set(texts))) for key, texts in _texts(db, "settings").items()}
    amendments = _texts(db, "amendments")
    models = {
        (folder, name): settings.get((folder, name), "") for folder, name in db.execute(_SQL["models"]).fetchall()
    }
    settings |= {key: _digest([models[key], label]) for key, label in _servers(db, "players", models).items()}
    reviewers = dict.fromkeys(db.execute(_SQL["reviewer names"]).fetchall(), "")
    aliases = _aliases(found, [*db.execute(_SQL["entrant names"]).fetchall(), *reviewers])

    digests = settings | {key: _digest([settings.get(key, ""), *texts]) for key, texts in amendments.items()}
    digests = {key: digest for key, digest in digests.items() if key not in aliases}
    kinds = defaultdict(set)
    for (_, name), digest in digests.items():
        kinds[name].add(digest)
    renamed = {(n, name): f"{name}@{digest[:8]}" for (n, name), digest in digests.items() if len(kinds[name]) > 1}
    apart = _servers(db, "reviewers", {key: "" for key in reviewers if key not in aliases})
    return Namesakes(settings, amendments, renamed | aliases, {key: f"-{label[:4]}" for key, label in apart.items()})


def _texts(db: duckdb.DuckDBPyConnection, query: str) -> dict[Key, list[str]]:
    return {(n, name): [*map(comparable, texts)] for n, name, texts in db.execute(_SQL[query]).fetchall()}


def _digest(texts: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()


def _servers(db: duckdb.DuckDBPyConnection, query: str, settings: ByName) -> dict[Key, str]:
    """A hash of who served each of these, wherever a namesake with the same settings had another server."""
    alike = defaultdict(list)
    for (folder, name), digest in settings.items():
        alike[name, digest].append(folder)
    if all(len(folders) == 1 for folders in alike.values()):
        return {}
    hosts = {(folder, name): set(each) for folder, name, each in db.execute(_SQL[query]).fetchall()}
    machines = {folder: set(each) for folder, each in db.execute(_SQL["machines"]).fetchall()}

    def share_one(name: str, a: int, b: int) -> bool:
        # Every machine has a localhost of its own.
        elsewhere = a in machines and b in machines and machines[a].isdisjoint(machines[b])
        return any(not (elsewhere and _LOOPBACK.fullmatch(host)) for host in hosts[a, name] & hosts[b, name])

    labels: dict[Key, str] = {}
    for (name, _), folders in alike.items():
        known = [folder for folder in folders if (folder, name) in hosts]
        pairs = [pair for pair in combinations(known, 2) if share_one(name, *pair)]
        if len(groups := linked([*zip(known), *pairs])) > 1:
            for group in groups:
                marks = {mark for folder in group for mark in hosts[folder, name] | machines.get(folder, set())}
                labels |= {(folder, name): _digest(sorted(marks)) for folder in group}
    return labels


def _aliases(found: Sequence[Parts], entrants: Sequence[Key]) -> dict[Key, str]:
    aliases: dict[Key, str] = {}
    for folder, parts in enumerate(found):
        part = next((path for paths in parts.values() for path in paths), None)
        if part and (file := part.parents[1] / ALIASES).is_file():
            own = _read_aliases(file, sorted({name for n, name in entrants if n == folder}))
            aliases |= {(folder, name): alias for name, alias in own.items()}
    return aliases


def _read_aliases(file: Path, names: Sequence[str]) -> dict[str, str]:
    from duskfall.yaml_file import document, line_of, scalar_text  # here, as few folders have such a file

    given: dict[str, str] = {}
    for pair in document(file).value:
        place = f"{file}, line {line_of(pair[0])}"
        written, alias = (scalar_text(node)[0].strip() if node.id == "scalar" else "" for node in pair)
        if not (written and alias):
            raise InputError(f"{place}: write `NAME: ALIAS`, with an entrant's name and what to call it.")
        if not (name := named(written, names)):
            raise InputError(f"{place}: this folder has no entrant '{written}'. {suggest(written, names)}")
        if given.setdefault(name, alias) != alias:
            raise InputError(f"{place}: '{name}' already has the alias '{given[name]}'. Keep one.")
    shown = [given.get(name, name) for name in names]
    if twice := next((alias for alias in shown if shown.count(alias) > 1), None):
        raise InputError(f"{file}: two of this folder's entrants would both be '{twice}'. Choose another alias.")
    return given
