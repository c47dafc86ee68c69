"""Runs the report's queries, draws their charts and fills in the page."""

import os
from importlib.resources import files
from itertools import cycle
from pathlib import Path

from jinja2 import StrictUndefined, Template

from duskfall.analysis.store.catalogue import named_statements, packaged_sql
from duskfall.analysis.store.database import reading, records
from duskfall.analysis.store.folders import literal
from duskfall.analysis.study.labelling import known_labeller
from duskfall.analysis.study.labelling.classifier import NAME
from duskfall.analysis.study.report.charts import CHARTS, FEWEST_SENTENCES, PALETTE, svg
from duskfall.errors import InputError
from duskfall.version import VERSION


def report(dir: str | os.PathLike[str], out: str | os.PathLike[str], *, labeller: str | None = None) -> list[str]:
    """Writes the persuasion study of a results folder as one HTML file, and returns a line for each gap in it.

    Strategies are compared by `labeller`'s labels; by default, the built-in classifier's. Raises InputError.
    """
    text = packaged_sql("report")
    with reading([Path(dir)], text) as db:
        labeller = NAME if labeller is None else known_labeller(db, labeller)
        if labeller in ("human", "published"):
            raise InputError(
                f"'{labeller}' labels cover one source, and are always shown. Name another labeller, or none."
            )
        sql = {name: each.replace("$labeller", literal(labeller)) for name, each in named_statements(text).items()}
        rows = {name: records(db, query) for name, query in sql.items()}
    if not rows["cohorts"]:
        raise InputError(
            f"{dir} holds only forks, recorded games, outcomes or a quiz, which the study leaves out. "
            "Give a folder that `duskfall run` wrote, or add games with `duskfall import`."
        )
    [(missed, unanswered)] = (row.values() for row in rows["gaps"])
    how = "" if labeller == NAME else " with its --models file"
    no_label = f"utterances have no label by {labeller}, so the charts leave them out. Run `duskfall label`{how}."
    no_answer = f"{labeller} gave no usable answer for {unanswered:,} sentences, which the charts leave out."
    gaps = [f"{missed:,} {no_label}"] * bool(missed) + [no_answer] * bool(unanswered)
    if all(row["players"] == "corpus" for row in rows["same_cohorts"]):
        rows |= {name: [] for name in rows if name.startswith("same_")}  # There is nobody to set beside the people.
    cohorts, at_same_game = ([row["cohort"] for row in rows[name]] for name in ("cohorts", "same_cohorts"))
    order = [*cohorts, *at_same_game]
    for found in rows.values():
        found.sort(key=lambda row: order.index(row["cohort"]) if "cohort" in row else 0)
    colours = dict([*zip(cohorts, cycle(PALETTE)), *zip(at_same_game, cycle(PALETTE))])
    charts = {name: svg(name, rows[name], colours) for name in CHARTS if rows[name]}
    source = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    template = Template(source, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    page = template.render(
        rows=rows, sql=sql, charts=charts, labeller=labeller, gaps=gaps, fewest=FEWEST_SENTENCES, version=VERSION
    )
    try:
        (path := Path(out).expanduser()).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Give --out another file.") from None
    return gaps
