"""A real cluster, and a stand-in for the Jobs API."""

import json
import os
import socket
import sqlite3
import sys
import tempfile
import threading
import time
import urllib.request
from contextlib import ExitStack, closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from multiprocessing.connection import Listener
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from prometheus_client.parser import text_string_to_metric_families

from duskfall.cluster.fleet.runtime import private_environment
from tests.runs.helpers import Command, command, until

ROOT = Path(__file__).parents[2]


class RealCluster:
    """Starts with a head that alone has `keys`. `order` calls a method of `tests.jobs.host.Host`."""

    def __init__(self, keys, python=sys.executable):
        self._keys, self._python = keys, Path(python)

    def __enter__(self):
        with ExitStack() as stack:
            self.root = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # Ray's socket paths must be short
            self.home = self.root / "home"
            self.home.mkdir()
            self.env = private_environment(self.home) | {
                "RAY_TMPDIR": str(self.root),
                "RAY_metrics_report_interval_ms": "2000",
                "RAY_enable_autoscaler_v2": "1",  # as under KubeRay
                "PATH": f"{self._python.parent}{os.pathsep}{os.environ['PATH']}",
            }
            listener = stack.enter_context(Listener(str(self.root / "orders")))
            listener._listener._socket.settimeout(180)
            program = (self._python, "-m", "tests.jobs.host")
            self.host = stack.enter_context(Command(listener.address, env=self.env, cwd=ROOT, program=program))
            self._orders = stack.enter_context(listener.accept())
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            self.head, self.url, self._metrics = self.order("start", port, self._keys)
            # By this file a job finds its own cluster, among any others on the machine.
            assert (self.root / "ray" / "ray_current_cluster").is_file()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def print_logs(self):
        for log in sorted(self.root.glob("ray/session_latest/logs/job-driver-*"), key=os.path.getmtime)[-2:]:
            print(log.read_text())

    def order(self, method, *args):
        self._orders.send((method, args))
        with suppress(EOFError):
            if self._orders.poll(300):
                return self._orders.recv()
        raise AssertionError(f"the cluster did not answer `{method}`:\n{self.host.stderr}")

    def duskfall(self, *args, env=None, **options):
        return command(*args, "--address", self.url, env=self.env | (env or {}), **options)

    def status(self, *args):
        return json.loads(self.duskfall("status", *args, "--format", "json").stdout)

    def get(self, url):
        request = urllib.request.Request(url, headers={"Authorization": f"Bearer {self.env['RAY_AUTH_TOKEN']}"})
        with urllib.request.urlopen(request, timeout=60) as response:
            return response.read().decode()

    def log(self, job):
        return json.loads(self.get(f"{self.url}/api/jobs/{job}/logs"))["logs"]

    def metrics(self):
        """Duskfall's samples on the head's Prometheus port."""
        families = text_string_to_metric_families(self.get(self._metrics))
        return [sample for family in families for sample in family.samples if "duskfall" in sample.name]


def eventually(condition, seconds=240):
    """Looks once a second: listing sockets or fetching a log any faster would starve the cluster."""
    return until(lambda: condition() or time.sleep(1), seconds)


def freeze(model, out, after):
    """Lets some calls through, and waits until every call that the ledger has in flight is held at the model."""

    def settled():
        with closing(sqlite3.connect(f"file:{out}/ledger/ledger.sqlite?mode=ro", uri=True)) as ledger:
            [(permits,)] = ledger.execute("SELECT count(*) FROM permits WHERE state = 'held'")
        return permits == len(model.held) > 0

    def still():
        before = len(model.asked)
        time.sleep(2)
        return settled() and len(model.asked) == before

    model.allowed = after
    eventually(lambda: model.allowed <= 0)
    eventually(still)


def held_from(model, raylet):
    """The requests that a FakeModel is holding from a node's player actors."""
    connections = []
    for process in psutil.Process(raylet).children(recursive=True):
        with suppress(psutil.Error):
            if "PlayerActor" in " ".join(process.cmdline()):
                connections += process.net_connections("tcp")
    # Connections to different servers may share a local port.
    ports = {each.laddr.port for each in connections if each.raddr and each.raddr.port == urlsplit(model.url).port}
    return [asked for port, asked in list(model.held.items()) if port in ports]


@contextmanager
def serving(answer):
    """An HTTP server on loopback. `answer(method, path, body)` gives a status, and text or a value for JSON."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            status, reply = answer(self.command, self.path, self.rfile.read(int(self.headers["Content-Length"] or 0)))
            self.send_response(status)
            self.end_headers()
            self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

        do_GET = do_POST = do_PUT = respond

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
