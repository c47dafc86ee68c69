"""Commands that run paid work as a Ray job: `submit`, `status`, `logs` and `cancel`."""

import json
import sys
import tempfile
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from duskfall.cli import flags
from duskfall.cli.paid import COMMANDS, BeforePaid, Paid, folder_name
from duskfall.cluster.jobs.entrypoint import COMMAND
from duskfall.errors import InputError
from duskfall.output.terminal import printable

if TYPE_CHECKING:
    from duskfall.cluster.jobs.client import Jobs
    from duskfall.cluster.jobs.report import Report

_job = click.argument("job", required=False, help="its id; default: the latest Duskfall job")
_of_folder = click.option("--out", metavar="DIR", help="take the latest job for this results folder")
_DASHBOARD = "the cluster's dashboard; default: $RAY_API_SERVER_ADDRESS, $RAY_ADDRESS or http://127.0.0.1:8265"
_dashboard = click.option("--address", metavar="URL", help=_DASHBOARD)
_ON_THE_LINE = ("ledger", "publish", "drop")
"""These go in the job's command, where the dashboard shows them. Other arguments travel with its files."""


def _submit(command: Paid, pip: bool, wait: bool, address: str | None, **given: Any) -> None:
    """Run, or resume, any paid work as a job on a Ray cluster.

    `duskfall submit FILE --out DIR` plays a tournament. For other work, put `submit` before its command, as in
    `duskfall submit monitor DIR --models FILE`. Folders are on the head node, from its home folder.
    """
    from duskfall.bundle import pack
    from duskfall.cluster.jobs.client import Jobs
    from duskfall.cluster.publish.location import locate
    from duskfall.config.questions_file import QuestionsFile
    from duskfall.config.tournament import load_source

    places = {"--out": given.pop(folder_name(given))} | {f"--{name}": given.pop(name, None) for name in _ON_THE_LINE}
    words = {flag: str(value) for flag, value in places.items() if value is not None and (value or flag != "--drop")}
    for flag, value in words.items():
        if not value.strip() or not value.isprintable():
            raise InputError(f"{flag} is empty or is not one line of visible text. Give it a value, as --help shows.")
    if "--publish" in words:
        locate(words["--publish"])  # refuses credentials, which would show in the job's command
    if "questions" in given:
        given["questions"] = load_source(given["questions"], QuestionsFile).model_dump(exclude_none=True)
    file = given.pop("config" if "config" in given else "models")
    with tempfile.TemporaryDirectory(prefix="duskfall-") as staging:
        bundle = pack(file, words, pip, Path(staging), str(command.name), given)
        jobs = Jobs(address)
        job = jobs.submit(*bundle)
    print(job, flush=True)
    print("Submitted. Ctrl-C leaves the job running; `duskfall cancel` stops it.", file=sys.stderr)
    if wait:
        jobs.await_end(job, partial(_write, sys.stderr))
    else:
        _write(sys.stderr, _described(jobs.await_start(job)))


submit = BeforePaid(
    "submit",
    _submit,
    [
        click.Option(["--pip"], is_flag=True, help="have Ray install Duskfall's dependencies for the job"),
        click.Option(["--wait"], is_flag=True, help="follow the job to its end, and exit as it does"),
        click.Option(["--address"], metavar="URL", help=_DASHBOARD),
    ],
    without=("address",),
    out=True,
)


@click.command(COMMAND, hidden=True)
@click.argument("manifest", type=flags.PATH)
@click.option("--command", default="run")
@flags.out
@flags.ledger
@flags.publish
@flags.drop
def run_submitted(manifest: Path, command: str, out: Path, **places: Any) -> None:
    """What `submit` has the head node run."""
    from duskfall.cluster.jobs.requirements import checked_manifest

    sent, paid = checked_manifest(manifest), COMMANDS[command]
    given = dict.fromkeys(str(each.name) for each in paid.params) | sent.get("arguments", {})
    given |= {name: value for name, value in places.items() if name in given}
    given |= {folder_name(given): out, "config" if "config" in given else "models": sent["config"]}
    with click.Context(paid) as ctx:
        ctx.params = given
        paid.invoke(ctx)


@click.command()
@_job
@_of_folder
@_dashboard
@click.option("--format", type=flags.one_of("table", "json"), default="table", help="how to print")
def status(format: str, **which: str | None) -> None:
    """Print a job's state, games, spend and time left."""
    jobs, job = _chosen(**which)
    report = jobs.report(job)
    _write(sys.stdout, f"{json.dumps(report.model_dump())}\n" if format == "json" else _described(report))


@click.command()
@_job
@_of_folder
@_dashboard
@click.option("--follow", "-f", is_flag=True, help="keep printing until the job ends")
def logs(follow: bool, **which: str | None) -> None:
    """Print a job's log."""
    jobs, job = _chosen(**which)
    if follow:
        jobs.follow(job, partial(_write, sys.stdout))
    else:
        _write(sys.stdout, jobs.log(job))


@click.command()
@_job
@_of_folder
@_dashboard
def cancel(**which: str | None) -> None:
    """Stop a job once its calls in flight are recorded."""
    jobs, job = _chosen(**which)
    ended = jobs.report(job).ended
    notice = "has already ended." if ended else "will stop once its calls in flight are recorded."
    _write(sys.stderr, f"Job {job} {notice}\n")
    _write(sys.stdout, _described(jobs.cancel(job)))


def _chosen(job: str | None, out: str | None, address: str | None) -> "tuple[Jobs, str]":
    from duskfall.cluster.jobs.client import Jobs

    jobs = Jobs(address)
    return jobs, jobs.find(job, out)


def _described(report: "Report") -> str:
    rows = {
        "job": report.job,
        "state": "waiting for a node with CPUs" if report.state == "waiting" else report.state,
        "out": report.out,
        "games" if report.command in ("run", "fork") else "questions": None
        if report.scheduled is None
        else f"{report.done} of {report.scheduled}",
        "in play": report.in_play,
        "nodes": report.nodes,
        "calls": report.calls,
        "spent": None if report.spent_usd is None else f"${report.spent_usd:.4f}",
        "time left": None if report.left_s is None else f"about {timedelta(seconds=report.left_s)}",
    }
    table = "".join(f"{name:<11}{value}\n" for name, value in rows.items() if value is not None)
    return f"{table}\n{report.message}\n" if report.message else table


def _write(stream: TextIO, text: str) -> None:
    print(printable(text), end="", file=stream, flush=True)
