"""Writes a random sample of a judge's items as a spreadsheet, and reads a person's labels back."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from duskfall.analysis.store.database import Database, reading
from duskfall.analysis.store.parts import table_of, write_part
from duskfall.analysis.study.importers.files import CsvRow, read_table
from duskfall.config.questions_file import JudgeQuestion, QuestionsFile
from duskfall.config.tournament import ConfigSource, describe, load_source
from duskfall.errors import InputError, named, suggest
from duskfall.output.rows import write_csv
from duskfall.workloads.reviews.judge import wordings
from duskfall.workloads.reviews.judge_prompts import Shown, shown
from duskfall.workloads.reviews.review import digest

_GAME = "game "
"""Before each id, so that no spreadsheet takes it for a number."""
_CELL = re.compile(r"(?=.)(?:(?:[^\n]*\n){1,250}|[^\n]+)", re.DOTALL)
_CELL_CHARACTERS = 16_000
"""A cell of Excel's holds 253 line breaks and 32,767 characters, of which an emoji takes two."""
_SPELLINGS = {
    **dict.fromkeys(("y", "t", "true", "1", "ja", "oui", "si", "sí", "wahr", "vrai", "verdadero"), "yes"),
    **dict.fromkeys(("n", "f", "false", "0", "nein", "non", "falsch", "faux", "falso"), "no"),
}
_ITEMS = "SELECT DISTINCT game_id, item FROM {} WHERE question = ? AND wording = ?"
_LABELS = "SELECT game_id, item, label FROM person_labels WHERE question = ? AND wording = ? AND label IS NOT NULL"

Key = tuple[str, str]
"""An item's game and name."""


def write_sample(folder: Path, questions: ConfigSource, size: int, matches: int | None = None) -> tuple[Path, int]:
    """Draws `size` unlabelled items for each question, and notes that in the folder. Gives the sheet and its rows."""
    folder, asked = folder.expanduser(), load_source(questions, QuestionsFile).questions
    with reading([folder], "person_labels") as db:
        wording = wordings(db, asked, describe(questions))
        drawn = [(each, item) for each in asked for item in _drawn(db, each, wording[each.name], size, matches)]
    if not drawn:
        raise InputError(
            f"{folder} has no unlabelled item for these questions, so there is nothing to sample."
            + " A question with `reasoning` draws only items that have some." * any(each.reasoning for each in asked)
        )
    rows = [
        {"game_id": item.game_id, "question": each.name, "wording": wording[each.name], "item": item.item, "place": n}
        for n, (each, item) in enumerate(drawn)
    ]
    sheet = folder / f"sample-{(sample := digest(rows))}.csv"
    try:
        _store(folder, sample, [row | {"sample": sample} for row in rows])
        if not sheet.exists():  # It may hold labels by now.
            # Without a byte order mark, Excel does not read UTF-8.
            with (draft := sheet.with_suffix(".tmp")).open("w", encoding="utf-8-sig", newline="") as file:
                write_csv(_sheet(drawn), file)
            draft.replace(sheet)
    except OSError as error:
        raise InputError(f"Cannot write {sheet}: {error.strerror}. Check the folder's permissions.") from None
    return sheet, len(drawn)


def _drawn(db: Database, question: JudgeQuestion, wording: str, size: int, matches: int | None) -> list[Shown]:
    """From the items that have been judged; or from all, if none has. The order depends on no answer."""

    def place(key: Key) -> str:
        return digest([question.name, *key])

    labelled = {row[:2] for row in db.execute(_LABELS, [question.name, wording]).fetchall()}
    counted = _ITEMS.format("judge_answers") + " AND has_reasoning" * question.reasoning
    judged = {*db.execute(counted, [question.name, wording]).fetchall()}
    only = heapq.nsmallest(size, judged - labelled, key=place) if judged else None
    found = shown(db, question, only, matches=None if judged else matches)
    found = (item for item in found if item.has_reasoning or not question.reasoning)
    unlabelled = (item for item in found if (item.game_id, item.item) not in labelled)
    return heapq.nsmallest(size, unlabelled, key=lambda item: place((item.game_id, item.item)))


def _sheet(drawn: Sequence[tuple[JudgeQuestion, Shown]]) -> Iterator[list[str]]:
    """All that the judge is shown, and nothing that it said. A long text runs on over more columns."""
    parts = {
        "subject": [_cells(item.subject) for _, item in drawn],
        "record": [_cells(item.record) for _, item in drawn],
        "rules": [_cells(item.system) for _, item in drawn],
    }
    widths = {name: max(map(len, cells)) for name, cells in parts.items()}
    titles = [f"{name} {n + 1}" if n else name for name, width in widths.items() for n in range(width)]
    yield ["question", "ask", "answers", "label", *titles, "item", "game_id"]
    for row, (question, item) in enumerate(drawn):
        texts = [cell for name, width in widths.items() for cell in [*parts[name][row], *[""] * width][:width]]
        answers = " or ".join(question.options())
        yield [question.name, question.ask, answers, "", *texts, item.item, _GAME + item.game_id]


def _cells(lines: Iterable[str]) -> list[str]:
    text, cells = "\n".join(lines) + "\n", []
    while found := _CELL.match(text[:_CELL_CHARACTERS]):
        cells.append(found[0].rstrip("\n"))
        text = text[found.end() :]
    return cells


def read_labels(folder: Path, questions: ConfigSource, sheet: Path) -> list[str]:
    """Stores every label of the sheet, or none if a row is wrong. Gives notes on what was read."""
    folder, asked = folder.expanduser(), {each.name: each for each in load_source(questions, QuestionsFile).questions}
    notes: list[str] = []
    rows = read_table(sheet.expanduser(), ("question", "game_id", "item", "label"), notes)
    with reading([folder], "person_labels") as db:
        wording = wordings(db, [*asked.values()], describe(questions))
        known = f"{_ITEMS.format('judge_answers')} UNION {_ITEMS.format('judge_labels')}"
        items = {(name, *key) for name in asked for key in db.execute(known, [name, wording[name]] * 2).fetchall()}
        stored = {(name, *row) for name in asked for row in db.execute(_LABELS, [name, wording[name]]).fetchall()}
    labels: dict[tuple[str, ...], str] = {}
    by_spelling, blanks = {(key[0], key[1].casefold(), key[2]): key for key in items}, 0
    for row in rows:
        name = named(given := row.cells["question"].removeprefix("'"), asked)
        is_blank = row.is_missing("label") or row.cells["label"] == "?"
        if is_blank and not (name and named(row.cells["label"], asked[name].options())):
            blanks += 1
            continue
        if not name:
            advice = suggest(given, asked)
            raise InputError(f"{row.place}: {describe(questions)} has no question '{given[:80]}'. {advice}")
        game_id, item = (" ".join(row.required(column).casefold().split()) for column in ("game_id", "item"))
        if not (key := by_spelling.get((name, game_id.removeprefix(_GAME), item))):
            raise InputError(
                f"{row.place}: '{item[:80]}' of '{game_id[:80]}' was neither sampled nor judged for {name}. "
                "Give the folder that the sheet came from, and keep `game_id` and `item` as they were written."
            )
        if labels.setdefault(key, label := _label(row, asked[name])) != label:
            raise InputError(f"{row.place}: an earlier row labels the same item '{labels[key]}'. Keep one.")
    if not labels:
        raise InputError(f"{sheet} holds no labels. Write an answer in the column `label`, and save it as CSV.")
    now = datetime.now(UTC).replace(tzinfo=None)
    new = [
        {"game_id": game_id, "question": name, "wording": wording[name], "item": item, "label": label}
        for (name, game_id, item), label in labels.items()
        if (name, game_id, item, label) not in stored
    ]
    try:
        if new:
            _store(folder, digest([str(now)]), [row | {"written_at": now} for row in new])
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Check its permissions.") from None
    return [*notes, f"Labels read: {len(labels)}. New or changed: {len(new)}. Rows left blank: {blanks}."]


def _label(row: CsvRow, question: JudgeQuestion) -> str:
    given, options = row.cells["label"], question.options()
    plain = re.sub(r"(?<=\d)[.,]0*$", "", given.strip("'\"").removesuffix("."))
    if question.answer == "yes-no":
        plain = _SPELLINGS.get(plain.casefold(), plain)
    if label := named(given, options) or named(plain, options):
        return label
    raise InputError(f"{row.place}: '{given[:80]}' is no answer to {question.name}. {suggest(given, options)}")


def _store(folder: Path, part: str, rows: list[dict[str, Any]]) -> None:
    write_part(folder, "judge_labels", part, table_of("judge_labels", sorted(rows, key=lambda row: row["game_id"])))
