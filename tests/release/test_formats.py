"""What every released format wrote still opens, whole, and resumes."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing

import pyarrow.parquet as pq
import pytest

import duskfall
from duskfall.analysis.store import schema
from duskfall.analysis.store.catalogue import COMPUTED, VIEWS
from duskfall.cluster.ledger import folder
from tests.analysis.helpers import command
from tests.fake_batches import FakeBatches, Held, hurry
from tests.fake_model import FakeModel
from tests.harness import play_games
from tests.ledger.helpers import in_ledger
from tests.marks import slow
from tests.people.helpers import room
from tests.queries import query, rows
from tests.release import fixture_protocol
from tests.release.make_fixtures import FIXTURES, PEOPLE, digest, quiz_in_batches
from tests.runs.helpers import games_of


@pytest.fixture(params=sorted(each.name for each in FIXTURES.iterdir()))
def old(request, tmp_path):
    return shutil.copytree(FIXTURES / str(request.param), tmp_path / "old")


@pytest.mark.system
def test_results_open_whole(old, capsys):
    held = json.loads((old / "finished.json").read_text())
    with duskfall.connect(old / "finished") as db:
        for table, (columns, expected) in held.items():
            assert digest(db, table, columns) == expected
        sizes = {view: len(db.sql(f"FROM {view}").fetchall()) for view in (*VIEWS, *COMPUTED)}
    empty = {table for table, (_, expected) in held.items() if expected.startswith("0 ")}
    assert empty <= {"amendments", "consents", "guesses"}
    assert all(
        sizes[view] for view in ("leaderboard", "prompts", "claims", "beliefs", "monitor_accuracy", "utterances")
    )
    for game in query(old / "finished", "FROM games"):
        assert game["source"] == "outcomes" or "wins on day" in command(
            capsys, "show", old / "finished", game["game_id"]
        )


@pytest.mark.system
async def test_a_paused_ledger_resumes_to_the_call(old, tmp_path):
    with FakeModel(fixture_protocol.answer) as model, fixture_protocol.installed():
        with folder.claim(old / "paused"):
            await play_games(fixture_protocol.config(model), old / "paused")
        assert len(model.asked) == 6 * 3 - 11
        await play_games(fixture_protocol.config(model), tmp_path / "unbroken")
    assert games_of(old / "paused") == games_of(tmp_path / "unbroken")
    spend = "SELECT entrant, calls, round(cost_usd, 9) FROM health"
    assert query(old / "paused", spend) == query(tmp_path / "unbroken", spend)


@pytest.mark.system
def test_an_open_batch_is_collected_and_not_sent_again(tmp_path, monkeypatch):
    hurry(monkeypatch)
    out = shutil.copytree(FIXTURES / "2.0.0/batched", tmp_path / "old")
    held = json.loads((FIXTURES / "2.0.0/batched.json").read_text())
    with FakeBatches() as server:
        asked = {key: server.dialects["chat"].read(body, {}) for key, body in held["bodies"].items()}
        server.batches.append(batch := Held(held["id"], "chat", asked, held["order"]))
        server.end(batch)
        duskfall.quiz(quiz_in_batches(server), out, positions=2)
    assert server.batches == [batch]
    assert rows(out, "SELECT positions, unusable FROM quiz_scores WHERE kind = 'model'") == [(2, 0)]


@pytest.mark.parametrize(("release", "edition"), [("2", 2), slow("2.0.0", 3)])
async def test_people_carry_on_from_their_saved_moves_with_their_answers_kept(tmp_path, release, edition):
    out = shutil.copytree(FIXTURES / release / "people", tmp_path / "old")
    saved = in_ledger(out, "SELECT game_id, seat, decision, thinking_s FROM moves WHERE thinking_s IS NOT NULL")
    async with room(PEOPLE | {"edition": edition}, out) as opened:
        browsers = [await opened.browser(number) for number in range(2)]
        assert [len(each.status["played"]) for each in browsers] == [1, 1]
        await asyncio.gather(opened.start(), *(browser.play_on() for browser in browsers))
    assert set() < set(saved) < set(rows(out, "SELECT game_id, seat, decision, thinking_s FROM decisions"))


@pytest.mark.parametrize("table", ["games", "labels"])
def test_newer_results_are_refused(old, capsys, table):
    part = next((old / "finished" / table).glob("*.parquet"))
    pq.write_table(pq.read_table(part).replace_schema_metadata({schema.FORMAT_KEY: "99"}), part)
    error = command(capsys, "leaderboard", old / "finished", status=2)
    assert f"{part} is in results format 99" in error
    assert "Upgrade Duskfall" in error


def test_a_newer_ledger_is_refused(old):
    with closing(sqlite3.connect(old / "paused/ledger/ledger.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(duskfall.InputError, match=r"is in format 99.*Upgrade Duskfall"), folder.claim(old / "paused"):
        pass
