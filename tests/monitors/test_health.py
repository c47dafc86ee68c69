"""`duskfall health` beside a run, and the limit on fallbacks."""

import asyncio
import json
from contextlib import ExitStack

import pytest
from aiohttp import web

import duskfall
from duskfall.cli import main
from duskfall.cluster.ledger.last_run import pulse
from duskfall.cluster.ledger.live import standing
from duskfall.cluster.ledger.location import ledger_path
from duskfall.errors import Paused
from duskfall.web.pages import statements
from tests.actors.helpers import table
from tests.analysis.helpers import Results, command
from tests.fake_model import Answer, FakeModel, play
from tests.harness import Rig, play_games
from tests.queries import query, rows
from tests.web.helpers import HOSTILE, troubled_run

PRICED = {"price": {"input": 1, "output": 1}}


@pytest.mark.system
async def test_health_counts_games_in_play_and_flags_one_that_hangs(tmp_path, capsys):
    hung, free = asyncio.Event(), False

    async def answer(asked):
        if len(model.asked) == 6:
            loop.call_soon_threadsafe(hung.set)
            while not free:
                await asyncio.sleep(0.02)
        return play(asked)

    loop = asyncio.get_running_loop()
    with FakeModel(answer) as model:
        async with Rig(table(model, entrant=PRICED, concurrency=1), tmp_path) as rig:
            (beating := ExitStack()).enter_context(pulse(ledger_path(tmp_path)))
            playing = asyncio.create_task(rig.play())
            await hung.wait()
            try:
                assert "stalled" not in command(capsys, "health", tmp_path)
                printed = command(capsys, "health", tmp_path, "--stall", "0")
                live = json.loads(command(capsys, "health", tmp_path, "--format", "json"))
            finally:
                free = True
                await playing
            unsaved = json.loads(command(capsys, "health", tmp_path, "--format", "json"))
            beating.close()
    assert printed.startswith("Running: 0 of 2 games done, 1 in play;")
    assert f"Game {rig.specs[0].game_id} (" in printed.partition("Alerts")[2]
    assert sum(row["calls"] for row in live) == sum(row["decisions"] for row in live) == 5
    saved = json.loads(command(capsys, "health", tmp_path, "--format", "json"))
    assert unsaved == [pytest.approx(row) for row in saved]
    assert command(capsys, "health", tmp_path, "--stall", "0").startswith("Finished: 2 of 2 games done;")


async def test_a_game_that_an_earlier_run_began_is_not_yet_in_play(tmp_path, capsys):
    with FakeModel() as model:
        async with Rig(table(model), tmp_path) as rig:
            await rig.ledger.start_game(rig.specs[0].game_id)
            assert "1 part-played" in command(capsys, "health", tmp_path)
            with pulse(ledger_path(tmp_path)):
                printed = command(capsys, "health", tmp_path, "--stall", "0")
    assert printed.startswith("Running: 0 of 2 games done; $")
    assert "stalled" not in printed


@pytest.mark.system
async def test_totals_agree_by_entrant_provider_and_action(tmp_path):
    def answer(asked):
        if len(model.asked) % 11 == 0:
            return web.Response(status=500, headers={"retry-after": "0"})
        return Answer(text="Hmm.") if "vote" in asked.tools else play(asked)

    rules = {"discussion_rounds": 1, "max_days": 2}
    settings = {"memory": {"long_term": 10}, "tool_list": "legal", "max_fallback_rate": 1}
    with FakeModel(answer, http=True) as model:
        await play_games(table(model, entrant=PRICED, rules=rules, **settings), tmp_path)
    totals = query(tmp_path, "FROM call_totals")
    [provider] = [row for row in totals if row["entrant"] is None]
    [seen] = query(tmp_path, "SELECT count(*) FILTER (fallback) AS fell FROM decisions")
    [(notes,)] = rows(tmp_path, "SELECT count(*) FROM calls WHERE purpose LIKE '%_term' AND outcome = 'ok'")
    assert (provider["calls"], provider["provider_error"]) == (len(model.asked), len(model.asked) // 11)
    assert (provider["fallbacks"], provider["retries"]) == (seen["fell"], 2 * seen["fell"]) != (0, 0)
    assert provider["compactions"] == notes > 0
    actions = [row for row in totals if row["action"]]
    assert sum(row["input_tokens"] for row in actions) == provider["input_tokens"]
    assert sum(row["fallbacks"] for row in actions if row["action"] == "none") == seen["fell"]


@pytest.mark.system
@pytest.mark.parametrize(
    ("before", "lately", "rising"), [(50, 3, True), (3, 3, False), (3, 50, False), (50, 25, False)]
)
def test_errors_are_flagged_only_when_they_rise(tmp_path, capsys, before, lately, rising):
    results = Results(tmp_path)
    game = results.game("g")
    for number in range(400):
        game.call("Ada", outcome="ok" if number % (before if number < 300 else lately) else "provider_error")
    assert ("Errors are rising for alpha: 34%" in command(capsys, "health", results.save())) == rising
    assert [row["rising"] for row in query(tmp_path, "FROM error_trends")] == [rising]


@pytest.mark.system
async def test_too_many_fallbacks_pause_a_run_that_can_then_go_on(tmp_path):
    def fails_in_two_ways(asked):
        return Answer(stop="length") if "attempt 2 of 3" in asked.user else Answer(text="Hmm.")

    with FakeModel(lambda asked: (fails_in_two_ways if asked.body["model"] == "one" else play)(asked)) as model:
        config = table(model, matches=3, concurrency=1)
        with pytest.raises(Paused, match="'one' gave no usable answer to 6 of its last 6 decisions"):
            await play_games(config | {"max_fallback_rate": 0.05}, tmp_path)
        await play_games(config | {"max_fallback_rate": 1}, tmp_path)
    assert sum(row["calls"] for row in query(tmp_path, "FROM health")) == len(model.asked)


async def test_a_model_within_the_limit_is_never_paused(tmp_path):
    with FakeModel(lambda asked: play(asked) if "attempt 3 of 3" in asked.user else Answer(text="Hmm.")) as model:
        await play_games(table(model, max_fallback_rate=0), tmp_path)
    assert len(query(tmp_path, "FROM games")) == 2


def test_a_run_is_running_from_its_first_trial_call(tmp_path):
    def answer(asked):
        seen.append(standing(tmp_path))
        return web.json_response({"error": {"message": "Incorrect API key"}}, status=401)

    seen = []
    with FakeModel(answer, http=True) as model, pytest.raises(duskfall.InputError):
        duskfall.run(table(model, entrant=PRICED), tmp_path)
    assert {(run.running, run.spent_usd) for run in seen} == {(True, 0)}
    stopped = standing(tmp_path)
    assert (stopped.running, stopped.state) == (False, "stopped")
    assert "401" in stopped.reason and "run the same command" in stopped.advice


def test_a_dashboards_address_is_refused_before_anything_is_paid(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "http://127.0.0.1:1")
    with FakeModel() as model, pytest.raises(duskfall.InputError, match="RAY_ADDRESS is http"):
        duskfall.run(table(model), tmp_path / "out")
    assert (model.asked, list(tmp_path.iterdir())) == ([], [])


@pytest.mark.system
def test_health_shows_damage_that_is_still_in_the_ledger(tmp_path, capsys):
    entrant = troubled_run(out := tmp_path / "out")
    printed = command(capsys, "health", out)
    run = standing(out)
    assert (run.scheduled, run.dropped, run.set_aside) == (6 + 1, 2, [("stuck", "a", "b", HOSTILE)])
    assert ", 1 set aside, 2 more dropped; $" in printed.splitlines()[0]
    for line in (
        f"- The model behind {entrant} has changed. Its replies came from m-1 (2), m-2 (1).\n",
        f"- Compactions have failed for {entrant}: it gave no usable notes in 1 of ",
        f"in 2 of {entrant}'s calls, and each counts at its worst case. The latest: No input tokens.\n",
        f"Set aside\n- stuck (a against b): {HOSTILE}\nRun the same `duskfall run` command again to retry",
        "`--drop GAME_ID`",
    ):
        assert line in printed
    assert main(["health", str(out), "--format", "json"]) == 0
    data, notices = capsys.readouterr()
    [row] = (row for row in json.loads(data) if row["entrant"] == entrant)
    assert (row["failed_compactions"], row["usage_problems"]) == (1, 2)
    assert "Alert: The model behind" in notices and printed.endswith(notices[notices.index("Set aside") :])


@pytest.mark.system
def test_a_model_that_changes_between_saved_and_unsaved_games_is_flagged(tmp_path, capsys):
    entrant = troubled_run(out := tmp_path / "out")
    [(protocol,)] = rows(out, "SELECT protocol FROM protocols")
    results = Results(out)
    results.game("saved", entrant, protocol=protocol).call("Ada", served_model="m-1")
    assert "Its replies came from m-1 (3), m-2 (1)." in command(capsys, "health", results.save())


def test_superseded_replies_are_paid_for_and_are_no_part_of_the_game(tmp_path, capsys):
    results = Results(tmp_path)
    game = results.game("g")
    dropped = {"outcome": "superseded", "attempt": 3, "reasoning": "STALE", "cost_usd": 1}
    game.call("Ada", answer='{"action": "STALE"}', **dropped)
    game.call("Ada", purpose="short_term", answer="STALE", **dropped)
    game.call("Ada", answer='{"action": "vote"}', reasoning="Fresh.", cost_usd=1)
    game.decide("Ada", action="vote")
    game.event("Ada votes.", actor="Ada")
    for name in ("Ada", "Boris"):
        game.call(name, purpose="probe", answer='{"Cleo": 0.9}', **dropped)
    game.call("Ada", purpose="probe", answer='{"Cleo": 0.2}', cost_usd=1)
    game.decide("Ada", "day_end")
    game.decide("Boris", "day_end")
    results.save()
    assert rows(tmp_path, "SELECT player, p_evil FROM beliefs WHERE target = 'Cleo'") == [("Ada", 0.2)]
    totals = "SELECT action, calls, cost_usd, fallbacks + failed_compactions + retries FROM call_totals"
    assert rows(tmp_path, f"{totals} WHERE action IS NOT NULL") == [
        ("none", 1, 1, 0),
        ("probe", 3, 3, 0),
        ("short_term", 1, 1, 0),
        ("vote", 1, 1, 0),
    ]
    replay = json.dumps([query(tmp_path, sql) for sql in statements("replay").values() if "FROM calls" in sql])
    for told in (command(capsys, "show", tmp_path, "g"), replay):
        assert "Fresh." in told and "STALE" not in told and "0.9" not in told
