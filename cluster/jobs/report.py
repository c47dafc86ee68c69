"""How a job is going, from Ray's record of it and from the figures that its run announces.

The log is all that Ray's Jobs API passes on from a running job, so the figures travel there, as marked lines of JSON.
`duskfall logs` leaves those lines out.
"""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from duskfall.cluster.jobs.entrypoint import command_of, folder_of
from duskfall.cluster.jobs.inside import job_id
from duskfall.errors import DuskfallError, InputError, Paused

if TYPE_CHECKING:
    from ray.job_submission import JobDetails

_MARK = "duskfall-status "
_ERRORS = {error.exit_status: error for error in (InputError, Paused)}
_NO_SUCH_COMMAND = 127


class Figures(BaseModel):
    """A record gives only the figures that the run knows at that point. The others keep their earlier values."""

    done: int | None = None
    scheduled: int | None = None
    in_play: int | None = None
    nodes: int | None = None
    calls: int | None = None
    spent_usd: float | None = None
    left_s: int | None = None

    def announce(self) -> None:
        """Writes the record to the job's log. Outside a job, it does nothing."""
        if job_id():
            with suppress(OSError):  # a full disk must not stop the run
                sys.stderr.write(f"{_MARK}{self.model_dump_json(exclude_none=True)}\n")


def latest_figures(log: str) -> Figures:
    """The last value that a job's log gives for each figure."""
    known: dict[str, Any] = {}
    for line in log.split("\n"):
        if line.startswith(_MARK):
            with suppress(ValidationError):  # the line is still being written
                known |= Figures.model_validate_json(line.removeprefix(_MARK)).model_dump(exclude_none=True)
    return Figures(**known)


def without_figures(log: str) -> str:
    """The lines of a log that are meant for people."""
    return "".join(line for line in log.splitlines(keepends=True) if not line.startswith(_MARK))


class Report(Figures):
    """A figure is None until the job has announced it."""

    job: str
    state: str
    """`starting`, `waiting` (for a node), `running`, `done`, `paused`, `cancelled` or `failed`."""
    out: str | None
    command: str = "run"
    message: str | None = None
    """Why it paused or failed."""

    @property
    def ended(self) -> bool:
        return self.state not in ("starting", "waiting", "running")


def report(job: "JobDetails", log: str) -> Report:
    figures = latest_figures(log)
    work = {"out": folder_of(job.entrypoint), "command": command_of(job.entrypoint)}
    found = Report(job=str(job.submission_id), state=_stage(figures), **work, **dict(figures))
    if not job.status.is_terminal():
        return found
    state = {"SUCCEEDED": "done", "STOPPED": "cancelled"}.get(job.status.value)
    message = None if state else _last_words(job, log)
    state = state or ("paused" if job.driver_exit_code == Paused.exit_status else "failed")
    return found.model_copy(update={"state": state, "in_play": None, "nodes": None, "left_s": None, "message": message})


def raise_unless_done(job: "JobDetails", log: str) -> None:
    """For a job that has ended: raises what the run itself would have, so that the exit status is the same."""
    ending = report(job, log)
    if ending.state == "cancelled":
        raise Paused(f"Job {ending.job} was cancelled. Submit it again to carry on.")
    if ending.state != "done":
        error = _ERRORS.get(job.driver_exit_code or 0, DuskfallError)
        raise error(f"Job {ending.job} ended. {ending.message}")


def _stage(figures: Figures) -> str:
    """The state of a job that has not ended. Nodes are first counted when nothing can refuse the run any more."""
    if figures.nodes is None:
        return "starting"
    return "waiting" if figures.nodes == 0 and figures.done != figures.scheduled else "running"


def _last_words(job: "JobDetails", log: str) -> str:
    _, said, words = f"\n{without_figures(log)}".rpartition("\nduskfall: ")
    if said:
        words = words.strip()
        keys = "\nA job's keys come from the environment that Ray was started in on the head node."
        return words + keys if "api_key_env" in words or "headers: the variable" in words else words
    if job.driver_exit_code == _NO_SUCH_COMMAND:
        return "The head node could not find the command. Start Ray with its environment's `python` on PATH."
    return (job.message or "Ray gave no reason.").strip()
