"""A Ray cluster on loopback. It runs in a process of its own, under `private_environment`, and takes orders."""

import asyncio
import os
import sys
from contextlib import closing, suppress
from multiprocessing.connection import Client
from pathlib import Path
from unittest.mock import patch

import psutil
import ray
from ray._raylet import GcsClient
from ray.autoscaler.v2.sdk import get_cluster_resource_state
from ray.cluster_utils import Cluster
from ray.core.generated.autoscaler_pb2 import NodeStatus

from duskfall.cluster.fleet.fleet import Fleet
from duskfall.cluster.ledger.ledger import LedgerOptions
from duskfall.cluster.run.resolving import resolve_entrants
from duskfall.config.tournament import load_config
from duskfall.errors import DuskfallError
from tests.harness import round_robin
from tests.runs.helpers import BOTS


class Host:
    """A node is known by its raylet's process id."""

    def __init__(self):
        self._cluster = Cluster()
        self._nodes = {}

    def start(self, port, keys):
        """Only the head has `keys`. Returns the head, the dashboard's URL and the metrics' URL."""
        with patch.dict(os.environ, keys):
            head = self.add(include_dashboard=True, dashboard_port=port, dashboard_agent_listen_port=0)
        node = self._nodes[head]
        return head, f"http://{node.webui_url}", f"http://127.0.0.1:{node.metrics_export_port}/metrics"

    def add(self, **options):
        node = self._cluster.add_node(include_log_monitor=False, **options)
        raylet = node.all_processes["raylet"][0].process.pid
        self._nodes[raylet] = node
        return raylet

    def kill(self, raylet):
        """As a power cut would: no process gets a last word."""
        for process in [psutil.Process(raylet), *psutil.Process(raylet).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def requested_cpus(self):
        return sum(
            each.count * each.request.resources_bundle["CPU"]
            for constraint in self._autoscaler_state().cluster_resource_constraints
            for each in constraint.resource_requests
        )

    def standing(self, raylet):
        """RUNNING, IDLE or DEAD, as the autoscaler sees it."""
        states = {state.node_id.hex(): state.status for state in self._autoscaler_state().node_states}
        return NodeStatus.Name(states[self._nodes[raylet].node_id])

    def fleet_story(self, folder, dead):
        """Steps a real fleet through views of the cluster that a test could not time, and says what it saw."""
        ray.init(self._cluster.address, log_to_driver=False)
        try:
            return asyncio.run(self._fleet_story(Path(folder), self._nodes[dead].node_id))
        finally:
            ray.shutdown()

    async def _fleet_story(self, folder, dead):
        config = load_config({"players": 5, "matches": 1, "entrants": BOTS})
        spec, _ = next(iter(round_robin(config))).specs(0)
        options = LedgerOptions(folder / "ledger.sqlite", "story", None, {})
        stale = [{"NodeID": dead, "Alive": True, "Resources": {"CPU": 32}}]
        seen = {"requested": []}

        async def refresh(view, games, waiting):
            with patch("ray.nodes", return_value=view):
                await fleet.refresh(games, waiting)

        async def lose_games(number):
            games = [fleet.play(spec) for _ in range(number)]
            await asyncio.wait(games)
            return all(game.cancelled() for game in games) and not fleet.ready

        with closing(
            Fleet(config.protocol, resolve_entrants(config.entrants, None, ""), None, options, scaling=True)
        ) as fleet:
            for waiting in (5000, 160, 1, 0, 64):
                await refresh([], 512, waiting)
                seen["requested"].append(self.requested_cpus())

            await refresh(stale, 384, 384)
            seen["six_shards_lost"] = await lose_games(6)
            await refresh([], 1, 1)

            await refresh(stale, 1, 1)
            await refresh(stale, 1, 0)
            seen["idle_shard_freed"] = not fleet.ready

            seen["tries"] = 0
            try:
                while seen["tries"] < 10:
                    await refresh(stale, 1, 1)
                    seen["tries"] += await lose_games(1)
            except DuskfallError as error:
                seen["error"] = str(error)
        seen["requested"].append(self.requested_cpus())
        return seen

    def abandon_a_fleet(self, folder):
        """Asks for CPUs, and goes without a word, as a killed run does. Gives the request that it left."""

        async def ask():
            config = load_config({"players": 5, "entrants": BOTS})
            options = LedgerOptions(Path(folder) / "abandoned.sqlite", "story", None, {})
            fleet = Fleet(config.protocol, {}, None, options, scaling=True)
            with patch("ray.nodes", return_value=[]):
                await fleet.refresh(64, 64)
            await fleet.ledger.status()
            return self.requested_cpus()

        ray.init(self._cluster.address, log_to_driver=False)
        try:
            return asyncio.run(ask())
        finally:
            ray.shutdown()

    def _autoscaler_state(self):
        return get_cluster_resource_state(GcsClient(self._cluster.address))


if __name__ == "__main__":
    assert os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
    host = Host()
    with Client(sys.argv[1]) as orders, suppress(EOFError):
        while True:
            method, args = orders.recv()
            orders.send(getattr(host, method)(*args))
