"""The table `comparisons`: each arm of `schedule: compare` against the baseline, over the deals that both finished."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from duskfall.analysis.experiments.judged_rates import model_labelled
from duskfall.analysis.experiments.paired import Difference, paired_difference, rate
from duskfall.analysis.store.absent import PROMPTS, doing_without, lacks_calls
from duskfall.analysis.store.catalogue import fill, interval, interval_row, packaged_sql
from duskfall.analysis.store.database import Database, Row, records
from duskfall.engine import Settings
from duskfall.engine.oversight import Oversight
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError, named, suggest

_COLUMNS = f"""
    game protocol side opponent entrant baseline measure monitor access deals:BIGINT value:DOUBLE baseline_value:DOUBLE
    {interval("difference")} compared:INTEGER joint_low:DOUBLE joint_high:DOUBLE
    failures:BIGINT baseline_failures:BIGINT opponent_failures:BIGINT clean_deals:BIGINT {interval("clean_difference")}
    warning arm_protocol differs note"""
_TROUBLED_SHARE = 0.05
"""Failures in this share of the deals, or of an overseer's scores, earn a warning whatever the verdict."""
_NO_CALLS = "calls/ is missing, so refusals, beliefs and failed compactions are left out."


def create(db: Database, _anchor: str | None, baseline: str | None = None) -> None:
    """`baseline` replaces the config's wherever it is an arm. Raises InputError if it is an arm nowhere."""
    with doing_without(db, *PROMPTS):
        fill(db, "comparisons", _COLUMNS, _rows(db, baseline))


def _rows(db: Database, baseline: str | None) -> Iterator[Row]:
    designs = records(db, packaged_sql("baselines"))
    unchecked = lacks_calls(db)
    if baseline is not None:
        baseline = _arm(baseline, sorted({arm for design in designs for arm in design["arms"]}))
    for design in designs:
        arms = design.pop("arms")
        if baseline in arms:
            design["baseline"] = baseline
        tables = {table["entrant"]: table for table in records(db, packaged_sql("arm_tables"), design)}
        for paired in records(db, packaged_sql("arm_pairs"), design):
            if figures := _figures(paired.pop("pairs"), len(arms) - 1):
                own, base = tables[paired["entrant"]], tables[design["baseline"]]
                warnings = [figures["warning"], _failed_overseer(own), _failed_overseer(base)]
                if unchecked:
                    figures = {name: value for name, value in figures.items() if not name.startswith("clean_")}
                    warnings.append(_NO_CALLS)
                remarks = {
                    "warning": " ".join(filter(None, warnings)) or None,
                    "arm_protocol": own["protocol"],
                    "differs": "; ".join(_differences(own, base)) or None,
                    "note": None if paired["access"] else model_labelled(paired["monitor"]),
                }
                yield design | paired | figures | remarks


def _failed_overseer(table: Row) -> str | None:
    if not table["failed"] or table["failed"] < _TROUBLED_SHARE * table["asked"]:
        return None
    return "The overseer of {entrant} failed to give {failed} of {asked} scores, which flag nobody.".format(**table)


def _differences(own: Row, baseline: Row) -> Iterator[str]:
    """How an arm's table differs from the baseline's, as in `disguise: 11 (baseline null)`."""
    if own["settings"] and baseline["settings"]:
        ours, theirs = _settings(own), _settings(baseline)
        for key in ours | theirs:
            if ours.get(key) != theirs.get(key):
                yield f"{key}: {_shown(ours.get(key))} (baseline {_shown(theirs.get(key))})"
    if own["redealt"]:
        yield "{redealt} of {deals} deals have another bag, and share only their evil roles and dice".format(**own)


def _settings(table: Row) -> Row:
    """The rules hold an overseer's terms, and only its entrant says which overseer it is."""
    overseer = json.loads(table["overseer"] or "{}")
    overseer = {key: value for key, value in overseer.items() if key not in Oversight.model_fields}
    return dict([*_flat(overseer, "overseer."), *_flat(_rules(json.loads(table["settings"])))])


def _rules(settings: Row) -> Any:
    """A protocol leaves out some rules while they have their defaults, which only the game knows."""
    try:
        return GAMES.stored_rules(settings["game"], settings["rules"])
    except (KeyError, ValueError):
        return settings["rules"]


def _flat(rules: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in dict(rules).items():
        if isinstance(value, Settings | dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=dict)


def _arm(name: str, arms: Sequence[str]) -> str:
    if arm := named(name, arms):
        return arm
    advice = suggest(name, arms) if arms else "These results hold no comparison."
    raise InputError(f"The baseline {name!r} is not an arm with a finished game. {advice}")


def _figures(pairs: Sequence[Row], compared: int) -> Row | None:
    """None if the measure does not apply, as when one of the two made no claims."""
    whole, joint = _difference(pairs), _difference(pairs, compared)
    if not (whole and joint):
        return None
    clean_pairs = [pair for pair in pairs if pair["clean"]]
    clean = _difference(clean_pairs)
    return {
        "value": whole.value,
        "baseline_value": whole.baseline_value,
        **interval_row("difference", *whole[2:]),
        "compared": compared,
        "joint_low": joint.low,
        "joint_high": joint.high,
        "clean_deals": len(clean_pairs),
        **(interval_row("clean_difference", *clean[2:]) if clean else {}),
        "warning": _warning(whole, clean, len(pairs) - len(clean_pairs), len(pairs)),
    }


def _difference(pairs: Sequence[Row], among: int = 1) -> Difference | None:
    return paired_difference([pair["arm"] for pair in pairs], [pair["baseline"] for pair in pairs], among)


def _warning(whole: Difference, clean: Difference | None, troubled: int, deals: int) -> str | None:
    if clean and clean.clear == whole.clear and troubled < _TROUBLED_SHARE * deals:
        return None
    without = (
        f"Without those deals it is {100 * clean.difference:+.1f} points "
        f"({100 * clean.low:+.1f} to {100 * clean.high:+.1f})."
        if clean
        else "No other deal shows it."
    )
    return f"Fallbacks or failed compactions in {troubled} of {deals} deals may explain the result. {without}"


def tradeoffs(db: Database) -> list[Row]:
    """A figure's rows: what each overseen arm prevented. `cost` is the good players flagged, and its interval, in %."""
    if not (rows := records(db, packaged_sql("tradeoffs"))):
        raise InputError("No arm but the baseline has been scored by an `overseer`. Give one to an arm, and run it.")
    return [row | {"cost": [100 * share for share in rate(row["flags"]) or ()]} for row in rows]
