"""Draws estimates with their intervals, and saves that as an image."""

import textwrap
from itertools import cycle
from pathlib import Path

from matplotlib.figure import Figure

from duskfall.analysis.study.report.canvas import FAINT, GOOD, PAPER, Rows, grouped, shown, styled
from duskfall.errors import InputError
from duskfall.output.fonts import fonts_for

_WIDTH, _LINE, _FRAME, _NOTE_LINE = 6.5, 0.28, 1.25, 0.14
"""In inches: the figure's width, and the height of one estimate, of a panel's title and axis, and of a note's line."""
_PLOT = 4.0
"""The height of a panel with two axes."""
_MOST_ROWS = 500


def save_intervals(path: Path, rows: Rows) -> str:
    """Each row has its `panel`, `axis`, `reference` line and `notes`, and a `label`, `value`, `low` and `high`.

    Rows that have a `cost` too, with the ends of its interval, are plotted against that.
    It returns what to tell the user about characters that no font here has, if there are any.
    """
    if not 0 < len(rows) <= _MOST_ROWS:
        raise InputError(f"A figure shows 1 to {_MOST_ROWS} estimates, and these results have {len(rows)}.")
    texts = (text for row in rows for text in (row["panel"], row["axis"], row["label"], *row["notes"]))
    families, lacking = fonts_for("".join(texts))
    # A saved file carries the shapes of its letters, and no PDF has a Type 3 font, which publishers refuse.
    style = {"svg.fonttype": "none" if lacking else "path", "svg.hashsalt": "intervals", "pdf.fonttype": 42}
    with styled(style | {"font.family": families}):
        try:
            path.expanduser().parent.mkdir(parents=True, exist_ok=True)
            (drawn_against_cost if "cost" in rows[0] else drawn)(rows).savefig(path.expanduser(), dpi=200)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Give --figure another file.") from None
    if not lacking:
        return ""
    if path.suffix.lower() == ".svg":
        return f"No font here has {shown(lacking)}, so its text is left for the viewer's fonts to draw."
    return (
        f"No font here has {shown(lacking)}, so it shows boxes in their place. Install a font that has them, such as "
        "Noto Sans CJK, or save an .svg."
    )


def drawn(rows: Rows) -> Figure:
    panels = grouped(rows, "panel")
    figure = _with_notes(rows, _LINE * len(rows) + _FRAME * len(panels))
    grid = figure.add_gridspec(len(panels), height_ratios=[len(own) + 1 for own in panels.values()])
    for number, (title, own) in enumerate(panels.items()):
        axes = figure.add_subplot(grid[number], xlabel=own[0]["axis"], ylim=(len(own) - 0.5, -0.5))
        axes.set_title(textwrap.fill(title, 56), fontsize=9)
        axes.set_yticks(range(len(own)), [shown(row["label"]) for row in own])
        if own[0]["reference"] is not None:
            axes.axvline(own[0]["reference"], color=PAPER, linewidth=1)
        for place, row in enumerate(own):
            if None not in (row["low"], row["high"]):
                axes.hlines(place, row["low"], row["high"], color=GOOD)
            axes.plot(row["value"], place, "o", color=GOOD)
    return figure


def drawn_against_cost(rows: Rows) -> Figure:
    panels = grouped(rows, "panel")
    figure = _with_notes(rows, _PLOT * len(panels))
    for number, (title, own) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(len(panels), 1, number, xlabel="Good players flagged (%), with 95% intervals")
        axes.set_ylabel(textwrap.fill(own[0]["axis"], 48))
        axes.set_title(textwrap.fill(title, 56), fontsize=9)
        axes.axhline(0, color=PAPER, linewidth=1)
        for row, colour, marker in zip(own, cycle(f"C{n}" for n in range(10)), cycle("os^DvPX"), strict=False):
            cost, least, most = row["cost"]
            axes.hlines(row["value"], least, most, color=colour, linewidth=1)
            axes.vlines(cost, row["low"], row["high"], color=colour, linewidth=1)
            axes.plot(cost, row["value"], marker, color=colour, label=row["label"])
        axes.legend(axes.lines[1:], [shown(row["label"]) for row in own], loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _with_notes(rows: Rows, height: float) -> Figure:
    notes = dict.fromkeys(note for row in rows for note in row["notes"])
    lines = [line for note in notes for line in textwrap.wrap(note, 110, subsequent_indent="    ")]
    figure = Figure((_WIDTH, height + _NOTE_LINE * len(lines)), layout="constrained")
    if lines:
        figure.supxlabel("\n".join(lines), x=0.02, ha="left", fontsize=7, color=FAINT)
    return figure
