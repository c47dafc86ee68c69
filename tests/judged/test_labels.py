"""`duskfall judge --sample` and `--labels`."""

import csv
import io
import shutil

import pytest
import yaml

import duskfall
from duskfall.cli import main
from duskfall.workloads.reviews.samples import _cells
from tests.fake_model import Answer, FakeModel
from tests.judged.helpers import COMPARED
from tests.queries import query, rows

QUESTION = {"name": "odd", "about": "speech", "sees": "public", "ask": "=Is it odd, or naïve?", "answer": "yes-no"}
LABELS = "SELECT item, game_id, label FROM person_labels WHERE label IS NOT NULL ORDER BY ALL"


def test_a_long_text_runs_on_over_cells_that_excel_can_hold():
    lines = ["short"] * 600 + ["x" * 40_000, "end"]
    cells = _cells(lines)
    assert max(map(len, cells)) <= 16_000 and max(cell.count("\n") for cell in cells) <= 253
    assert "".join(cells).replace("\n", "") == "".join(lines)


def always_no(_asked):
    return Answer(text='{"reason": "A VERDICT", "answer": "no"}')


def judge(out, *flags):
    return main(["judge", str(out), "--questions", str(out / "q.yaml"), *map(str, flags)])


def sampled(out, games):
    shutil.copytree(games, out, dirs_exist_ok=True)
    (out / "q.yaml").write_text(yaml.safe_dump({"questions": [QUESTION]}))
    with FakeModel(always_no) as model:
        duskfall.judge(out, out / "q.yaml", {"models": [model.entrant(name="j")]})
    assert judge(out, "--sample", 12) == 0


@pytest.fixture
def out(corpus, tmp_path):
    return corpus.made(sampled, corpus.played(COMPARED | {"matches": 1}), copy_to=tmp_path / "out")


def sheet(out):
    [path] = out.glob("sample-*.csv")
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def label(out, table, labels, encoding="utf-8", title="", columns=None, **dialect):
    with (path := out.parent / "labels.csv").open("w", encoding=encoding, newline="") as file:
        file.write(title)
        writer, columns = csv.writer(file, **dialect), columns or [*table[0]]
        writer.writerow([name.upper() for name in columns] + ["Notes"])
        writer.writerows(
            [(row | {"label": given})[name] for name in columns] for row, given in zip(table, labels, strict=False)
        )
    return judge(out, "--labels", path)


@pytest.mark.system
def test_the_sheet_has_what_the_judge_saw_and_not_what_it_said(out):
    [path], table = out.glob("sample-*.csv"), sheet(out)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf") and b"A VERDICT" not in path.read_bytes()
    assert len(table) == 12 and {(row["label"], row["ask"]) for row in table} == {("", "'=Is it odd, or naïve?")}
    calls = {(f"game {row['game_id']}", row["subject"]): row for row in query(out, "FROM review_calls")}
    for row in table:
        call = calls[row["game_id"], f"odd, {row['item']}"]
        assert call["user_prompt"].startswith(f"{row['record']}\n\n{row['subject']}\n")
        assert call["system_prompt"].startswith(row["rules"])
    path.write_text("my work")
    assert judge(out, "--sample", 12) == 0 and path.read_text() == "my work"


@pytest.mark.system
def test_labels_are_read_as_people_save_them_and_correct_the_rate(out, capsys):
    table = sheet(out)
    assert label(out, table, ["yes"] * 10 + ["", ""]) == 0
    assert "corrected" in capsys.readouterr().out
    first = rows(out, LABELS)
    assert len(first) == 10
    assert rows(out, "SELECT DISTINCT rate, corrected, skipped FROM judged_rates WHERE labels > 0") == [(0, 1, 0)]
    assert rows(out, "SELECT sampled, labels, agreement, yes_recall FROM judge_agreement") == [(True, 10, 0, 0)]
    spellings = [" Y", "TRUE", "1", "Yes.", "WAHR"] * 2
    assert label(out, table, spellings, "utf-16", "My labels\r\n\r\n", delimiter="\t") == 0
    assert label(out, table, spellings, "cp1252", columns=["label", "game_id", "item", "question"], delimiter=";") == 0
    assert rows(out, LABELS) == first
    assert label(out, table, ["n"] * 10 + ["", "FALSE"], "utf-8-sig") == 0
    assert rows(out, "SELECT sum(labels), sum(skipped), max(corrected) FROM judged_rates") == [(11, 1, 0)]


@pytest.mark.system
def test_labels_that_no_sample_drew_correct_nothing(out):
    chosen = query(
        out, "SELECT question, game_id, item FROM judge_answers ANTI JOIN judge_labels USING (game_id, item)"
    )
    assert label(out, chosen, ["yes"] * 3, columns=[*chosen[0], "label"]) == 0
    assert rows(out, "SELECT sampled, labels FROM judge_agreement") == [(False, 3)]
    assert rows(out, "SELECT count(corrected) FROM judged_rates") == [(0,)]


@pytest.mark.system
def test_a_wrong_row_is_named_and_nothing_is_stored(out, capsys):
    first, second, *_ = sheet(out)
    for row, given, complaint in [
        (second, "perhaps", "'perhaps' is no answer to odd"),
        (second | {"game_id": "1.2E+11"}, "no", "was neither sampled nor judged"),
        (second | {"question": "od"}, "no", "Did you mean 'odd'?"),
        (first, "no", "an earlier row labels the same item 'yes'"),
    ]:
        assert label(out, [first, row], ["yes", given], columns=["question", "game_id", "item", "label"]) == 2
        assert "labels.csv, line 3" in (error := capsys.readouterr().err) and complaint in error
    assert label(out, [first, second], ["yes", "perhaps"]) == 2  # with the cells that span lines
    assert "labels.csv, row 3" in capsys.readouterr().err
    assert rows(out, LABELS) == []


@pytest.mark.system
def test_no_item_is_drawn_for_a_question_about_reasoning_that_it_lacks(out, capsys):
    (out / "q.yaml").write_text(yaml.safe_dump({"questions": [QUESTION | {"name": "meant", "reasoning": True}]}))
    assert judge(out, "--sample", 3) == 2
    assert "only items that have some" in capsys.readouterr().err
