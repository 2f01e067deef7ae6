"""The lines of a volume, as the layout rules see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, median_low

import polars as pl

from ib_assets.layout.cues import ends_sentence
from typecase.formats.records import Box

# A longer line is a whole paragraph that was already reflowed.
MAX_LINE_CHARACTERS = 250
# A line whose `fill` is greater than this is taken to reach the margin.
FULL_FILL = 0.8
# The text that follows a page is sought on this many pages after it.
PAGES_AHEAD = 3
# Debris or a figure marker shows that there is a picture only if it is longer than this.
MAX_SPECK_CHARACTERS = 3
# A line with fewer letters holds no word.
MIN_WORD_LETTERS = 3

_MIN_MEASURED_LINE_CHARACTERS = 12
_MAX_LINES_PER_FULL_LINE = 10  # With fewer full lines, the measure is the ninth decile of all lines.
_PAGES_SAMPLED = 60
_MIN_SAMPLED_LINE_CHARACTERS = 25
_MIN_SAMPLED_GAPS = 3
_MIN_FULL_LINE_IN_MEASURES = 0.4
_MIN_FULL_LINES_ON_PAGE = 4
_MIN_INDENT_IN_WIDTHS = 0.022
_MAX_INDENT_IN_WIDTHS = 0.2


@dataclass(slots=True, eq=False)
class Line:
    """One non-blank line of a page, with the role that it has been given so far."""

    page: int
    line: int
    text: str
    gap: int
    """The number of blank lines above it."""
    role: str = "body"
    opens_block: bool = False
    head: str = ""
    """A running head that stood before `text` on the same line."""
    reason: str = "running text"
    box: Box | None = None
    fill: float = 1.0
    """Its length as a share of a full line's."""
    indented: bool = False
    stated: str | None = None
    """The role that the source gives it."""

    def mark(self, role: str, reason: str) -> None:
        """Give the line a role, and the reason for it."""
        self.role, self.reason = role, reason


@dataclass(slots=True, eq=False)
class PageLayout:
    """The lines of one page, and what kind of page it is."""

    page: int
    lines: list[Line]
    kind: str = "body"
    is_rescan: bool = False

    def body(self) -> list[Line]:
        """Return the page's lines that no rule has claimed yet."""
        return unclaimed(self.lines)


def unclaimed(lines: Sequence[Line]) -> list[Line]:
    """Return the lines that no rule has claimed yet."""
    return [line for line in lines if line.role == "body"]


def page_layout(
    page: int, text: str, boxes: Sequence[Box | None] | None = None, roles: Sequence[str | None] | None = None
) -> PageLayout:
    """Split a page's text into lines. The source's boxes and roles are used only if there is one for each line."""
    lines: list[Line] = []
    gap = 0
    for row in text.split("\n"):
        if row:
            lines.append(Line(page, len(lines), row, gap))
            gap = 0
        else:
            gap += 1
    if boxes and len(boxes) == len(lines):
        for line, box in zip(lines, boxes, strict=True):
            line.box = box
    if roles and len(roles) == len(lines):
        for line, role in zip(lines, roles, strict=True):
            line.stated = role
    return PageLayout(page, lines)


class Texts:
    """Lines with their texts in one array, for matching. Over a volume, Polars is ten times as quick as `re`."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.texts = pl.Series([line.text for line in lines], dtype=pl.String)

    def at(self, places: pl.Series) -> list[Line]:
        return list(map(self.lines.__getitem__, places.to_list()))

    def matching(self, pattern: str) -> list[Line]:
        """Return the lines that hold a match for a Polars pattern."""
        return self.at(self.texts.str.contains(pattern).arg_true())

    def lacking(self, pattern: str) -> list[Line]:
        """Return the lines that hold no match for a Polars pattern."""
        return self.at(self.texts.str.contains(pattern).not_().arg_true())


def full_lines(lines: Sequence[Line]) -> list[Line]:
    """Return the lines that must have reached the margin, because their sentence goes on in the next."""
    return [
        line
        for line, below in pairwise(lines)
        if (first := below.text[0]).islower() or (first > "\x7f" and _caseless_run_on(line.text, below.text))
    ]


def _caseless_run_on(line: str, below: str) -> bool:
    """Tell whether a sentence goes on in the line below, in a script that has no capitals."""
    return below[0].isalpha() and not below[0].isupper() and not ends_sentence(line)


def measure_layouts(layouts: Sequence[PageLayout]) -> float:
    """Measure every line, and return the book's measure: the characters in a full line of its main text."""
    fulls = [full_lines(layout.lines) for layout in layouts]
    lengths = [length for full in fulls for line in full if (length := len(line.text)) > _MIN_MEASURED_LINE_CHARACTERS]
    if len(lengths) > sum(len(layout.lines) for layout in layouts) / _MAX_LINES_PER_FULL_LINE:
        measure = median(lengths)
    else:
        all_lengths = sorted([len(line.text) for layout in layouts for line in layout.lines])
        measure = all_lengths[len(all_lengths) * 9 // 10] if all_lengths else 1
    for layout, full in zip(layouts, fulls, strict=True):
        measure_lines(layout.lines, full, measure)
    return measure


def discount_line_spacing(layouts: Sequence[PageLayout]) -> None:
    """Subtract the usual line spacing from every gap, since some OCR leaves a blank line under every line."""
    gaps = [
        below.gap
        for layout in layouts[:: max(1, len(layouts) // _PAGES_SAMPLED)]
        for line, below in pairwise(layout.lines)
        if len(line.text) > _MIN_SAMPLED_LINE_CHARACTERS and not ends_sentence(line.text) and below.text[0].islower()
    ]
    if len(gaps) >= _MIN_SAMPLED_GAPS and (usual := median_low(gaps)):
        for layout in layouts:
            for line in layout.lines:
                line.gap = max(0, line.gap - usual)


def measure_lines(lines: Sequence[Line], full: Sequence[Line], measure: float) -> None:
    """Set `fill` and `indented` for a page's lines, against its own full lines where it has enough of them."""
    shortest = _MIN_FULL_LINE_IN_MEASURES * measure
    full = [line for line in full if len(line.text) > shortest]
    if len(full) >= _MIN_FULL_LINES_ON_PAGE:
        measure = median([len(line.text) for line in full])
    for line in lines:
        line.fill = len(line.text) / measure
    boxes = [line.box for line in full if line.box]
    if len(boxes) < _MIN_FULL_LINES_ON_PAGE or (width := median(box[2] - box[0] for box in boxes)) <= 0:
        return
    for place, line in enumerate(lines):
        if line.box:
            line.fill = (line.box[2] - line.box[0]) / width
            # The indent is measured from the nearest lines, so that a skewed page or a second column does not count.
            beside = [other.box[0] for other in lines[max(0, place - 2) : place + 3] if other.box]
            line.indented = _MIN_INDENT_IN_WIDTHS < (line.box[0] - min(beside)) / width < _MAX_INDENT_IN_WIDTHS
