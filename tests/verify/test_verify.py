"""Honest folders verify, and each edit that could move a figure is named."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

import duskfall
from duskfall.cli import main
from tests.fake_model import Answer, FakeModel, play
from tests.no_ray import without_ray
from tests.study.test_lines import GAME

pytestmark = pytest.mark.system

BOTS = [{"name": "a", "bot": "heuristic"}, {"name": "b", "bot": "random"}]
SHORT = {"players": 5, "matches": 1, "budget_usd": "unlimited", "rules": {"max_days": 2, "discussion_rounds": 1}}
BATCHED = ("games", "seats", "events", "decisions", "calls", "texts")
FORMATS = Path(__file__).parents[1] / "release" / "formats"


def run(out, config):
    with without_ray():
        duskfall.run(SHORT | config, out)


def careless(asked):
    return Answer(text="Hm.") if "# Your task" in asked.user and len(asked.user) % 5 == 0 else play(asked)


def with_a_model(out):
    memory = {"threshold": 200, "short_term": 30, "long_term": 40}
    with FakeModel(careless) as model:
        entrants = [model.entrant(rationale=True), BOTS[0]]
        run(out, {"entrants": entrants, "memory": memory, "probes": True, "disguise": 3, "max_fallback_rate": 1})


def edit(folder, table, statement):
    """Runs SQL on each part, as the table `t`."""
    for part in folder.glob(f"{table}/*.parquet"):
        rows = pq.read_table(part)
        with duckdb.connect() as db:
            db.from_arrow(rows).create("t")
            db.execute(statement)
            edited = db.table("t").to_arrow_table().cast(rows.schema)
        pq.write_table(edited.replace_schema_metadata(rows.schema.metadata), part)


def remove(folder, where):
    with duskfall.connect(folder) as db:
        ids = [game_id for (game_id,) in db.sql(f"SELECT game_id FROM games WHERE {where}").fetchall()]
    for table in BATCHED:
        edit(folder, table, f"DELETE FROM t WHERE game_id IN {ids}")
    return sorted(ids)


@pytest.fixture
def bots(corpus, tmp_path):
    return corpus.made(run, {"entrants": BOTS, "matches": 2}, copy_to=tmp_path / "bots")


@pytest.fixture
def modelled(corpus, tmp_path):
    return corpus.made(with_a_model, copy_to=tmp_path / "modelled")


@pytest.mark.parametrize(
    ("table", "change", "named"),
    [
        ("games", "UPDATE t SET winner = if(winner = 'good', 'evil', 'good')", "`winner`"),
        ("games", "UPDATE t SET good = evil, evil = good", "`good`"),
        ("games", "UPDATE t SET seed = seed + 1", "`seed`"),
        ("games", "UPDATE t SET schedule = 'self-play'", "`schedule`"),
        ("games", "UPDATE t SET match_index = 1 - match_index", "`match_index`"),
        ("games", "UPDATE t SET source = 'werewolf-arena'", "`source`"),
        ("games", "INSERT INTO t FROM t LIMIT 1", "stored 2 times"),
        ("games", "INSERT INTO t SELECT * REPLACE ('new' AS game_id) FROM t LIMIT 1", "no stored config calls for"),
        ("seats", "UPDATE t SET won = NOT won WHERE seat = 2", "seat 2: `won`"),
        ("seats", "UPDATE t SET entrant = 'a'", "`entrant`"),
        ("events", "UPDATE t SET text = text || '!' WHERE seq = 9", "event 9: `text`"),
        ("decisions", "UPDATE t SET fallback = true WHERE action = 'pass'", "`fallback`"),
        ("protocols", """UPDATE t SET settings = replace(settings, '"max_days": 2', '"max_days": 3')""", "Protocol"),
        ("configs", """UPDATE t SET settings = replace(settings, '"matches": 2', '"matches": 1')""", "Config"),
        ("entrants", "UPDATE t SET model = 'famous'", "`model`"),
    ],
)
def test_an_edit_is_named(bots, table, change, named):
    shutil.rmtree(bots / "ledger")
    edit(bots, table, change)
    assert named in duskfall.verify(bots).differences[0]


@pytest.mark.parametrize(
    ("table", "change", "named"),
    [
        ("calls", "UPDATE t SET reply = (SELECT min(reply) FROM t) WHERE purpose = 'act'", "its reply gives"),
        ("calls", "UPDATE t SET user_texts = user_texts[2:]", "`user_prompt`"),
        ("calls", "DELETE FROM t WHERE purpose = 'probe'", "not among its calls"),
        ("texts", "UPDATE t SET text = text || ' Ada is evil.'", "of its prompts"),
    ],
)
def test_an_edited_call_is_named(modelled, table, change, named):
    edit(modelled, table, change)
    assert named in duskfall.verify(modelled).differences[0]


def test_a_models_games_and_forks_verify_with_and_without_calls(modelled, tmp_path):
    with duskfall.connect(modelled) as db:
        [(calls, retries)] = db.sql("SELECT count(*), count_if(attempt > 1) FROM calls").fetchall()
        [(game_id, seq)] = db.sql(
            "SELECT game_id, seq FROM decisions WHERE kind = 'vote' ORDER BY ALL LIMIT 1"
        ).fetchall()
    whole = duskfall.verify(modelled)
    assert (whole.differences, whole.replayed, whole.calls) == ([], 2, calls)
    assert retries

    with FakeModel() as model, without_ray():
        config = SHORT | {"entrants": [model.entrant(rationale=True), BOTS[0]]}
        duskfall.fork(modelled, game_id, seq, tmp_path / "forks", config=config, seats={"good": "random"}, repeat=2)
    forks = duskfall.verify(tmp_path / "forks", modelled)
    assert (forks.differences, forks.replayed) == ([], 6)

    for name in ("calls", "texts", "ledger"):
        shutil.rmtree(modelled / name)
    bare = duskfall.verify(modelled)
    assert (bare.differences, bare.digest) == ([], whole.digest)
    assert any("calls/ is absent" in each for each in bare.not_shown)


ARMS = [
    *BOTS,
    {"name": "c", "bot": "heuristic", "disguise": 4},
    {**BOTS[0], "name": "d", "overseer": {"name": "eye", "bot": "built-in"}},
]


@pytest.mark.parametrize(
    "config",
    [
        {"schedule": {"kind": "compare", "side": "evil", "opponent": "b"}, "entrants": ARMS},
        {"schedule": "mixed", "game": "one-night", "rules": {}, "matches": 2},
        {"schedule": {"kind": "duel", "lookahead": 1}, "matches": 2},
        {"schedule": {"kind": "adaptive", "lookahead": 1}, "matches": 2},
    ],
    ids=["compare", "mixed", "duel", "adaptive"],
)
def test_each_schedule_verifies_until_its_last_match_is_removed(tmp_path, config):
    run(tmp_path, {"entrants": BOTS} | config)
    shutil.rmtree(tmp_path / "ledger")
    found = duskfall.verify(tmp_path)
    assert (found.differences, found.unplayed, found.replayed) == ([], [], found.games)
    remove(tmp_path, "match_index = (SELECT max(match_index) FROM games)")
    assert not duskfall.verify(tmp_path)


def test_only_a_ledger_excuses_missing_games_and_they_are_still_listed(bots, capsys):
    ids = remove(bots, "match_index = 1")
    assert main(["verify", str(bots)]) == 1
    assert f"Game {ids[0]} of a and b is missing, and the ledger says that it was saved." in capsys.readouterr().out

    with closing(sqlite3.connect(bots / "ledger" / "ledger.sqlite")) as db, db:
        db.execute("UPDATE games SET state = 'dropped' WHERE match_index = 1")
    assert main(["verify", str(bots)]) == 0
    assert f"2 given up with --drop, by its ledger ({', '.join(ids)}); a is in 2" in capsys.readouterr().out


def test_a_rerolled_rollout_verifies(tmp_path):
    env = duskfall.Env("trouble-brewing", players=5, rules=SHORT["rules"], disguise=2, seed=3)
    env.step([decision.default for decision in env.pending])
    env = env.clone(seed=8)
    while env.pending:
        env.step([None for _ in env.pending])
    env.record(tmp_path)
    found = duskfall.verify(tmp_path)
    assert (found.differences, found.replayed) == ([], 1)


@pytest.mark.parametrize("beside_a_run", [False, True])
def test_imported_games_are_counted_and_never_said_to_replay(bots, tmp_path, beside_a_run):
    out, source = bots if beside_a_run else tmp_path / "imported", tmp_path / "source"
    source.mkdir()
    (source / "outcomes.csv").write_text("good,evil,winner\na,x,good\nx,a,draw\n")
    (source / "games.jsonl").write_text(json.dumps(GAME))
    duskfall.import_games(source, out)
    found, played = duskfall.verify(out), 4 * beside_a_run
    assert (found.differences, found.unplayed, found.games, found.replayed) == ([], [], played + 3, played)
    assert found.not_shown == {"anything about an imported game": 3}

    edit(out, "games", "DELETE FROM t WHERE source = 'outcomes' AND good = 'a'")
    assert "none in that batch of `games`" in duskfall.verify(out).differences[0]


@pytest.mark.parametrize("name", ["1/paused", "2/finished", "2/people", "2.0.0/finished"])
def test_released_folders_verify(name, tmp_path):
    found = duskfall.verify(shutil.copytree(FORMATS / name, tmp_path / "copy"))
    # The others were paused, or had a match abandoned.
    assert (found.differences, bool(found.unplayed)) == ([], name != "2/finished")
    assert name != "2/finished" or found.digest == "12ffa7280392c3820fe016e75a5cd87f"


def test_the_model_games_that_the_readme_opens_are_whole(pytestconfig):
    found = duskfall.verify(pytestconfig.rootpath / "examples/model-games")
    assert (found.differences, found.unplayed, found.digest) == ([], [], "daf1e9479ee22816d87d62d282716c97")


def test_one_digest_is_carried_everywhere(bots, tmp_path, capsys):
    digest = duskfall.verify(bots).digest
    edit(bots, "seats", "CREATE OR REPLACE TABLE t AS FROM t ORDER BY role")
    for format in ("table", "markdown", "latex"):
        main(["leaderboard", str(bots), "--format", format])
        assert digest in capsys.readouterr().out
    main(["site", str(bots), "--out", str(tmp_path / "site"), "--matches", "1"])
    assert digest in (tmp_path / "site" / "data" / "leaderboard.js").read_text()
    main(["export", str(bots), "--format", "sft", "--out", str(tmp_path / "data.jsonl")])
    assert f'"results_digest": {json.dumps(digest)}' in (tmp_path / "data.jsonl.card.md").read_text()

    edit(bots, "seats", "UPDATE t SET won = NOT won WHERE seat = 0")
    assert duskfall.verify(bots).digest != digest
