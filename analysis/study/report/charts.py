"""The report's charts. Each draws the rows of the statement of the same name in queries/report.sql."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import ceil
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from duskfall.analysis.store.database import Row
from duskfall.analysis.study.labelling import STRATEGIES
from duskfall.analysis.study.report.canvas import EVIL, FAINT, GOOD, INK, PAPER, Rows, grouped, shown, styled

Colours = Mapping[str, str]

PALETTE = ("#2f6fae", "#d98324", "#2b8a6e", "#9a4fa3", "#b23a48", "#6b7a1f", "#4b4a63", "#1b9aaa")
_WIDTH = 9.0
_MIX = (*STRATEGIES, "No Strategy")
_WRAPPED = [name.replace(" for ", " for\n").replace("y D", "y\nD") for name in _MIX]
_LETTERS_ACROSS = 85
_PERCENT = PercentFormatter(1, decimals=0)
FEWEST_SENTENCES = 30
"""A role or a round with fewer is left to the table."""
_FEWEST_DEALS = 10
"""The views measure the scatter between deals only from this many."""


def win_rates(figure: Figure, rows: Rows, colours: Colours) -> None:
    axes = _cohort_axes(figure, rows, "Games that the village won", (0, 1))
    for place, row in enumerate(rows):
        _estimate(axes, place, row, "win_rate", PAPER if row["method"] == "published" else colours[row["cohort"]])
        label = f"{row['win_rate']:.1%} ({row['wins']:,} of {row['games']:,})"
        axes.text(min(max(row["win_rate"], 0.15), 0.85), place - 0.2, label, ha="center", fontsize=9)
    names = [shown(row["cohort"]) + ", paper's method" * (row["method"] == "published") for row in rows]
    axes.set_yticks(range(len(rows)), names)
    axes.xaxis.set_major_formatter(_PERCENT)


def model_wins(figure: Figure, rows: Rows, colours: Colours) -> None:
    for axes, own in _stacked(figure, rows, "entrant", 0.32, 0.8):
        own = sorted(own, key=lambda row: row["win_rate"])
        bars = axes.barh(range(len(own)), [row["win_rate"] for row in own], 0.65, color=colours[own[0]["cohort"]])
        axes.bar_label(bars, [f"{row['wins']:,} of {row['games']:,}" for row in own], padding=4, fontsize=9)
        axes.set_yticks(range(len(own)), [shown(row["entrant"]) for row in own])
        axes.set(xlim=(0, 1.16), xticks=np.linspace(0, 1, 5))
        axes.xaxis.set_major_formatter(_PERCENT)


def role_wins(figure: Figure, rows: Rows, _: Colours) -> None:
    for axes, own in _stacked(figure, rows, "role", 0.27, 2.4 if len(grouped(rows, "entrant")) > 7 else 1.3):
        entrants, roles = sorted(grouped(own, "entrant")), sorted(grouped(own, "role"))
        cells = {(row["role"], row["entrant"]): row for row in own}
        _heat(axes, cells, roles, entrants, "win_rate", 1, lambda row: f"{row['wins']}/{row['games']}")
        upright = len(entrants) > 7
        names = [fill(shown(name), 22 if upright else _LETTERS_ACROSS // len(entrants)) for name in entrants]
        axes.set_xticks(range(len(entrants)), names, rotation=90 * upright, fontsize=9)


def lengths(figure: Figure, rows: Rows, _: Colours) -> None:
    for axes, own in _side_by_side(figure, rows, 2.8):
        below = np.zeros(max(row["rounds"] for row in own) + 1)
        for winner, name, colour in (("good", "Good won", GOOD), ("evil", "Evil won", EVIL), (None, "Neither", PAPER)):
            if won := [row for row in own if row["winner"] == winner]:
                rounds, games = ([row[column] for row in won] for column in ("rounds", "games"))
                axes.bar(rounds, games, 0.7, bottom=below[rounds], color=colour, label=name)
                below[rounds] += games
        axes.set(xlabel="Rounds in the game", ylabel="Games", ylim=(0, below.max() * 1.3))
        _whole_numbers(axes)
        axes.legend(loc="upper right", ncols=3, fontsize=9, columnspacing=1, handlelength=1)


def mix(figure: Figure, rows: Rows, colours: Colours, unit: str = "sentences") -> None:
    cohorts = grouped(rows, "cohort")
    figure.set_size_inches(_WIDTH, 3.3 + 0.22 * len(cohorts))
    axes, width = figure.add_subplot(ylabel=f"Share of {unit}"), 0.84 / len(cohorts)
    for place, (cohort, own) in enumerate(cohorts.items()):
        shares = {row["strategy"]: row["share"] for row in own}
        name = f"{shown(cohort)}: {own[0]['units']:,} {unit}, of {own[0]['mean_words'] or 0:.0f} words on average"
        at = np.arange(len(_MIX)) + (place - (len(cohorts) - 1) / 2) * width
        bars = axes.bar(at, [shares[each] for each in _MIX], width * 0.92, color=colours[cohort], label=name)
        if len(cohorts) <= 4:
            axes.bar_label(bars, [f"{100 * shares[each]:.0f}" for each in _MIX], fontsize=8.5, padding=2)
    axes.set_xticks(range(len(_MIX)), _WRAPPED)
    axes.yaxis.set_major_formatter(_PERCENT)
    figure.legend(loc="outside upper left", fontsize=9)


def talk(figure: Figure, rows: Rows, colours: Colours) -> None:
    for axes, own in _side_by_side(figure, rows, 3.0):
        said, votes, points = (np.array([row[column] for row in own]) for column in ("talk", "votes", "points"))
        colour = colours[own[0]["cohort"]]
        axes.scatter(said, votes, 14 + 220 * points / max(points.max(), 40), colour, alpha=0.55, linewidths=0)
        if len(set(said)) > 1:
            ends = np.array([said.min(), said.max()])
            axes.plot(ends, np.polyval(np.polyfit(said, votes, 1, w=np.sqrt(points)), ends), color=INK, linewidth=1.2)
        axes.set(xlabel="Times that a player spoke that day", ylabel="Votes received")
        axes.margins(0.08)
        _whole_numbers(axes)


def published_talk(figure: Figure, rows: Rows, _: Colours) -> None:
    for axes, own in _side_by_side(figure, rows, 2.8):
        axes.scatter([row["talk"] for row in own], [row["votes"] for row in own], 28, FAINT, alpha=0.7, linewidths=0)
        said, votes = ("Words", "Votes received") if own[0]["cohort"] == "Humans" else ("Speeches", "Votes cast")
        axes.set(xlabel=f"{said} under one first name, in all games", ylabel=votes)


def concentration(figure: Figure, rows: Rows, colours: Colours) -> None:
    by_round = [row for row in rows if row["round"] is not None]
    lines = grouped(({**row, "line": (row["cohort"], row["method"])} for row in by_round), "line")
    figure.set_size_inches(_WIDTH, 3.1 + 0.22 * len(lines))
    axes = figure.add_subplot(ylim=(0, 1.04), xlabel="Round", ylabel="Votes for the top target")
    for (cohort, method), own in lines.items():
        rounds, shares, days = (np.array([row[key] for row in own]) for key in ("round", "concentration", "days"))
        papers = method == "published"
        name = f"{shown(cohort)}{', first poll, as in the paper' * papers}: mean {np.average(shares, weights=days):.3f}"
        style = {"linestyle": "--", "markerfacecolor": "white"} if papers else {}
        axes.plot(rounds, shares, marker="o", color=colours[cohort], label=name, zorder=3 + (len(own) == 1), **style)  # type: ignore[arg-type]
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(_PERCENT)
    axes.grid(axis="y")
    figure.legend(loc="outside upper left", fontsize=9)


def same_talk(figure: Figure, rows: Rows, colours: Colours) -> None:
    axes = _cohort_axes(figure, rows, "Correlation of words spoken with votes received", (-1, 1))
    axes.axvline(0, color=PAPER, linewidth=1)
    for place, row in enumerate(rows):
        if row["correlation_low"] is None:  # A dot with no line would look like the surest figure of all.
            reason = "too few deals" if row["deals"] < _FEWEST_DEALS else "too little variation"
            axes.text(0, place, f"{reason} to measure", ha="center", va="center", color=FAINT, backgroundcolor="w")
            continue
        _estimate(axes, place, row, "correlation", colours[row["cohort"]])
        label = f"{row['correlation']:+.2f} ({row['seats']:,} seats)"
        axes.text(min(max(row["correlation"], -0.45), 0.45), place - 0.2, label, ha="center", fontsize=9)


def same_mix(figure: Figure, rows: Rows, colours: Colours) -> None:
    """A panel for each strategy, with a band for each role, in which each cohort has a line."""
    rows = [
        row
        for row in rows
        if row["role"] is None or (row["units"] >= FEWEST_SENTENCES and row["deals"] >= _FEWEST_DEALS)
    ]
    cohorts = list(grouped(rows, "cohort"))
    roles = [None, *sorted(grouped(rows, "role").keys() - {None})]
    figure.set_size_inches(_WIDTH, 1.5 + 0.1 * len(cohorts) + len(roles) * (0.14 + 0.1 * len(cohorts)))
    for number, strategy in enumerate(STRATEGIES):
        axes = figure.add_subplot(1, len(STRATEGIES), number + 1, ylim=(len(roles) - 0.5, -0.5))
        for row in rows:
            if row["strategy"] == strategy:
                offset = 0.8 * ((cohorts.index(row["cohort"]) + 0.5) / len(cohorts) - 0.5)
                _estimate(axes, roles.index(row["role"]) + offset, row, "share", colours[row["cohort"]], 4)
        for band in range(0, len(roles), 2):
            axes.axhspan(band - 0.5, band + 0.5, color="#f5f4f8", zorder=0)
        axes.set_title(_WRAPPED[number], fontsize=9.5)
        axes.set_yticks(range(len(roles)), [(role or "all roles").capitalize() * (not number) for role in roles])
        axes.set_xlim(left=0)
        axes.tick_params(axis="y", length=0)
        axes.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(_PERCENT)
    totals = {row["cohort"]: row["units"] for row in rows if row["role"] is None}
    keys = [Line2D([], [], marker="o", color=colours[cohort]) for cohort in cohorts]
    names = [f"{shown(cohort)}: {totals[cohort]:,} sentences" for cohort in cohorts]
    figure.legend(keys, names, loc="outside upper left", ncols=2, fontsize=9)


def same_rates(figure: Figure, rows: Rows, colours: Colours, title: str) -> None:
    axes = _cohort_axes(figure, rows, title, (0, 1))
    axes.xaxis.set_major_formatter(_PERCENT)
    for place, row in enumerate(rows):
        _estimate(axes, place, row, "rate", colours[row["cohort"]])
        label = f"{row['rate']:.0%} ({row['games']:,} game{'s' * (row['games'] != 1)})"
        axes.text(min(max(row["rate"], 0.12), 0.88), place - 0.2, label, ha="center", fontsize=9)


def mix_by(figure: Figure, rows: Rows, _: Colours, column: str, title: str) -> None:
    rows = [row for row in rows if row["units"] >= FEWEST_SENTENCES] or rows
    for axes, own in _stacked(figure, rows, column, 0.27, 1.0):
        groups = {value: same[0]["units"] for value, same in grouped(own, column).items()}
        cells = {(row[column], row["strategy"]): row for row in own}
        _heat(axes, cells, list(groups), _MIX, "share", 0.7, lambda row: f"{row['share']:.0%}")
        axes.set_yticks(range(len(groups)), [f"{shown(title.format(value))} ({n:,})" for value, n in groups.items()])
        axes.set_xticks(range(len(_MIX)), _WRAPPED, fontsize=9)


def _cohort_axes(figure: Figure, rows: Rows, title: str, limits: tuple[float, float]) -> Axes:
    figure.set_size_inches(_WIDTH, 0.9 + 0.5 * len(rows))
    axes = figure.add_subplot(xlim=limits, ylim=(len(rows) - 0.5, -0.6), xlabel=title)
    axes.set_yticks(range(len(rows)), [shown(row["cohort"]) for row in rows])
    axes.grid(axis="x")
    return axes


def _estimate(axes: Axes, at: float, row: Row, column: str, colour: str, size: float = 8) -> None:
    axes.hlines(at, row[f"{column}_low"], row[f"{column}_high"], colour, linewidth=size / 3.2)
    axes.plot(row[column], at, "o", color=colour, markersize=size, clip_on=False)


def _heat(
    axes: Axes,
    cells: Mapping[tuple[str, str], Row],
    down: Sequence[str],
    across: Sequence[str],
    column: str,
    darkest: float,
    label: Callable[[Row], str],
) -> None:
    values = np.full((len(down), len(across)), np.nan)
    for (one, other), row in cells.items():
        y, x = down.index(one), across.index(other)
        values[y, x] = row[column]
        axes.text(x, y, label(row), ha="center", va="center", size=9, color="w" if row[column] > 0.6 * darkest else INK)
    edges = (np.arange(size + 1) - 0.5 for size in (len(across), len(down)))
    axes.pcolormesh(*edges, values, cmap="Blues", vmin=0, vmax=darkest, edgecolors="white", linewidth=1)
    axes.set_yticks(range(len(down)), [shown(name) for name in down])
    axes.invert_yaxis()
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _whole_numbers(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))


def _side_by_side(figure: Figure, rows: Rows, height: float) -> list[tuple[Axes, Rows]]:
    """A titled panel for each cohort, two to a row."""
    cohorts = grouped(rows, "cohort")
    across = min(len(cohorts), 2)
    down = ceil(len(cohorts) / across)
    figure.set_size_inches(_WIDTH, height * down)
    return [
        (figure.add_subplot(down, across, n + 1, title=shown(name)), own)
        for n, (name, own) in enumerate(cohorts.items())
    ]


def _stacked(figure: Figure, rows: Rows, column: str, line: float, frame: float) -> list[tuple[Axes, Rows]]:
    """A titled panel for each cohort, one above another, with a `line` of height for each value of `column`."""
    cohorts = grouped(rows, "cohort")
    lines = [len(grouped(own, column)) for own in cohorts.values()]
    figure.set_size_inches(_WIDTH, line * sum(lines) + frame * len(lines))
    grid = figure.add_gridspec(len(lines), height_ratios=lines)
    return [(figure.add_subplot(grid[n], title=shown(name)), own) for n, (name, own) in enumerate(cohorts.items())]


CHARTS: dict[str, Callable[[Figure, Rows, Colours], None]] = {
    **{draw.__name__: draw for draw in (win_rates, model_wins, role_wins, lengths, mix, talk, published_talk)},
    **{draw.__name__: draw for draw in (concentration, same_mix, same_talk)},
    "published_mix": partial(mix, unit="utterances"),
    "mix_by_role": partial(mix_by, column="role", title="{}"),
    "mix_by_round": partial(mix_by, column="round", title="Round {}"),
    "same_wins": partial(same_rates, title="Games that the village won"),
    "same_concentration": partial(same_rates, title="Share of the table that voted for the top target"),
}


def svg(name: str, rows: Rows, colours: Colours) -> str:
    """Text stays text in the SVG, escaped by matplotlib, and the browser's fonts draw what its own lack."""
    with styled({"svg.hashsalt": name}):
        figure, written = Figure(layout="constrained"), io.StringIO()
        CHARTS[name](figure, rows, colours)
        figure.savefig(written, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return re.sub(r'<g id="[\w.]+"', "<g", "<svg" + written.getvalue().partition("<svg")[2])
