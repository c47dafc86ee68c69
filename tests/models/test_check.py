"""`duskfall check`, and the same trial at the start of `duskfall run`. Neither starts Ray."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from aiohttp import web

from duskfall.cli import main
from duskfall.cluster.run import resolving
from duskfall.cluster.run.resolving import resolve_entrants
from duskfall.config.tournament import load_config
from duskfall.workloads.games import forecast
from duskfall.workloads.games import workload as games
from tests.fake_dialects import Chat
from tests.fake_model import Answer, FakeModel, play
from tests.harness import BOT, VOCABULARY
from tests.models.helpers import APIS, PRICE, TABLE, edited, error
from tests.runs.helpers import write_config

pytestmark = pytest.mark.system

CALLS = 3
"""A choice, a speech turn in which the fake model speaks, and notes."""


class RayStarted(Exception):
    pass


@pytest.fixture
def duskfall(tmp_path, capsys, monkeypatch):
    """Runs a command against a server, and gives (exit status, stdout + stderr, the request bodies)."""

    def no_ray(address):
        raise RayStarted

    monkeypatch.setattr(games, "ray_session", no_ray)
    monkeypatch.setattr(forecast, "_GAMES", 1)
    monkeypatch.setattr(games, "load_vocabulary", lambda _: VOCABULARY)

    def command(name, answer=play, /, config=None, **settings):
        with FakeModel(answer, http=True) as model:
            entrants = [model.entrant(**{"patience_s": 0} | settings), BOT]
            path = write_config(tmp_path, **TABLE | {"entrants": entrants} | (config or {}))
            try:
                status = main([name, str(path), *(["--out", str(tmp_path / "out")] if name == "run" else [])])
            except RayStarted:
                status = "started"
        return status, "".join(capsys.readouterr()), [asked.body for asked in model.asked]

    return command


def refusing(complaints):
    """A server that answers 400 to a field, or to a (field, value) pair."""

    def answer(asked):
        for field, complaint in complaints.items():
            if field in asked.body or field in list(asked.body.items()):
                return error(400, complaint)(asked)
        return play(asked)

    return answer


@pytest.mark.parametrize("api", APIS)
def test_check_tries_each_task_and_forecasts_the_cost(api, duskfall):
    def answer(asked):
        return replace(play(asked), input_tokens=5_000)

    status, told, bodies = duskfall("check", answer, {"matches": 50}, api=api, price={"input": 1, "output": 0})
    assert (status, len(bodies)) == (0, CALLS)
    assert "100 games" in told and told.count(": passed") == 3 and f"This check cost ${CALLS * 0.005:.4f}." in told
    tokens, usd = re.search(r"in all    about .* calls, .*?([\d,]+) tokens in, .*\$(.*)", told).groups()
    assert float(usd) == pytest.approx(int(tokens.replace(",", "")) / 1e6, abs=0.01) and float(usd) > 0
    assert re.search(rf"Forecast cost: .*\${usd}\.", told)


def test_an_experiments_forecast_is_a_total_that_names_no_count_of_games_but_the_schedules(duskfall):
    schedule = {"kind": "compare", "side": "evil", "opponent": BOT["name"], "baseline": BOT["name"]}
    _, told, _ = duskfall("check", play, {"matches": 50, "schedule": schedule}, price=PRICE)
    assert re.findall(r"\d+ games", told) == ["100 games"]
    usd = re.search(r"in all    about .* calls, .* out, \$(.*)", told)[1]
    assert f"Forecast cost: ${usd}." in told


def test_check_says_what_it_cannot_forecast_or_afford(duskfall, monkeypatch):
    assert "plus the models that have no price" in duskfall("check")[1]
    monkeypatch.setattr(resolving, "is_private", lambda _: False)
    for budget, fate in ((200, "may pause the run"), (0.5, "covers almost none of it")):
        assert fate in duskfall("check", play, {"matches": 500, "budget_usd": budget}, price=PRICE)[1]
    assert "from genai-prices (OpenAI)" in duskfall("check", model="gpt-4.1-mini")[1]
    assert (
        "usage     No usage was reported."
        in duskfall("check", edited(Chat(), lambda reply: reply.pop("usage")), price=PRICE)[1]
    )
    assert "No model is called" in duskfall("check", play, {"entrants": [BOT, BOT | {"name": "other"}]})[1]


NO_MAX_TOKENS = {"max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}
NO_FORCING = {("tool_choice", "required"): "Thinking mode does not support this tool_choice"}
NO_CHOICE = {"tool_choice": "tool_choice is not supported"}


@pytest.mark.parametrize(
    ("complaints", "settings", "found", "calls"),
    [
        ({}, {}, "tool_choice: required, output_cap_field: max_tokens", 1),
        (NO_MAX_TOKENS, {"model": "o3", "api": "chat"}, "output_cap_field: max_completion_tokens", 1),
        (NO_MAX_TOKENS, {}, "output_cap_field: max_completion_tokens", 2),
        (NO_FORCING, {"api": "responses"}, "tool_choice: auto", 2),
        (NO_CHOICE | NO_MAX_TOKENS, {}, "tool_choice: omit, output_cap_field: max_completion_tokens", 4),
    ],
)
def test_the_trial_finds_the_form_that_a_server_accepts(complaints, settings, found, calls, duskfall):
    settings = {"temperature": 0.5, "max_output_tokens": 999, "single_call": False} | settings
    status, told, bodies = duskfall("check", refusing(complaints), {"tool_list": "legal"}, **settings)
    assert (status, found in told) == (0, True)
    prompts = [body.get("messages") or body["input"] for body in bodies]
    assert prompts.count(prompts[0]) == calls
    assert {body["temperature"] for body in bodies} == {0.5}


def test_a_folder_keeps_the_form_that_it_found(duskfall):
    assert duskfall("run", refusing(NO_FORCING))[0] == "started"
    status, _, bodies = duskfall("run")
    assert (status, {body["tool_choice"] for body in bodies if "tools" in body}) == ("started", {"auto", "none"})


SETTLED = {"actions": "tools", "max_output_tokens": 8192, "single_call": False}
ADVICE = [
    (error(401), {}, "Set `api_key_env`"),
    (error(404, "The model `k2-thinking` does not exist."), {"model": "k2-thinking"}, "Check `model`"),
    (error(403, "No access.", code="model_not_found"), {}, "Check `model`"),
    (error(404, "Cannot POST /v1/responses"), {"api": "responses"}, "Check `base_url`"),
    (lambda _: web.json_response({"model": "x", "tools": []}), {}, "Check `base_url`"),
    (error(402), {}, "Add credit"),
    (error(429), {}, "Set lower `limits`"),
    (error(200, "The model's upstream is busy."), {}, "once the provider has recovered"),
    (error(500, "tools param requires --jinja flag"), {}, "Start llama.cpp with --jinja"),
    (refusing(NO_FORCING), {"tool_choice": "required"}, "Set `tool_choice: auto`"),
    (refusing(NO_MAX_TOKENS), {"output_cap_field": "max_tokens"}, "Set `output_cap_field: max_completion_tokens`"),
    (refusing({"max_tokens": "max_tokens is too large: this model supports 4096"}), {}, "Lower `max_output_tokens`"),
    (refusing({"temperature": "Unsupported value: 'temperature'"}), {"temperature": 0}, "Remove `temperature`"),
    (error(400, "Function tools with reasoning_effort are not supported."), {}, "Set `api: responses`"),
    (error(400, "Unknown effort."), {"reasoning_effort": "max"}, "Change or remove `reasoning_effort`"),
    (error(400, "Verify first.", param="reasoning.summary"), {"api": "responses"}, "summaries: false"),
    (error(400, "Unknown field prompt_cache_key"), {"model": "gpt-5"}, "{prompt_cache_key: null}"),
    (error(400, "`max_tokens` must be greater than `thinking.budget_tokens`"), {}, "Raise `max_output_tokens`"),
    (error(400, "The request exceeds the available context size."), {}, "larger context window"),
    (error(400, "Unknown field stream_options"), {"stream": True}, "Set `stream: false`"),
    (error(400, "response_format is unavailable"), {"actions": "json"}, "Set `actions: tools`"),
    (error(400, "fake does not support tools"), {}, "Set `actions: json`"),
    (error(400, "Unknown field top_z"), {"params": {"top_z": 1}}, "Check `params`"),
    (lambda asked: replace(play(asked), input_tokens=200), {}, "larger context window"),
]


@pytest.mark.parametrize(("answer", "settings", "advice"), ADVICE, ids=[case[2] for case in ADVICE])
def test_check_names_the_setting_to_change_and_changes_nothing_else(answer, settings, advice, duskfall):
    status, told, bodies = duskfall("check", answer, **SETTLED | settings)
    assert (status, len(bodies)) == (2, 1)
    assert "Entrant 'fake' at 127.0.0.1" in told and advice in told


def test_a_model_that_fails_one_task_neither_passes_the_check_nor_starts_a_run(duskfall):
    def answer(asked):
        return Answer(stop="refusal") if "new notes" in asked.user else play(asked)

    for command in ("check", "run"):
        status, told, _ = duskfall(command, answer)
        assert status == 2 and "It failed at notes. It, or its provider's moderation, refused." in told
    assert "`max_fallback_rate: 1`" in told
    assert duskfall("run", answer, {"max_fallback_rate": 1})[0] == "started"


def test_check_shows_a_range_where_caching_is_cheaper(duskfall):
    told = duskfall("check", play, {"matches": 500}, price=PRICE)[1]
    low, high = map(float, re.search(r"Forecast cost: \$([\d.]+) to \$([\d.]+)\.\n", told).groups())
    assert 0 < low < high and f"out, ${low:.2f} to ${high:.2f}\n" in told


@pytest.mark.parametrize("served", ["fake", "cheaper"])
def test_check_says_when_another_model_answered(served, duskfall):
    told = duskfall("check", edited(Chat(), lambda reply: reply.update(model=served)))[1]
    found = re.findall(r"  (?:served|usage) +(.*)", told)
    assert found == ([] if served == "fake" else ["by 'cheaper', where 'fake' was asked for"])


def test_check_reports_doubtful_usage(duskfall):
    told = duskfall("check", edited(Chat(), lambda reply: reply["usage"].update(prompt_tokens=None)), price=PRICE)[1]
    assert re.search("usage     .*it counts no input.* worst case", told)


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_failed_rehearsal_is_a_clear_error(command, duskfall, monkeypatch):
    monkeypatch.setattr(forecast, "play_turn", lambda *_: 1 / 0)
    status, told, _ = duskfall(command, play, {"budget_usd": 5}, price=PRICE)
    assert status == 1 and "The cost cannot be forecast" in told and "ZeroDivisionError" in told
    assert "Traceback" not in told and "Forecast cost" not in told


def test_check_takes_a_models_file(tmp_path, capsys):
    def check(**keys):
        (path := tmp_path / "models.yaml").write_text(json.dumps(keys))
        return main(["check", str(path)]), "".join(capsys.readouterr())

    with FakeModel() as model:
        status, told = check(Models=[model.entrant(price=PRICE)])
        assert status == 0 and "$1 in and $2 out" in told and "Forecast" not in told
        assert [list(asked.tools) for asked in model.asked] == [["estimate"], ["label"], ["record"]]
        model.answer = lambda _: Answer(stop="refusal")
        status, told = check(models=[model.entrant()])
        assert status == 2 and "1 of the models cannot start yet" in told
    for keys, problem in [
        ({"models": [BOT]}, "is a bot"),
        ({"models": [], "entrants": []}, "models"),
        ({"seed": 1}, "entrants"),
    ]:
        status, told = check(**keys)
        assert status == 2 and problem in told


def test_vllm_without_a_tool_parser_is_told_which_flag_it_lacks(duskfall):
    status, told, _ = duskfall("check", error(400, '"auto" tool choice requires --enable-auto-tool-choice'))
    assert status == 2 and "Start vLLM with" in told


def test_one_models_failure_does_not_hide_anothers_result(duskfall):
    with FakeModel(
        lambda asked: error(404, "No such model")(asked) if asked.body["model"] == "b" else play(asked), http=True
    ) as m:
        status, told, _ = duskfall("check", play, {"entrants": [m.entrant("b"), m.entrant("a")]})
    assert status == 2 and "notes: passed" in told and "1 of the models cannot start yet" in told


@pytest.mark.parametrize(
    ("answer", "status", "advice"),
    [
        (lambda asked: error(401, f"Wrong key {asked.key}")(asked), 2, "Check the key in MY_KEY"),
        (error(404, "No such model."), 2, "Check `model`"),
        (error(429, code="insufficient_quota"), 3, "Add credit"),
    ],
)
def test_run_stops_before_ray_starts_and_goes_on_once_that_is_put_right(answer, status, advice, duskfall, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-planted-0123456789")
    stopped, told, _ = duskfall("run", answer, api_key_env="MY_KEY")
    assert stopped == status and advice in told and "planted" not in told
    assert duskfall("run", api_key_env="MY_KEY", model="corrected")[0] == "started"


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize(
    ("config", "settings", "advice"),
    [
        ({}, {"api_key_env": "NEVER_SET"}, "export NEVER_SET="),
        ({}, {"base_url": "https://gateway.example/v1"}, "no price is known for fake"),
        ({}, {"api": "anthropic"}, "pip install 'anthropic[aiohttp]'"),
    ],
)
def test_what_can_be_known_without_a_call_is_refused_without_one(
    command, config, settings, advice, duskfall, monkeypatch
):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    status, told, bodies = duskfall(command, play, config, **settings)
    assert (status, bodies) == (2, []) and advice in told


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_the_examples_have_prices_for_their_budgets(provider, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "unused")
    config = load_config(Path(__file__).parents[2] / "examples" / f"{provider}.yaml")
    found = resolve_entrants(config.entrants, config.budget_usd, provider).values()
    assert [resolving.rates(access.entrant)[1] > 0 for access in found if access.entrant.model] == [True, True]
