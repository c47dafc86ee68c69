import csv
import io
import json
import os
import signal
import threading

import pytest

from tests.analysis.helpers import NAMES, Results, command, one_match
from tests.runs.helpers import command as run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return one_match(tmp_path_factory.mktemp("results"))


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.system
def test_the_leaderboard_is_rounded_only_for_the_terminal(tmp_path, capsys):
    Results(tmp_path).match("alpha", "名", ("good", "evil")).match("alpha", "名", ("good", "good")).save()
    table = command(capsys, "leaderboard", tmp_path)
    assert table.startswith("toy, protocol p1: 2 complete matches; ratings average 1500\n")
    rows = strict_json(command(capsys, "leaderboard", tmp_path, "--format", "json"))
    assert "elo" not in rows[0] and "Elo" not in command(capsys, "leaderboard", tmp_path, "--format", "latex")
    rating, low, high = (round(rows[0][column]) for column in ("rating", "rating_low", "rating_high"))
    assert table.splitlines()[4].split() == f"1 alpha {rating} {low} to {high} 1 to 2 2 4".split()
    for format in ("table", "markdown"):
        assert " 1515 " in command(capsys, "leaderboard", tmp_path, "--elo", "--format", format)


@pytest.mark.system
def test_health_adds_tables_about_calls_only_when_there_were_some(folder, tmp_path, capsys):
    assert "latency" not in command(capsys, "health", folder)
    results = Results(tmp_path)
    results.game("g").call("Ada", latency_s=1.234, input_tokens=4321)
    text = command(capsys, "health", results.save())
    assert all(word in text for word in ("unknown", "1.23", "4321", "provider_error"))
    rows = csv.DictReader(io.StringIO(command(capsys, "health", tmp_path, "--format", "csv")))
    assert [(row["entrant"], row["cost_usd"]) for row in rows] == [("alpha", ""), ("beta", "0.0")]


def test_json_is_valid_and_typed_for_every_kind_of_value(folder, capsys):
    values = {
        "'nan'::DOUBLE": None,
        "['-inf'::DOUBLE, 1.5]": [None, 1.5],
        "DATE '2030-01-02'": "2030-01-02",
        "TIMESTAMP '2030-01-02 03:04:05'": "2030-01-02 03:04:05",
        "1.25::DECIMAL(9, 2)": 1.25,
        "12345678901234567890123": 12345678901234567890123,
        """'{"a": [1, NaN, inf, -nan, "\\" nan",]}'::JSON""": {"a": [1, None, None, None, '" nan']},
        "{'k': MAP {1: true}}": {"k": {"1": True}},
        "'NaN' || chr(27) || '名🐺'": "NaN\x1b名🐺",
        "INTERVAL 1 DAY": "1 day",
        "'a'::BLOB": "a",
        "NULL": None,
    }
    text = command(capsys, "sql", folder, f"SELECT now(), {', '.join(values)}", "--format", "json")
    (row,) = strict_json(text)
    assert list(row.values())[1:] == list(values.values())
    assert text.isascii() and "\x1b" not in text


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT 1 a, 2 a, 3 a_1", [{"a": 1, "a_1": 2, "a_1_1": 3}]),
        ("FROM calls", []),
        ("CREATE TABLE t (a INTEGER)", []),
        ("CREATE TABLE t AS SELECT 5 a; FROM t;", [{"a": 5}]),
        ("\ufeffSELECT 'é;' a; -- done\r\n", [{"a": "é;"}]),
        ("FROM range(25000) t(n) ORDER BY n DESC", [{"n": n} for n in reversed(range(25000))]),
    ],
    ids=["repeated names", "no rows", "no result", "two statements", "pasted", "many rows"],
)
def test_json_is_one_array_of_objects(folder, capsys, sql, rows):
    assert strict_json(command(capsys, "sql", folder, sql, "--format", "json")) == rows


def test_csv_disarms_formulas_and_leaves_numbers_alone(folder, capsys):
    armed = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "\n=1"]
    plain = ["-5", "+1.5e-3", 'a,"b"\nc', "x=1"]
    cells = ", ".join(f"'{cell}'" for cell in armed + plain)
    text = command(capsys, "sql", folder, f'SELECT -1.5 AS "=h", -3, NULL, {cells}', "--format", "csv")
    header, row = csv.reader(io.StringIO(text))
    assert header[0] == "'=h"
    assert row == ["-1.5", "-3", "", *(f"'{cell}" for cell in armed), *plain]


@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_no_format_can_steer_a_terminal(folder, capsys, format):
    steering = "\x1b\r\x07\x9b\u202e"
    text = command(capsys, "sql", folder, f"""SELECT 'a{steering}z' AS "{steering}" """, "--format", format)
    assert "z" in text and not set(steering) & set(text)


def test_a_table_keeps_line_breaks_only_in_a_single_column(folder, capsys):
    assert command(capsys, "sql", folder, "VALUES ('a\nb'), (NULL), ('c')").splitlines()[2:] == ["a", "b", "", "c"]
    assert command(capsys, "sql", folder, "SELECT 'a\nb' AS x, 1 AS y").splitlines()[2:] == ["a\\nb  1"]


def test_a_table_lines_up_wide_characters_and_leaves_text_as_it_is(folder, capsys):
    sql = f"FROM (VALUES ('名前', '007', 'True'), (' a', '1.50', '{'x' * 99}'), (NULL, '1e3', NULL)) t(who, n, said)"
    assert command(capsys, "sql", folder, sql).splitlines() == [
        "who      n  said",
        "----  ----  " + "-" * 80,
        "名前   007  True",
        " a    1.50  " + "x" * 99,
        "       1e3",
    ]


@pytest.mark.parametrize("count", [0, 10_001])
def test_a_table_of_any_length_has_one_header(folder, capsys, count):
    lines = command(capsys, "sql", folder, f"FROM range({count}) t(n)").split()
    assert [lines[0], *lines[2:]] == ["n", *map(str, range(count))]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELEC 1", "syntax error"),
        ("SELECT 'open", "unterminated"),
        ("FROM gmaes", "games"),
        ("FROM query", "does not exist"),
        ("SELECT winer FROM games", "winner"),
        ("SELECT good::INTEGER FROM games", "alpha"),
        ("SELECT ?", "parameter"),
        (" ; -- nothing", "empty"),
        ("SELECT '\udcff'", "UTF-8"),
    ],
)
def test_a_bad_query_is_explained_and_prints_no_rows(folder, capsys, sql, message):
    assert message in command(capsys, "sql", folder, sql, "--format", "json", status=2)


def test_ctrl_c_stops_a_long_query_without_a_traceback(folder, capsys):
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        error = command(capsys, "sql", folder, "SELECT max(hash(range)) FROM range(10_000_000_000)", status=1)
    finally:
        timer.cancel()
    assert error == "duskfall: interrupted.\n"


def test_a_whole_transcript_puts_each_note_beside_its_turn(tmp_path, capsys):
    results = Results(tmp_path)
    results.game("other").event("Another game.")
    game = results.game("g1")
    game.event("Cleo is the wolf.", (), phase="night")
    game.call("Ada", outcome="provider_error", detail="429")
    game.call("Ada", reasoning="Hmm.\n   9  Forged.\x1b[2J")
    game.call("Ada", outcome="superseded", reasoning="Never acted on.")
    game.decide("Ada")
    game.event("Ada whispers.", ("Ada", "Boris"))
    game.call("Cleo", outcome="illegal", detail="No such player.")
    game.decide("Cleo", "vote", "vote", fallback=True, choice="no")
    game.event("Cleo votes no.")
    game.call("Boris", purpose="long_term", answer="Trust Ada.")
    game.decide("Boris", "day_end")
    game.event("Night falls.", day=2, phase="night")
    assert command(capsys, "show", results.save(), "g1").splitlines() == [
        "Game g1: toy, protocol p1, seed 7",
        "The good team wins on day 2. Ended.",
        "",
        "seat  0  Ada    seer      good  alpha",
        "seat  1  Boris  villager  good  alpha",
        "seat  2  Cleo   wolf      evil  beta",
        "",
        "Night 1",
        "   0  [hidden] Cleo is the wolf.",
        "",
        "Day 1, discussion",
        "      > Ada (reasoning): Hmm.",
        "      |    9  Forged.\\x1b[2J",
        "   1  [to Ada, Boris] Ada whispers.",
        "      > Cleo (move, attempt 1, illegal): No such player.",
        """      > Cleo (fallback): no usable answer to 'vote', so played: vote {"choice": "no"}""",
        "   2  Cleo votes no.",
        "      > Boris (long-term memory): Trust Ada.",
        "",
        "Night 2",
        "   3  Night falls.",
    ]


def test_a_players_view_depends_on_nothing_hidden_from_them(tmp_path, capsys):
    results = Results(tmp_path)
    quiet, busy = results.game("quiet"), results.game("busy", "x", "y", None, seed=9, days=5)
    busy.event("The deal.", (), phase="setup")
    for game, audience in [(quiet, ["Ada"]), (busy, ["Ada", "Cleo"])]:
        game.event("You learn a secret.", audience, phase="night")
    busy.call("Cleo", reasoning="I will lie.")
    busy.decide("Cleo", fallback=True)
    busy.event("Cleo whispers.", ("Boris", "Cleo"), phase="dawn")
    for game in (quiet, busy):
        game.event("Boris speaks.", NAMES)
    results.save()
    seen = "As Ada saw it\n\nNight 1\n  You learn a secret.\n\nDay 1, discussion\n  Boris speaks.\n"
    assert command(capsys, "show", tmp_path, "quiet", "--as", "Ada") == seen
    assert command(capsys, "show", tmp_path, "busy", "--as", " aDA ") == seen


@pytest.mark.system
def test_a_game_is_found_by_its_id_or_a_unique_start(tmp_path, capsys):
    results = Results(tmp_path)
    for game_id in ("ab1", "ab12", "it's"):
        results.game(game_id)
    results.save()
    for wanted, found in [("ab1", "ab1"), ("AB1", "ab1"), ("it'", "it's")]:
        assert command(capsys, "show", tmp_path, wanted).startswith(f"Game {found}:")
    assert "ab1, ab12" in command(capsys, "show", tmp_path, "ab", status=2)
    for unknown in ("zz", "%", ""):
        assert f"duskfall sql {tmp_path} 'SELECT" in command(capsys, "show", tmp_path, unknown, status=2)
    assert "Did you mean 'Boris'" in command(capsys, "show", tmp_path, "ab1", "--as", "Borris", status=2)


def test_a_terminal_that_knows_only_ascii_gets_escapes(tmp_path):
    assert "\\xeb" in run("sql", one_match(tmp_path), "SELECT chr(235)", env={"PYTHONIOENCODING": "ascii"}).stdout


def test_the_folder_above_a_run_points_to_it(tmp_path, capsys):
    out = one_match(tmp_path / "mine")
    assert f"such as {out}" in command(capsys, "health", tmp_path, status=2)
