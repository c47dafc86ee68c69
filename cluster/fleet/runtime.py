"""Starts a private Ray on this machine, or joins a cluster.

By default Ray reports usage, asks cloud metadata addresses where it is, finds its own address by way of a
public one, and listens there. A local run does none of that, and leaves no process behind.
"""

import logging
import os
import resource
import secrets
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psutil

from duskfall.cluster.fleet import watchdog
from duskfall.errors import DuskfallError, InputError, Paused

_OBJECT_STORE_BYTES = 200 * 2**20
"""Messages are small and pass inline, so Ray's default of a third of all memory would go unused."""
_PATIENCE_S = 600
"""A process on this machine that is slow to start or to answer is busy, and not lost."""
_ONE_NODE = {
    "enable_metrics_collection": False,
    "preload_python_modules": [f"{__package__}.bare_worker"],
    "health_check_timeout_ms": _PATIENCE_S * 1000,
    "gcs_rpc_server_reconnect_timeout_s": _PATIENCE_S,
}
_FEWEST_FILES = 512
_ENOUGH_FILES = 10_240
_LONGEST_TEMPORARY = 39 if sys.platform == "linux" else 35
"""A socket's path can have 107 bytes, or 103 on macOS, and Ray adds 68 to the temporary folder's."""
_SHORT_TEMPORARY = "/tmp"


@contextmanager
def environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def private_environment(home: Path) -> dict[str, str]:
    """The variables that keep a Ray started under them to this machine. Prepares `home` for it."""
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")  # its presence stops the metadata requests
    return {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "disabled",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_worker_niceness": "0",  # at Ray's default, any other busy program starves the actors
        "RAY_gcs_server_port_wait_time_s": str(_PATIENCE_S),
        "RAY_worker_register_timeout_seconds": str(_PATIENCE_S),
        # Or it starts a spare worker for every CPU.
        "RAY_enable_worker_prestart": "0",
        "RAY_prestart_worker_first_driver": "0",
    }


def cluster_address(given: str | None) -> str | None:
    """The cluster that a run is to join, if any. Raises InputError for a dashboard's URL."""
    address, place = (given, "--address") if given else (os.environ.get("RAY_ADDRESS"), "RAY_ADDRESS")
    if address and "://" in address:
        raise InputError(
            f"{place} is {address}, but `duskfall run` needs `auto` or the head's HOST:PORT, on a machine of "
            f"the cluster. To go through a dashboard's URL, use `duskfall submit`; to play here, leave {place} out."
        )
    return address


@contextmanager
def ray_session(address: str | None) -> Iterator[bool]:
    """Ray for the length of a run: the caller's own if it has one, the cluster at `address`, or a private one.

    Gives whether the run has joined a Ray that is not its private one.
    """
    import ray

    # Under `uv run`, Ray would otherwise copy the project and build a second environment.
    with patch("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV", False):
        if ray.is_initialized():
            yield True
        elif address and address != "local":
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
                raise DuskfallError(f"Could not join the Ray cluster at {address}: {error}") from error
            try:
                yield True
            finally:
                ray.shutdown()
        else:
            with _private():
                yield False


@contextmanager
def _private() -> Iterator[None]:
    import ray
    from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

    me = psutil.Process()
    others = set(me.children(recursive=True))
    started: list[psutil.Process] = []
    temporary = temporary_folder()
    # Ray reads this setting and its token once, perhaps before the environment below was set.
    on_loopback = patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
    with tempfile.TemporaryDirectory(prefix="duskfall-") as home, on_loopback:
        try:
            AuthenticationTokenLoader.instance().reset_cache()
            try:
                with environment(private_environment(Path(home)) | {"RAY_TMPDIR": temporary, "TMPDIR": temporary}):
                    _start_ray(temporary)
            finally:
                started = watchdog.with_descendants([each for each in me.children() if each not in others])
            with _watched(started):
                yield
        finally:
            started = watchdog.with_descendants(started)
            ray.shutdown()
            watchdog.kill(started)
            _await_exit(started)
            AuthenticationTokenLoader.instance().reset_cache()


def _start_ray(temporary: str) -> None:
    import ray

    from duskfall.cluster.fleet.bare_node import BareNode

    try:
        with patch("ray._private.node.Node", BareNode):
            ray.init(
                "local",
                include_dashboard=False,
                object_store_memory=_OBJECT_STORE_BYTES,
                num_gpus=0,
                # Otherwise the working directory leads the workers' path, and a user's `yaml.py` breaks them.
                job_config=ray.job_config.JobConfig(_client_job=True),
                logging_level=logging.ERROR,
                log_to_driver=False,
                _skip_env_hook=True,
                _system_config=dict(_ONE_NODE),
            )
    except Exception as error:  # Ray raises a bare Exception when a node is slow to start
        raise Paused(
            f"Ray did not start. It said: {str(error).strip()[:300]}\n"
            f"Its logs are in {temporary}/ray/session_latest/logs."
        ) from error


@contextmanager
def _watched(processes: list[psutil.Process]) -> Iterator[None]:
    """Runs the watchdog over these processes. It has its own session, so a signal to the run's group misses it."""
    script = [sys.executable, "-P", watchdog.__file__, *(str(process.pid) for process in processes)]
    with subprocess.Popen(script, stdin=subprocess.PIPE, start_new_session=True) as watching:
        try:
            yield
        finally:
            watching.kill()


def _await_exit(processes: list[psutil.Process]) -> None:
    """Waits up to five seconds for the processes to end. A zombie counts as ended, since reaping it is up to init."""
    for _ in range(100):
        running = []
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                if process.status() != psutil.STATUS_ZOMBIE:
                    running.append(process)
        if not (processes := psutil.wait_procs(running, timeout=0.05)[1]):
            return


def check_machine() -> None:
    """Raises the limit on open files, or InputError for what Ray would hang or fail on without saying why."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _ENOUGH_FILES:
        with suppress(ValueError, OSError):
            wanted = _ENOUGH_FILES if hard == resource.RLIM_INFINITY else min(hard, _ENOUGH_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            soft = wanted
    if 0 <= soft < _FEWEST_FILES:
        raise InputError(
            f"A process here may open only {soft} files, and a run needs at least {_FEWEST_FILES}. "
            f"Run `ulimit -n {_ENOUGH_FILES}` in a new shell, or have the limit raised."
        )
    temporary_folder()


def temporary_folder() -> str:
    """Where Ray is to keep its sockets and logs. A `TMPDIR` that will not do is passed over."""
    chosen = os.environ.get("RAY_TMPDIR")
    usual = os.environ.get("TMPDIR", "") if sys.platform == "linux" else ""
    for folder in map(os.path.abspath, [chosen] if chosen else filter(None, [usual, _SHORT_TEMPORARY])):
        with suppress(OSError):
            if len(os.fsencode(folder)) <= _LONGEST_TEMPORARY:
                os.makedirs(folder, exist_ok=True)  # noqa: PTH103
                if os.access(folder, os.W_OK):
                    return folder
    raise InputError(
        f"Ray cannot keep its sockets in {chosen or usual or _SHORT_TEMPORARY}. Set RAY_TMPDIR to a folder that you "
        f"can write to, whose path has at most {_LONGEST_TEMPORARY} characters."
    )
