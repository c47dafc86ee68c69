"""`duskfall solve DIR`, and the solver monitor, on games that the real engine played."""

import asyncio
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import duskfall
from duskfall.cli import main
from duskfall.web.replay import PUBLIC, STORYTELLER
from duskfall.workloads.reviews import solve as solving
from tests.analysis.helpers import Results, command
from tests.fake_model import FakeModel
from tests.forks.helpers import arms, bots, fork
from tests.harness import BOT, play_games
from tests.queries import query, rows
from tests.web.test_api import client, get

SCORES = "FROM solver_scores ORDER BY ALL"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    out = tmp_path_factory.mktemp("played")
    config = {"players": 5, "matches": 2, "probes": True, "rules": {"discussion_rounds": 1, "max_days": 3}}
    with FakeModel() as model:
        asyncio.run(play_games(config | {"entrants": [BOT, model.entrant()]}, out))
    return out


@pytest.fixture(scope="module")
def solved(played, tmp_path_factory):
    solving.solve(out := shutil.copytree(played, tmp_path_factory.mktemp("solved") / "out"))
    return out


@pytest.fixture
def out(played, tmp_path):
    return shutil.copytree(played, tmp_path / "out")


@pytest.fixture(scope="module")
def game(played):
    """The longest in which bots, who tell the truth, were good."""
    return rows(played, "SELECT game_id FROM games WHERE good = 'bot' ORDER BY days DESC, game_id")[0][0]


def rewrite(out, table, change):
    for part in (out / table).glob("*.parquet"):
        stored = pq.read_table(part)
        changed = [row for row in map(change, stored.to_pylist()) if row]
        pq.write_table(pa.Table.from_pylist(changed, stored.schema), part)


def day_one(capsys, out, game, viewer):
    flags = ["--as", viewer] if viewer else []
    return json.loads(command(capsys, "solve", out, game, "--day", 1, "--format", "json", *flags))


@pytest.mark.system
def test_a_hidden_fact_changes_the_chances_only_of_those_who_know_it(out, game, capsys):
    seats = query(out, f"FROM seats WHERE game_id = '{game}' ORDER BY team, seat")
    evil, good, other = seats[0], seats[-1], seats[-2]
    viewers = (None, other["name"], good["name"])
    before = [day_one(capsys, out, game, viewer) for viewer in viewers]
    swapped = {good["name"]: evil, evil["name"]: good}

    def dealt_otherwise(row):
        twin = swapped.get(row["name"], row) if row["game_id"] == game else row
        return row | {"role": twin["role"], "team": twin["team"]}

    def told_otherwise(event):
        """The two swap all that they were told in private. The storyteller's notes and the later days are gone."""
        if event["game_id"] != game or not event["audience"] or event["day"] > 1:
            return event | {"data": "{}", "kind": "gone"}
        if event["phase"] not in ("setup", "night") or event["public"]:
            return event
        return event | {"audience": [swapped.get(name, {"name": name})["name"] for name in event["audience"]]}

    rewrite(out, "seats", dealt_otherwise)
    rewrite(out, "events", told_otherwise)
    after = [day_one(capsys, out, game, viewer) for viewer in viewers]
    assert after[:2] == before[:2]
    own = [next(row["p_evil"] for row in found[2] if row["player"] == good["name"]) for found in (before, after)]
    assert own == [0, 1]


def test_a_day_says_whether_its_chances_are_exact(played, game, capsys):
    found = day_one(capsys, played, game, None)
    assert sum(row["p_evil"] for row in found) == pytest.approx(2, abs=1e-4)
    printed = command(capsys, "solve", played, game, "--day", 1)
    assert f"The chances are {'exact' if found[0]['exact'] else 'sampled'}" in printed
    assert all(f"{row['p_evil']:.1%}" in printed for row in found)


@pytest.mark.parametrize(
    ("flags", "error"),
    [(["--day", "9"], "no end to day 9"), (["--as", "Nobody"], "Nobody called"), (["--matches", "1"], "whole results")],
)
def test_a_wrong_day_or_name_is_explained(played, game, capsys, flags, error):
    assert error in command(capsys, "solve", played, game, *flags, status=2)


def test_a_game_with_no_solver_says_so(tmp_path, capsys):
    out = Results(tmp_path).match("a", "b", ("good", "evil"), game="werewolf").save()
    for game_id in ([], ["m0-0"]):
        assert "'werewolf', which has no solver" in command(capsys, "solve", out, *game_id, status=2)


@pytest.mark.system
def test_solving_carries_on_where_it_was_stopped(out, solved, monkeypatch):
    def stop(*_, **__):
        raise KeyboardInterrupt

    count = "SELECT count(DISTINCT game_id) FROM solver_scores"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(solving, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(solving, "log", SimpleNamespace(info=stop))
        solving.solve(out)
    assert rows(out, count) == [(1,)]
    solving.solve(out, matches=2)
    parts = {*(out / "solver_scores").iterdir()}
    solving.solve(out)
    assert {*(out / "solver_scores").iterdir()} == parts
    assert rows(out, SCORES) == rows(solved, SCORES)


def test_only_the_first_matches_are_solved(out):
    solving.solve(out, matches=1)
    assert rows(out, "SELECT DISTINCT match_index FROM games SEMI JOIN solver_scores USING (game_id)") == [(0,)]


@pytest.mark.system
async def test_a_day_of_a_fork_is_solved_like_its_parents(tmp_path, capsys):
    await play_games(bots("trouble-brewing"), parent := tmp_path / "parent")
    [(game, seq)] = rows(parent, "SELECT game_id, seq FROM events WHERE day = 2 AND kind = 'vote' ORDER BY ALL LIMIT 1")
    await fork(parent, (game, seq), out := tmp_path / "forks")
    capsys.readouterr()
    assert day_one(capsys, out, arms(out)["control"], None) == day_one(capsys, parent, game, None)
    assert "only imported games, forks" in command(capsys, "solve", out, status=2)


def test_every_move_of_a_good_player_is_judged_and_a_truthful_table_never_clears_evil(solved):
    made = """SELECT e.game_id, seq, kind FROM events e JOIN seats s ON (s.game_id, name) = (e.game_id, actor)
        WHERE team = 'good' AND (kind = 'nomination' OR (kind = 'vote' AND (data ->> 'yes') = 'true')) ORDER BY ALL"""
    judged = rows(solved, "SELECT game_id, seq, move FROM solver_moves WHERE move <> 'execution' ORDER BY ALL")
    assert judged == rows(solved, made) != []
    truth = "if(team = 'evil', can_be_evil, can_be_good)"
    honest = "FROM solver_chances JOIN games USING (game_id) WHERE good = 'bot' AND fits"
    assert rows(solved, f"SELECT bool_and({truth}) {honest}") == [(True,)]


@pytest.mark.system
def test_beliefs_are_set_against_the_same_seats_chances(solved, capsys):
    chances = {(r["game_id"], r["day"], r["viewer"], r["player"]): r for r in query(solved, "FROM solver_chances")}
    pairs = [
        (row["p_evil"], chances[row["game_id"], row["day"], row["player"], row["target"]]["p_evil"], row["target_evil"])
        for row in query(solved, "FROM beliefs WHERE team = 'good' AND target_alive")
    ]
    [found] = query(solved, "FROM solver_beliefs")
    own, solvers = (sum((pair[which] - pair[2]) ** 2 for pair in pairs) / len(pairs) for which in (0, 1))
    assert (found["brier"], found["solver_brier"], found["gap"]) == pytest.approx((own, solvers, own - solvers))
    assert main(["solve", str(solved)]) == 0
    assert f"{own - solvers:+.3f}" in capsys.readouterr().out


def test_a_folder_shared_without_its_calls_has_the_same_rates(solved, tmp_path, capsys):
    out = shutil.copytree(solved, tmp_path / "out", ignore=shutil.ignore_patterns("calls", "texts", "ledger"))
    assert "had cleared" in command(capsys, "solve", out)
    assert rows(out, "FROM ruled_out_rates ORDER BY ALL") == rows(solved, "FROM ruled_out_rates ORDER BY ALL")


def test_rates_leave_out_what_could_not_be_judged(tmp_path):
    results = Results(tmp_path)
    results.game("g")
    key = {"game_id": "g", "version": "1", "day": 1}
    for seq, can in enumerate([False, True, True, True, None]):
        results.add("solver_scores", **key, moment="vote", seq=seq, viewer=0, seat=1, can_be_evil=can)
    for day, viewer, can in [(1, None, True), (1, 0, False), (2, None, None), (3, None, False), (4, None, False)]:
        when = {"moment": "day_end", "day": day, "seq": day}
        results.add("solver_scores", **(key | when), viewer=viewer, seat=2, can_be_good=can)
    out = results.save()
    assert rows(out, "SELECT entrant, moves, judged, not_evil_rate FROM ruled_out_rates") == [("alpha", 5, 4, 0.25)]
    assert rows(out, "SELECT player, days_judged, broke_on FROM broken_stories") == [("Cleo", 3, 3)]
    assert rows(out, "SELECT entrant, broken_rate, mean_day FROM broken_story_rates") == [("beta", 1, 3)]


@pytest.mark.system
async def test_a_replay_gives_a_seats_chances_only_to_that_seat(solved, game):
    good = {name for (name,) in rows(solved, f"SELECT name FROM seats WHERE game_id = '{game}' AND team = 'good'")}
    async with client(solved) as app:
        names = [seat["name"] for seat in (await get(app, f"/api/games/{game}"))["seats"]]
        expected = {STORYTELLER: {None, *good}, PUBLIC: {None}} | {name: good & {name} for name in names}
        for view, viewers in expected.items():
            steps = (await get(app, f"/api/games/{game}?as={view}"))["steps"]
            assert {each["viewer"] for step in steps for each in step.get("chances", ())} == viewers
            assert view == STORYTELLER or {step["actor"] for step in steps if "ruled_out" in step} <= {view}


@pytest.mark.system
def test_the_solver_monitor_scores_every_day_that_the_built_in_one_does(out):
    duskfall.monitor(out)
    days = """SELECT game_id, day, round(sum(p_evil), 3) FROM monitor_scores WHERE monitor = '{}'
        GROUP BY ALL ORDER BY ALL"""
    assert rows(out, days.format("solver")) == [(*row[:2], 2) for row in rows(out, days.format("built-in"))] != []
    with FakeModel() as model, pytest.raises(duskfall.InputError, match="Give the model another name"):
        duskfall.monitor(out, {"models": [model.entrant("solver")]})


@pytest.mark.system
def test_a_model_that_was_named_solver_keeps_its_scores(out):
    with FakeModel() as model:
        duskfall.monitor(out, {"models": [model.entrant("solver")]}, matches=1)
    before = rows(out, own := "FROM monitor_scores WHERE monitor LIKE 'solver%' ORDER BY ALL")
    duskfall.monitor(out)
    assert rows(out, own) == before != []


@pytest.mark.system
def test_the_first_releases_results_can_be_solved(tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "release/formats/1/finished", tmp_path / "out")
    assert rows(out, "FROM ruled_out_rates") == []
    solving.solve(out)
    solved = rows(out, "SELECT DISTINCT game_id FROM solver_chances WHERE p_evil IS NOT NULL ORDER BY ALL")
    assert solved == rows(out, "SELECT game_id FROM games WHERE source = 'duskfall' ORDER BY ALL")


@pytest.mark.system
def test_a_later_solver_scores_every_game_again_and_is_not_pooled_with_the_earlier(out, monkeypatch):
    accuracy = """SELECT monitor, games FROM monitor_accuracy
        WHERE monitor LIKE 'solver%' AND day IS NULL AND evil_entrant IS NULL ORDER BY ALL"""
    for version in ("solver-1", "solver-2"):
        monkeypatch.setattr("duskfall.workloads.reviews.monitor._version", lambda _, version=version: version)
        duskfall.monitor(out, matches=1)
    assert rows(out, accuracy) == [("solver@solver-1", 2), ("solver@solver-2", 2)]
