"""A fault of the machine gets a clear error, and nothing is spent on a run that it would stop."""

import os
import signal
import sys
from pathlib import Path

import pytest

import duskfall
from duskfall.actors.rpc.local_socket import listening
from duskfall.cli import main
from duskfall.cluster.fleet import runtime
from duskfall.cluster.ledger.schedule import StoredSchedule
from duskfall.errors import InputError, Paused
from duskfall.workloads.scheduling import matches, planner
from tests.analysis.helpers import one_match
from tests.fake_model import FakeModel
from tests.harness import play_games
from tests.ledger.helpers import against_bot, in_ledger, small, stored
from tests.runs.helpers import ON_RAY, Command, until, write_config

PRIVATE_RAY = runtime._private


@pytest.fixture
def refused(tmp_path):
    def check(told):
        with FakeModel() as model, pytest.raises(InputError, match=told):
            duskfall.run(against_bot(model), tmp_path / "out")
        assert (model.asked, (tmp_path / "out").exists()) == ([], False)

    return check


def test_too_few_open_files_are_raised_if_they_may_be_and_otherwise_refused(refused, monkeypatch):
    limits = [(64, 4096)]
    monkeypatch.setattr(runtime.resource, "getrlimit", lambda _: limits[-1])
    monkeypatch.setattr(runtime.resource, "setrlimit", lambda _, new: limits.append(new))
    runtime.check_machine()
    assert limits[-1] == (4096, 4096)
    limits.append((64, 64))
    refused("only 64 files.*ulimit -n")


@pytest.mark.parametrize("contents", [None, "not a certificate"])
def test_certificates_that_cannot_be_read_are_named(refused, monkeypatch, tmp_path, contents):
    if contents:
        (tmp_path / "ca.pem").write_text(contents)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    refused(r"SSL_CERT_FILE names .*ca\.pem")


async def test_a_temporary_folder_too_long_for_a_socket_is_passed_over_unless_it_was_chosen_for_ray(
    refused, monkeypatch, tmp_path
):
    (long := tmp_path / ("x" * 100)).mkdir()
    monkeypatch.delenv("RAY_TMPDIR", raising=False)
    monkeypatch.setenv("TMPDIR", str(long))
    monkeypatch.setattr("tempfile.tempdir", str(long))
    assert runtime.temporary_folder() == "/tmp"
    async with listening(object()) as path:
        assert Path(path).is_socket()
    monkeypatch.setenv("RAY_TMPDIR", str(long))
    refused("Set RAY_TMPDIR")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk_is_an_error_without_a_traceback(tmp_path, monkeypatch, capsys):
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert main(["sql", str(one_match(tmp_path)), "FROM games"]) == 1
    assert "No space left on device. The output is incomplete." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("schedule", "owner", "step"),
    [("round-robin", planner, "meeting"), ("self-play", matches, "_self_play")],
)
def test_ctrl_c_stops_the_building_of_a_huge_schedule(tmp_path, monkeypatch, capsys, schedule, owner, step):
    real, steps = getattr(owner, step), []

    def interrupted(*args):
        if not steps:
            os.kill(os.getpid(), signal.SIGINT)
        steps.append(1)
        return real(*args)

    monkeypatch.setattr(owner, step, interrupted)
    with pytest.raises(Paused, match="Interrupted"):
        duskfall.run(small(matches=1_000_000, schedule=schedule), tmp_path)
    assert len(steps) < 1_000_000
    assert "building a large schedule" in capsys.readouterr().err


async def test_a_schedule_that_was_written_in_part_is_completed(tmp_path, monkeypatch):
    async def add_once(schedule, specs):
        await add(schedule, specs)
        raise Paused("Interrupted.")

    add = StoredSchedule.add
    with monkeypatch.context() as patch, pytest.raises(Paused):
        patch.setattr(planner, "_GAMES_IN_A_WRITE", 3)
        patch.setattr(StoredSchedule, "add", add_once)
        await play_games(small(matches=3), tmp_path)
    assert in_ledger(tmp_path, "SELECT count(*) FROM games") == [(3,)]
    await play_games(small(matches=3), tmp_path)
    assert stored(tmp_path, "games", "match_index") == [(0,), (0,), (1,), (1,), (2,), (2,)]


@pytest.mark.system
def test_a_ray_that_does_not_start_pauses_the_run(tmp_path, monkeypatch):
    def time_out(*_, **__):
        raise Exception("The current node timed out during startup.")

    monkeypatch.setattr("ray.init", time_out)
    monkeypatch.setattr(runtime, "_private", PRIVATE_RAY)
    with pytest.raises(Paused, match=r"(?s)Ray did not start.*timed out.*same command"):
        duskfall.run(small(), tmp_path)


@pytest.mark.system
def test_a_run_plays_with_few_files_and_a_long_tmpdir_and_leaves_no_process_when_killed(tmp_path):
    (long := tmp_path / ("x" * 56)).mkdir()
    limited = ("sh", "-c", 'ulimit -n 512 && exec "$@"', "sh", *ON_RAY)
    args = ("run", write_config(tmp_path, **small(matches=5000)), "--out", tmp_path / "out")
    with Command(*args, program=limited, env={"TMPDIR": str(long)}) as run:
        until(lambda: any(tmp_path.glob("out/games/*.parquet")) or not run.running)
        assert run.running, run.stderr
        assert run.processes("raylet")
        run.process.kill()
        until(lambda: not run.processes(), 20)
