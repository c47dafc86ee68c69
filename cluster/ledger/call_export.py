"""Exports the calls that no saved game holds: reviews' and trials' to `review_calls`, the rest to `unfinished_calls`.

As with games, a batch's members are on disk before its part is, so a crash rewrites the same part. The ledger keeps
each reply, to answer a question that comes again, and lets go of its prompt.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from duskfall.actors.models.call_ledger import CHECK
from duskfall.analysis.store.inventory import inventory
from duskfall.analysis.store.parts import annotate, table_of, write_part
from duskfall.cluster.ledger.export import part_name
from duskfall.cluster.ledger.ledger import Ledger
from duskfall.cluster.ledger.store import Store, pausing_if_unwritable
from duskfall.engine.spec import GameSpec

_LOST = (
    "SELECT id, games.game_id, usd FROM permits LEFT JOIN games USING (game_id) WHERE permits.state != 'settled'"
    " ORDER BY id"
)
_WITH_UNSAVED_CALLS = (
    "SELECT DISTINCT game_id, games.batch FROM games JOIN calls USING (game_id) WHERE calls.batch IS NULL"
)


def place_id(reviewer: str, game_id: str, subject: str, digest: int) -> str:
    """The key of a review's question. It goes in the ledger's `game_id` column, where a player's call has its game."""
    return json.dumps([reviewer, game_id, subject, digest])


async def export_calls(store: Store, out: Path, places: Sequence[str] | None) -> None:
    """Exports the calls of these questions, which must be over; or, given None, all that are left."""
    [(batch,)] = store.read("SELECT coalesce(max(batch), 0) + 1 FROM batches")
    join = "UPDATE calls SET batch = ? WHERE batch IS NULL"
    await store.write(
        *([(join, [batch])] if places is None else [(f"{join} AND game_id = ?", [batch, each]) for each in places]),
        ("INSERT INTO batches (batch) SELECT batch FROM calls WHERE batch = ? LIMIT 1", [batch]),
    )
    for (batch,) in store.read("SELECT batch FROM batches WHERE NOT written"):
        _write_calls(store, out, batch, _rows(store, "batch", batch))
        await store.write(
            ("UPDATE calls SET texts = '{}' WHERE batch = ?", [batch]),
            ("UPDATE batches SET written = 1 WHERE batch = ?", [batch]),
        )


def export_trials(store: Store, out: Path) -> None:
    """Exports the trial calls that no part holds yet.

    A run's ledger keeps them all, so a part's name says how many there had been when it was written.
    """
    own = (name for name in inventory(out / "review_calls").present if name.startswith(f"{store.id}-"))
    exported = max((int(name[9:].partition(".")[0]) for name in own), default=0)
    if (rows := _rows(store, "purpose", CHECK))[exported:]:
        _write_calls(store, out, len(rows), rows[exported:])


def _write_calls(store: Store, out: Path, number: int, rows: list[dict[str, Any]]) -> None:
    with pausing_if_unwritable(out):
        write_part(out, "review_calls", part_name(store.id, number), table_of("review_calls", rows))


def spent_elsewhere(path: Path, out: Path, purpose: str) -> float:
    """What other ledgers spent on this purpose, as in results that were copied without theirs."""
    with closing(Store(path)) as store:
        own = store.id
    spent, ledgers = defaultdict[str, float](float), set()
    for part in out.glob("review_calls/*.parquet"):
        if (ledger := part.name.partition("-")[0]) == own:
            continue
        for row in pq.read_table(part, columns=["purpose", "cost_usd", "unconfirmed_usd"]).to_pylist():
            spent[ledger] += (row["cost_usd"] or 0.0) + (row["unconfirmed_usd"] or 0.0)
            if row["purpose"] == purpose:
                ledgers.add(ledger)
    return sum(spent[ledger] for ledger in ledgers)


async def forget_unanswered(store: Store, reviewers: Sequence[str]) -> None:
    """Their unusable replies to unanswered questions stay on record, but no longer stand in for a new call."""
    forget = (
        "UPDATE calls SET replayable = 0 WHERE purpose != ? AND batch IS NOT NULL"
        " AND json_extract(row, '$.entrant') = ?"
        " AND game_id NOT IN (SELECT game_id FROM calls WHERE json_extract(row, '$.outcome') = 'ok')"
    )
    await store.write(*((forget, [CHECK, name]) for name in reviewers))


def _rows(store: Store, column: str, value: object) -> list[dict[str, Any]]:
    rows = whole_calls(store, column, value)
    for row in rows:
        _, game_id, subject, _ = (None,) * 4 if row["purpose"] == CHECK else json.loads(row["game_id"])
        row |= {"game_id": game_id, "subject": subject, "reviewer": row["entrant"]}
    return rows


def whole_calls(store: Store, column: str, value: object) -> list[dict[str, Any]]:
    """The calls with this value in a column of the ledger, each with its prompt if the ledger still has that."""
    rows = []
    texts: dict[int, str] = {}
    for call_id, game_id, purpose, attempt, reply, packed, pieces in store.read(
        f"SELECT id, game_id, purpose, attempt, reply, row, texts FROM calls WHERE {column} = ? ORDER BY rowid", value
    ):
        row = json.loads(packed)
        texts |= {int(id_): text for id_, text in json.loads(pieces).items()}
        row |= {"call_id": call_id, "game_id": game_id, "purpose": purpose, "attempt": attempt, "reply": reply}
        for part in ("system", "user"):
            if texts.keys() >= set(ids := row[f"{part}_texts"]):
                row[f"{part}_prompt"] = "\n".join(map(texts.__getitem__, ids))
        rows.append(row | {"request": texts.get(row["request_text"])})
    return rows


def export_unfinished(ledger: Ledger, out: Path, wanted: Callable[[GameSpec], bool] = lambda _: True) -> None:
    """`wanted` tells whether the schedule still means to finish a game. No call may be in flight."""
    store = ledger.store
    rows: list[dict[str, Any]] = [
        {"call_id": call_id, "game_id": game_id, "reason": "lost", "unconfirmed_usd": usd}
        for call_id, game_id, usd in store.read(_LOST)
    ]
    batches = dict(store.read(_WITH_UNSAVED_CALLS))
    for spec, state, *_ in ledger.schedule.games() if batches else ():
        is_late = batches.get(spec.game_id) is not None
        if spec.game_id in batches and (is_late or state == "dropped" or (state != "done" and not wanted(spec))):
            reason = "late" if is_late else "abandoned"
            rows += (row | {"reason": reason} for row in whole_calls(store, "game_id", spec.game_id))
    parts = out.glob("unfinished_calls/*.parquet") if rows else ()
    saved = {call_id for part in parts for call_id in pq.read_table(part, columns=["call_id"])[0].to_pylist()}
    if rows := [row for row in rows if row["call_id"] not in saved]:
        with pausing_if_unwritable(out):
            annotate(out, "unfinished_calls", rows)
