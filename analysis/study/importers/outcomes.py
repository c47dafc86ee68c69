"""A table of outcomes: who played good, who played evil, and who won. It is rated as a protocol of its own."""

import json
import re
from collections import Counter
from hashlib import sha256
from pathlib import Path

from duskfall.analysis.study.importers.chronicle import Chronicle
from duskfall.analysis.study.importers.files import CsvRow, read_table
from duskfall.engine.speech import visible
from duskfall.errors import InputError

SOURCE = "outcomes"
COLUMNS = ("good", "evil", "winner")

_TEAMS = ("good", "evil")
_DRAWS = ("draw", "tie", "none", "nobody")
_MATCH = ("match", "match_id")


def read_outcomes(path: Path, notes: list[str]) -> list[Chronicle]:
    """The rows alone name the protocol, so a table is the same however it is sorted, named or saved."""
    rows = read_table(path, COLUMNS, notes, key="good")
    for row in rows:  # pandas writes 1 as 1.0 in a column that has gaps.
        row.cells.update({c: re.sub(r"^(\d+)\.0$", r"\1", cell) for c, cell in row.cells.items() if c not in COLUMNS})
    cells = sorted({(column, visible(cell)) for row in rows for column, cell in row.cells.items()}, reverse=True)
    spelt = {_key(column, cell): cell for column, cell in cells}
    outcomes = []
    for row in rows:
        try:
            outcomes.append(_outcome(row, spelt))
        except InputError as error:
            notes.append(f"Skipped {error}")
    texts = [json.dumps(outcome, sort_keys=True) for _, outcome in outcomes]
    protocol = "table-" + sha256("\n".join(sorted(texts)).encode()).hexdigest()[:8]
    games: list[Chronicle] = []
    seen = Counter[object]()
    for text, (place, (good, evil, winner, match, setup)) in zip(texts, outcomes, strict=True):
        seen.update([text, (match, good, evil)])
        game = Chronicle("table", f"{protocol} {text} {seen[text]}", path.name, SOURCE)
        game.add("origins", original_id=place)
        game.seat("Good team", good, "unknown", "good")
        game.seat("Evil team", evil, "unknown", "evil")
        game.end(winner, "recorded", f"{(winner or 'nobody').title()} wins.")
        stored = game.rows["games"][0]
        stored.update(protocol=protocol, match_index=len(games), players=None, days=None)
        stored["design"] = json.dumps({"setup": setup}, sort_keys=True)
        if match:
            deal = json.dumps([protocol, match, sorted([good, evil]), seen[match, good, evil]])
            stored["match_id"] = "table-" + sha256(deal.encode()).hexdigest()[:16]
        games.append(game)
    if alone := sum(good == evil for _, (good, evil, *_) in outcomes):
        notes.append(f"{path}: {alone:,} games between an entrant and itself are kept, and not rated.")
    return games


def _key(column: str, cell: str) -> tuple[str, str]:
    """Cells that differ only in case or spacing are one entrant, or one value."""
    return "good" if column in _TEAMS else column, visible(cell).casefold()


def _outcome(
    row: CsvRow, spelt: dict[tuple[str, str], str]
) -> tuple[str, tuple[str, str, str | None, str, dict[str, str]]]:
    for team in filter(row.is_missing, _TEAMS):
        raise InputError(f"{row.place}: `{team}` names no entrant. Fill it in, or remove the row.")
    good, evil, said = (visible(row.required(column)).casefold() for column in COLUMNS)
    meant = {team for team, name in zip(_TEAMS, (good, evil), strict=True) if said in (team, name)}
    if len(meant) > 1:
        raise InputError(f"{row.place}: the winner '{said[:40]}' could be either team. Write good or evil.")
    if not meant and said not in _DRAWS:
        raise InputError(f"{row.place}: '{said[:40]}' did not play. Write good, evil, draw or an entrant of that row.")
    cells = {column: spelt[_key(column, cell)] for column, cell in row.cells.items()}
    match = next((cells[column] for column in _MATCH if not row.is_missing(column)), "")
    setup = {name: cell for name, cell in cells.items() if name and cell and name not in (*COLUMNS, *_MATCH)}
    return row.place.rpartition("/")[2], (cells["good"], cells["evil"], next(iter(meant), None), match, setup)
