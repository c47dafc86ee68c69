"""Writes results in one of the formats, a row at a time, with a data card beside the file."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from duskfall.analysis.store.absent import PROMPTS, do_without, lacks_calls
from duskfall.analysis.store.database import Database, Row, reading
from duskfall.analysis.store.folders import Parts, find_all
from duskfall.analysis.store.schema import TABLES
from duskfall.cluster.files import written_atomically
from duskfall.errors import InputError, suggest
from duskfall.exports import preference, scout, sft
from duskfall.exports.card import card, sources
from duskfall.exports.lines import write_lines

_GROUP_ROWS = 100
_NOT_FROM_A_RUN = """SELECT if(source = 'env', 'recorded games', 'imported games'), count(*) FROM games
    WHERE source NOT IN ('duskfall', 'fork') GROUP BY ALL ORDER BY ALL"""


class Exported(NamedTuple):
    rows: int
    left_out: dict[str, int]
    """How many of each kind of thing have no row."""
    card: Path


class _Format(NamedTuple):
    rows: Callable[[Database, Sequence[Parts], Counter[str]], Iterator[Row]]
    uses: str
    summary: str


_FORMATS = {
    "sft": _Format(sft.rows, "claims", "Each line is one move, as a `prompt`, its `tools` and a `completion`."),
    "preference": _Format(
        preference.rows,
        "forks",
        "Each line is a `prompt` and two moves. In forks of the game, the player won more often after `chosen` than "
        f"after `rejected`, at a false discovery rate of {preference.FALSE_DISCOVERY_RATE:.0%} over all positions.",
    ),
    "scout": _Format(scout.rows, "claims", "Each row is one player's view of one game, for Inspect Scout."),
}


def export(
    dir: str | os.PathLike[str], *more: str | os.PathLike[str], format: str, out: str | os.PathLike[str]
) -> Exported:
    """Writes the games in these results folders to the file `out`, and a data card to `out` + `.card.md`.

    `format` is `sft` or `preference`, for JSON Lines, or `scout`, for Parquet. An earlier file is replaced only once
    the new one is whole. Raises InputError, and writes nothing, if there would be no rows.
    """
    if format not in _FORMATS:
        raise InputError(f"--format: there is no format '{format}'. {suggest(format, _FORMATS)}")
    folders, target = [Path(folder) for folder in (dir, *more)], Path(os.path.expanduser(out))  # noqa: PTH111
    chosen, found = _FORMATS[format], find_all(folders)
    counts, left_out = Counter[str](), Counter[str]()
    try:
        _check_target(target, format)
        card_path = target.with_name(f"{target.name}.card.md")
        with (
            reading(folders, chosen.uses, without=PROMPTS) as db,
            written_atomically(card_path) as new_card,
            written_atomically(target) as file,
        ):
            if format != "scout" and lacks_calls(db):
                do_without(db, ())  # a model's prompts cannot be rebuilt, so reading them fails and names the table
            left_out.update(dict(db.sql(_NOT_FROM_A_RUN).fetchall()))
            write = _write_parquet if format == "scout" else partial(write_lines, packed=target.suffix == ".gz")
            write(_counted(chosen.rows(db, found, left_out), counts), file)
            if not counts:
                raise InputError("\n".join(["There is nothing to export.", *left_out_lines(+left_out)]))
            text = card(chosen.summary, file, target.name, counts, +left_out, sources(db, folders))
            new_card.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror or error}. Give --out another place.") from error
    return Exported(counts.total(), dict(+left_out), card_path)


def left_out_lines(left_out: dict[str, int]) -> list[str]:
    return [f"Left out, {what}: {count:,}" for what, count in left_out.items()]


def _check_target(target: Path, format: str) -> None:
    suffix = ".parquet" if format == "scout" else ".jsonl"
    if target.is_dir():
        raise InputError(f"--out: {target} is a folder. Name a file, such as {target / (format + suffix)}.")
    if (target.suffix == ".parquet") != (format == "scout"):
        raise InputError(f"--out: give a file of the format '{format}' a name that ends in {suffix}.")
    folder = target.resolve().parent
    if folder.name in (*TABLES, "ledger") and any(folder.parent.glob("games/*.parquet")):
        raise InputError(f"--out: {target.parent} is a part of a results folder. Choose another place.")


def _counted(rows: Iterator[Row], counts: Counter[str]) -> Iterator[Row]:
    for row in rows:
        counts[row["entrant"]] += 1
        yield row


def _write_parquet(rows: Iterator[Row], path: Path) -> None:
    with pq.ParquetWriter(path, scout.SCHEMA, compression="zstd") as file:
        while group := [*islice(rows, _GROUP_ROWS)]:
            file.write_table(pa.Table.from_pylist(group, scout.SCHEMA))
