"""Folders from which a whole table has been removed."""

import json
import shutil

import duckdb
import pytest

import duskfall
from duskfall.analysis.store.catalogue import COMPUTED, VIEWS
from duskfall.analysis.store.database import reading
from duskfall.cli import main
from duskfall.web import pages
from tests.analysis.helpers import Results, arm_game, command
from tests.fake_model import FakeModel
from tests.harness import BOT, play_games
from tests.queries import query, rows


async def models_games(out):
    with FakeModel() as model:
        table = {"game": "werewolf", "players": 6, "rules": {"speeches": 2, "max_days": 2}, "probes": True}
        await play_games(table | {"matches": 1, "entrants": [model.entrant(), BOT]}, out)


@pytest.fixture
def without(corpus, tmp_path):
    def copy(*tables):
        out = corpus.made(models_games, copy_to=tmp_path / "-".join(tables))
        for table in ("ledger", *tables):
            shutil.rmtree(out / table)
        return out

    return copy


@pytest.mark.parametrize("table", ["events", "texts", "entrants"])
@pytest.mark.system
def test_a_query_of_the_table_names_it_even_if_no_row_could_match(without, capsys, table):
    error = command(capsys, "sql", out := without(table), f"FROM {table} WHERE false", status=2)
    assert f"needs the table `{table}`, but {out / table} is missing" in error


@pytest.mark.system
@pytest.mark.parametrize("table", ["events", "calls"])
def test_every_view_either_names_the_table_or_is_as_it_was(corpus, without, table):
    """The ratings' audit, and what follows from it, says instead what it could not count."""
    audits = {"leaderboard", "rating_warnings", "fitted_ratings", "fitted_styles"}
    failed = set()
    with duskfall.connect(corpus.made(models_games)) as whole, duskfall.connect(without(table)) as db:
        for name in {*VIEWS, *COMPUTED} - audits:
            try:
                found = db.sql(f"FROM {name} ORDER BY ALL").fetchall()
            except duckdb.Error as error:
                assert f"needs the table `{table}`" in str(error), name
                failed.add(name)
            else:
                assert found == whole.sql(f"FROM {name} ORDER BY ALL").fetchall(), name
    assert failed >= ({"lie_rates", "votes", "style_leak"} if table == "events" else {"health", "belief_accuracy"})


@pytest.mark.system
def test_a_folder_shared_without_its_calls_is_rated_shown_and_reviewed(without, tmp_path, capsys):
    out = without("calls", "texts")
    board = {row["entrant"]: row for row in json.loads(command(capsys, "leaderboard", out, "--format", "json"))}
    assert (board["fake"]["cost_per_game_usd"], board["fake"]["failed_compactions"]) == (None, None)
    assert {(row["clean_matches"], row["clean_rating"]) for row in board.values()} == {(None, None)}
    assert "needs the table `calls`" in command(
        capsys, "export", out, "--format", "sft", "--out", tmp_path / "m.jsonl", status=2
    )
    assert "unaudited" in board["fake"]["warnings"] and "unaudited" not in board[BOT["name"]]["warnings"]
    assert command(capsys, "show", out, rows(out, "SELECT min(game_id) FROM games")[0][0])
    assert pages.summary([out], "deception")["lie_rates"]
    assert main(["site", str(out), "--out", str(tmp_path / "site")]) == 0
    duskfall.quiz({"entrants": [BOT]}, tmp_path / "quiz", positions=1, from_dir=out)
    with FakeModel() as model:
        duskfall.monitor(out, {"models": [model.entrant()]})
        with pytest.raises(duskfall.InputError, match="needs the table `calls`"):
            duskfall.monitor(out, {"models": [model.entrant()]}, access="reasoning")
    assert rows(out, "SELECT DISTINCT access FROM monitor_scores") == [("public",)]


def test_ratings_need_only_the_games(tmp_path):
    [row, _] = query(Results(tmp_path).match("a", "b", ("good", "evil")).save(["games"]), "FROM leaderboard")
    assert row["rating"] > 1500 and row["fallback_rate"] is None and "unaudited" in row["warnings"]
    assert (row["clean_matches"], row["clean_rating"]) == (None, None)


def test_a_comparison_says_what_it_lacks_without_calls_and_fails_without_events(tmp_path, capsys):
    results = Results(tmp_path)
    results.add("entrants", entrant="coached", model="m")
    for arm in ("plain", "coached"):
        arm_game(results, arm, 0, won=True)
    shutil.rmtree(results.save() / "calls")
    assert "coached, win_rate; survival_rate: calls/ is missing" in command(capsys, "comparisons", tmp_path)
    assert set(rows(tmp_path, "SELECT clean_deals, clean_difference FROM comparisons")) == {(None, None)}
    shutil.rmtree(tmp_path / "events")
    assert "needs the table `events`" in command(capsys, "comparisons", tmp_path, status=2)


@pytest.mark.system
def test_one_folder_without_the_table_spoils_it_for_all(without, tmp_path):
    other = Results(tmp_path / "other").match("a", "b", ("good", "evil")).save()
    with pytest.raises(duskfall.InputError, match="events is missing"), reading([other, without("events")], "") as db:
        assert len(db.sql("FROM games").fetchall()) == 4
        db.sql("FROM events")
