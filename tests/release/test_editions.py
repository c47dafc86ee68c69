"""A released edition plays as it did on the day of its release, and its paid runs carry on."""

import json
import shutil
from unittest.mock import patch

import pytest

import duskfall
from duskfall.actors.models import caching
from duskfall.actors.prompting.tokens import load_vocabulary
from duskfall.cli import main
from duskfall.cluster.ledger.live import reading_live
from duskfall.config.tournament import load_config
from duskfall.engine import stable_hash
from duskfall.engine.editions import EDITIONS
from duskfall.engine.werewolf import Werewolf
from duskfall.errors import InputError
from tests.fake_model import FakeModel
from tests.harness import play_games
from tests.ledger.helpers import in_ledger
from tests.marks import slow
from tests.queries import rows
from tests.release import edition_cases as cases
from tests.runs.helpers import BOTS, games_of, write_config

_CALLS = """
    SELECT game_id, seat, decision, purpose, step, attempt, hash(system_texts, user_texts), outcome, answer,
        if(outcome = 'cut_off', 0, cost_usd)
    FROM calls WHERE purpose <> 'check' ORDER BY ALL"""
"""A request's hash takes in its cache key, and the release's stand-in billed one token for a reply that it cut off."""


def every(by_edition, quick_every):
    """Each edition's cases, of which only every so many are in the quick suite."""
    found = [(edition, case) for edition, own in by_edition.items() for case in own]
    return [each if place % quick_every == 0 else slow(*each) for place, each in enumerate(found)]


def golden(edition, name):
    return json.loads((cases.EDITIONS / str(edition) / f"{name}.json").read_text())


def test_every_edition_is_frozen_but_the_next_releases():
    assert sorted(int(folder.name) for folder in cases.EDITIONS.iterdir()) == [*cases.RETIRED_RUNS, *cases.RUNS]
    assert [*EDITIONS][: len(cases.RUNS)] == [*cases.RUNS]
    assert len(EDITIONS) - len(cases.RUNS) <= (
        "## Unreleased" in (cases.EDITIONS.parents[2] / "CHANGELOG.md").read_text()
    )


@pytest.mark.parametrize(("edition", "case"), every(cases.REQUESTS, 28))
async def test_every_request_has_the_bytes_that_the_release_sent(edition, case, tmp_path, monkeypatch):
    def released_key(entrant, request, key=caching.cache_key):
        """The value of a cache key is no part of an edition. This is the one that 1.1.0 sent."""
        return dict.fromkeys(key(entrant, request), f"{stable_hash(*request.system):x}")

    if edition == 2:
        monkeypatch.setattr(caching, "cache_key", released_key)
    with FakeModel(cases.answer) as model:
        await play_games(cases.request_config(model, case, edition), tmp_path, vocabulary=load_vocabulary("gpt2"))
    assert cases.request_digests(model) == golden(edition, "requests")[case].split()


@pytest.mark.system
@pytest.mark.parametrize(("edition", "table"), every(cases.BOT_TABLES, 8), ids=str)
async def test_protocol_ids_event_data_and_bots_moves_are_those_of_the_release(edition, table, tmp_path):
    await play_games(cases.bot_config(*table, edition), tmp_path)
    assert cases.play_digests(tmp_path) == golden(edition, "bots")["{}-{}".format(*table)]


@pytest.mark.system
@pytest.mark.parametrize(("edition", "run"), every(cases.RUNS, 1))
def test_a_paused_run_resumes_without_repeating_a_call_and_then_takes_a_newcomer(edition, run, tmp_path):
    frozen = cases.EDITIONS / str(edition) / run
    out, finished = shutil.copytree(frozen / "paused", tmp_path / "out"), frozen / "finished"
    with reading_live([out], "calls", empty_ok=True) as (db, _):
        [(recorded,)] = db.sql("SELECT count(*) FROM calls WHERE purpose <> 'check'").fetchall()
    with FakeModel(cases.answer) as model:
        config = cases.run_config(model, run, edition)
        del config["edition"]
        assert main(["run", str(write_config(tmp_path, **config)), "--out", str(out)]) == 0
        assert games_of(out) == games_of(finished)
        assert rows(out, _CALLS) == rows(finished, _CALLS)
        trials = in_ledger(out, "SELECT 1 FROM calls WHERE purpose = 'check' AND row ->> 'host' = ?", model.host)
        assert len(model.asked) - len(trials) == len(rows(finished, _CALLS)) - recorded > 0

        config["entrants"].append(model.entrant("newcomer"))
        assert main(["run", str(write_config(tmp_path, **config)), "--out", str(out)]) == 0
    assert_all_are_scored_together(out, finished)


@pytest.mark.system
@pytest.mark.parametrize(("edition", "run"), every(cases.RUNS, 5))
async def test_a_finished_run_plays_only_its_newcomer(edition, run, tmp_path):
    finished = cases.EDITIONS / str(edition) / run / "finished"
    out = shutil.copytree(finished, tmp_path / "out")
    with FakeModel(cases.answer) as model:
        config = cases.run_config(model, run, edition)
        config["entrants"].append({"name": "newcomer", "bot": "naive"})
        await play_games(config, out)
    assert set(rows(finished, _CALLS)) <= set(rows(out, _CALLS))
    assert_all_are_scored_together(out, finished)


@pytest.mark.system
async def test_calls_that_were_recorded_under_the_old_default_cap_answer_a_file_that_sets_none(tmp_path):
    out = shutil.copytree(cases.EDITIONS / "2/werewolf-legal/paused", tmp_path / "out")
    paid = "SELECT game_id, seat, decision, purpose, step, attempt, cost_usd FROM calls WHERE purpose <> 'check'"
    with reading_live([out], "calls", empty_ok=True) as (db, _):
        recorded = db.sql(paid).fetchall()
    with FakeModel() as model:
        config = cases.run_config(model, "werewolf-legal")
        for entrant in config["entrants"]:
            entrant.pop("max_output_tokens", None)
        await play_games(config, out)
    calls = rows(out, paid)
    assert set(recorded) <= set(calls) and len(model.asked) == len(calls) - len(recorded) > 0
    assert {asked.output_cap for asked in model.asked} == {32_000}


def assert_all_are_scored_together(out, finished):
    """An overseer is part of a protocol, so the newcomer shares only the bot's."""
    protocols = dict(rows(finished, "SELECT entrant, protocol FROM seats JOIN games USING (game_id)"))
    protocol = protocols["bot"]
    names = ("bot", "json", "newcomer", "tools")
    if rows(finished, "FROM games WHERE schedule = 'self-play'"):
        played = rows(out, "SELECT protocol, entrant, games FROM self_play ORDER BY entrant")
        assert played == [(protocols.get(name, protocol), name, 1) for name in names]
    else:
        board = rows(out, "SELECT protocol, component, entrant, matches FROM leaderboard ORDER BY entrant")
        assert board == [(protocol, 1, name, 3) for name in names]


@pytest.fixture
def edition_9(monkeypatch):
    monkeypatch.setitem(EDITIONS, 9, {"tool_list": "legal"})
    monkeypatch.setattr(Werewolf, "editions", {**Werewolf.editions, 9: {"speeches": 3, "polls": True}})


def test_an_edition_fills_in_only_what_a_file_leaves_out(edition_9):
    file = {"game": "werewolf", "entrants": BOTS, "rules": {"polls": False}}
    old, new = load_config(file | {"edition": 2}), load_config(file)
    assert (old.edition, old.tool_list, old.rules.speeches) == (2, "fixed", 8)
    assert (new.edition, new.tool_list, new.rules.speeches, new.rules.polls) == (9, "legal", 3, False)
    assert load_config(file | {"tool_list": "fixed"}).tool_list == "fixed"


@pytest.mark.system
def test_a_file_with_no_edition_plays_that_of_its_folder(edition_9, tmp_path):
    finished = cases.EDITIONS / "2/werewolf-legal/finished"
    out = shutil.copytree(finished, tmp_path / "out")
    with FakeModel(cases.answer) as model:
        config = cases.run_config(model, "werewolf-legal")
        no_prompts = patch("duskfall.actors.prompting.templates.fingerprint", return_value="9")
        with no_prompts, pytest.raises(InputError, match=r"Set `edition: 2`"):
            duskfall.run(config | {"edition": 9}, out)
        del config["edition"]
        duskfall.run(config, out)
    assert not model.asked
    assert games_of(out) == games_of(finished)


def test_an_unknown_edition_is_refused_with_those_that_exist():
    with pytest.raises(InputError, match=r"edition: trouble-brewing has no such edition. Use 2 or 3"):
        load_config({"edition": 99, "entrants": BOTS})
