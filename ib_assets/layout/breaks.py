"""Decides which lines open a printed block."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from ib_assets.layout.chapters import OPENS_CHAPTER
from ib_assets.layout.cues import DIVISION, breaks_off, ends_in_hyphen, ends_sentence, opens_lower
from ib_assets.layout.lines import FULL_FILL, MAX_LINE_CHARACTERS, MAX_SPECK_CHARACTERS, Line

_FLOW_ROLES = ("body", "heading", "verse", "table")
_FIGURE_ROLES = ("debris", "figure_marker", "caption")

_MAX_FILL_UNSTOPPED = 0.5  # A line ends its paragraph if it is less full than the limit for its case.
_MAX_FILL_UNSTOPPED_ABOVE_GAP = 0.85
_MAX_FILL_STOPPED = 0.88
_MAX_FILL_STOPPED_WITHOUT_USUAL_GAP = 0.75
_MAX_FILL_IN_DIALOGUE = 0.95
_MAX_FILL_ABOVE_QUOTATION = 0.97
_MAX_FILL_OF_PLAIN_ENDING = 0.6
_MIN_FILL_OF_HYPHENATED_LINE = 0.6
_MIN_FILL_OF_OPENING_LINE = 0.7
_MIN_SMALL_TYPE_FILL = 1.1
_MAX_SMALL_TYPE_FILL = 1.5


def mark_breaks(lines: Sequence[Line], resumed: Mapping[Line, Line]) -> None:
    """Set `opens_block` on the lines of text and captions. `resumed` has those that go on after an interruption."""
    gaps_mark_paragraphs = _gaps_mark_paragraphs(lines)
    above: Line | None = None
    previous: Line | None = None
    earlier_fill, after_figure = 1.0, False
    for line in lines:
        if line.role in _FLOW_ROLES:
            if line in resumed:
                line.opens_block = False
            elif above is None or above.role != line.role:
                line.opens_block = True
            elif line.role == "body":
                line.opens_block = _opens_paragraph(above, line, earlier_fill, after_figure, gaps_mark_paragraphs)
            else:
                line.opens_block = _opens_other(above, line)
            earlier_fill = above.fill if above and not line.opens_block else 1.0
            above, after_figure = line, False
        else:
            if line.role in ("caption", "marginal_note"):
                goes_on = previous and previous.role == line.role and previous.page == line.page
                line.opens_block = not (goes_on and previous and not (line.gap and ends_sentence(previous.text)))
            after_figure |= line.role in _FIGURE_ROLES and len(line.text) > MAX_SPECK_CHARACTERS
        previous = line


def _gaps_mark_paragraphs(lines: Sequence[Line]) -> bool:
    """Tell whether the OCR leaves a blank line after most lines that plainly end a paragraph."""
    gaps = [
        bool(below.gap)
        for line, below in pairwise(lines)
        if line.fill < _MAX_FILL_OF_PLAIN_ENDING
        and below.fill > FULL_FILL
        and line.role == below.role == "body"
        and line.page == below.page
    ]
    return sum(gaps) > len(gaps) / 2


def _opens_paragraph(
    above: Line, line: Line, earlier_fill: float, after_figure: bool, gaps_mark_paragraphs: bool
) -> bool:
    """Tell whether a line of prose opens a paragraph. `earlier_fill` is that of the line before `above`."""
    if line.stated == "body" and line.gap:
        return True
    if line.text[0].islower():
        if line.gap and above.fill < _MAX_FILL_UNSTOPPED and above.page == line.page:
            return not breaks_off(above.text) or after_figure
        return after_figure and ends_sentence(above.text)
    same_page = above.page == line.page
    gap = same_page and bool(line.gap)
    # A quotation in small type has longer lines than the page's.
    fill = above.fill / earlier_fill if _MIN_SMALL_TYPE_FILL < earlier_fill < _MAX_SMALL_TYPE_FILL else above.fill
    if ends_in_hyphen(above.text) and fill > _MIN_FILL_OF_HYPHENATED_LINE:
        return after_figure
    if after_figure and same_page:
        return not (opens_lower(line.text) and breaks_off(above.text))
    if breaks_off(above.text):
        opens_afresh = not opens_lower(line.text) and line.fill > _MIN_FILL_OF_OPENING_LINE
        return (gap and fill < _MAX_FILL_UNSTOPPED_ABOVE_GAP) or (fill < _MAX_FILL_UNSTOPPED and opens_afresh)
    if gap or len(above.text) > MAX_LINE_CHARACTERS:
        return not opens_lower(line.text) or fill < FULL_FILL
    if opens_lower(line.text):
        return False
    stopped = ends_sentence(above.text) or above.text[-1] in ":—-"
    if line.indented and stopped:
        return True
    if not stopped:
        return fill < _MAX_FILL_UNSTOPPED
    dialogue = above.text[-1] in "\"”»'’" and line.text[0] in "\"“«„'‘—"
    if same_page and gaps_mark_paragraphs:
        return fill < _MAX_FILL_STOPPED_WITHOUT_USUAL_GAP or (dialogue and fill < _MAX_FILL_IN_DIALOGUE)
    return fill < _MAX_FILL_STOPPED or dialogue or (line.text[0] in '"“«„' and fill < _MAX_FILL_ABOVE_QUOTATION)


def _opens_other(above: Line, line: Line) -> bool:
    """Tell whether a line of a heading, verse or a table opens a block, under a line of the same role."""
    page_turns = above.page != line.page
    if line.stated == line.role and line.gap:
        return True
    if line.role == "heading":
        divided = any(DIVISION.match(each.text) or each.reason == OPENS_CHAPTER for each in (line, above))
        return page_turns or bool(divided) or ends_sentence(above.text) or line.gap > 1
    if line.role == "verse":
        return (page_turns or bool(line.gap)) and ends_sentence(above.text)
    return page_turns and not line.text[0].islower()
