import csv
import io
import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import duskfall
from duskfall.analysis.store.parts import table_of
from duskfall.analysis.study.importers import files
from duskfall.analysis.study.importers.importing import find
from tests.analysis.helpers import command, one_match
from tests.queries import query
from tests.study.helpers import SEATS, SPEECH, session, stored, tables, write


def values(out, sql):
    return [tuple(row.values()) for row in query(out, sql)]


@pytest.mark.system
def test_every_source_lands_in_one_view_and_off_the_leaderboard(tmp_path, capsys):
    out = one_match(tmp_path / "out")
    before = [command(capsys, name, out) for name in ("leaderboard", "health")]
    tables(tmp_path / "in" / "humans")
    call = {"prompt": "Rules\nYour turn", "raw_resp": "{}", "result": {"reasoning": "Be bold.", "say": "Hi"}}
    logs = [{"debate": [["Sue", call], ["Wes", {"result": "Hi", "raw_resp": '```json\n{"reasoning": "Lie low."}```'}]]}]
    write(tmp_path / "in" / "logs" / "one", {"game_complete.json": session(), "game_logs.json": logs})
    write(tmp_path / "in", {"other.csv": "a,b\n1,2\n"})
    printed = command(capsys, "import", tmp_path / "in", "--out", out)
    for line in (
        "added 2 games with 5 utterances",
        "added 1 games",
        "1 blank votes",
        "1 seats have no",
        "other.csv: sk",
    ):
        assert line in printed
    said = values(out, "SELECT source, round, speaker, role, team, model, text FROM utterances ORDER BY source, text")
    assert said[2] == ("werewolf-among-us", 1, "Ann", "seer", "good", None, "I am the Seer; Bob is a wolf.")
    assert said[-2] == ("werewolf-arena", 2, "Sue", "seer", "good", "sheepish", "Wes is the werewolf.")
    assert values(out, "SELECT day, text FROM events WHERE kind = 'death' AND game_id LIKE 'arena%' ORDER BY seq") == [
        (2, "Vic dies (werewolves)."),
        (2, "Wes dies (exile)."),
    ]
    prompts = values(out, "SELECT user_prompt, reasoning FROM prompts ORDER BY seat DESC")
    assert prompts == [(call["prompt"], "Be bold."), ("", "Lie low.")]
    after = [command(capsys, name, out) for name in ("leaderboard", "health")]
    digest = re.compile("[0-9a-f]{12,}")  # of the whole folder, which now holds more
    assert [digest.sub("", text) for text in after] == [digest.sub("", text) for text in before]

    parts = sorted(out.glob("*/*.parquet"))
    assert "added 0 games with 0 utterances; 2 were already there" in command(
        capsys, "import", tmp_path / "in", "--out", out
    )
    assert sorted(out.glob("*/*.parquet")) == parts


def test_a_game_that_has_grown_since_it_was_imported_is_reported(tmp_path):
    assert not any(
        "differ" in line for _ in "12" for line in duskfall.import_games(tables(tmp_path / "in"), tmp_path / "out")
    )
    tables(tmp_path / "in", speech=SPEECH + "5,3,ann,No.,[],game2 - Kitchen  table")
    assert "1 games, such as 'game2" in duskfall.import_games(tmp_path / "in", tmp_path / "out")[-1]


@pytest.mark.system
def test_an_import_cut_short_before_its_games_is_finished_by_the_next(tmp_path):
    for out in ("whole", "cut"):
        duskfall.import_games(tables(tmp_path / "in"), tmp_path / out)
    for part in (tmp_path / "cut").glob("games/*"):
        part.unlink()
    write(tmp_path / "in", {"game_complete.json": session()})
    for out in ("whole", "cut"):
        duskfall.import_games(tmp_path / "in", tmp_path / out)
    assert stored(tmp_path / "cut") == stored(tmp_path / "whole")


@pytest.mark.system
def test_a_partial_game_has_no_vote_or_winner_and_its_speech_counts_once_even_if_it_is_finished_later(tmp_path):
    game = session(winner="")
    game["rounds"][1] |= {"success": False, "exiled": None, "players": ["Wes", "Sue", "Doc", "Val"]}
    lines = duskfall.import_games(write(tmp_path / "in", {"game_partial.json": game}), out := tmp_path / "out")
    assert "the game is unfinished" in lines[-2]
    assert values(out, "SELECT winner, reason FROM games") == [(None, "unfinished")]
    assert values(out, "SELECT DISTINCT day FROM events WHERE kind = 'vote'") == [(1,)]
    assert (len(query(out, "FROM utterances")), query(out, "FROM study_win_rates")) == (3, [])

    lines = duskfall.import_games(write(tmp_path / "in", {"game_complete.json": session()}), out)
    assert "import into a new folder" in lines[-1]
    assert len(query(out, "FROM utterances")) == 3


@pytest.mark.parametrize(
    ("table", "winner", "dead", "won"),
    [
        ("werewolf:b seer:a robber:a", "good", "A", "BC"),
        ("werewolf:b seer:c robber:a", "evil", "", "A"),
        ("werewolf:b seer:a robber:a villager:b", "good", "AB", "BCD"),
        ("werewolf:b hunter:a robber:b", "good", "BA", "BC"),
        ("werewolf:b tanner:c robber:b", None, "B", "B"),
        ("werewolf:b tanner:a robber:b seer:a", "good", "AB", "BCD"),
        ("seer:b robber:c villager:", "good", "", "ABC"),
        ("seer:b robber:c minion:b", "evil", "B", "C"),
    ],
)
def test_one_nights_rules_decide_a_human_game(tmp_path, table, winner, dead, won):
    rows = [f"g,{name},x,{','.join(seat.split(':')[::-1])}" for name, seat in zip("abcd", table.split(), strict=False)]
    folder = tables(tmp_path, "\n".join(["game_id,speaker,source,voted_for,role", *rows]), SPEECH.split("\n")[0])
    [game] = find(folder).games
    assert game.rows["games"][0]["winner"] == winner
    assert "".join(event["text"][0] for event in game.rows["events"] if event["kind"] == "death") == dead
    assert "".join(seat["name"] for seat in game.rows["seats"] if seat["won"]) == won


def resaved(text, delimiter=",", change=lambda rows: rows, **options):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter, **options).writerows(change(list(csv.reader(io.StringIO(text)))))
    return written.getvalue()


SAVINGS = {
    "Excel's UTF-8": lambda text: resaved(text).encode("utf-8-sig"),
    "Excel's ANSI with semicolons": lambda text: ("sep=;\r\n" + resaved(text, ";")).encode("cp1252"),
    "Excel's Unicode text": lambda text: resaved(text, "\t").encode("utf-16"),
    "a comma in a column's name": lambda text: resaved(text, ";", lambda rows: [[*rows[0], "a, b"], *rows[1:]]),
    "a title that Excel has padded": lambda text: resaved(text, ";", lambda rows: [["Ours, 2024", "", ""], *rows]),
    "every cell quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "sorted backwards": lambda text: resaved(text, change=lambda rows: [rows[0], *rows[:0:-1]]),
    "columns turned round": lambda text: resaved(text, change=lambda rows: [row[::-1] for row in rows]),
    "stray spaces": lambda text: resaved(text, change=lambda rows: [[f" {cell} " for cell in row] for row in rows]),
    "titles, capitals and blanks": lambda text: resaved(
        text, change=lambda rows: [["Our games"], [], [c.upper() for c in rows[0]], *rows[1:], [""] * 4, ["End"]]
    ),
}


@pytest.mark.parametrize("save", SAVINGS)
def test_a_table_saved_again_imports_the_same(tmp_path, save):
    [clean, again] = (
        [game.rows for game in find(tables(tmp_path / name, *map(change, (SEATS, SPEECH)))).games]
        for name, change in (("clean", str), ("again", SAVINGS[save]))
    )
    assert again == clean


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({}, "holds nothing to import"),
        ({"alltext.csv": SPEECH}, "alltext.csv needs allrounds.csv beside it"),
        ({"a.csv": SEATS, "b.csv": SEATS, "c.csv": SPEECH}, "have the same columns"),
        ({"a.csv": SEATS, "b.csv": SPEECH.replace("Accus", "Acus")}, "line 3: 'Acusation' is not a strategy. Did you"),
        ({"a.csv": SEATS, "b.csv": SPEECH.replace("2,10,", "2,ten,")}, "line 4: `Rec_Id` must be a whole number"),
        ({"a.csv": SEATS, "b.csv": SPEECH.replace("2,10,", "2,1,")}, "line 4 has the same game and `rec_id` as"),
        ({"a.csv": SEATS, "b.csv": SPEECH.replace("game2", "game3")}, "line 5: game 'game3"),
        ({"a.csv": SEATS, "b.csv": SPEECH.replace("the crisps", "the, crisps")}, "line 4: the row has more cells"),
        ({"a.csv": SEATS.replace("ann,Werewolf", "anne,Werewolf"), "b.csv": SPEECH}, "line 3: nobody called 'Anne'"),
        ({"a.csv": SEATS, "b.csv": SPEECH.replace("Pass", '"Pass')}, "line 4: a quote opens here"),
        ({"a.csv": SEATS, "b.csv": SPEECH.replace("Pass", '"Pass').replace("Hm.", 'Hm."')}, "line 4: a quote opens"),
        ({"a.csv": SEATS, "b.csv": SPEECH.encode() + b"\x81"}, "b.csv: It holds binary data, or text in an unknown"),
        ({"a.csv": SEATS.replace("Seer", ""), "b.csv": SPEECH}, "line 2: `role` is blank"),
        ({"game_complete.json": '{"players": '}, "game_complete.json, line 1, column 13: it is not valid JSON"),
        ({"game_complete.json": "[" * 100_000}, "past the JSON reader's limits"),
        ({"game_complete.json": session(winner="Tanner")}, "game_complete.json, winner: Input should be"),
        ({"game_complete.json": session(rounds=[{"exiled": "Zed"}])}, "rounds.0 names 'Zed'"),
        ({"game_complete.json": session(), "game_logs.json": {}}, "game_logs.json, top level"),
    ],
)
def test_a_malformed_file_is_named_and_nothing_is_written(tmp_path, capsys, given, error):
    assert error in command(capsys, "import", write(tmp_path / "in", given), "--out", tmp_path / "out", status=2)
    assert not (tmp_path / "out").exists()


def test_speech_may_span_lines_and_hold_any_number_of_commas(tmp_path):
    speech = "One, two, three, four,\n\nfive, six, seven, eight, nine."
    games = find(tables(tmp_path, speech=SPEECH.replace("Hm.", f'"{speech}"'))).games
    assert games[1].speeches[0][-1] == speech


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_MB", 0.0001)
    with pytest.raises(duskfall.InputError, match="larger than the limit"):
        find(tables(tmp_path))


JUNK = st.sampled_from(['"', ",", "\n", "\0", "", "[", "{", "null", "9" * 5000, "x" * 200_000, "\\ud800", "-1", "é"])
ODD = st.sampled_from([None, "", "Wes", "Val", "\ud800", -1, 10**30, 1.5, [], {}, [[]], [None], {"Wes": None}, True])


def reads_or_refuses(content):
    with tempfile.TemporaryDirectory() as folder:
        try:
            games = find(write(Path(folder), content)).games
        except duskfall.InputError as error:
            assert folder in str(error)
        else:
            assert all(table_of(name, rows).num_rows == len(rows) for game in games for name, rows in game.rows.items())


@pytest.mark.system
@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(["a.csv", "b.csv", "game_complete.json"]), st.floats(0, 1), st.integers(0, 40), JUNK)
def test_a_damaged_file_is_read_or_refused_by_name(name, where, length, junk):
    content = {"a.csv": SEATS, "b.csv": SPEECH, "game_complete.json": json.dumps(session())}
    start = int(where * len(content[name]))
    reads_or_refuses(content | {name: content[name][:start] + junk + content[name][start + length :]})


@pytest.mark.system
@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.data(), ODD)
def test_any_value_anywhere_in_a_session_is_read_or_refused(data, odd):
    call = {"prompt": "p", "raw_resp": "r", "result": {"reasoning": "why", "summary": "notes"}}
    log = {"eliminate": call, "bid": [[["Sue", call]]], "votes": [[{"player": "Sue", "log": call}]]}
    content = json.loads(
        json.dumps({"game_complete.json": session(), "game_logs.json": [log | {"summaries": [["Sue", call]]}]})
    )
    holder = content[data.draw(st.sampled_from(sorted(content)))]
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key]) or data.draw(st.integers(0, 4)) == 0:
            break
        holder = holder[key]
    holder[key] = odd
    reads_or_refuses(content)


def test_lai_et_als_own_json_is_told_which_files_to_use(tmp_path):
    line = {"Rec_Id": 1, "speaker": "Ada", "timestamp": "00:01", "utterance": "Hi.", "annotation": ["No Strategy"]}
    (tmp_path / "train.json").write_text(json.dumps([{"Game_ID": "Game1", "Dialogue": [line]}]))
    for path in (tmp_path / "train.json", tmp_path):
        with pytest.raises(duskfall.InputError, match=r"allrounds\.csv"):
            duskfall.import_games(path, tmp_path / "out")
