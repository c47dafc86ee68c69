"""The ledger's side of the journal: a game's moves, what they mean for its recorded calls, and what a fork inherits.

A fork takes over its parent's moves before the cut, and the calls that its players' memory came from. These answer as
a game's own records do, so a fork is restored by the code that resumes any game, and at no cost.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from duskfall.actors.journal import JournalEntry
from duskfall.actors.models.call_ledger import CallKey, CallRecord
from duskfall.cluster.ledger.store import Statement, Store
from duskfall.engine import Action

_BEHIND_A_MOVE = """
SELECT purpose, row FROM (
    SELECT game_id, seat, decision, purpose, step, row FROM calls WHERE replayable
    UNION ALL
    SELECT game_id, seat, decision, purpose, step, row FROM inheritances JOIN parent_calls USING (parent_id, seat)
    WHERE decision < calls
)
WHERE game_id = ? AND seat = ? AND decision = ? AND purpose IN ('ask', 'draft', 'act')
    AND json_extract(row, '$.outcome') = 'ok'
ORDER BY purpose = 'act', step, purpose
"""
_MOVE = "SELECT seat, decision, action, bot_version, thinking_s"
_INHERITED_MOVES = (
    f"{_MOVE} FROM inheritances JOIN parent_moves USING (parent_id, seat) WHERE game_id = ? AND decision < moves"
)
_INHERITED_CALL = """
SELECT row FROM inheritances JOIN parent_calls USING (parent_id, seat)
WHERE game_id = ? AND seat = ? AND decision = ? AND purpose = ? AND step = ? AND attempt = ?
    AND decision < iif(purpose IN ('short_term', 'long_term'), notes, calls)
"""


class Inheritance(NamedTuple):
    """For how many of its first decisions one seat takes over the moves, the notes, and an agent's other calls."""

    moves: int
    notes: int
    calls: int


def read_moves(store: Store, game_id: str) -> list[JournalEntry]:
    """Those that it inherits, and then its own."""
    return _entries(
        store.read(_INHERITED_MOVES, game_id) + store.read(f"{_MOVE} FROM moves WHERE game_id = ?", game_id)
    )


def parent_moves(store: Store, parent_id: str) -> list[JournalEntry]:
    return _entries(store.read(f"{_MOVE} FROM parent_moves WHERE parent_id = ?", parent_id))


def _entries(rows: list[Any]) -> list[JournalEntry]:
    return [JournalEntry(seat, number, move and Action.from_json(move), *rest) for seat, number, move, *rest in rows]


def add_moves(game_id: str, entries: Sequence[JournalEntry], table: str = "moves") -> list[Statement]:
    rows = ([game_id, seat, number, move and move.to_json(), *rest] for seat, number, move, *rest in entries)
    return [(f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?, ?, ?, ?)", row) for row in rows]


def thoughts(store: Store, game_id: str, seat: int, decision: int) -> list[str]:
    """A model's reasoning before one move. What it writes for its own agent is private thought too."""
    calls = ((purpose, json.loads(row)) for purpose, row in store.read(_BEHIND_A_MOVE, game_id, seat, decision))
    parts = ((call.get("reasoning"), purpose == "ask" and call.get("answer")) for purpose, call in calls)
    return [text for part in parts for text in part if text]


def has_move(store: Store, key: CallKey) -> bool:
    """Whether the decision during which this call is made has its move in the journal."""
    return bool(store.read("SELECT 1 FROM moves WHERE game_id = ? AND seat = ? AND decision = ?", *key[:3]))


def discard_calls(game_id: str, from_rowid: int = 0) -> Statement:
    """Marks as superseded a game's replies that belong to no move in the journal. They stay paid for."""
    return (
        "UPDATE calls SET replayable = 0, row = json_set(row, '$.outcome', 'superseded')"
        " WHERE game_id = ?1 AND rowid >= ?2 AND replayable"
        " AND (seat, decision) NOT IN (SELECT seat, decision FROM moves WHERE game_id = ?1)",
        [game_id, from_rowid],
    )


def inherited_call(store: Store, key: CallKey) -> CallRecord | None:
    return next((CallRecord(**json.loads(row)) for (row,) in store.read(_INHERITED_CALL, *key)), None)


async def add_parent(
    store: Store, parent_id: str, entries: Sequence[JournalEntry], calls: Mapping[CallKey, CallRecord]
) -> None:
    writes = add_moves(parent_id, entries, "parent_moves")
    insert = "INSERT OR IGNORE INTO parent_calls VALUES (?, ?, ?, ?, ?, ?, ?)"
    writes += ((insert, [parent_id, *key[1:], json.dumps(call.row())]) for key, call in calls.items())
    await store.write(*writes)


def add_fork(
    game_id: str, parent_id: str, seats: Sequence[Inheritance], replaced: Sequence[JournalEntry]
) -> list[Statement]:
    """The `replaced` moves go in the fork's own journal, where they stand in place of the inherited ones."""
    insert = "INSERT OR IGNORE INTO inheritances VALUES (?, ?, ?, ?, ?, ?)"
    rows: list[Statement] = [(insert, [game_id, seat, parent_id, *each]) for seat, each in enumerate(seats)]
    return rows + add_moves(game_id, replaced)
