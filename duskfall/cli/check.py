"""`duskfall check`: is the file sound, does each model answer, what will the work cost, and what will that buy?"""

import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from duskfall.cli import flags
from duskfall.cli.paid import BeforePaid, Paid
from duskfall.errors import DuskfallError, InputError
from duskfall.output.terminal import printable

if TYPE_CHECKING:
    from duskfall.cluster.run.check import Checkup
    from duskfall.cluster.run.trial import Trial
    from duskfall.cluster.run.workload import Load

_RANGE = (
    "The low end is with a prompt cache that never misses, and the high end with none. For games, they are also for "
    "strong play and for weak play, which takes longer. Both allow for the reasoning that the trial showed."
)


def _check(command: Paid, format: str, **given: Any) -> None:
    """Validate a file, try each model, and forecast the cost.

    `duskfall check FILE` takes a tournament file or a models file. To check other paid work, put `check` before its
    command, as in `duskfall check quiz FILE`. Add `--out DIR` to forecast what is left in that folder, and
    `--format json` for the figures.
    """
    from duskfall.cluster.run.check import check
    from duskfall.workloads.checking import workloads_in

    with tempfile.TemporaryDirectory(prefix="duskfall-") as nowhere:
        if command.name == "run":
            workloads = workloads_in(given["config"], given["out"], Path(nowhere))
        else:
            workloads = [command.workload(given | ({"out": given["out"] or nowhere} if "out" in given else {}))]
        checkups = [*map(check, workloads)]
    if format == "json":
        figures = [*map(_figures, checkups)]
        forecasts = [each["forecast"] for each in figures]
        whole = {key: sum(each[key] for each in forecasts) for key in forecasts[0]}
        print(json.dumps(figures[0] if len(figures) == 1 else {"forecast": whole, "reviews": figures}))
    else:
        print(printable("\n\n".join("\n".join(_described(each)) for each in checkups)))
    if problems := dict.fromkeys(problem for each in checkups for problem in _problems(each).values()):
        raise InputError(
            "\n".join([f"{checkups[0].source}: {len(problems)} of the models cannot start yet.", *problems])
        )


check = BeforePaid(
    "check",
    _check,
    [click.Option(["--format"], type=flags.one_of("table", "json"), default="table", help="how to print")],
    without=("address", "ledger", "publish", "drop", "format"),
    out=False,
)


def _problems(checkup: "Checkup") -> dict[str, str]:
    return {
        name: str(trial) if isinstance(trial, DuskfallError) else f"Entrant '{name}': {trial.advice}"
        for name, trial in checkup.trials.items()
        if isinstance(trial, DuskfallError) or trial.advice
    }


def _figures(checkup: "Checkup") -> dict[str, Any]:
    from duskfall.cluster.run.workload import totals

    def forecast(names: list[str]) -> dict[str, float]:
        low, high = totals({name: checkup.estimates[name] for name in names}, checkup.shares)
        figures = {"calls": round((low.calls + high.calls) / 2)}
        for key in ("calls", "input_tokens", "output_tokens"):
            ends = sorted(round(getattr(end, key)) for end in (low, high))
            figures |= {f"{key}_low": ends[0], f"{key}_high": ends[1]}
        return figures | {"cost_low_usd": round(low.usd or 0, 6), "cost_high_usd": round(high.usd or 0, 6)}

    models = {
        name: {"model": checkup.models[name].entrant.model, "problem": _problems(checkup).get(name)}
        | {"priced": each.high.usd is not None, "measured_over": each.measured, "forecast": forecast([name])}
        for name, each in checkup.estimates.items()
    }
    return {
        "purpose": checkup.purpose or "games",
        "unit": checkup.unit,
        "done": checkup.done,
        "left": checkup.total - checkup.done,
        "forecast": forecast([*models]),
        "interval": checkup.interval and checkup.interval.model_dump(),
        "models": models,
        "budget_usd": checkup.budget_usd,
        "spent_usd": checkup.spent_usd,
        "check_cost_usd": checkup.cost_usd,
    }


def _described(checkup: "Checkup") -> list[str]:
    from duskfall.cluster.run.workload import budget_line, dollars, totals

    left, spent, budget = checkup.total - checkup.done, checkup.spent_usd, checkup.budget_usd
    lines = [f"{checkup.source or 'That'} is valid: {checkup.outlook[0]}", *checkup.outlook[1:]]
    if interval := checkup.interval:
        lines.append(f"Expect a 95% interval of about ±{float(f'{interval.half_width:.2g}'):g} on {interval.of}.")
    if not checkup.models:
        return [*lines, "No model is called, so there are no calls, tokens or cost."]
    for name in checkup.models:
        lines += _model(checkup, name)
    if checkup.unit:
        low, high = totals(checkup.estimates, checkup.shares)
        unpriced = any(each.high.usd is None for each in checkup.estimates.values())
        lines += [
            "",
            f"Forecast cost: {dollars(low.usd, high.usd)}{', plus the models that have no price' * unpriced}.",
        ]
        if checkup.done or spent:
            lines.append(f"That is for the {left:,} {checkup.unit}s that are left. ${spent:,.2f} has been spent.")
        lines += [_RANGE] * (not all(each.measured for each in checkup.estimates.values()))
        if budget is not None and high.usd and spent + high.usd > budget:
            share = (budget - spent) / high.usd
            fate = f"may pause the run about {share:.0%} through" if share >= 0.01 else "covers almost none of it"
            lines.append(f"The budget of ${budget:g} {fate}.")
            lines.append(f"To finish, write {budget_line(spent + high.usd)}.")
    return [*lines, f"This check cost ${checkup.cost_usd:.4f}."]


def _model(checkup: "Checkup", name: str) -> list[str]:
    from duskfall.cluster.run.resolving import rates

    resolved, trial, estimate = checkup.models[name], checkup.trials[name], checkup.estimates[name]
    entrant = resolved.entrant
    lines = ["", f"{name} ({entrant.model} at {entrant.host})"]
    lines += ["  trial     failed"] if isinstance(trial, DuskfallError) else _trial(trial, str(entrant.model))
    if entrant.tariff:
        whose, (sent, written, fee) = resolved.priced_by or "the config", rates(entrant)
        each = f", and ${fee:g} a request" if fee else ""
        lines.append(f"  price     ${sent:g} in and ${written:g} out for a million tokens{each}, from {whose}")
    else:
        lines.append("  price     unknown; set `price`")
    if checkup.unit:
        lines.append(f"  in all    {_load(estimate.low, estimate.high, checkup.shares.get(name, 0))}")
    lines += [f"  measured  over its {estimate.measured:,} {checkup.unit}s in this folder"] * bool(estimate.measured)
    return lines + [f"  note      {estimate.caveat}"] * bool(estimate.caveat)


def _trial(trial: "Trial", model: str) -> list[str]:
    lines, calls = [], trial.calls
    for task, call, advice in trial.results:
        used = (
            f", in {call.input_tokens} + {call.output_tokens} tokens"
            if call.input_tokens and call.output_tokens
            else ""
        )
        lines.append(f"  trial     {task}: {'failed' if advice else 'passed'}{used}")
    if trial.accepted:
        lines.append(
            "  settings  " + ", ".join(f"{name}: {str(value).lower()}" for name, value in trial.accepted.items())
        )
    if problem := next((call.usage_problem for call in calls if call.usage_problem), None):
        lines.append(f"  usage     {problem} Such a call counts against the budget at its worst case.")
    if others := sorted({call.served_model for call in calls if call.served_model} - {model}):
        lines.append(f"  served    by {', '.join(map(repr, others))}, where {model!r} was asked for")
    return lines


def _load(low: "Load", high: "Load", count: float) -> str:
    from duskfall.cluster.run.workload import dollars

    ends = [((least or 0) * count, (most or 0) * count) for least, most in zip(low, high, strict=True)]
    calls, sent, written = (" to ".join(dict.fromkeys(f"{n:,.0f}" for n in sorted(pair))) for pair in ends[:3])
    return f"about {calls} calls, {sent} tokens in, {written} out" + f", {dollars(*ends[3])}" * (high.usd is not None)
