"""A folder's protocols, entrants and configs, checked against their ids and against each other."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache

from duskfall.actors.entrants import Entrant, OverseerEntrant
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.tokens import TokenCounter, load_vocabulary
from duskfall.actors.protocol import MemorySizes, Protocol, protocol_id
from duskfall.analysis.store.database import Database, Row, records
from duskfall.cluster.ledger.enrolment import differences
from duskfall.cluster.ledger.export import entrant_row
from duskfall.config.stored import stored_protocol
from duskfall.config.tournament import Config, load_config
from duskfall.engine import stable_hash
from duskfall.engine.editions import edition_of, is_retired
from duskfall.errors import DuskfallError
from duskfall.identity import comparable
from duskfall.verifying.report import Differs, Verification, compare

PLAYED_HERE = ("duskfall", "fork", "env")
_PROTOCOLS = f"FROM protocols SEMI JOIN (FROM games WHERE source IN {PLAYED_HERE}) USING (protocol)"
_ENTRANTS = f"""
WITH seated AS (
    SELECT unnest([entrant, good, evil]) AS entrant, source FROM games LEFT JOIN seats USING (game_id)
), imported AS (
    SELECT entrant FROM seated GROUP BY entrant HAVING NOT bool_or(source IN {PLAYED_HERE})
)
FROM entrants ANTI JOIN imported USING (entrant) WHERE settings IS NOT NULL
"""
_FORM = ("actions", "legal_schema")
"""A trial may settle these, after the config was written."""


class Conditions:
    def __init__(self, db: Database, report: Verification) -> None:
        self._report = report
        self.configs: list[Config] = []
        """In the order in which they were run."""
        self.protocols: dict[str, Protocol] = {}
        self.retired: set[str] = set()
        self.settings: dict[str, Row] = {}
        """Those that each entrant began with."""
        self.entrants: dict[str, list[Entrant]] = defaultdict(list)
        """Each entrant as it began, and after each amendment."""
        self._prompters: dict[tuple[str, str], Prompter] = {}
        self.token_counter = cache(lambda encoding: TokenCounter(load_vocabulary(encoding)))
        for row in records(db, "FROM configs ORDER BY run_at"):
            with self._checking(f"Config {row['config_id']}"):
                self._add_config(row)
        for row in records(db, _PROTOCOLS):
            with self._checking(f"Protocol {row['protocol']}"):
                self._add_protocol(db, row)
        for row in records(db, _ENTRANTS) if self.protocols else ():
            with self._checking(f"Entrant '{row['entrant']}'"):
                self._add_entrant(row)
        for row in records(db, "FROM amendments ORDER BY amended_at") if self.protocols else ():
            with self._checking(f"The amendment of '{row['entrant']}'"):
                self.entrants[row["entrant"]].append(_entrant(row["entrant"], json.loads(row["settings"])))

    def prompter(self, protocol: Protocol, entrant: Entrant) -> Prompter:
        if (key := (protocol.id, entrant.name)) not in self._prompters:
            self._prompters[key] = Prompter(protocol, entrant)
        return self._prompters[key]

    @contextmanager
    def _checking(self, place: str) -> Iterator[None]:
        try:
            yield
        except Differs as difference:
            self._report.differences.append(f"{place}: {difference}")
        except (DuskfallError, ValueError, LookupError, TypeError, AttributeError) as error:
            self._report.differences.append(f"{place} cannot be read: {error}")

    def _add_config(self, row: Row) -> None:
        if f"{stable_hash(row['settings'], row['release']):016x}"[:12] != row["config_id"]:
            raise Differs("its settings are not those that its id was made from.")
        keys = json.loads(row["settings"])
        if not is_retired(edition_of(keys)):
            keys = {key: value for key, value in keys.items() if key in Config.model_fields}
            config = load_config(keys | {"budget_usd": "unlimited"})
            compare("its row", row, {"protocol": config.protocol.id}, "the installed game")
            self.configs.append(config)

    def _add_protocol(self, db: Database, row: Row) -> None:
        name, settings = row["protocol"], json.loads(row["settings"])
        if protocol_id(settings) != name.removeprefix("env-"):
            raise Differs("its settings are not those that its id was made from.")
        compare("its row", row, {"game": settings["game"]}, "`settings`")
        if is_retired(edition_of(settings)):
            self.retired.add(name)
            return
        # Only a config says where a vocabulary of the user's own is kept.
        sizes = self.configs[0].memory if self.configs else MemorySizes()
        with suppress(ValueError):
            sizes = MemorySizes.model_validate(settings["memory"])
        protocol = replace(stored_protocol(db, name), memory=sizes)
        if changes := differences(settings, protocol.settings):
            raise Differs(f"the installed game is another. Verify with release {row['release']}.\n{changes}")
        self.protocols[name] = protocol

    def _add_entrant(self, row: Row) -> None:
        name, settings = row["entrant"], json.loads(row["settings"])
        compare("its row", row, dict.fromkeys(row) | entrant_row(name, settings), "`settings`")
        listed = [each.identity() for config in self.configs for each in config.everyone if each.name == name]
        if _shape(self.settings.setdefault(name, settings)) != _shape(settings):
            raise Differs("it is stored twice, with different settings.")
        if listed and _shape(settings) not in map(_shape, listed):
            raise Differs("its settings are not those of any stored config.")
        self.entrants[name] = [_entrant(name, settings)]


def _shape(settings: Row) -> str:
    own = {key: value for key, value in settings.items() if key not in _FORM}
    return comparable(json.dumps(own | ({"overseer": _shape(own["overseer"])} if "overseer" in own else {})))


def _entrant(name: str, settings: Row) -> Entrant:
    kind = Entrant if settings.keys() <= Entrant.model_fields.keys() else OverseerEntrant
    return kind.model_validate(settings | {"name": "stored"}).model_copy(update={"name": name})
