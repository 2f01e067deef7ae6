"""Puts one PDF page's lines in reading order."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import Any

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]
from pypdfium2 import PdfObject

from typecase.formats.initials import JOINER, MAX_INITIAL_CHARS, is_drop_capital, is_dropped_beside
from typecase.formats.layout import Line, Mark, NewBlock, enclosing
from typecase.formats.pdf.columns import SMALLER_TYPE, Column, Row, columns_of, rows_of, type_size
from typecase.formats.pdf.doubts import WHOLE_PAGE_SHARE, layer_doubt
from typecase.formats.pdf.glyphs import Display, Edges, Glyph, page_glyphs
from typecase.formats.pdf.ocr_layer import engine_columns
from typecase.formats.pdf.words import Word, is_raised, level_words, runs_downwards
from typecase.formats.records import Box, Page
from typecase.formats.words import IDEOGRAPHIC, RIGHT_TO_LEFT, logical_order, raised, runs_right_to_left
from typecase.formats.words import Word as BoxedWord

_MAX_SKEW_DEGREES = 15
"""Text at a steeper slant is a watermark."""
# Distances are in heights of the type.
_MIN_SPACE, _MAX_LETTER_SPACING, _MAX_IDEOGRAPH_GAP = 0.13, 0.23, 1.2
_DEFAULT_LINE_SPACING, _MAX_LINE_SPACING = 1.3, 2.6
_STAMP_HEIGHT, _CAPITAL_HEIGHT = 0.6, 0.75
_PARAGRAPH_SPACING = 1.35
"""A line opens a paragraph where it lies this many times the column's usual distance under the line above."""
_MIRRORED = str.maketrans("()[]", ")(][")
_MAX_SIDEWAYS_NOTE_LINES = 3
_MAX_STAMP_SHARE, _MIN_STAMP_SIZE_RATIO = 0.2, 2.0
_MIN_INITIAL_SIZE_RATIO = 1.5
_DROPPED_MARK = re.compile(r"\d{1,3}|[\"“‘«„]")
"""A chapter's number or a quotation mark that is set like a drop capital."""
_NOTE_MARK = re.compile(r"[*†‡§¹²³⁴-⁹]|\(?\d{1,3}\b|\d{1,3}[A-Z]")


def page_marks(page: Any) -> Iterator[Mark]:
    """Yield the page, and then its blocks and lines. A page whose text runs sideways is turned upright."""
    display = Display(page)
    glyphs = page_glyphs(page, display, is_covered=_lies_under_scan(page, display))
    if any(glyph.style.is_white for glyph in glyphs) and _is_plain_paper(page):
        glyphs = [glyph for glyph in glyphs if not glyph.style.is_white]
    by_angle: dict[int, list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        quarter = round(glyph.style.angle / 90) * 90
        is_skewed = abs(glyph.style.angle - quarter) <= _MAX_SKEW_DEGREES
        by_angle[quarter % 360 if is_skewed else round(glyph.style.angle)].append(glyph)
    main = max(by_angle, key=lambda angle: (angle % 90 == 0, len(by_angle[angle])), default=0)
    turn = -main % 360 if main % 90 == 0 else 0
    frame = _TurnedPage(display.width, display.height, turn)
    width, height = frame.size
    doubt = layer_doubt(page, display, glyphs)
    yield Page("", (), width, height, read_by="text_layer", turn=turn, layer_doubt=doubt, unit="point")
    for angle in sorted(by_angle, key=lambda angle: angle != main):
        own = by_angle[angle]
        words = level_words(own, angle + 90 * runs_downwards(own))
        stamps = _stamps(words)
        words = [word for word in words if word not in stamps]
        _attach_drop_capitals(words)
        right_to_left = runs_right_to_left("".join(word.text for word in words))
        is_ocr = 2 * sum(word.is_visible for word in words) < len(words)
        columns = (is_ocr and engine_columns(words, right_to_left)) or list(columns_of(words, right_to_left))
        if angle % 90:
            columns = [Column(column.rows, "watermark") for column in columns]
        elif angle != main and sum(len(column.rows) for column in columns) <= _MAX_SIDEWAYS_NOTE_LINES:
            columns = [Column(column.rows, "marginal_note") for column in columns]
        yield from _lines([*_with_notes_last(columns), Column(rows_of(list(stamps)), "watermark")], frame)


def _is_plain_paper(page: Any) -> bool:
    """Tell whether a page draws nothing but text, so that white letters cannot be seen."""
    return all(each.type in (pdfium.FPDF_PAGEOBJ_TEXT, pdfium.FPDF_PAGEOBJ_FORM) for each in page.get_objects())


def _lies_under_scan(page: Any, display: Display) -> bool:
    """Tell whether the text is hidden by an image of the whole page that is drawn after it."""
    count = pdfium.FPDFPage_CountObjects(page)
    last = pdfium.FPDFPage_GetObject(page, count - 1) if count > 1 else None
    if not last or pdfium.FPDFPageObj_GetType(last) != pdfium.FPDF_PAGEOBJ_IMAGE:
        return False
    left, bottom, right, top = PdfObject(last, page=page).get_bounds()
    return bool((right - left) * (top - bottom) > WHOLE_PAGE_SHARE * display.width * display.height)


class _TurnedPage:
    """The page, turned clockwise by a number of right angles."""

    def __init__(self, width: float, height: float, turn: int) -> None:
        self._width, self._height, self._turn = width, height, turn
        self.size = (round(height), round(width)) if turn % 180 else (round(width), round(height))

    def box(self, edges: Edges) -> Box:
        (left, top, right, bottom), width, height = edges, self._width, self._height
        for _ in range(self._turn // 90):
            left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
        return round(left), round(top), round(right), round(bottom)


def _stamps(words: Sequence[Word]) -> set[Word]:
    """Find the large words that are printed level across the text, such as DRAFT."""
    if not words:
        return set()
    usual = type_size(words)
    large = [word for word in words if word.size > _MIN_STAMP_SIZE_RATIO * usual and word.is_visible]
    if len(large) > _MAX_STAMP_SHARE * len(words):
        return set()
    small = [word for word in words if word.size <= _MIN_STAMP_SIZE_RATIO * usual] if large else []
    crossing = [
        word.baseline
        for word in large
        if sum(
            word.left < o.left < o.right < word.right and 0 <= word.baseline - o.baseline < _STAMP_HEIGHT * word.size
            for o in small
        )
        > 1
    ]
    return {word for word in large if word.baseline in crossing}


def _attach_drop_capitals(words: list[Word]) -> None:
    """Move each drop capital up to the first line beside it, and bring it to that line's size."""

    def box(word: Word) -> Box:
        top = word.baseline - _CAPITAL_HEIGHT * word.size
        return round(word.left), round(top), round(word.right), round(word.baseline)

    usual = type_size(words) if words else 0
    large = [word for word in words if word.size > _MIN_INITIAL_SIZE_RATIO * usual]
    for initial in [word for word in large if len(word.text) <= MAX_INITIAL_CHARS]:
        is_mark = initial.is_visible and _DROPPED_MARK.fullmatch(initial.text)
        beside = (
            word
            for word in words
            if is_drop_capital(initial.text, box(initial), box(word))
            or (is_mark and is_dropped_beside(box(initial), box(word)))
        )
        if first := min(beside, key=lambda word: (round(word.baseline / word.size), word.left), default=None):
            is_spaced = first.glyphs[0].after_space and initial.text in ("A", "I", "O")
            joint = " " if is_spaced or initial.text.isdecimal() else "" if is_mark else JOINER
            first.text, first.left = initial.text + joint + first.text, initial.left
            words.remove(initial)


def _with_notes_last(columns: list[Column]) -> list[Column]:
    """Move the footnotes of every column but the last to the foot of the page, since the text runs on past them."""
    texts = [column for column in columns if not column.role]
    if len(texts) < 2:
        return columns
    usual = type_size([word for column in texts for row in column.rows for word in row])
    body, notes = [], []
    for column in columns:
        start = len(column.rows)
        while start and not column.role and type_size(column.rows[start - 1]) < SMALLER_TYPE * usual:
            start -= 1
        is_note = (
            0 < start < len(column.rows)
            and len(column.rows[start]) > 2
            and _NOTE_MARK.match(column.rows[start][0].text)
        )
        body.append(Column(column.rows[:start], column.role) if is_note else column)
        notes += [Column(column.rows[start:], "footnote")] if is_note else []
    last = max((place for place, column in enumerate(body) if len(column.rows) > 1), default=len(body))
    return [*body[: last + 1], *notes, *body[last + 1 :]]


def _lines(columns: Sequence[Column], frame: _TurnedPage) -> Iterator[Mark]:
    """Yield the columns' lines, and a new block wherever the role, the type or the spacing changes."""
    above: tuple[float, float, str | None] | None = None
    for rows, role in columns:
        levels = [median(word.baseline for word in row) for row in rows]
        steps = sorted(below - level for level, below in pairwise(levels))
        for row, level in zip(rows, levels, strict=True):
            size = type_size(row)
            usual = (
                min(steps[len(steps) // 3], _MAX_LINE_SPACING * size)
                if len(steps) > 1
                else _DEFAULT_LINE_SPACING * size
            )
            is_other_type = above and row[0].is_visible and not SMALLER_TYPE < size / above[1] < 1 / SMALLER_TYPE
            if not above or role != above[2] or is_other_type or level - above[0] > _PARAGRAPH_SPACING * usual:
                yield NewBlock()
            words = _spaced_words(row, frame)
            yield Line(" ".join(word.text for word in words), enclosing(word.box for word in words), role, words)
            above = level, size, role


def _spaced_words(row: Row, frame: _TurnedPage) -> list[BoxedWord]:
    """Return a line's words as spaces part them, in reading order."""
    words, boxes = [[row[0].text]], [frame.box(row[0].box)]
    for one, other in pairwise(row):
        text, box = raised(other.text) if is_raised(other, one) else other.text, frame.box(other.box)
        if _has_space(one, other) and not _is_letter_spaced(one, other):
            words.append([text])
            boxes.append(box)
        else:
            words[-1].append(text)
            boxes[-1] = enclosing((boxes[-1], box)) or box
    whole = "".join(word.text for word in row)
    if whole.isascii() or not RIGHT_TO_LEFT.search(whole):
        return list(map(BoxedWord, map("".join, words), boxes))
    spelt = ["".join(logical_order(parts, str, runs_right_to_left("".join(parts)))) for parts in words]
    ordered = logical_order(list(map(BoxedWord, spelt, boxes)), lambda word: word.text, runs_right_to_left(whole))
    text = " ".join(word.text for word in ordered)
    # Some files name a bracket by its shape, which in such a line is the mirror image of its meaning.
    brackets = "".join(re.findall(r"[()]", text))
    is_mirrored = brackets.startswith(")(") and re.search(r"(?<!\S)\)\S", text)
    return [word._replace(text=word.text.translate(_MIRRORED)) for word in ordered] if is_mirrored else ordered


def _is_letter_spaced(one: Word, other: Word) -> bool:
    """Tell whether two letters are of a word that is spaced out for emphasis."""
    are_letters = len(one.text) == 1 and one.text.isalpha() and len(other.text.rstrip(",.;:!?")) <= 1
    return are_letters and not other.glyphs[0].after_space and other.left - one.right < _MAX_LETTER_SPACING * one.size


def _has_space(one: Word, other: Word) -> bool:
    gap = (other.left - one.right) / min(one.size, other.size)
    if IDEOGRAPHIC.match(one.text[-1]) and IDEOGRAPHIC.match(other.text):
        return gap > _MAX_IDEOGRAPH_GAP
    # The words of an OCR layer are stretched to their boxes, which may touch.
    if not other.is_visible and other.glyphs[0].style.run != one.glyphs[-1].style.run:
        return True
    # The file's order says nothing of where the spaces of right-to-left text lie.
    return gap > _MIN_SPACE or (other.glyphs[0].after_space and not RIGHT_TO_LEFT.search(one.text + other.text))
