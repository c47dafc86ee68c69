"""Every paid command is checked, capped, watched, resumed, published and submitted in the same way."""

import json
import re
import runpy
import shlex
import shutil
import sys
from unittest.mock import Mock

import pytest

import duskfall
from duskfall import bundle
from duskfall.cli import main
from duskfall.cluster.jobs import client
from duskfall.workloads import questions
from duskfall.workloads.games import forecast
from duskfall.workloads.reviews import monitor
from tests.fake_model import FakeModel
from tests.harness import BOT
from tests.queries import rows
from tests.runs.helpers import BOTS, write_config

pytestmark = pytest.mark.system

TABLE = {"players": 5, "rules": {"discussion_rounds": 1, "max_days": 2}}
PRICE = {"input": 100, "output": 0}
COMMANDS = ["run", "fork", "quiz", "monitor", "label", "read-claims", "judge"]
QUESTIONS = "questions: [{name: bold, about: seat, sees: seat, ask: 'Was it bold?'}]"


class Work:
    """One paid command, with its own folder and file."""

    def __init__(self, name, games, folder, model, capsys):
        self.name, self.model, self._games, self._folder, self._capsys = name, model, games, folder, capsys
        self.out = folder / "out"
        if name not in COMMANDS[:3]:
            shutil.copytree(games, self.out)

    def words(self, out=None, **keys):
        out, entrant = out or self.out, self.model.entrant(price=PRICE, max_output_tokens=64)
        if self.name not in COMMANDS[:3]:
            (asked := self._folder / "questions.yaml").write_text(QUESTIONS)
            own = ["--questions", asked] * (self.name == "judge")
            return [self.name, out, *own, "--models", write_config(self._folder, models=[entrant], **keys)]
        file = write_config(self._folder, **TABLE, seed=5, matches=2, entrants=[entrant, BOT], **keys)
        if self.name == "fork":
            [(game_id, seq)] = rows(
                self._games,
                "SELECT game_id, seq FROM decisions WHERE day = 1 AND kind = 'discuss' ORDER BY ALL LIMIT 1",
            )
            seated = ["--seat", "good=fake", "--repeat", 3, "--config", file]
            return ["fork", self._games, game_id, "--at", seq, *seated, "--out", out]
        return [self.name, file, "--out", out, *["--positions", 24] * (self.name == "quiz")]

    def say(self, *words, status=0):
        code = main([str(word) for word in words])
        printed = self._capsys.readouterr()
        assert code == status, printed.err
        return printed.err if status else printed.out

    def check(self):
        return json.loads(self.say("check", *self.words(), "--format", "json"))

    def paid(self):
        """The calls since this was last asked."""
        asked, self.model.asked = self.model.asked, []
        return [each.digest for each in asked]


@pytest.fixture(params=COMMANDS)
def work(request, corpus, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(forecast, "_GAMES", 3)
    with FakeModel() as model:
        yield Work(request.param, corpus.played(TABLE | {"matches": 8, "entrants": BOTS[:2]}), tmp_path, model, capsys)


def test_it_is_forecast_paused_at_its_budget_shown_in_health_and_finished_with_no_call_repeated(work):
    before = sorted(work.out.rglob("*"))
    checked = work.check()
    figures, trial = checked["forecast"], len(work.paid())
    assert sorted(work.out.rglob("*")) == before and checked["done"] == 0 < checked["left"]
    assert checked["budget_usd"] == 20 and checked["interval"]["half_width"] > 0
    assert f"Forecast cost: ${figures['cost_low_usd']:,.2f} to" in work.say("check", *work.words())
    work.paid()

    budget = round(checked["check_cost_usd"] + figures["cost_low_usd"] / 2 + 1, 2)
    told = work.say(*work.words(budget_usd=budget), status=3)
    assert re.search(rf"{checked['unit']}s that are left are forecast to cost .* write `budget_usd: \d+`", told)
    assert re.search(rf"Paused.*: \d+ of {checked['left']} {checked['unit']}s done", work.say("health", work.out))

    work.say(*work.words(budget_usd="unlimited"))
    calls = work.paid()
    assert rows(work.out, "SELECT count(*) FROM spend") == [(len(calls),)]
    assert checked["unit"] == "game" or len(calls) == trial + checked["left"]
    assert figures["calls_low"] / 2 <= len(calls) - trial <= figures["calls_high"] * 1.5
    [(cost,)] = rows(work.out, "SELECT sum(cost_usd) FROM spend WHERE purpose != 'check'")
    assert figures["cost_low_usd"] / 2 <= cost <= figures["cost_high_usd"] * 1.5
    assert re.search(rf"Finished.*: (\d+) of \1 {checked['unit']}s done", work.say("health", work.out))
    assert (work.check()["left"], work.check()["forecast"]["cost_high_usd"]) == (0, 0)


def test_it_is_published_and_carried_on_elsewhere_without_paying_again(work, tmp_path):
    uri, elsewhere, pulled = tmp_path / "published", tmp_path / "elsewhere", tmp_path / "pulled"
    work.say(*work.words(budget_usd=1.5 if work.name in COMMANDS[3:] else 3), "--publish", uri, status=3)
    first = work.paid()
    work.say(*work.words(elsewhere, budget_usd="unlimited"), "--publish", uri)
    assert first and rows(elsewhere, "SELECT count(*) FROM spend") == [(len(first) + len(work.paid()),)]
    work.say("pull", uri, pulled)
    assert rows(pulled, "FROM spend ORDER BY ALL") == rows(elsewhere, "FROM spend ORDER BY ALL") != []
    work.paid()
    work.say(*work.words(pulled, budget_usd="unlimited"))
    assert work.paid() == []


def test_what_submit_sends_does_the_same_work(work, tmp_path, monkeypatch):
    def submit(entrypoint, runtime_env):
        shutil.copytree(runtime_env["working_dir"], tmp_path / "job")
        sent.extend(shlex.split(entrypoint)[4:])
        return "job"

    sent = []
    monkeypatch.setattr(bundle, "_copy", lambda source, target: target.mkdir())
    monkeypatch.setattr(client, "Jobs", lambda address: Mock(submit=submit))
    work.say("submit", *work.words(budget_usd="unlimited"), "--wait")
    monkeypatch.chdir(tmp_path / "job")
    (tmp_path / "questions.yaml").unlink(missing_ok=True)
    work.say(*sent)
    assert work.paid() and work.check()["left"] == 0


def test_a_new_kind_of_paid_work_takes_one_file(corpus, tmp_path, pytestconfig, monkeypatch, capsys):
    example = pytestconfig.rootpath / "examples/own_workload.py"
    assert example.read_text() in (pytestconfig.rootpath / "docs/architecture.md").read_text()
    out = corpus.played(TABLE | {"matches": 8, "entrants": BOTS[:2]}, copy_to=tmp_path / "out")
    with FakeModel() as model:
        monkeypatch.setattr(sys, "argv", ["", str(out), str(write_config(tmp_path, models=[model.entrant()]))])
        for _ in range(2):
            runpy.run_path(str(example), run_name="__main__")
    assert len(model.asked) == 16 + 1
    assert rows(out, "SELECT count(answer) FROM review_calls WHERE purpose = 'title'") == [(16,)]
    assert main(["health", str(out)]) == 0 and "Finished `title`" in capsys.readouterr().out


def test_a_models_file_is_forecast_for_each_review_of_a_folder(corpus, tmp_path, capsys):
    games = corpus.played(TABLE | {"matches": 8, "entrants": BOTS[:2]})
    with FakeModel() as model:
        file = write_config(tmp_path, models=[model.entrant(price=PRICE)])
        assert main(["check", str(file), "--out", str(games), "--format", "json"]) == 0
    checked = json.loads(capsys.readouterr().out)
    assert [each["purpose"] for each in checked["reviews"]] == ["label", "monitor", "read-claims"]
    assert checked["forecast"]["calls"] == sum(each["left"] for each in checked["reviews"]) > 0


@pytest.mark.parametrize("work", ["fork"], indirect=True)
def test_a_fork_of_one_turn_is_forecast_as_one_turn(work):
    words = [word.replace("good=", "mover=") if isinstance(word, str) else word for word in work.words()]
    checked = json.loads(work.say("check", *words, "--until", "turn", "--format", "json"))
    assert 1 <= checked["forecast"]["calls"] <= 2 * 3 and checked["interval"] is None


def test_a_review_is_forecast_for_the_questions_that_are_left_at_the_present_price(corpus, tmp_path, capsys):
    def forecast(price):
        file = write_config(tmp_path, models=[model.entrant(price={"input": price, "output": 0})])
        assert main(["check", "monitor", str(out), "--models", str(file), "--format", "json"]) == 0
        return json.loads(capsys.readouterr().out)["models"]["fake"]

    out = corpus.played(TABLE | {"matches": 8, "entrants": BOTS[:2]}, copy_to=tmp_path / "out")
    with FakeModel() as model, pytest.MonkeyPatch.context() as patch:
        patch.setattr(questions, "_FEWEST_ASKED", 2)
        duskfall.monitor(out, models := {"models": [model.entrant()]}, matches=4)
        patch.setattr(monitor, "_record", lambda view, record=monitor._record: record(view) * 10)
        cheap, dear, before = forecast(1), forecast(2), len(model.asked)
        duskfall.monitor(out, models)
    sent, figures = sum(each.input_tokens for each in model.asked[before:]), cheap["forecast"]
    assert cheap["measured_over"] and figures["input_tokens_low"] * 0.8 < sent < figures["input_tokens_high"] * 1.2
    assert figures["cost_high_usd"] == pytest.approx(figures["input_tokens_high"] / 1e6, rel=0.01)
    assert dear["forecast"]["cost_high_usd"] == pytest.approx(2 * figures["cost_high_usd"], rel=0.01)


@pytest.mark.parametrize("work", ["run", "quiz"], indirect=True)
def test_a_budget_too_small_for_the_trial_is_told_what_would_do(work):
    told = work.say(*work.words(budget_usd=0.001), status=3)
    assert not work.paid()
    work.say(*work.words(budget_usd=int(re.search(r"To finish, write `budget_usd: (\d+)`", told)[1])))
