"""The tables `fork_effects` and `pooled_fork_effects`: each treatment against its control, repeat for repeat."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from duskfall.analysis.experiments.judged_rates import model_labelled
from duskfall.analysis.experiments.paired import paired_difference
from duskfall.analysis.store.catalogue import fill, interval, interval_row, packaged_sql
from duskfall.analysis.store.database import Database, Row, has_rows, records

_FIGURES = f"measure repeats:BIGINT control:DOUBLE treatment:DOUBLE {interval('difference')} judge note"
_POOLED_BY = ("game", "protocol", "until", "change", "measure", "judge", "note")


def create(db: Database, _anchor: str | None) -> None:
    forks = records(db, packaged_sql("fork_pairs")) if has_rows(db, "forks") else []
    forks = [fork | {"note": model_labelled(fork["judge"])} for fork in forks]
    effects = [fork | _figures(fork["units"]) for fork in forks]
    columns = f"game protocol parent_id at_seq:INTEGER fork_id player until move seats {_FIGURES}"
    fill(db, "fork_effects", columns, effects)
    columns = f"game protocol until change parents:BIGINT positions:BIGINT {_FIGURES}"
    fill(db, "pooled_fork_effects", columns, _pooled(forks))


def _pooled(forks: Sequence[Row]) -> Iterator[Row]:
    """Pools the forks that make the same change. The unit is the deal, whose forks share their roles and dice.

    Measures of a named player are left out, since a name has another role in each game.
    """
    pools = defaultdict(list)
    for fork in forks:
        if fork["judge"] or not fork["measure"].startswith("executed:"):
            pools[tuple(fork[key] for key in _POOLED_BY)].append(fork)
    for key, members in pools.items():
        deals = defaultdict[int, list[Sequence[float]]](list)
        for fork in members:
            deals[fork["seed"]] += [pair for unit in fork["units"] for pair in unit]
        counts = {"parents": len({fork["parent_id"] for fork in members}), "positions": len(members)}
        yield dict(zip(_POOLED_BY, key, strict=True)) | counts | _figures(deals.values())


def _figures(units: Collection[Sequence[Sequence[float]]]) -> Row:
    """Each unit has, for each of its repeats, the treatment's value and the control's."""
    treated, control = ([(sum(pair[arm] for pair in unit), len(unit)) for unit in units] for arm in (0, 1))
    found = paired_difference(treated, control)
    assert found
    figures = {"repeats": sum(map(len, units)), "control": found.baseline_value, "treatment": found.value}
    return figures | interval_row("difference", *found[2:])
