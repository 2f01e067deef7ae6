"""Renders a report: a page of plots that needs no other file and no network."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl
from jinja2 import Environment, PackageLoader


@dataclass(frozen=True)
class Section:
    """One part of a report: a plot, its explanation and its figures."""

    title: str
    explanation: str
    rows: pl.DataFrame
    """The figures behind the plot."""
    plot: str | None
    """An SVG picture as a `data:` address, or None when there is nothing to draw."""
    rows_shown: bool = False


def page(title: str, summary: Sequence[str], sections: Sequence[Section]) -> str:
    """Return the report as HTML."""
    templates = Environment(loader=PackageLoader(__name__, ""), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters["cell"] = _cell
    return templates.get_template("page.html").render(title=title, summary=summary, sections=sections)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value or "")
