"""A job on hosts that share only a network, one of which is cut off in mid-run.

Each host is a network namespace, plugged into a bridge in one more, where the model and the user are. None has a
route out. They have no names and live only as long as their processes, so the machine's own network never changes.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from math import inf
from pathlib import Path

import pytest

from duskfall.actors.prompting.tokens import load_vocabulary
from duskfall.cluster.fleet.runtime import private_environment
from tests.actors.test_tokens import write_vocabulary
from tests.fake_model import FakeModel
from tests.harness import play_games
from tests.jobs.helpers import ROOT, eventually, freeze
from tests.queries import rows
from tests.runs.helpers import SMALL, Command, command, games_of, until, write_config

pytestmark = pytest.mark.system

BRIDGE, HEAD, VICTIM, SURVIVOR = (f"10.77.0.{number}" for number in range(1, 5))
KEY = "sk-planted-4c8e2a7d91b35f60"


def test_a_job_whose_worker_is_cut_off_plays_the_games_of_a_local_run():
    if os.geteuid() or not all(map(shutil.which, ("ip", "unshare", "nsenter"))):
        pytest.skip("needs root, and the programs ip, unshare and nsenter")
    probe = "ip link add bridge0 type bridge && ip link add near type veth peer name far"
    if (tried := subprocess.run(["unshare", "--net", "sh", "-c", probe], capture_output=True, text=True)).returncode:
        pytest.skip(f"cannot make a network here: {tried.stderr}")
    with tempfile.TemporaryDirectory() as folder:  # Ray's socket paths must be short
        try:
            program = ("unshare", "--net", sys.executable, "-m", "tests.jobs.test_separate_hosts")
            with Command(folder, program=program, cwd=ROOT) as told:
                told.finish(seconds=900)
        finally:
            for name in ("raylet*", "job-driver-*"):  # pytest shows them if the test has failed
                for log in Path(folder).glob(f"ray/session_latest/logs/{name}"):
                    print(log.name, log.read_text()[-4000:])


def ip(words, inside=()):
    return subprocess.run([*inside, "ip", *words.split()], check=True, stdout=subprocess.PIPE, text=True).stdout


def port_of(address):
    return f"port{address.rpartition('.')[2]}"


def add_host(address):
    """Gives the words that run a program there."""
    holder = subprocess.Popen(["unshare", "--net", "sleep", "infinity"]).pid
    until(lambda: Path(f"/proc/{holder}/ns/net").readlink() != Path("/proc/self/ns/net").readlink())
    ip(f"link add {port_of(address)} type veth peer name eth0 netns {holder}")
    ip(f"link set {port_of(address)} master bridge0 up")
    inside = ("nsenter", f"--target={holder}", "--net")
    for words in ("link set lo up", f"address add {address}/24 dev eth0", "link set eth0 up"):
        ip(words, inside)
    assert [route["dst"] for route in json.loads(ip("-json route", inside))] == ["10.77.0.0/24"]
    return inside


def start_ray(address, env, *flags):
    ray = [*add_host(address), "ray", "start", f"--node-ip-address={address}", f"--object-store-memory={10**8}", *flags]
    ray.append("--include-log-monitor=false")  # It polls without pause, for output that no job reads.
    # Ray gives a node's agents a fixed time to start, which a busy machine can miss.
    tries = (subprocess.run(ray, env=os.environ | env, stdout=subprocess.DEVNULL).returncode for _ in range(3))
    assert 0 in tries, f"Ray did not start on {address}"


def story(folder):
    assert not ip("link show up"), "this needs a namespace of its own"
    for words in ("link set lo up", "link add bridge0 up type bridge", f"address add {BRIDGE}/24 dev bridge0"):
        ip(words)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    (home := folder / "home").mkdir()
    os.environ.update(private_environment(home), RAY_TMPDIR=str(folder), RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="1")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    start_ray(HEAD, {"PLANTED": KEY}, "--head", "--num-cpus=0", f"--dashboard-host={HEAD}", "--disable-usage-stats")
    for worker in (VICTIM, SURVIVOR):
        start_ray(
            worker, {}, f"--address={HEAD}:6379", "--num-cpus=8"
        )  # it starts as many actors at once as it has CPUs

    def duskfall(*args):
        return command(*args, "--address", f"http://{HEAD}:8265").stdout

    def held_from(host):
        return [asked for asked in list(model.held.values()) if asked.peer == host]

    with FakeModel(address=BRIDGE) as model:
        memory = {"threshold": 100_000, "long_term": 2000, "encoding": str(write_vocabulary(folder / "words"))}
        entrants = [model.entrant(name, api_key_env="PLANTED") for name in ("a", "b")]
        config = write_config(folder, **SMALL | {"memory": memory}, matches=2, concurrency=4, entrants=entrants)
        os.environ["PLANTED"] = "another-key"
        asyncio.run(play_games(config, folder / "local", vocabulary=load_vocabulary(memory["encoding"])))
        needed = Counter(asked.digest for asked in model.asked)
        model.asked.clear()
        with model.holding(after=0, only=needed):
            job = duskfall("submit", config, "--out", "mine").strip()
            log = folder / f"ray/session_latest/logs/job-driver-{job}.log"
            eventually(lambda: held_from(VICTIM) and held_from(SURVIVOR), 400)
            freeze(model, home / "mine", after=needed.total() // 8)
            in_flight = Counter(asked.digest for asked in held_from(VICTIM))
            assert in_flight
            # Its packets now vanish, so no connection is closed and nobody is told.
            ip(f"link set {port_of(VICTIM)} nomaster")
            model.allowed = inf
            eventually(lambda: "node lost" in log.read_text())
            # Whatever still runs there may now speak again, and must change nothing.
            ip(f"link set {port_of(VICTIM)} master bridge0")
            duskfall("logs", "--follow")

    status = json.loads(duskfall("status", "--format", "json"))
    assert (status["state"], status["done"]) == ("done", 4)
    assert games_of(home / "mine") == games_of(folder / "local")
    assert rows(home / "mine", "SELECT count(*) FROM calls WHERE outcome = 'ok'") == [(needed.total(),)]
    repeated = Counter(asked.digest for asked in model.asked if asked.digest in needed) - needed
    # A reply may yet arrive and be recorded when the link returns, so not every call in flight need be sent again.
    assert repeated <= in_flight, f"{repeated.total()} calls were repeated, and {in_flight.total()} were in flight"
    assert {asked.key for asked in model.asked} == {KEY}


if __name__ == "__main__":
    story(Path(sys.argv[1]))
