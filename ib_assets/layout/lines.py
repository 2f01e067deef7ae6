"""The lines of a volume, as the layout rules see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, median_low

import polars as pl

from ib_assets.layout.cues import ends_sentence
from typecase.formats.records import Box

# A line this long is a whole paragraph that was already reflowed.
REFLOWED = 250


@dataclass(slots=True, eq=False)
class Line:
    page: int
    line: int
    text: str
    gap: int
    """Blank lines above it."""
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
        self.role, self.reason = role, reason


@dataclass(slots=True, eq=False)
class PageLayout:
    """One page."""

    page: int
    lines: list[Line]
    kind: str = "body"
    is_rescan: bool = False

    def body(self) -> list[Line]:
        return unclaimed(self.lines)


def unclaimed(lines: Sequence[Line]) -> list[Line]:
    """The lines that no rule has claimed yet."""
    return [line for line in lines if line.role == "body"]


def page_layout(
    page: int, text: str, boxes: Sequence[Box | None] | None = None, roles: Sequence[str | None] | None = None
) -> PageLayout:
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
    """Some lines with their texts in one array. Over a whole volume, Polars is ten times as quick as `re`."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.texts = pl.Series([line.text for line in lines], dtype=pl.String)

    def at(self, places: pl.Series) -> list[Line]:
        return list(map(self.lines.__getitem__, places.to_list()))

    def matching(self, pattern: str) -> list[Line]:
        return self.at(self.texts.str.contains(pattern).arg_true())

    def lacking(self, pattern: str) -> list[Line]:
        return self.at(self.texts.str.contains(pattern).not_().arg_true())


def full_lines(lines: Sequence[Line]) -> list[Line]:
    """Lines that must have reached the margin, because their sentence goes on in the next."""
    return [
        line
        for line, below in pairwise(lines)
        if (first := below.text[0]).islower() or (first > "\x7f" and _caseless_run_on(line.text, below.text))
    ]


def _caseless_run_on(line: str, below: str) -> bool:
    return below[0].isalpha() and not below[0].isupper() and not ends_sentence(line)


def measure_layouts(layouts: Sequence[PageLayout]) -> float:
    """Measure every line. Returns the characters in a full line of the main text."""
    fulls = [full_lines(layout.lines) for layout in layouts]
    lengths = [length for full in fulls for line in full if (length := len(line.text)) > 12]
    if len(lengths) > sum(len(layout.lines) for layout in layouts) / 10:
        measure = median(lengths)
    else:
        every = sorted([len(line.text) for layout in layouts for line in layout.lines])
        measure = every[len(every) * 9 // 10] if every else 1
    for layout, full in zip(layouts, fulls, strict=True):
        measure_lines(layout.lines, full, measure)
    return measure


def discount_line_spacing(layouts: Sequence[PageLayout]) -> None:
    """Some OCR leaves a blank line under every line. There only a wider gap is one."""
    gaps = [
        below.gap
        for layout in layouts[:: max(1, len(layouts) // 60)]
        for line, below in pairwise(layout.lines)
        if len(line.text) > 25 and not ends_sentence(line.text) and below.text[0].islower()
    ]
    if len(gaps) >= 3 and (usual := median_low(gaps)):
        for layout in layouts:
            for line in layout.lines:
                line.gap = max(0, line.gap - usual)


def measure_lines(lines: Sequence[Line], full: Sequence[Line], measure: float) -> None:
    """Set `fill` and `indented` for a page's lines, against its own full lines where it has enough of them."""
    shortest = 0.4 * measure
    full = [line for line in full if len(line.text) > shortest]
    if len(full) >= 4:
        measure = median([len(line.text) for line in full])
    for line in lines:
        line.fill = len(line.text) / measure
    boxes = [line.box for line in full if line.box]
    if len(boxes) < 4 or (width := median(box[2] - box[0] for box in boxes)) <= 0:
        return
    for place, line in enumerate(lines):
        if line.box:
            line.fill = (line.box[2] - line.box[0]) / width
            # Against the lines beside it, so that a skewed page or a second column does not count.
            beside = [other.box[0] for other in lines[max(0, place - 2) : place + 3] if other.box]
            line.indented = 0.022 < (line.box[0] - min(beside)) / width < 0.2
