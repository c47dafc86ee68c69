"""Reads a file to be imported, however it was last saved."""

import csv
import io
import json
import re
from _csv import Reader
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from duskfall.analysis.study.labelling import STRATEGIES
from duskfall.decoding import text_of
from duskfall.engine.speech import visible
from duskfall.errors import InputError, suggest

T = TypeVar("T")

MOST_MB = 200
FOLDED = BeforeValidator(lambda word: visible(word).casefold() if isinstance(word, str) else word)
_TITLE_ROWS = 20
_HEAD_BYTES = 2**16
_NO_VALUE = re.compile(r"-?|n/?a|<na>|nan|null|#(n/a|[a-z/0]+[!?])", re.IGNORECASE)
_SPELLINGS = {name.casefold(): name for name in STRATEGIES} | {"call to action": "Call for Action"}


class CsvRow(NamedTuple):
    """A row of a table: its file and line, for messages, and its cells by column."""

    place: str
    cells: dict[str, str]

    def is_missing(self, column: str) -> bool:
        """Whether the cell is blank, or is what R, pandas or a spreadsheet writes for a value that it lacks."""
        return bool(_NO_VALUE.fullmatch(self.cells.get(column, "")))

    def required(self, column: str) -> str:
        if not (value := self.cells[column]):
            raise InputError(f"{self.place}: `{column}` is blank. Fill it in, or remove the row.")
        return value

    def strategies(self) -> list[str] | None:
        """Empty for "No Strategy", and None if the row has no label at all."""
        names = [
            " ".join(name.split())
            for name in re.findall(r"[^\W_][^\[\]'\",;\u2018\u2019\u201c\u201d]*", self.cells["strategy"])
        ]
        for name in names:
            if name.casefold() not in (*_SPELLINGS, "no strategy"):
                advice = suggest(name, [*STRATEGIES, "No Strategy"])
                raise InputError(f"{self.place}: '{name[:80]}' is not a strategy. {advice}")
        found = {_SPELLINGS.get(name.casefold()) for name in names}
        return [name for name in STRATEGIES if name in found] if names else None


def read_text(path: Path) -> str:
    try:
        return text_of(path, MOST_MB)
    except OSError as error:
        raise _unreadable(path, error) from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def parsed(text: str, kind: type[T]) -> T:
    """JSON, checked against `kind`. Raises ValueError with the place and the problem."""
    try:
        # JSON can carry half a character, which no table can.
        whole = json.dumps(json.loads(text, strict=False), ensure_ascii=False).encode(errors="replace")
        return TypeAdapter(kind).validate_python(json.loads(whole))
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno}, column {error.colno}: it is not valid JSON ({error.msg})"
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
        problem = f"{place[:200] or 'top level'}: {first['msg'].removeprefix('Value error, ')[:300]}"
    except (RecursionError, ValueError):
        problem = "its nesting or one of its numbers is past the JSON reader's limits"
    raise ValueError(problem)


def has_columns(path: Path, columns: Collection[str]) -> bool:
    """Looks only at ASCII letters, so that a table with a damaged encoding is refused by name and not skipped."""
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES).replace(b"\0", b"").decode("ascii", "replace")
    except OSError as error:
        raise _unreadable(path, error) from None
    return _header(head, columns) is not None


def read_table(path: Path, columns: Collection[str], notes: list[str], key: str = "game_id") -> list[CsvRow]:
    """The rows below the header that has these columns, with each cell stripped. `key` is one whose cells recur."""
    if (header := _header(read_text(path), columns)) is None:
        raise InputError(f"{path} needs a header row with the columns {', '.join(columns)}.")
    names, reader = header
    if twice := next((name for name in columns if names.count(name) > 1), None):
        raise InputError(f"{path}, line {reader.line_num}: two columns are named `{twice}`. Rename or remove one.")
    delimiter = reader.dialect.delimiter
    records: list[CsvRow] = []
    try:
        for number, row in enumerate(reader, reader.line_num + 1):
            # Once a cell has spanned lines, only the row's number is of use in a spreadsheet.
            place = f"{path}, {'line' if number == reader.line_num else 'row'} {number}"
            cells = [cell.strip() for cell in row]
            if not any(cells) or set(columns) <= set(map(_name, cells)):
                continue
            spanning = "".join(cell for cell in row if "\n" in cell)
            if spanning and (
                (len(row) < len(names) and "\n" in row[-1])
                or len(row) <= names.index(key)
                or _holds_a_row(spanning, delimiter, [cells[names.index(key)], *(r.cells[key] for r in records[-20:])])
            ):
                opened = reader.line_num - spanning.rstrip("\n").count("\n")
                raise InputError(f"{path}, line {opened}: a quote opens here and runs over the rows below. Close it.")
            if sum(map(bool, cells)) == 1:
                notes.append(f"{place}: skipped a row with only one cell, '{max(cells)[:40]}'.")
            elif any(cells[len(names) :]):
                raise InputError(
                    f"{place}: the row has more cells than the header. Quote any text that holds '{delimiter}'."
                )
            else:
                records.append(CsvRow(place, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))))
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Look for an unclosed quote.") from None
    return records


def _holds_a_row(text: str, delimiter: str, keys: Sequence[str]) -> bool:
    """Text may span lines, but never has its own row's key, or a recent one's, as a cell."""
    cells = {cell.strip() for cell in text.replace("\n", delimiter).split(delimiter)}
    return bool(cells & set(keys) - {""})


def _header(text: str, columns: Collection[str]) -> tuple[list[str], Reader] | None:
    """The column names, and a reader of the rows below them. The delimiter is the one that gives these columns."""
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            for row in islice(reader, _TITLE_ROWS):
                if set(columns) <= set(names := [_name(cell) for cell in row]):
                    return names, reader
    return None


def _name(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell.casefold()))


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror}. Check its path and permissions.")
