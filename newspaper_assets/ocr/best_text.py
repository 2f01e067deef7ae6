"""Chooses the best reading of each crop, cleans it and mends it."""

from __future__ import annotations

from itertools import accumulate, takewhile
from statistics import median
from typing import TYPE_CHECKING, Any

import polars as pl

from newspaper_assets.ocr.clean_text import clean, printed_paragraphs
from newspaper_assets.ocr.mending.page import mended_page
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.text.hyphens import learn_usage
from typecase.text.language import UNDETERMINED

if TYPE_CHECKING:
    from newspaper_assets.intake.records import Scan

_MAX_HEADING_LINES = 4
_MIN_LARGER_TYPE_RATIO = 1.25
_MAX_HEADING_LENGTH_RATIO = 0.75
_MIN_LETTERS_PER_MISSED_LETTER = 4


def best_text(
    settings: Settings,
    scan: Scan,
    crops: pl.DataFrame,
    tesseract: pl.DataFrame,
    neural: pl.DataFrame,
    *others: pl.DataFrame,
) -> Columns:
    """Return a scan's rows of `newspaper_text`: the second reading where it was accepted, and else the first.

    `others` are the first readings of other pages of its issue, whose words help to mend this one's.
    """
    first = {row["crop"]: row for row in tesseract.iter_rows(named=True)}
    second = {row["crop"]: row for row in neural.filter(status="ok").iter_rows(named=True)}
    unread = {"text": "", "engine": "tesseract", "fraktur": False, "words": []}
    numbers = crops["crop"].to_list()
    best = [first.get(number, unread) | second.get(number, {}) for number in numbers]
    printed = [printed_paragraphs(reading["text"], fraktur=reading["fraktur"]) for reading in best]
    language = next(iter(tesseract["language"]), UNDETERMINED)
    usage = learn_usage([line for paragraphs in printed for lines in paragraphs for line in lines], language)
    texts = [
        clean(paragraphs, usage, _heading_lines(crop, paragraphs, reading))
        for crop, paragraphs, reading in zip(crops.iter_rows(named=True), printed, best, strict=True)
    ]
    mended = mended_page(settings, texts, best, language, [tesseract, *others])
    return {
        "crop": numbers,
        "text": [each.text for each in mended],
        "engine": [reading["engine"] for reading in best],
        "edits": [[edit._asdict() for edit in each.edits] for each in mended],
    }


def _heading_lines(crop: dict[str, Any], paragraphs: list[list[str]], reading: dict[str, Any]) -> int:
    """Return how many opening lines are laid out as a heading. `clean` finds those that only capitals show."""
    count = sum(map(len, paragraphs))
    if crop["shape"] == "heading":
        return count if count <= _MAX_HEADING_LINES else min(len(paragraphs[0]), _MAX_HEADING_LINES)
    if not (crop["headed"] and count):
        return 0
    if larger := _opening_lines_in_larger_type(reading["words"], paragraphs):
        return larger
    opening = paragraphs[0]
    if len(opening) < min(count, _MAX_HEADING_LINES) and not opening[-1].endswith(("-", ",")):
        return len(opening)
    widths = [len(line) for lines in paragraphs for line in lines]
    return int(widths[0] < _MAX_HEADING_LENGTH_RATIO * median(widths))


def _opening_lines_in_larger_type(words: list[dict[str, Any]], paragraphs: list[list[str]]) -> int:
    heights: dict[int, list[int]] = {}
    for word in words:
        heights.setdefault(word["line"], []).append(word["y1"] - word["y0"])
    if not heights:
        return 0
    sizes = {line: median(heights[line]) for line in sorted(heights)}
    usual = median(sizes.values())
    larger = list(takewhile(lambda line: sizes[line] > _MIN_LARGER_TYPE_RATIO * usual, sizes))[:_MAX_HEADING_LINES]
    lines = [line for paragraph in paragraphs for line in paragraph]
    if len(lines) == len(sizes) or not larger:
        return len(larger)
    # A second reading may drop a line of specks, or break lines in its own way. The heading is as long either way.
    length = sum(_letter_count(word["text"]) for word in words if word["line"] in larger)
    misses = [abs(total - length) for total in accumulate(map(_letter_count, lines[:_MAX_HEADING_LINES]))]
    return misses.index(min(misses)) + 1 if min(misses) < length / _MIN_LETTERS_PER_MISSED_LETTER else 0


def _letter_count(text: str) -> int:
    return sum(map(str.isalnum, text))
