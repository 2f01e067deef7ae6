"""Cuts a page's crops into pieces: runs of lines in one style, between which a story may begin or end.

It cuts too often rather than too seldom, since pieces can be joined again and cannot be split.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import fmean, median
from typing import Any

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel

from newspaper_assets.ocr.display_type import capitalised_share
from newspaper_assets.stories.conventions import dateline_of, jump_of
from typecase.formats.records import Box

HEADING_MARK = "# "

_DISPLAY_SIZE_RATIO = 1.75
_LARGER_SIZE_RATIO = 1.25
_BOLD_WEIGHT_RATIO = 1.22
_HEAVY_WEIGHT_RATIO = 1.4
_MIN_CENTRED_MARGIN_IN_SIZES = 1.6
_MAX_CENTRING_ERROR_IN_SIZES = 1.7
_MIN_CAPITALISED_SHARE = 0.7
_MIN_UPPER_CASE_SHARE = 0.7
_MIN_LETTERS = 3
_MIN_LINES_FOR_MEASURE = 4
_NEARBY_LINES = 6
_MIN_EXTRA_GAP_IN_SIZES = 1.2
_MAX_SIZE_CHANGE = 1.22
_MAX_SPECK_CONFIDENCE = 0.55
_MIN_BLOT_WEIGHT_IN_SIZES = 3
_MAX_BLOT_CONFIDENCE = 0.7
_MIN_BANNER_WIDTH_IN_COLUMNS = 1.2
_MAX_DROP_IN_SIZES = 12
_MIN_LIKENESS_TO_ALIGN = 0.5
# From Thai onwards, most scripts put no spaces between words.
_WORD_START = re.compile(r"(?<=\s)\S|[\u0e00-\u1dff\u3040-\U0010ffff]|\Z")


@dataclass(frozen=True)
class Line:
    """A row of `newspaper_lines`."""

    line: int
    text: str
    box: Box
    confidence: float
    size: float
    weight: float | None
    rule_width: int
    rules: int
    is_ornament: bool
    second_reading: str | None

    @cached_property
    def letters(self) -> int:
        return sum(map(str.isalpha, self.text))

    @property
    def is_speck(self) -> bool:
        """Whether it is too short and doubtful to show any style."""
        return sum(map(str.isalnum, self.text)) <= _MIN_LETTERS and self.confidence < _MAX_SPECK_CONFIDENCE


@dataclass(frozen=True)
class Crop:
    """What the earlier steps have found of one crop."""

    crop: int
    box: Box
    shape: str
    headed: bool
    leaf: int
    rule_above: Box | None
    type: str | None
    type_confidence: float | None
    type_decided_by: str | None
    text: str
    engine: str | None

    @property
    def is_rewritten(self) -> bool:
        """Whether a person or a vision model wrote its text, so that the first reading's doubts do not bear on it."""
        return self.engine not in (None, "tesseract", "rapidocr", "delivered")


@dataclass(frozen=True)
class BodyType:
    """The usual size and weight of a page's letters, and the usual width of its columns, in pixels."""

    size: float
    weight: float
    column: float


@dataclass(eq=False)
class Piece:
    """Consecutive lines of one crop. A crop in which nothing was read is a piece without lines."""

    crop: Crop
    lines: list[Line]
    span: tuple[int, int]
    """Where it lies in the crop's best text."""
    box: Box
    is_heading: bool = False
    size: float = 1
    """The height of its letters, over the body type's."""
    weight: float = 1
    """The width of its strokes, over that of the body type near it."""
    is_centred: bool = False
    rule_width: int = 0
    rules: int = 0

    @cached_property
    def text(self) -> str:
        return self.crop.text[slice(*self.span)].removeprefix(HEADING_MARK).strip()

    @cached_property
    def is_debris(self) -> bool:
        """Whether it is a speck, a rule or an ornament, which says nothing about where stories begin."""
        if self.crop.shape == "picture":
            return False
        if not self.lines or self.crop.is_rewritten:
            return not any(map(str.isalnum, self.text)) and self.crop.shape != "boxed"
        is_blot = (
            self.weight > _MIN_BLOT_WEIGHT_IN_SIZES * self.size and self.lines[0].confidence < _MAX_BLOT_CONFIDENCE
        )
        return (
            not any(map(str.isalnum, self.text))
            or all(line.is_speck for line in self.lines)
            or (is_blot and len(self.lines) == 1)
        )

    def holds(self, crop: int, line: int) -> bool:
        """Tell whether a line of a crop is among its own. A piece without lines stands for its whole crop."""
        return crop == self.crop.crop and (not self.lines or self.lines[0].line <= line <= self.lines[-1].line)

    @property
    def first_line(self) -> int:
        return self.lines[0].line if self.lines else 0

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]


def upper_case_share(text: str) -> float:
    """Return the share of a text's letters that are capitals."""
    return sum(map(str.isupper, text)) / max(1, sum(map(str.isalpha, text)))


def cut_page(
    crops: Sequence[Crop], lines: pl.DataFrame, cuts: Collection[tuple[int, int]] = ()
) -> tuple[list[Piece], BodyType]:
    """Return a page's pieces in the order of its `crops`. `cuts` names each crop and line that must open a piece."""
    by_crop: dict[int, list[Line]] = {crop.crop: [] for crop in crops}
    row: dict[str, Any]
    for row in lines.sort("crop", "line").select("crop", *Line.__annotations__).iter_rows(named=True):
        row["box"] = tuple(row["box"])
        by_crop.get(row.pop("crop"), []).append(Line(**row))
    body = _body_type(crops, [line for own in by_crop.values() for line in own if not line.is_ornament])
    pieces = [piece for crop in crops for piece in _cut(crop, by_crop[crop.crop], body, cuts)]
    for above, piece in pairwise(pieces):
        # Grouping passes debris over, so the rule that stands above it is the next piece's.
        if above.is_debris and above.crop is piece.crop:
            piece.rule_width = max(piece.rule_width, above.rule_width)
    return _headlines_first(pieces, body), body


def _headlines_first(pieces: list[Piece], body: BodyType) -> list[Piece]:
    """Move each crop of headlines that spans columns ahead of any text that stands directly under it."""
    for head in [
        piece for piece in pieces if piece.is_heading and piece.width > _MIN_BANNER_WIDTH_IN_COLUMNS * body.column
    ]:
        place, (left, _, right, bottom) = pieces.index(head), head.box
        for earlier, piece in enumerate(pieces[:place]):
            is_under = 2 * (min(right, piece.box[2]) - max(left, piece.box[0])) > piece.width
            if (
                is_under
                and piece.crop is not head.crop
                and 0 < piece.box[1] + body.size - bottom < _MAX_DROP_IN_SIZES * body.size
            ):
                own = [each for each in pieces[place:] if each.crop is head.crop]
                pieces = [*pieces[:earlier], *own, *(each for each in pieces[earlier:] if each not in own)]
                break
    return pieces


def _body_type(crops: Sequence[Crop], lines: Sequence[Line]) -> BodyType:
    if not any(letters := [line.letters for line in lines]):
        column = max(1, median(crop.box[2] - crop.box[0] for crop in crops)) if crops else 1
        return BodyType(column / 30, 1, column)
    measures = [(line.size, line.weight or 1, line.box[2] - line.box[0]) for line in lines]
    size, weight, column = np.quantile(measures, 0.5, axis=0, weights=letters, method="inverted_cdf").clip(1).tolist()
    return BodyType(size, weight, column)


def _cut(crop: Crop, every: list[Line], body: BodyType, cuts: Collection[tuple[int, int]]) -> Iterator[Piece]:
    rule_width = crop.rule_above[2] - crop.rule_above[0] if crop.rule_above else 0
    if crop.is_rewritten:
        is_aligned = (
            Indel.normalized_similarity(" ".join(line.text for line in every), crop.text) >= _MIN_LIKENESS_TO_ALIGN
        )
        every = [replace(line, is_ornament=False) for line in every if is_aligned]
    if not (lines := [line for line in every if not line.is_ornament]):
        is_ornament = bool(every)
        span = (0, 0 if is_ornament else len(crop.text))
        is_heading = crop.shape == "heading" or (crop.text.startswith(HEADING_MARK) and "\n" not in crop.text)
        yield Piece(crop, [], span, crop.box, is_heading and not is_ornament, rule_width=rule_width)
        return
    styles = _styles(crop, lines, body)
    gaps = [below.box[1] - above.box[3] for above, below in pairwise(lines)]
    wide_gap = median(gaps or [0]) + _MIN_EXTRA_GAP_IN_SIZES * body.size
    starts = [0]
    for number, (above, line) in enumerate(pairwise(lines), 1):
        is_parted = (
            line.rules or line.line > above.line + 1 or (gaps[number - 1] > wide_gap and not styles[number].is_heading)
        )
        is_marked = jump_of(line.text) or jump_of(above.text) or (crop.crop, line.line) in cuts
        is_new_style = _changes_style(above, line, styles[number - 1], styles[number])
        if (crop.crop, line.line) in cuts or (crop.shape != "picture" and (is_parted or is_marked or is_new_style)):
            starts.append(number)
    offsets, places = _offsets(crop.text, every), {line.line: place for place, line in enumerate(every)}
    for start, stop in pairwise([*starts, len(lines)]):
        own, after = lines[start:stop], places[lines[stop - 1].line] + 1
        boxes, letters = np.array([line.box for line in own]), [line.letters + 0.01 for line in own]
        box = (*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())
        is_after_ornament = own[0].line > (lines[start - 1].line + 1 if start else every[0].line)
        yield Piece(
            crop,
            own,
            (offsets[places[own[0].line]], offsets[after]),
            crop.box if crop.shape == "picture" and len(starts) == 1 else box,
            styles[start].is_heading,
            float(np.quantile([line.size for line in own], 0.5, weights=letters, method="inverted_cdf")) / body.size,
            fmean([style.weight for style in styles[start:stop]], letters),
            styles[start].is_centred,
            max(own[0].rule_width, 0 if start else rule_width, round(2 * body.size) * is_after_ornament),
            own[0].rules,
        )


@dataclass
class _Style:
    is_heading: bool
    is_centred: bool
    weight: float


def _styles(crop: Crop, lines: Sequence[Line], body: BodyType) -> list[_Style]:
    """Tell of each line whether it is a heading's, by its size, weight, case and place in the measure."""
    left, right = crop.box[0], crop.box[2]
    if len(lines) >= _MIN_LINES_FOR_MEASURE:
        left, right = (np.quantile([line.box[side] for line in lines], q) for side, q in ((0, 0.15), (2, 0.85)))
    styles: list[_Style] = []
    for number, line in enumerate(lines):
        # Inking varies over a page, so weight is judged against the running text nearby.
        nearby = lines[max(0, number - _NEARBY_LINES) : number + _NEARBY_LINES + 1]
        plain = [
            each.weight for each in nearby if each.weight and capitalised_share(each.text) < _MIN_CAPITALISED_SHARE
        ]
        weight = (line.weight or 1) / (median(plain) if len(plain) >= _MIN_LINES_FOR_MEASURE else body.weight)
        margins = (line.box[0] - left) / body.size, (right - line.box[2]) / body.size
        is_centred = min(margins) > _MIN_CENTRED_MARGIN_IN_SIZES and (
            abs(margins[0] - margins[1]) < _MAX_CENTRING_ERROR_IN_SIZES + min(margins) / 4
        )
        follows_heading = bool(styles) and styles[-1].is_heading
        if line.is_speck:
            is_heading = follows_heading if styles else crop.headed or crop.shape == "heading"
        else:
            is_over_dateline = number + 1 < len(lines) and dateline_of(lines[number + 1].text)
            is_under_rule = line.rules or (
                number and (lines[number - 1].is_speck or lines[number - 1].line + 1 < line.line)
            )
            is_set_off = bool(
                not styles or follows_heading or is_under_rule or is_over_dateline or weight > _HEAVY_WEIGHT_RATIO
            )
            is_heading = _is_heading(line, line.size / body.size, weight, is_centred, is_set_off)
            is_heading |= crop.shape == "heading" or (not styles and crop.headed and not line.text[:1].islower())
        styles.append(_Style(is_heading and not dateline_of(line.text), is_centred, weight))
    return styles


def _is_heading(line: Line, size: float, weight: float, is_centred: bool, is_set_off: bool) -> bool:
    is_upper = upper_case_share(line.text) >= _MIN_UPPER_CASE_SHARE and line.letters > _MIN_LETTERS
    is_capitalised = capitalised_share(line.text) >= _MIN_CAPITALISED_SHARE
    stands_out = size > _LARGER_SIZE_RATIO or weight > _BOLD_WEIGHT_RATIO
    return (
        size > _DISPLAY_SIZE_RATIO
        or (is_centred and (is_capitalised or is_upper or stands_out or is_set_off))
        or (is_upper and (is_set_off or stands_out))
        or (is_capitalised and stands_out and is_set_off)
    )


def _changes_style(above: Line, line: Line, before: _Style, style: _Style) -> bool:
    if before.is_heading != style.is_heading:
        return True
    if not style.is_heading:
        return bool(dateline_of(line.text))
    sizes = sorted((above.size, line.size))
    cases = {upper_case_share(each.text) >= _MIN_UPPER_CASE_SHARE for each in (above, line)}
    return sizes[1] > _MAX_SIZE_CHANGE * sizes[0] or len(cases) > 1


def _offsets(best: str, lines: Sequence[Line]) -> list[int]:
    """Return where each line of the first reading begins in the crop's best text, and then the text's end.

    The best text has its lines joined, and may be another engine's or a person's, so the two are aligned.
    """
    read = " ".join(line.text for line in lines)
    blocks = [block for block in Indel.opcodes(read, best) if block.tag == "equal"]
    ends = [block.src_end for block in blocks]
    offsets, start = [0], 0
    for line in lines[:-1]:
        start += len(line.text) + 1
        found = int(np.searchsorted(ends, start, "right"))
        if found == len(blocks):
            place = len(best)
        elif (block := blocks[found]).src_start <= start:
            place = block.dest_start + start - block.src_start
        else:
            place = blocks[found - 1].dest_end if found else 0
        # A word that the line's end broke stays whole, with the earlier line.
        word = _WORD_START.search(best, place)
        offsets.append(max(offsets[-1], word.start() if word and place else 0))
    return [*offsets, len(best)]
