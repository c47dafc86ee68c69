"""One stored game as lines to read: whole, or as one player saw it. Knows no game's rules.

- A player's view is made from the events addressed to them and from nothing else. It has no numbers, marks
  or header that depend on anything they were not shown.
- In the whole transcript only an event starts at the left margin with its number, and only a note starts
  with `>`, so no stored text can pass for either.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import duckdb

from duskfall.analysis.store.game_ids import find_player
from duskfall.engine.onlooker import FinalSeat
from duskfall.engine.registry import GAMES

_MARGIN = " " * 6
_ASIDES = {"short_term": "short-term memory", "long_term": "long-term memory", "probe": "beliefs"}
_ASIDES |= {"draft": "draft", "ask": "answer to its agent"}
_SAME_DEAL = """
    SELECT game_id FROM games
    WHERE game_id <> $1 AND match_id IN (SELECT match_id FROM games WHERE game_id = $1) ORDER BY game_id"""
_RULES = """
    SELECT games.game, settings ->> 'rules' FROM games JOIN protocols USING (protocol) WHERE game_id = ? LIMIT 1"""


def as_seen_by(db: duckdb.DuckDBPyConnection, game_id: str, wanted: str) -> Iterator[str]:
    """What the player named `wanted` was shown."""
    names = [row[0] for row in _rows(db, game_id, "seats", "name", "name")]
    name = find_player(names, wanted, game_id)
    yield f"As {name} saw it"
    yield from _legend(db, game_id)
    moment = None
    for day, phase, text, audience in _rows(db, game_id, "events", "day, phase, text, audience", "seq"):
        if name in audience:
            if moment != (day, phase):
                moment = (day, phase)
                yield from _heading(day, phase)
            yield from _hanging("  ", text, _MARGIN)


def in_full(db: duckdb.DuckDBPyConnection, game_id: str) -> Iterator[str]:
    """The table, every event with its audience, and what lay behind each move."""
    game, protocol, seed, winner, reason, days = _rows(
        db, game_id, "games", "game, protocol, seed, winner, reason, days", "game_id"
    )[0]
    yield f"Game {game_id}: {game}, protocol {protocol}" + f", seed {seed}" * (seed is not None)
    final = [*map(FinalSeat._make, _rows(db, game_id, "final_seats", "name, role, team, won", "seat"))]
    who, why = GAMES.onlooker(game).ending(winner, reason or "ended", final)
    yield who + f" on day {days}" * bool(days) + f". {why}."
    yield from _origin(db, game_id)
    yield from _legend(db, game_id)
    yield ""
    seats = _rows(db, game_id, "seats", "seat, name, role, team, entrant", "seat")
    seats = [
        (seat, name, role, team or "no team", entrant, f"ended as {last}" * (last != role))
        for (seat, name, role, team, entrant), (_, last, *_) in zip(seats, final, strict=True)
    ]
    widths = [max(len(str(cell)) for cell in column) for column in zip(*seats, strict=True)]
    for seat in seats:
        yield "  ".join(["seat", *(str(c).ljust(w) for c, w in zip(seat, widths, strict=True))]).rstrip()
    if others := db.execute(_SAME_DEAL, [game_id]).fetchall():
        yield from ("", f"Other games of this deal: {', '.join(other for (other,) in others)}")

    notes = _notes(db, game_id, {seat[0]: seat[1] for seat in seats})
    moment = None
    for seq, day, phase, kind, audience, public, text, data in _rows(
        db, game_id, "events", "seq, day, phase, kind, audience, public, text, data", "seq"
    ):
        # Memory is settled between two phases, and belongs with the one that ended.
        yield from notes.pop((seq, "closing"), ())
        if moment != (day, phase):
            moment = (day, phase)
            yield from _heading(day, phase)
        yield from notes.pop((seq, "turn"), ())
        mark = "" if public else f"[to {', '.join(audience)}] " if audience else "[hidden] "
        yield from _hanging(f"{seq:>4}  {mark}", text or f"{kind} {data}", _MARGIN + "| ")
    for lines in notes.values():
        yield from lines


def _origin(db: duckdb.DuckDBPyConnection, game_id: str) -> Iterator[str]:
    """Where a fork came from, and what it changed."""
    columns = "parent_id, at_seq, arm, repeat, player, move, seats"
    for parent, at_seq, arm, repeat, player, move, seats in _rows(db, game_id, "forks", columns, "game_id"):
        yield f"Forked from game {parent} at SEQ {at_seq}: the {arm} of repeat {repeat}"
        if arm == "treatment":
            yield from (f"There {new} takes over as {name}" for name, new in json.loads(seats or "{}").items())
            yield from [f"There {player} is given the move {move}"] * bool(move)


def _legend(db: duckdb.DuckDBPyConnection, game_id: str) -> Iterator[str]:
    """A custom script's roles, and the key to a disguise. Both follow from the rules alone."""
    for game, rules in db.execute(_RULES, [game_id]).fetchall():
        onlooker = GAMES.onlooker(game).under(game, json.loads(rules or "{}"))
        yield from (f"{group} on the script: {', '.join(roles)}" for group, roles in onlooker.cast().items())
        if names := onlooker.true_names():
            yield f"Players read invented names: {', '.join(map(' = '.join, names.items()))}"


def _notes(db: duckdb.DuckDBPyConnection, game_id: str, names: dict[int, str]) -> dict[tuple[int, str], list[str]]:
    """Reasoning, failures, memories and fallbacks, by the number of the event that they come before."""
    remarks: dict[tuple[int, int], list[tuple[str, str]]] = defaultdict(list)
    for seat, decision, purpose, attempt, outcome, detail, reasoning, answer in _rows(
        db,
        game_id,
        "calls",
        "seat, decision, purpose, attempt, outcome, detail, reasoning, answer",
        "started_at, purpose = 'act', step, attempt",
    ):
        if outcome in ("provider_error", "superseded"):
            continue
        made = remarks[seat, decision]
        if reasoning:
            made.append(("reasoning, in a probe" if purpose == "probe" else "reasoning", reasoning))
        if outcome != "ok":
            made.append((f"{_ASIDES.get(purpose, 'move')}, attempt {attempt}, {outcome}", detail or ""))
        if purpose in _ASIDES and answer:
            made.append((_ASIDES[purpose], answer))

    notes: dict[tuple[int, str], list[str]] = defaultdict(list)
    for seat, decision, seq, kind, action, args, fallback, thinking_s in _rows(
        db, game_id, "decisions", "seat, decision, seq, kind, action, args, fallback, thinking_s", "seq, seat, decision"
    ):
        made = remarks[seat, decision]
        if fallback and kind != "day_end":
            move = action if args in (None, "{}") else f"{action} {args}"
            cause = "no usable answer to" if thinking_s is None else "out of time for"
            made.append(("fallback", f"{cause} '{kind}', so played: {move}"))
        for label, text in made:
            notes[seq, "closing" if kind == "day_end" else "turn"].extend(
                _hanging(f"{_MARGIN}> {names.get(seat, seat)} ({label}): ", text.strip(), _MARGIN + "| ")
            )
    return notes


def _rows(db: duckdb.DuckDBPyConnection, game_id: str, table: str, columns: str, order: str) -> list[tuple[Any, ...]]:
    return db.execute(f"SELECT {columns} FROM {table} WHERE game_id = ? ORDER BY {order}", [game_id]).fetchall()


def _heading(day: int, phase: str) -> tuple[str, str]:
    return "", {"setup": "Setup", "night": f"Night {day}"}.get(phase, f"Day {day}, {phase}")


def _hanging(opening: str, text: str, continuation: str) -> Iterator[str]:
    first, *rest = text.split("\n")
    yield (opening + first).rstrip()
    for line in rest:
        yield (continuation + line).rstrip()
