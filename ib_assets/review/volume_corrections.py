"""Corrections to a volume as a whole: its typed title, author and year, and what it is no duplicate of."""

import re
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest

import numpy as np
import polars as pl

from ib_assets.review.citations import page_anchor
from typecase.home.corrections import Correction, Saved

DESCRIBING = ("title", "author", "year")
"""The kinds of correction that replace a column of `book_volumes`. An empty value says that there is none."""
DISTINCT = "distinct"
"""The kind that says "not a duplicate". Its value is the other volume's id, and its line begins the paragraph."""
MAX_DESCRIPTION_CHARACTERS = 1000

_ANCHOR_PAGES = 5


def is_about_volume(correction: Correction) -> bool:
    return correction.kind in DESCRIBING or (correction.kind == DISTINCT and correction.page is None)


def volume_anchor(pages: Sequence[str]) -> str:
    """Return the hashes of the volume's longest pages. While one of them stands, it is the same book."""
    longest = nlargest(_ANCHOR_PAGES, range(len(pages)), key=lambda page: len(pages[page]))
    return " ".join(page_anchor(pages, page) for page in longest if pages[page])


def volume_fault(correction: Correction, pages: Sequence[str]) -> str | None:
    """Return why a correction to the whole volume cannot be applied to these pages, or None if it can."""
    if fault := value_fault(correction.kind, correction.value):
        return fault
    if set(correction.anchor.split()).isdisjoint(page_anchor(pages, page) for page in range(len(pages))):
        return "The volume's text has changed. Undo it, and correct the volume as it is now."
    return None


def value_fault(kind: str, value: str) -> str | None:
    """Return why this cannot be the value of such a correction, or None if it can."""
    if kind == "year" and value and not re.fullmatch("[12][0-9]{3}", value):
        return f"{value!r} is not a year. Write its four digits, or leave it empty."
    if len(value) > MAX_DESCRIPTION_CHARACTERS:
        return f"The {kind} is longer than {MAX_DESCRIPTION_CHARACTERS:,} characters. Shorten it."
    if kind == DISTINCT and not value:
        return "It names no other volume. Undo it, and say again what this is no duplicate of."
    return None


def describing(saved: Saved) -> list[Correction]:
    """Return those of a volume's corrections that give its title, author or year."""
    return [each for _, each in saved if isinstance(each, Correction) and each.kind in DESCRIBING]


def typed_description(typed: Sequence[Correction], pages: Sequence[str]) -> dict[str, str | int | None]:
    """Return the columns of `book_volumes` that were typed for the volume with these pages."""
    return {
        each.kind: int(each.value) if each.kind == "year" and each.value else each.value or None
        for each in typed
        if not volume_fault(each, pages)
    }


def distinctions(corrections: pl.DataFrame) -> pl.DataFrame:
    """Return the `page`, `line` and `value` of each "not a duplicate" that applies. A whole volume's has no page."""
    return corrections.filter(pl.col("fault").is_null(), kind=DISTINCT).select("page", "line", "value")


def distinct_from(corrections: pl.DataFrame, paragraphs: pl.DataFrame) -> list[list[str] | None]:
    """Return, for each paragraph, the volumes that it was said to be no duplicate of."""
    starts = (paragraphs["first_page"].to_numpy().astype(np.int64) << 32) + paragraphs["first_line"].to_numpy()
    others: defaultdict[int, set[str]] = defaultdict(set)
    for page, line, other in distinctions(corrections).rows():
        # If the text has been cut otherwise since, it is the paragraph in which the line now lies.
        place = None if page is None else starts[starts <= (page << 32) + line].max(initial=-1)
        for paragraph in range(len(starts)) if place is None else np.flatnonzero(starts == place).tolist():
            others[paragraph].add(other)
    return [sorted(others[paragraph]) if paragraph in others else None for paragraph in range(len(starts))]
