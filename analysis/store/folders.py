"""Finds the parts in results folders, and writes the SQL that scans them."""

import glob
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from duskfall.analysis.store.inventory import RUN_BATCH, inventory
from duskfall.analysis.store.schema import TABLES
from duskfall.errors import InputError

ANNOTATIONS: dict[str, tuple[str, ...]] = {
    "monitor_scores": ("monitor", "access", "day", "seat"),
    "labels": ("seq", "sentence", "labeller"),
    "readings": ("seq", "reader"),
    "judge_answers": ("question", "wording", "item", "judge"),
    "judge_labels": ("question", "wording", "item", "sample", "written_at"),
    "solver_scores": ("moment", "seq", "viewer", "seat"),
    "quiz_answers": ("position_id", "entrant", "version", "target"),
    "guesses": ("seat", "about"),
    "origins": (),
    "review_calls": ("call_id",),
    "unfinished_calls": ("call_id",),
}
"""Tables about games that are written after them, in parts with names of their own.

Each is declared with the columns that, beside `game_id`, identify a row. Where several folders hold the same row of
the same game, one is kept.
"""

ANSWERS = {"monitor_scores": "p_evil", "labels": "strategies", "readings": "claims", "judge_answers": "answer"}
"""The column that is null where a reviewer gave no usable answer. Such a row gives way to a later one's answer."""

Parts = dict[str, list[Path]]
"""One folder's parts, by table."""


def batched(table: str) -> bool:
    """Whether the table's parts are named after the batches of games that they belong to."""
    return "game_id" in TABLES[table] and table not in ANNOTATIONS


def find_all(folders: Iterable[Path], empty_ok: bool = False) -> list[Parts]:
    """The parts of each distinct folder, in order of real path, so that the order given changes nothing."""
    found = {real_path(folder): _parts(folder, empty_ok) for folder in folders}
    if not found:
        raise InputError("Give at least one results folder.")
    return [found[path] for path in sorted(found)]


def real_path(folder: Path) -> Path:
    return Path(os.path.expanduser(folder)).resolve()  # noqa: PTH111


def _parts(folder: Path, empty_ok: bool) -> Parts:
    """Each table's parts. Those that hold a batch of games count once its `games` part has landed."""
    try:
        root = Path(os.path.expanduser(folder)).absolute()  # noqa: PTH111 (pathlib's raises on "~nobody")
        if not root.is_dir():
            raise InputError(f"{folder} is not a folder. Give the one that `duskfall run --out` wrote.")
        parts = checked_parts(root)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    has_results = bool(parts["games"] or parts["quiz_answers"] or parts["unfinished_calls"])
    if not has_results and (inside := sorted(path.parent.parent.name for path in root.glob("*/games/*.parquet"))):
        raise InputError(
            f"{folder} holds results folders, and is not one. Give one of them, such as {folder / inside[0]}."
        )
    if not (has_results or empty_ok):
        raise InputError(
            f"{folder} holds no results: there is no games/*.parquet in it. Give the folder that "
            "`duskfall run --out` wrote, once its first games have been saved."
        )
    name = str(root)
    # DuckDB takes paths as UTF-8, and treats a backslash in a pattern as a separator.
    if name != name.encode(errors="replace").decode() or ("\\" in name and glob.escape(name) != name):
        raise InputError(f"DuckDB cannot open a path like {name}. Rename the folder, or link to it.")
    return parts


def checked_parts(root: Path) -> Parts:
    """Raises InputError for a part that is missing or out of place, and OSError.

    A table whose whole folder is gone was left out on purpose: see absent.py.
    """
    games = inventory(root / "games")  # first, as a batch's other parts are there before this one
    parts = {}
    for table in TABLES:
        found = games if table == "games" else inventory(root / table)
        found.refuse_strays(batched(table))
        if found is games or not batched(table):
            found.refuse_missing(found.listed - found.lost, batched(table))
        elif found.directory.is_dir():
            found.refuse_missing(games.whole_batches, batched=True)
        names = found.present & games.present if batched(table) else found.present
        parts[table] = [found.directory / name for name in sorted(names)]
    return parts


def removed_tables(parts: Parts) -> dict[str, Path]:
    """The tables that were written with this folder's games and are gone, each with the folder."""
    if not parts["games"]:
        return {}
    root, written = parts["games"][0].parents[1], list(filter(batched, TABLES))
    if any(RUN_BATCH.fullmatch(part.stem) for part in parts["games"]):
        written += ["protocols", "entrants"]
    return {table: root for table in written if not parts[table]}


def literal(text: str) -> str:
    """`text` as a SQL string, for a view's definition, which cannot take parameters."""
    return "'" + text.replace("'", "''") + "'"


def file_list(paths: Iterable[Path]) -> str:
    return f"[{', '.join(literal(glob.escape(str(path))) for path in paths)}]"


def scan(paths: Sequence[Path], columns: Mapping[str, str]) -> str:
    if not paths:
        nulls = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in columns.items())
        return f"SELECT {nulls} WHERE false"
    # A stated schema fills the columns that an older part lacks, without opening every part to find out.
    schema = ", ".join(
        f"'{name}': {{name: '{name}', type: '{kind}', default_value: NULL}}" for name, kind in columns.items()
    )
    return f"FROM read_parquet({file_list(paths)}, schema = MAP {{{schema}}}, hive_partitioning = false)"


def latest_answers(table: str, rows: str) -> str:
    """`rows` with one row for each question, however often it had to be asked."""
    answer, same = ANSWERS[table], ", ".join(f'"{column}"' for column in ("game_id", *ANNOTATIONS[table]))
    return (
        f"WITH stored AS NOT MATERIALIZED ({rows}), "
        f"answered AS NOT MATERIALIZED (FROM stored WHERE {answer} IS NOT NULL) FROM answered UNION ALL "
        f"SELECT DISTINCT * FROM stored ANTI JOIN answered USING ({same}) WHERE {answer} IS NULL"
    )
