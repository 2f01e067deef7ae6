"""Finds paragraphs that the OCR garbled, and scraps of pictures or tables that were kept as text."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import polars as pl
import regex  # type: ignore[import-untyped]

from ib_assets.review.doubts.body import Body, BodyLine
from ib_assets.review.doubts.records import Doubt, DoubtedPage, Mark, marked_page, runs
from typecase.graph.review import growing
from typecase.graph.tables import Rows
from typecase.wording import quoted

_MIN_GARBLED_SHARE, _MIN_DEBRIS_SHARE = 0.2, 0.5
"""The shares of a paragraph's words that must seem misread."""
_MAX_DEBRIS_PROSE_SHARE = 0.05
_MARKS_ON_A_PAGE, _MIN_ODD_SPOTS = 3, 2
_MAX_STEP_PAGES = 3
_ODD_SPOT = r"\p{L}[^\p{L}\p{M}\s\-'’.,—–]+\p{L}|\p{Ll}\p{Lu}|[\^~\\|<>{}@$§£]\p{L}"
"""A sign, a figure or a capital inside a word."""
_WORD_OR_NUMBER = regex.compile(r"(?<!\S)(?:\p{Lu}{3,}|\p{L}\p{Ll}{2,}|\d{2,})(?:[-.,;:!?]|(?!\S))")
"""A line with one of these may be a label in a table, and is not offered to be set aside."""


def garbled(body: Body, paragraphs: Rows, quality: Rows) -> Iterator[Doubt]:
    """Yield the runs of pages whose paragraphs are debris, then those whose paragraphs are badly misread."""
    debris, misread = list[BodyLine](), list[BodyLine]()
    for number in (quality["misread"] >= _MIN_GARBLED_SHARE).arg_true():
        span, judged = paragraphs.row(number, named=True), quality.row(number, named=True)
        first, last = (span["first_page"], span["first_line"]), (span["last_page"], span["last_line"])
        on_its_pages = (line for page in range(first[0], last[0] + 1) for line in body.text_of(page))
        own = [line for line in on_its_pages if first <= line[:2] <= last]
        if judged["misread"] >= _MIN_DEBRIS_SHARE and judged["prose"] <= _MAX_DEBRIS_PROSE_SHARE:
            debris += [line for line in own if not _WORD_OR_NUMBER.search(line.text)]
        else:
            misread += own
    for run in runs(_debris_pages(debris), _MAX_STEP_PAGES):
        yield Doubt("debris", growing(0.3, 0.9, sum(len(each.marks) for each in run), 10), run, "debris")
    for run in runs(_misread_pages(misread), _MAX_STEP_PAGES) if misread else ():
        yield Doubt("reading", growing(0.4, 1, sum(len(each.marks) for each in run), 6), run)


def _debris_pages(lines: Sequence[BodyLine]) -> Iterator[DoubtedPage]:
    # Two paragraphs may share a line.
    for page, group in groupby(dict.fromkeys(lines), lambda line: line.page):
        own = list(group)
        reason = f"{quoted(' '.join(line.text for line in own))} looks like specks or a picture read as letters."
        yield marked_page(page, (Mark(line.line, reason) for line in own))


def _misread_pages(lines: Sequence[BodyLine]) -> Iterator[DoubtedPage]:
    """Yield each page with its few worst lines marked."""
    spots = pl.Series([line.text for line in lines]).str.count_matches(_ODD_SPOT)
    odd = {line: count for line, count in zip(lines, spots.to_list(), strict=True) if count >= _MIN_ODD_SPOTS}
    for page, own in groupby(odd, lambda line: line.page):
        worst = sorted(own, key=odd.__getitem__, reverse=True)[:_MARKS_ON_A_PAGE]
        yield marked_page(page, (Mark(each.line, f"The OCR has garbled {quoted(each.text)}.") for each in worst))
