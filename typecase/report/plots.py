"""Plots of small tables, as SVG. Each takes its columns by position, and their names as its labels."""

import base64
import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping
from itertools import cycle
from typing import Any

import matplotlib
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from typecase.wording import printable

_STYLE: dict[Any, object] = {
    # The browser draws the text, as it has fonts for every script. A dollar sign in a title is not mathematics.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "typecase",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_MAX_LABEL_CHARACTERS = 48
# Ten strong colours, then their pale twins.
_COLOURS = [to_hex(matplotlib.colormaps["tab20"](index)) for index in (*range(0, 20, 2), *range(1, 20, 2))]


def palette(labels: Iterable[str]) -> dict[str, str]:
    """Return a colour for each label, the strong ones first. Plots that share it show a label in one colour."""
    return dict(zip(dict.fromkeys(labels), cycle(_COLOURS)))


def bars(rows: pl.DataFrame, colours: Mapping[str, str] | None = None) -> str | None:
    """Return a plot with a bar for each row, labelled by the first column, with the other columns stacked.

    `colours` maps a label to its colour.
    """

    def draw(axes: Axes) -> None:
        label, *measures = rows.columns
        reached = pl.zeros(rows.height, eager=True)
        colour = [colours[each] for each in rows[label]] if colours else None
        for measure in measures:
            axes.barh(range(rows.height), rows[measure], left=reached, label=measure, color=colour)
            reached += rows[measure]
        axes.set_yticks(range(rows.height), _labels(rows[label]))
        axes.set_ylim(rows.height - 0.4, -0.6)
        axes.xaxis.set_major_locator(MaxNLocator(integer=rows[measures[0]].dtype.is_integer()))
        if rows[measures[0]].dtype.is_integer():
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if len(measures) > 1:
            axes.legend(loc="lower right")
        else:
            axes.set_xlabel(measures[0])

    return _picture(rows, 0.9 + 0.25 * rows.height, draw)


def lines(rows: pl.DataFrame) -> str | None:
    """Return a plot of the third column against the second, with a line for each value of the first."""

    def draw(axes: Axes) -> None:
        name, across, up = rows.columns
        for own, marker in zip(rows.partition_by(name), cycle("osD^v")):
            axes.plot(own[across], own[up], marker=marker, linewidth=1, label=_labels(own[name])[0])
        axes.set(xlabel=across, ylabel=up)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.ticklabel_format(useOffset=False)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

    return _picture(rows, 3.8, draw)


def columns(rows: pl.DataFrame, colours: Mapping[str, str]) -> str | None:
    """Return a column chart of the third column against the second, which is a whole number.

    The columns are stacked by the values of the first, with the largest lowest.
    """

    def draw(axes: Axes) -> None:
        name, across, up = rows.columns
        parts = sorted(rows.partition_by(name), key=lambda own: -float(own[up].sum()))
        reached = dict.fromkeys(rows[across], 0.0)
        for own in parts:
            axes.bar(own[across], own[up], bottom=[reached[x] for x in own[across]], color=colours[own[name][0]])
            reached |= {x: reached[x] + y for x, y in zip(own[across], own[up], strict=True)}
        axes.set(xlabel=across, ylabel=up, xlim=(min(reached) - 2, max(reached) + 2))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.ticklabel_format(useOffset=False)
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
        labels = _labels(own[name][0] for own in parts)
        axes.legend(axes.containers, labels, loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")

    return _picture(rows, 3.8, draw)


def _labels(values: Iterable[str]) -> list[str]:
    return [
        (textwrap.wrap(printable(value), _MAX_LABEL_CHARACTERS, max_lines=1, placeholder="…") or [""])[0]
        for value in values
    ]


def _picture(rows: pl.DataFrame, height: float, draw: Callable[[Axes], None]) -> str | None:
    """Return what `draw` draws as an SVG `data:` address, or None if there are no rows."""
    if not rows.height:
        return None
    svg = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((9, height), layout="constrained")
        draw(figure.add_subplot())
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
