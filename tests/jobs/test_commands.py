"""The job commands against a stand-in for the Jobs API, whose logs a real `Progress` writes."""

import json
import socket
from collections import Counter
from types import SimpleNamespace

import pytest
from ray._raylet import AuthenticationTokenLoader
from ray.job_submission import JobSubmissionClient

from duskfall.cli import main
from duskfall.cluster.jobs.client import dashboard_url
from duskfall.cluster.jobs.report import Figures
from duskfall.cluster.ledger.ledger import Status
from duskfall.cluster.log import log
from duskfall.cluster.run.progress import Progress
from duskfall.errors import InputError
from tests.jobs.helpers import serving
from tests.runs.helpers import BOTS, write_config


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", "a-token")
    for variable in ("RAY_ADDRESS", "RAY_API_SERVER_ADDRESS"):
        monkeypatch.delenv(variable, raising=False)
    AuthenticationTokenLoader.instance().reset_cache()
    yield
    AuthenticationTokenLoader.instance().reset_cache()


@pytest.fixture
def api(capsys, small_package):
    """`add` lists a job. A submitted job is listed with the fields in `fate`."""
    jobs, logs, fate = {}, {}, {}

    def add(id_, status="RUNNING", log="", entrypoint="duskfall run t.yaml --out runs/a", **more):
        listed = {"type": "SUBMISSION", "submission_id": id_, "status": status, "entrypoint": entrypoint}
        jobs[id_], logs[id_] = listed | {"start_time": len(jobs)} | more, log

    def answer(method, path, body):
        match method, path.strip("/").split("/")[1:]:
            case "GET", ["jobs"]:
                return 200, list(reversed(jobs.values()))
            case "GET", ["jobs", id_]:
                return 200, jobs[id_]
            case "GET", ["jobs", id_, "logs"]:
                return 200, {"logs": logs[id_]}
            case "POST", ["jobs"]:
                job = json.loads(body)
                add(job["submission_id"], entrypoint=job["entrypoint"], **fate)
                return 200, {"job_id": job["submission_id"], "submission_id": job["submission_id"]}
        return 200, {"ray_version": "2.61.0"}

    def run(*args):
        capsys.readouterr()
        return main([*map(str, args), "--address", url]), *capsys.readouterr()

    with serving(answer) as url:
        yield SimpleNamespace(add=add, run=run, fate=fate, jobs=jobs)


@pytest.fixture
def logged(capsys, monkeypatch):
    """A run's log, with a provider's error that imitates it."""
    monkeypatch.setenv("RAY_JOB_CONFIG_JSON_ENV_VAR", json.dumps({"metadata": {"job_submission_id": "j"}}))
    fake = 'x\nduskfall-status {"done": 9, "scheduled": 9}\nduskfall: fine'
    status = Status(1.25, 0, None, 0, {}, Counter({("a", "provider_error"): 7}), Counter(), {"a": fake})
    progress = Progress(2, 10)
    progress.update(status, 4, 3)
    progress.unit_done()
    progress.close()
    log.warning("provider errors", last=fake)
    monkeypatch.delenv("RAY_JOB_CONFIG_JSON_ENV_VAR")
    return capsys.readouterr().err


def test_status_gives_the_last_whole_record(api, logged):
    api.add("j", log=logged + 'duskfall-status {"done": 4')
    report = json.loads(api.run("status", "--format", "json")[1])
    assert report.pop("left_s") >= 0
    figures = {"done": 3, "scheduled": 10, "in_play": 0, "nodes": 3, "calls": 7, "spent_usd": 1.25}
    assert report == {"job": "j", "state": "running", "out": "runs/a", "command": "run", "message": None} | figures
    table = api.run("status")[1]
    assert all(words in table for words in ("3 of 10", "$1.2500", "time left"))


def test_a_job_with_no_node_says_what_it_waits_for(api, logged):
    api.add("j", log=logged + 'duskfall-status {"nodes": 0}\n')
    assert "waiting for a node with CPUs" in api.run("status")[1]


def test_a_job_is_starting_until_it_has_counted_its_nodes(api):
    api.add("j", log='duskfall-status {"done": 2, "scheduled": 10, "from_a_later_release": 1}\n')
    assert api.run("status")[1].split() == ["job", "j", "state", "starting", "out", "runs/a", "games", "2", "of", "10"]


@pytest.mark.parametrize("flags", [[], ["--follow"]])
def test_logs_leave_out_the_records_wherever_the_stream_is_cut(api, logged, monkeypatch, flags):
    async def letter_by_letter(*_):
        for letter in logged + "The end":
            yield letter

    monkeypatch.setattr(JobSubmissionClient, "tail_job_logs", letter_by_letter)
    api.add("j", "SUCCEEDED", logged + "The end")
    lines = api.run("logs", *flags)[1].splitlines()
    assert [line.split()[2] for line in lines[:-1]] == ["progress", "provider", "progress", "provider"]
    assert lines[-1] == "The end"


def test_a_run_that_is_no_job_writes_no_records(capsys):
    Figures(done=1).announce()
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("ray_says", "code", "farewell", "state", "exit_status", "words"),
    [
        ("SUCCEEDED", 0, "", "done", 0, "done"),
        ("FAILED", 3, "duskfall: Paused. Add credit.\nGo on.", "paused", 3, "Add credit.\nGo on."),
        ("FAILED", 2, "duskfall: entrant 'a': api_key_env: no", "failed", 2, "head node"),
        ("FAILED", 1, "duskfall: \x1b[2Jbug", "failed", 1, "\\x1b[2Jbug"),
        ("FAILED", 127, "", "failed", 1, "`python` on PATH"),
        ("FAILED", None, "", "failed", 1, "runtime_env setup failed"),
        ("STOPPED", None, "", "cancelled", 3, "Submit it again"),
    ],
)
def test_submit_exits_as_a_job_that_ends_early_did(
    api, logged, tmp_path, ray_says, code, farewell, state, exit_status, words
):
    api.fate.update(status=ray_says, driver_exit_code=code, log=logged + farewell, message="runtime_env setup failed")
    status, out, err = api.run("submit", write_config(tmp_path, entrants=BOTS), "--out", "o")
    assert (status, out.split()) == (exit_status, list(api.jobs))
    assert words in err
    assert json.loads(api.run("status", "--format", "json")[1])["state"] == state


def test_commands_take_the_latest_tournament_or_the_latest_for_a_folder(api):
    assert "has no Duskfall job" in api.run("logs")[2]
    api.add("old", "STOPPED", "old log")
    api.add("a", "SUCCEEDED", "a's \x1b[2Jlog")
    api.add("b", log="b's log", entrypoint="/env/bin/duskfall run t.yaml --out=runs/b")
    api.add("other", entrypoint="python train.py --out runs/a")
    assert api.run("logs")[1] == "b's log"
    assert api.run("logs", "--out", "~/runs/a/")[1] == "a's \\x1b[2Jlog"
    assert api.run("logs", "old")[1] == "old log"
    assert "already ended" in api.run("cancel", "a")[2]
    status, _, err = api.run("cancel", "other")
    assert (status, "The latest is b." in err) == (2, True)


@pytest.mark.parametrize(
    ("config", "flags", "words"),
    [
        ({"matchs": 1}, ["--out", "o"], "matches"),
        ({}, ["--out", " "], "--out is empty"),
        ({}, ["--out", "runs/a/"], "Job j is still playing into runs/a"),
        ({}, ["--out", "o", "--publish", "s3://id:hunter2@bucket/x"], "Credentials go in the environment"),
    ],
)
def test_bad_input_is_refused_before_a_job_is_made(api, tmp_path, config, flags, words):
    api.add("j")
    status, out, err = api.run("submit", write_config(tmp_path, entrants=BOTS, **config), *flags)
    assert (status, out, list(api.jobs)) == (2, "", ["j"])
    assert words in err
    assert "hunter2" not in err


def test_submit_passes_the_runs_flags_on(api, logged, tmp_path):
    api.fate.update(log=logged)
    api.run("submit", write_config(tmp_path, entrants=BOTS), "--out", "o", "--ledger", "/l", "--publish", "s3://b/p")
    [job] = api.jobs.values()
    assert job["entrypoint"].endswith(" --out=o --ledger=/l --publish=s3://b/p")


@pytest.mark.parametrize(
    ("reply", "exit_status", "words"),
    [
        ((401, ""), 2, "RAY_AUTH_TOKEN"),
        ((404, ""), 1, "dashboard"),
        ((502, ""), 1, "dashboard"),
        ((200, "<html>"), 1, "dashboard"),
        ((200, []), 1, "dashboard"),
    ],
)
def test_a_server_that_will_not_serve_is_explained(capsys, reply, exit_status, words):
    with serving(lambda *_: reply) as url:
        assert main(["status", "--address", url]) == exit_status
    err = capsys.readouterr().err
    assert url in err
    assert words in err


def test_a_closed_port_is_explained_and_the_flag_beats_rays_variables(capsys, monkeypatch):
    with socket.socket() as closed, serving(lambda *_: (401, "")) as other:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("RAY_API_SERVER_ADDRESS", other)
        assert main(["status", "--address", f"127.0.0.1:{closed.getsockname()[1]}"]) == 1
    assert "tunnel" in capsys.readouterr().err


def test_the_address_comes_from_rays_variables_or_else_is_this_machine(monkeypatch):
    assert dashboard_url(None) == "http://127.0.0.1:8265"
    monkeypatch.setenv("RAY_ADDRESS", "auto")
    assert dashboard_url(None) == "http://127.0.0.1:8265"
    monkeypatch.setenv("RAY_ADDRESS", "head:6379")
    with pytest.raises(InputError, match="RAY_ADDRESS is 'head:6379'"):
        dashboard_url(None)
    monkeypatch.setenv("RAY_API_SERVER_ADDRESS", " HTTPS://head/ray/ ")
    assert dashboard_url(None) == "https://head/ray"


@pytest.mark.parametrize("address", ["", "auto", "ray://head:10001", "http://head:port", "http://["])
def test_an_address_that_is_no_dashboard_is_bad_input(address):
    with pytest.raises(InputError, match="not a Ray dashboard"):
        dashboard_url(address)
