"""Decides which lines open a printed block."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from ib_assets.layout.chapters import OPENS_CHAPTER
from ib_assets.layout.cues import DIVISION, breaks_off, ends_in_hyphen, ends_sentence, opens_lower
from ib_assets.layout.lines import REFLOWED, Line

_FLOW = ("body", "heading", "verse", "table")
_FIGURES = ("debris", "figure_marker", "caption")


def mark_breaks(lines: Sequence[Line], resumed: Mapping[Line, Line]) -> None:
    gaps_mark_paragraphs = _gaps_mark_paragraphs(lines)
    above: Line | None = None
    previous: Line | None = None
    earlier_fill, figure = 1.0, False
    for line in lines:
        if line.role in _FLOW:
            if line in resumed:
                line.opens_block = False
            elif above is None or above.role != line.role:
                line.opens_block = True
            elif line.role == "body":
                line.opens_block = _opens_paragraph(above, line, earlier_fill, figure, gaps_mark_paragraphs)
            else:
                line.opens_block = _opens_other(above, line)
            earlier_fill = above.fill if above and not line.opens_block else 1.0
            above, figure = line, False
        else:
            if line.role in ("caption", "marginal_note"):
                goes_on = previous and previous.role == line.role and previous.page == line.page
                line.opens_block = not (goes_on and previous and not (line.gap and ends_sentence(previous.text)))
            figure |= line.role in _FIGURES and len(line.text) > 3
        previous = line


def _gaps_mark_paragraphs(lines: Sequence[Line]) -> bool:
    """Whether the OCR leaves a blank line after most lines that plainly end a paragraph."""
    gaps = [
        bool(below.gap)
        for line, below in pairwise(lines)
        if line.fill < 0.6 and below.fill > 0.8 and line.role == below.role == "body" and line.page == below.page
    ]
    return sum(gaps) > len(gaps) / 2


def _opens_paragraph(above: Line, line: Line, earlier_fill: float, figure: bool, gaps_mark_paragraphs: bool) -> bool:
    if line.stated == "body" and line.gap:
        return True
    if line.text[0].islower():
        if line.gap and above.fill < 0.5 and above.page == line.page:
            return not breaks_off(above.text) or figure
        return figure and ends_sentence(above.text)
    same_page = above.page == line.page
    gap = same_page and bool(line.gap)
    # A quotation in small type has longer lines than the page's.
    fill = above.fill / earlier_fill if 1.1 < earlier_fill < 1.5 else above.fill
    if ends_in_hyphen(above.text) and fill > 0.6:
        return figure
    if figure and same_page:
        return not (opens_lower(line.text) and breaks_off(above.text))
    if breaks_off(above.text):
        return (gap and fill < 0.85) or (fill < 0.5 and not opens_lower(line.text) and line.fill > 0.7)
    if gap or len(above.text) > REFLOWED:
        return not opens_lower(line.text) or fill < 0.8
    if opens_lower(line.text):
        return False
    stopped = ends_sentence(above.text) or above.text[-1] in ":—-"
    if line.indented and stopped:
        return True
    if not stopped:
        return fill < 0.5
    dialogue = above.text[-1] in "\"”»'’" and line.text[0] in "\"“«„'‘—"
    if same_page and gaps_mark_paragraphs:
        return fill < 0.75 or (dialogue and fill < 0.95)
    return fill < 0.88 or dialogue or (line.text[0] in '"“«„' and fill < 0.97)


def _opens_other(above: Line, line: Line) -> bool:
    turned = above.page != line.page
    if line.stated == line.role and line.gap:
        return True
    if line.role == "heading":
        divided = any(DIVISION.match(each.text) or each.reason == OPENS_CHAPTER for each in (line, above))
        return turned or bool(divided) or ends_sentence(above.text) or line.gap > 1
    if line.role == "verse":
        return (turned or bool(line.gap)) and ends_sentence(above.text)
    return turned and not line.text[0].islower()
