"""Every paid command has a cap unless it is lifted, a forecast of what is left, and a row for every dollar."""

import re
import shutil
from dataclasses import replace
from itertools import count

import pytest

import duskfall
from duskfall.actors.entrants import Entrant
from duskfall.actors.models.call_ledger import CallRecord
from duskfall.cli import main
from duskfall.cluster.ledger.live import standing
from duskfall.cluster.run.prefix_cache import PrefixCache
from duskfall.cluster.run.resolving import resolve_entrants
from duskfall.config.kept import in_full
from duskfall.config.models_file import ModelsFile
from duskfall.config.tournament import load_config, load_source
from duskfall.workloads.games import forecast
from duskfall.workloads.games import workload as games
from tests.actors.helpers import protocol
from tests.fake_model import FakeModel, play
from tests.harness import BOT, VOCABULARY
from tests.ledger.helpers import in_ledger
from tests.queries import rows
from tests.runs.helpers import BOTS, write_config

TABLE = {"players": 5, "rules": {"discussion_rounds": 1, "max_days": 1}}
PRICE = {"input": 1, "cached": 0.1, "output": 2}
DEAR = {"input": 150, "output": 1}
SPENT = "SELECT sum(coalesce(cost_usd, 0) + unconfirmed_usd) FROM spend"


@pytest.fixture(autouse=True)
def short_rehearsals(monkeypatch):
    monkeypatch.setattr(forecast, "_GAMES", 1)


@pytest.fixture
def model():
    with FakeModel() as model:
        yield model


@pytest.mark.parametrize(("given", "cap"), [({}, 20), ({"budget_usd": None}, 20), ({"budget_usd": "Unlimited"}, None)])
def test_only_the_word_unlimited_lifts_the_cap(given, cap):
    config = load_config({"entrants": BOTS} | given)
    assert config.budget_usd == load_config(in_full(config)).budget_usd == cap
    assert load_source({"models": [{"name": "m", "model": "m"}]} | given, ModelsFile).budget_usd == cap


@pytest.mark.parametrize("given", ["$5", "none", -1])
def test_a_budget_that_is_no_amount_is_refused(given):
    with pytest.raises(duskfall.InputError, match="budget_usd"):
        load_config({"entrants": BOTS, "budget_usd": given})


def test_only_a_remote_model_needs_a_price():
    remote, near = (Entrant(name="m", model="m", base_url=f"http://{host}/v1") for host in ("x.example", "10.0.0.5"))
    with pytest.raises(duskfall.InputError, match=r"Add `price.*`budget_usd: unlimited`"):
        resolve_entrants([remote], 20, "config")
    assert resolve_entrants([remote], None, "config").keys() == resolve_entrants([near], 20, "config").keys() == {"m"}


@pytest.mark.system
def test_a_file_with_no_budget_pauses_at_20_dollars_and_names_the_line_that_finishes_it(model, tmp_path, monkeypatch):
    monkeypatch.setattr(forecast, "_GAMES", 6)
    config = TABLE | {"matches": 5, "entrants": [model.entrant(price=DEAR), BOT]}
    with pytest.raises(duskfall.Paused, match=r"budget of \$20 is used up") as pause:
        duskfall.run(config, tmp_path)
    spent = standing(tmp_path).spent_usd
    assert 10 < spent <= 20 and re.search(r"games that are left are forecast to cost \$\d", str(pause.value))
    duskfall.run(config | {"budget_usd": int(re.search(r"`budget_usd: (\d+)`", str(pause.value))[1])}, tmp_path)
    assert rows(tmp_path, "SELECT count(*) FROM games") == [(10,)]


async def test_output_that_is_billed_counts_whether_or_not_it_is_itemised_as_reasoning():
    forecaster, entrant = forecast.Forecaster(protocol(**TABLE), VOCABULARY), Entrant(name="m", model="m", price=PRICE)
    call = CallRecord("m", "ok", output_tokens=1500, answer="yes")
    terse, plain, itemised = [
        (await forecaster.forecast(entrant, [each])).high
        for each in (call._replace(output_tokens=1), call, call._replace(reasoning_tokens=1490))
    ]
    assert plain == itemised
    assert (plain.output_tokens - terse.output_tokens) / plain.calls == pytest.approx(1500, rel=0.01)


def test_the_cache_serves_only_a_long_prefix_in_the_order_tools_system_user():
    cache, tools, rules = PrefixCache(len), "t" * 24, "r" * 1000
    assert cache.send(tools, ["short"], []) == (0, 0)
    assert cache.send(tools, [rules], ["one"]) == (0, 1027)
    assert cache.send(tools, [rules], ["two", "one"]) == (1024, 6)
    assert cache.send(tools, [rules], ["one", "two"]) == (1027, 3)
    assert cache.send("T" * 24, [rules], ["one"]) == (0, 1027)


@pytest.mark.parametrize(
    ("name", "fewest"),
    [("claude-haiku-4-5", 4096), ("anthropic/claude-opus-4.6", 4096), ("claude-sonnet-4-5", 1024), ("gpt-5", 1024)],
)
def test_each_model_has_its_own_shortest_cached_prefix(name, fewest):
    assert [PrefixCache(len, name).send("t" * size, [], []).written for size in (fewest - 1, fewest)] == [0, fewest]


@pytest.mark.system
async def test_a_fixed_tool_list_is_dearer_uncached_and_cheaper_cached():
    entrant = Entrant(name="m", model="m", price=PRICE)
    fixed, legal = [
        await forecast.Forecaster(protocol(players=5, tool_list=tool_list), VOCABULARY).forecast(entrant)
        for tool_list in ("fixed", "legal")
    ]
    assert 0 < fixed.low.usd < legal.low.usd < legal.high.usd < fixed.high.usd
    assert legal.high.usd == pytest.approx((legal.high.input_tokens + 2 * legal.high.output_tokens) / 1e6, rel=1e-3)


@pytest.mark.system
def test_in_a_folder_with_games_check_prices_what_is_left_from_them(tmp_path, capsys):
    with FakeModel(lambda asked: replace(play(asked), reasoning="hm " * 1500)) as model:
        config = TABLE | {"matches": 4, "entrants": [model.entrant(price={"input": 0, "output": 20}), BOT]}
        duskfall.run(config, out := tmp_path / "out")
        [(cost,)] = rows(out, "SELECT sum(cost_usd) FROM calls")
        assert main(["check", str(write_config(tmp_path, **config | {"matches": 12})), "--out", str(out)]) == 0
    told = capsys.readouterr().out
    low, high = map(float, re.search(r"Forecast cost: \$([\d.]+) to \$([\d.]+)\.", told).groups())
    assert (low + high) / 2 == pytest.approx(2 * cost, abs=0.01) and low < high
    assert "over its 8 games" in told and "16 games that are left" in told


@pytest.mark.system
def test_spend_on_record_counts_in_a_copy_that_has_no_ledger(model, tmp_path):
    duskfall.run(TABLE | {"matches": 3, "entrants": BOTS[:2]}, out := tmp_path / "out")
    models = {"models": [model.entrant(price={"input": 20, "output": 0})], "concurrency": 1, "budget_usd": 0.3}
    with pytest.raises(duskfall.Paused):
        duskfall.monitor(out, models)
    copy = shutil.copytree(out, tmp_path / "copy", ignore=shutil.ignore_patterns("ledger"))
    with pytest.raises(duskfall.Paused, match="before they were copied"):
        duskfall.monitor(copy, models)
    assert 0 < rows(copy, SPENT)[0][0] <= 0.3


def paused(config, out):
    """The games in play at a pause. What it takes to get past the trial depends on the length of the prompts."""
    for budget in count(3):
        with pytest.raises(duskfall.Paused):
            duskfall.run(config | {"budget_usd": budget}, out)
        if started := in_ledger(out, "SELECT game_id FROM games JOIN calls USING (game_id) WHERE state = 'started'"):
            return {game_id for (game_id,) in started}


@pytest.mark.system
def test_started_games_are_finished_when_a_newcomer_changes_the_tables(model, tmp_path):
    config = TABLE | {"schedule": "mixed", "matches": 2, "entrants": [model.entrant(price=DEAR), BOT]}
    started = paused(config, tmp_path)
    config["entrants"].append({"name": "new", "bot": "naive"})
    duskfall.run(config | {"budget_usd": "unlimited"}, tmp_path)
    assert started <= {game_id for (game_id,) in rows(tmp_path, "SELECT game_id FROM games")}
    run = standing(tmp_path)
    assert (run.state, run.done, rows(tmp_path, "FROM unfinished_calls")) == ("finished", run.scheduled, [])
    assert rows(tmp_path, SPENT) == [(pytest.approx(run.spent_usd),)]


@pytest.mark.system
def test_every_dollar_is_in_one_row_though_games_are_abandoned_lost_in_flight_and_taken_up_again(model, tmp_path):
    config = TABLE | {"matches": 1, "entrants": [model.entrant(price=DEAR), BOT]}
    paused(config, tmp_path)
    in_ledger(tmp_path, "INSERT INTO permits VALUES ('gone', 'killed', 'g', 'h', 'a', 0.25, 1, 0, 'held')")
    for entrants, reasons in [(BOTS[:2], {"abandoned", "lost"}), (config["entrants"], {"lost"})]:
        duskfall.run(config | {"entrants": entrants, "budget_usd": "unlimited"}, tmp_path)
        run = standing(tmp_path)
        assert rows(tmp_path, SPENT) == [(pytest.approx(run.spent_usd),)] and run.done == run.scheduled
        [(strays,)] = rows(tmp_path, "SELECT count(*) FROM spend WHERE source = 'unfinished_calls'")
        assert (strays > 1) == ("abandoned" in reasons)
    assert rows(tmp_path, "FROM unfinished_calls WHERE reason = 'abandoned' AND user_prompt || reply IS NULL") == []


def test_an_exception_that_ends_a_run_is_its_cause_in_health(tmp_path, monkeypatch):
    monkeypatch.setattr(games, "keep_config", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        duskfall.run({"entrants": BOTS}, tmp_path)
    run = standing(tmp_path)
    assert run.state == "stopped" and "ZeroDivisionError: division by zero" in run.reason
