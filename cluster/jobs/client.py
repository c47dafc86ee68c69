"""Submits, finds, follows and stops tournaments through Ray's Jobs API.

Every failure to talk to the cluster becomes an error that names the address and the fix.
"""

import asyncio
import logging
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from aiohttp import ClientError
from ray.exceptions import AuthenticationError
from ray.job_submission import JobDetails, JobSubmissionClient

from duskfall.cluster.fleet.runtime import environment
from duskfall.cluster.jobs.entrypoint import command_of, folder_of, spelled
from duskfall.cluster.jobs.report import Report, raise_unless_done, report, without_figures
from duskfall.errors import DuskfallError, InputError

DEFAULT_ADDRESS = "http://127.0.0.1:8265"

_VARIABLES = ("RAY_API_SERVER_ADDRESS", "RAY_ADDRESS")
_TIMEOUT_S = (10, 120)
"""To connect, and then to be answered."""
_POLL_S = 1.0
_START_S = 60.0


def dashboard_url(address: str | None) -> str:
    """The dashboard's URL, from `address` or else from Ray's variables. Ray's own client prefers its variables."""
    place = "--address"
    if address is None:
        given = [name for name in _VARIABLES if os.environ.get(name, "").strip() not in ("", "auto", "local")]
        if not given:
            return DEFAULT_ADDRESS
        place, address = given[0], os.environ[given[0]]
    url = address.strip().rstrip("/")
    # RAY_ADDRESS without a scheme is the port that nodes join, and not the dashboard's.
    if "://" not in url and place != "RAY_ADDRESS" and url not in ("auto", "local"):
        url = f"http://{url}"
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.geturl()
    except ValueError:
        pass
    raise InputError(f"{place} is '{address}', which is not a Ray dashboard. Give --address as in {DEFAULT_ADDRESS}.")


class _Impatient(JobSubmissionClient):
    """Ray's client would wait for ever on a tunnel that has gone quiet."""

    def _do_request(self, method: str, endpoint: str, **options: Any) -> Any:
        return super()._do_request(method, endpoint, timeout=_TIMEOUT_S, **options)


class Jobs:
    """The tournaments on one cluster."""

    def __init__(self, address: str | None) -> None:
        self.url = dashboard_url(address)
        for name in ("ray.dashboard.modules.dashboard_sdk", "ray.dashboard.modules.job.sdk", "ray._private"):
            logging.getLogger(name).setLevel(logging.WARNING)
        with self._talking(), environment({_VARIABLES[0]: self.url}):
            self._ray = _Impatient(self.url)

    def submit(self, entrypoint: str, runtime_env: dict[str, Any]) -> str:
        """Returns the job's id. Raises InputError if a job is already at work on its folder."""
        out = folder_of(entrypoint)
        for job in self._tournaments(out):
            # Each kind of work has a ledger of its own, so they may share a folder.
            if not job.status.is_terminal() and command_of(job.entrypoint) == command_of(entrypoint):
                raise InputError(
                    f"Job {job.submission_id} is still playing into {out}. Wait for it, stop it with "
                    "`duskfall cancel`, or give --out another folder."
                )
        id_ = f"duskfall-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        with self._talking():
            return self._ray.submit_job(entrypoint=entrypoint, runtime_env=runtime_env, submission_id=id_)

    def find(self, id_: str | None, out: str | None) -> str:
        """The tournament with this id, or else the latest; of those that play into `out`, if that is given."""
        known = [str(job.submission_id) for job in self._tournaments(out)]
        where = f"{self.url} has no Duskfall job" + (f" for {out}" if out is not None else "")
        if not known:
            raise InputError(f"{where}. Start one with `duskfall submit`.")
        if id_ is not None and id_.strip() not in known:
            raise InputError(f"{where} named '{id_}'. The latest is {known[-1]}.")
        return known[-1] if id_ is None else id_.strip()

    def report(self, id_: str) -> Report:
        return report(*self._look(id_))

    def log(self, id_: str) -> str:
        return without_figures(self._look(id_)[1])

    def follow(self, id_: str, write: Callable[[str], None]) -> None:
        """Writes the whole log as it grows, and returns when the job has ended."""

        async def tail() -> None:
            stream = aiter(self._ray.tail_job_logs(id_))
            unfinished = ""  # a line is held until it is whole, and can be told from a record of figures
            while True:
                with self._talking():  # round the reading alone: a failure to write is not the cluster's
                    text = await anext(stream, None)
                if text is None:
                    write(without_figures(unfinished))
                    return
                lines, newline, unfinished = (unfinished + text).rpartition("\n")
                write(without_figures(lines + newline))

        asyncio.run(tail())
        if not self._info(id_).status.is_terminal():
            raise DuskfallError(f"{self.url} stopped sending the log. Job {id_} is still going; follow it again.")

    def await_start(self, id_: str) -> Report:
        """Waits, for a minute at most, until nothing can refuse the run any more. Raises as `await_end` does."""
        deadline = time.monotonic() + _START_S
        while True:
            job, log = self._look(id_)
            if job.status.is_terminal():
                raise_unless_done(job, log)
            if (seen := report(job, log)).state != "starting" or time.monotonic() > deadline:
                return seen
            time.sleep(_POLL_S)

    def await_end(self, id_: str, write: Callable[[str], None]) -> None:
        """Follows the log, and then raises whatever the run did."""
        self.follow(id_, write)
        raise_unless_done(*self._look(id_))

    def cancel(self, id_: str) -> Report:
        """Returns once the job has recorded its calls in flight and ended."""
        told = False
        while not self._info(id_).status.is_terminal():
            with self._talking():
                told = told or self._ray.stop_job(id_)  # a job that is only just starting cannot be told
            time.sleep(_POLL_S)
        return self.report(id_)

    def _tournaments(self, out: str | None) -> list[JobDetails]:
        """Oldest first."""
        with self._talking():
            jobs = [job for job in self._ray.list_jobs() if job.submission_id and folder_of(job.entrypoint)]
        jobs = [job for job in jobs if out is None or folder_of(job.entrypoint) == spelled(out)]
        return sorted(jobs, key=lambda job: job.start_time or 0)

    def _info(self, id_: str) -> JobDetails:
        with self._talking():
            return self._ray.get_job_info(id_)

    def _look(self, id_: str) -> tuple[JobDetails, str]:
        """The state comes first, so that an ended job's log is whole."""
        job = self._info(id_)
        with self._talking():
            return job, self._ray.get_job_logs(id_)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except AuthenticationError:
            raise InputError(
                f"The Ray cluster at {self.url} needs its token, and none was found or it was not accepted. Put it in "
                "RAY_AUTH_TOKEN, in a readable file named by RAY_AUTH_TOKEN_PATH, or in ~/.ray/auth_token; the first "
                "of these that is set is used. If the cluster has no authentication, set RAY_AUTH_MODE=disabled."
            ) from None
        except (OSError, ClientError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise DuskfallError(
                f"Could not use Ray's Jobs API at {self.url}: {str(error)[:500].rstrip('.')}.\n"
                "Check that --address is the cluster's dashboard, and that any tunnel to it is open."
            ) from None
