"""Presents several results folders as one set of stored tables.

- A game counts once however many folders hold it. deduplication.py decides which games are the same.
- Different entrants that share a name become `name@<hash>`. namesakes.py decides which are the same.
- Each folder's own rows stay in the schema `merging`, with the folder's number in a `folder` column.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb

from duskfall.analysis.store import absent, merged_forks
from duskfall.analysis.store.catalogue import fill, packaged_sql
from duskfall.analysis.store.deduplication import Copy, IdChange, settle
from duskfall.analysis.store.folders import (
    ANNOTATIONS,
    ANSWERS,
    Parts,
    batched,
    latest_answers,
    literal,
    real_path,
    removed_tables,
    scan,
)
from duskfall.analysis.store.namesakes import ByName, Namesakes, tell_apart
from duskfall.analysis.store.schema import TABLES, column_types

_PLAY = {"events": "seq, kind, actor, audience, text, data", "decisions": "seat, decision, action, args, fallback"}
"""What makes two games the same. Calls do not, since their times and costs never repeat."""
_ONE_ROW_EACH = {"protocols": "protocol", "entrants": "entrant"}
_ENTRANT_COLUMNS = ("entrant", "good", "evil")
_VERSIONED = "if(min({1}) OVER (PARTITION BY {0}) < max({1}) OVER (PARTITION BY {0}), {0} || '@' || {1}, {0})"
_REVIEWERS = ("monitor", "labeller", "reader", "judge")
_COUNTED = """SELECT DISTINCT folder FROM merging.games
    ANTI JOIN (FROM merging.moves WHERE NOT kept) USING (folder, game_id)"""


def create_tables(db: duckdb.DuckDBPyConnection, found: Sequence[Parts]) -> list[str]:
    """Creates a view for each stored table. Names those that are absent."""
    if len(found) > 1:
        db.execute("CREATE SCHEMA merging")
    for table in TABLES:
        _create_scan(db, table, [parts[table] for parts in found])
    removed = [removed_tables(parts) for parts in found]
    merged = _merge(db, found) if len(found) > 1 else {}
    if merged and any(removed):
        # A copy that lacks tables gives way to a whole one.
        counted = {folder for (folder,) in db.execute(_COUNTED).fetchall()}
        removed = [each for folder, each in enumerate(removed) if folder in counted]
    lacking = {table: folder for each in removed for table, folder in each.items()}
    for table, folder in lacking.items():
        absent.withhold(db, table, absent.complaint(table, folder), merged.get(table) or scan([], column_types(table)))
    absent.declare(db, list(lacking))
    return list(lacking)


def _merge(db: duckdb.DuckDBPyConnection, found: Sequence[Parts]) -> dict[str, str]:
    """Creates each table's view, and gives its SQL."""
    names = tell_apart(db, found)
    moves = _moves(db, names)
    columns = "folder:INTEGER game_id new_game_id new_match_id kept:BOOLEAN"
    fill(db, "merging.moves", columns, map(IdChange._asdict, moves))
    design = merged_forks.DESIGN if merged_forks.rename_forks(db, names.renamed) else "design"
    merged = {table: _merged(table, moves, names, design) for table in TABLES}
    for table, rows in merged.items():
        db.execute(f"CREATE VIEW {table} WITH (defer_binding) AS {rows}")
    return merged


def where_stored(db: duckdb.DuckDBPyConnection, folders: Sequence[Path], game_id: str) -> tuple[Path, str]:
    """The folder that holds a game of the merged tables, and the game's id there."""
    if len(distinct := sorted({real_path(folder) for folder in folders})) == 1:
        return folders[0], game_id
    [(number, own_id)] = db.execute(
        "SELECT folder, game_id FROM merging.games LEFT JOIN merging.moves USING (folder, game_id) "
        "WHERE coalesce(new_game_id, game_id) = ? ORDER BY coalesce(kept, true) DESC, folder LIMIT 1",
        [game_id],
    ).fetchall()
    return distinct[number], own_id


def each_batch(db: duckdb.DuckDBPyConnection, found: Sequence[Parts]) -> Iterator[None]:
    """Narrows the games' tables, and so every view, to one batch after another. They are whole again at the end.

    Reading game by game then takes the same time and memory for each, however many there are.
    """
    tables = [table for table in TABLES if batched(table) and any(parts[table] for parts in found)]
    for folder, parts in enumerate(found):
        by_name = {table: {path.name: [path] for path in parts[table]} for table in tables}
        for name in by_name.get("games", ()):
            for table in tables:
                paths = [by_name[table].get(name, []) if n == folder else [] for n in range(len(found))]
                _create_scan(db, table, paths)
            yield
    for table in tables:
        _create_scan(db, table, [parts[table] for parts in found])


def _create_scan(db: duckdb.DuckDBPyConnection, table: str, paths: Sequence[Sequence[Path]]) -> None:
    """The view that reads a table's parts, given each folder's."""
    scans = [scan(each, column_types(table)) for each in paths]
    if table in ANSWERS:
        scans = [latest_answers(table, rows) if each[1:] else rows for rows, each in zip(scans, paths, strict=True)]
    if len(scans) == 1:
        db.execute(f"CREATE OR REPLACE VIEW {table} WITH (defer_binding) AS {scans[0]}")
    else:
        numbered = (f"SELECT {n} AS folder, * FROM ({each})" for n, each in enumerate(scans))
        db.execute(f"CREATE OR REPLACE VIEW merging.{table} WITH (defer_binding) AS {' UNION ALL '.join(numbered)}")


def _moves(db: duckdb.DuckDBPyConnection, names: Namesakes) -> list[IdChange]:
    """Copies are compared by their entrants' first settings, so that a backup from before an amendment is a copy."""
    db.execute(packaged_sql("copies"))
    rows = db.execute("SELECT * EXCLUDE (unit) FROM merging.copies").fetchall()
    if not rows:
        return []
    hashes = {table: _hashes(db, table) for table in TABLES if batched(table)}
    copies = []
    for folder, game_id, match_id, pair, seated, deal, result, finished, place in rows:
        entrants = tuple(names.settings.get((folder, name)) for name in pair)
        play = tuple(hashes[table].get((folder, game_id)) for table in _PLAY)
        tables = sum((folder, game_id) in held for held in hashes.values())
        amended = sum(len(names.amendments.get((folder, name), ())) for name in seated or ())
        copies.append(Copy(folder, game_id, match_id, deal, entrants, result, play, tables, finished, place, amended))
    ids = db.execute("SELECT DISTINCT unnest([game_id, match_id]) FROM merging.games").fetchall()
    return list(settle(copies, (row[0] for row in ids)))


def _hashes(db: duckdb.DuckDBPyConnection, table: str) -> dict[tuple[int, str], int]:
    """For each colliding copy that has rows in the table, a hash of those that record play."""
    # One hash over several columns mixes them too weakly to be summed, so it is hashed again.
    rows = db.execute(
        f"SELECT folder, game_id, sum(hash(hash({_PLAY.get(table, '0')}))) FROM merging.{table} "
        "SEMI JOIN merging.copies USING (folder, game_id) GROUP BY ALL"
    ).fetchall()
    return {(folder, game_id): digest for folder, game_id, digest in rows}


def _merged(table: str, moves: Sequence[IdChange], names: Namesakes, design: str) -> str:
    columns = TABLES[table]

    def select(**replaced: str) -> str:
        values = (
            f'{replaced.get(column) or _renamed(table, column, names.renamed, design)} AS "{column}"'
            for column in columns
        )
        return f"SELECT folder, {', '.join(values)} FROM merging.{table}"

    rows, only = select(), ""
    if table in ANNOTATIONS:
        # A label counts even if it was made on a copy that is left out.
        maker = next((name for name in (*_REVIEWERS, "entrant") if name in columns), "NULL")
        version = f"""(version || {_looked_up(maker, names.served_apart, "''")})"""
        makers = {name: _VERSIONED.format(name, version) for name in _REVIEWERS}
        rows = select(game_id="coalesce(new_game_id, game_id)", version=version, **makers)
        rows += " LEFT JOIN merging.moves USING (folder, game_id)"
        key = ", ".join(f'"{column}"' for column in ("game_id", *ANNOTATIONS[table]))
        only = f"QUALIFY folder = min(folder) OVER (PARTITION BY {key})"
    elif not batched(table):
        key = _ONE_ROW_EACH.get(table) or ", ".join(f'"{column}"' for column in columns)
        only = f"QUALIFY row_number() OVER (PARTITION BY {key} ORDER BY folder) = 1"
    elif moves:
        # Two branches, so that a filter on game_id still reaches the scans of the games that keep their ids.
        rows += " ANTI JOIN merging.moves USING (folder, game_id)"
        if folders := ", ".join(map(str, sorted({move.folder for move in moves if move.kept}))):
            rows += (
                f" UNION ALL {select(game_id='new_game_id', match_id='new_match_id')}"
                f" JOIN merging.moves USING (folder, game_id) WHERE kept AND folder IN ({folders})"
            )
    return f"SELECT * EXCLUDE (folder) FROM ({rows}) {only}"


def _renamed(table: str, column: str, names: ByName, design: str) -> str:
    if names and column in _ENTRANT_COLUMNS:
        return _looked_up(column, names, column)
    if names and column == "design":
        held = {key: f"(design ->> '{key}')" for key in ("opponent", "baseline")}
        patch = ", ".join(f"'{key}', {_looked_up(name, names, name)}" for key, name in held.items())
        return f"if(schedule = 'compare', json_merge_patch(design, json_object({patch}))::VARCHAR, {design})"
    if names and (table, column) == ("configs", "settings"):
        patches = {n: {"renamed": {old: new for (m, old), new in names.items() if m == n}} for n, _ in names}
        cases = " ".join(f"WHEN {n} THEN {literal(json.dumps(patch))}" for n, patch in patches.items())
        return f"json_merge_patch(settings, CASE folder {cases} ELSE '{{}}' END)::VARCHAR"
    return design if column == "design" else f'"{column}"'


def _looked_up(name: str, values: ByName, otherwise: str) -> str:
    cases = (f"WHEN folder = {n} AND {name} = {literal(old)} THEN {literal(new)}" for (n, old), new in values.items())
    return f"CASE {' '.join(cases)} ELSE {otherwise} END" if values else otherwise
