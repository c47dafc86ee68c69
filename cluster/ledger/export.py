"""Moves finished games from the ledger to Parquet.

A batch's name and members are in the ledger before any part is written, and `games` is written last, so an
export that a crash interrupted rewrites the same parts, and no game is ever counted twice.
"""

import asyncio
import json
import sqlite3
from pathlib import Path
from typing import Any

import pyarrow as pa

from duskfall.actors.game_record import unpack
from duskfall.actors.models.call_ledger import CallKey
from duskfall.analysis.store.folders import checked_parts
from duskfall.analysis.store.inventory import RUN_BATCH, inventory
from duskfall.analysis.store.parts import BATCH_TABLES, table_of, write_part
from duskfall.cluster.ledger.ledger import Ledger
from duskfall.cluster.ledger.store import at_one_instant, pausing_if_unwritable, peek
from duskfall.engine import stable_hash
from duskfall.errors import InputError

ARM_PROTOCOL = "protocol of "
"""With an arm's name, the key in `meta` of its row of `protocols`."""
_CALL_COLUMNS = (*CallKey._fields, "request_hash", "reply")


async def export_batch(ledger: Ledger, path: Path, out: Path) -> bool:
    """Exports one batch. False if there was none."""
    if (batch := await ledger.open_batch()) is None:
        return False
    with pausing_if_unwritable(out):
        await asyncio.to_thread(_write_batch, path, batch, out)
    await ledger.close_batch(batch)
    return True


def check_parts(path: Path, out: Path) -> None:
    """Refuses a folder whose games are not those that its ledger exported: a run would lose or repeat some."""
    found = {part.stem for part in out.glob("games/*.parquet") if RUN_BATCH.fullmatch(part.stem)}
    rows = peek(path, "SELECT value, batch, written FROM meta, batches WHERE key = 'id'")
    batches = {part_name(ledger_id, batch): written for ledger_id, batch, written in rows}
    if unknown := sorted(found - batches.keys()):
        raise InputError(
            f"{out / 'games' / unknown[0]}.parquet was not exported by the ledger in {path.parent}, which must be "
            "another folder's or an older copy. Put the right ledger back, or give --out a new folder."
        )
    # The ledger no longer holds these games, and a table that a reader can do without would be left with gaps.
    exported = {f"{name}.parquet" for name, written in batches.items() if written} - inventory(out / "games").lost
    for table in reversed(BATCH_TABLES):
        inventory(out / table).refuse_missing(exported, batched=True)
    checked_parts(out)


def part_name(ledger_id: str, batch: int) -> str:
    return f"{ledger_id}-{batch:06d}"


def game_tables(db: sqlite3.Connection, game_id: str) -> dict[str, pa.Table]:
    """All that the ledger holds of one game, in the stored format."""
    found = db.execute("SELECT packed FROM records WHERE game_id = ?", [game_id]).fetchone()
    tables = {}
    for table, columns in (unpack(found[0]) if found else {}).items():
        columns["game_id"] = [game_id] * len(next(iter(columns.values())))
        tables[table] = table_of(table, columns)
    calls, texts = [], {}
    # A reply that comes after its game was put in a batch is no part of it, or a rewrite would differ.
    for *values, row, pieces in db.execute(
        f"SELECT {', '.join(_CALL_COLUMNS)}, row, texts FROM calls WHERE game_id = ?1"
        " AND batch IS (SELECT batch FROM games WHERE game_id = ?1) ORDER BY rowid",
        [game_id],
    ):
        calls.append(json.loads(row) | dict(zip(_CALL_COLUMNS, values, strict=True)))
        texts.update(json.loads(pieces))
    tables["calls"] = table_of("calls", calls)
    tables["texts"] = table_of("texts", [{"game_id": game_id, "text_id": int(k), "text": v} for k, v in texts.items()])
    return tables


def _write_batch(path: Path, batch: int, out: Path) -> None:
    with at_one_instant(path) as db:
        if db.execute("SELECT written FROM batches WHERE batch = ?", [batch]).fetchone() != (0,):
            return  # its rows have left the ledger, so a rewrite would empty its parts
        meta = dict(db.execute("SELECT key, value FROM meta"))
        _write_conditions(db, meta, out)
        members = db.execute("SELECT game_id FROM games WHERE batch = ? ORDER BY game_id", [batch]).fetchall()
        games = [game_tables(db, game_id) for (game_id,) in members]
    for table in BATCH_TABLES:
        rows = pa.concat_tables([table_of(table, []), *(game[table] for game in games if table in game)])
        write_part(out, table, part_name(meta["id"], batch), rows)


def _write_conditions(db: sqlite3.Connection, meta: dict[str, str], out: Path) -> None:
    """One part for each protocol, entrant and amendment, named by its contents and so written once."""
    protocol = {"protocol": meta["protocol_id"], "settings": meta["protocol"], "release": meta["release"]}
    of_arms = [json.loads(value) for key, value in meta.items() if key.startswith(ARM_PROTOCOL)]
    protocols = {each["protocol"]: each for each in reversed([protocol, *of_arms])}
    rows = [("protocols", each | {"game": json.loads(meta["protocol"])["game"]}) for each in protocols.values()]
    for name, identity, accepted in db.execute("SELECT name, identity, wire FROM entrants"):
        rows.append(("entrants", entrant_row(name, json.loads(identity) | json.loads(accepted))))
    for name, when, identity, accepted in db.execute("SELECT entrant, amended_at, identity, wire FROM amendments"):
        settings = json.loads(identity) | json.loads(accepted)
        rows.append(("amendments", {"entrant": name, "amended_at": when, "settings": json.dumps(settings)}))
    for table, row in rows:
        name = f"{stable_hash(*row.values()):016x}"
        if not (out / table / f"{name}.parquet").exists():
            write_part(out, table, name, table_of(table, [row]))


def entrant_row(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    entrant = {"entrant": name, "model": settings.get("model"), "bot": settings.get("bot")}
    return entrant | {"settings": json.dumps(settings)} | _treatments(settings)


def _treatments(settings: dict[str, Any]) -> dict[str, Any]:
    """Only the columns that are set, so that the part of an entrant with no treatment keeps its name."""
    told, memory = settings.get("instructions"), settings.get("memory")
    by_team = told if isinstance(told, dict) else {"good": told, "evil": told}
    columns = {f"{team}_instructions": text for team, text in by_team.items()}
    columns |= {"memory": json.dumps(memory) if isinstance(memory, dict) else memory, "agent": settings.get("agent")}
    columns["human"] = settings.get("human")
    return {name: value for name, value in columns.items() if value is not None}
