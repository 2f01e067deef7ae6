"""Lifts out what stands in the middle of a sentence: plates, tables, captions and notes in the margin."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median

from ib_assets.layout.chapters import IN_CONTENTS, OPENS_CHAPTER
from ib_assets.layout.cues import (
    DIVISION,
    breaks_off,
    ends_in_hyphen,
    ends_sentence,
    in_capitals,
    letters_of,
    opens_upper,
    reads_as_text,
)
from ib_assets.layout.debris import is_formula
from ib_assets.layout.given_roles import CORRECTED, STATED
from ib_assets.layout.lines import (
    FULL_FILL,
    MAX_LINE_CHARACTERS,
    MAX_SPECK_CHARACTERS,
    MIN_WORD_LETTERS,
    Line,
    PageLayout,
    full_lines,
)

_FLOW_ROLES = ("body", "heading", "verse", "table")
_MAX_INTERRUPTION_LINES, _MAX_INTERRUPTION_PAGES = 150, 6
_SETTLED_REASONS = (CORRECTED, OPENS_CHAPTER, IN_CONTENTS, STATED)
_WORD, _PHRASE = re.compile(r"[^\W\d_]+"), re.compile(r"[^\W\d_]+(?:[ ,'’-]{1,2}[^\W\d_]+){0,9},?")
_QUOTES = "\"“„«'‘*"
_MIN_PAGES_WITH_NOTES, _LINES_SAMPLED = 2, 10_000
_MIN_SMALLER_TYPE_LENGTH_RATIO = 1.15
_MAX_BARE_CAPTION_LINES = 2
"""The most lines of prose that a caption has, on a page that shows no other sign of a picture."""

_MAX_STRAY_MARK_LINES = 3
_MIN_LINES_TO_FIND_MARGINS = 6
_TEXT_WIDTH_IN_SLACKS = 50  # A marginal note may reach one slack into the text.
_MAX_MARGINAL_NOTE_FILL = 0.35
_MAX_MARGINAL_NOTE_LINES = 8
_MIN_DISPLAYED_LETTERS = 4
_LINES_BESIDE_PICTURE = 3
_MIN_CHARACTERS_BESIDE_PICTURE = 15
_MIN_CONTINUATION_FILL = 0.7
_MIN_FULL_LENGTH_RATIO = 0.6  # A line is full only if it is this long against the line below.
_MAX_LINES_ON_PLATES = 12
_MAX_PROSE_LINES_IN_INTERRUPTION = 4
_MIN_FILL_ABOVE_LABEL = 0.85
_MAX_LABEL_LENGTH_RATIO = 0.7
_MAX_LABEL_CHARACTERS = 45


def mark_margins(layout: PageLayout) -> None:
    """Mark narrow lines beside the text as marginal notes, where the source has boxes."""
    first = next((line for line in layout.lines if line.role == "body"), None)
    if not first or not first.box:
        return
    body = layout.body()
    boxes = [line.box for line in full_lines(body) if line.box and line.fill > FULL_FILL]
    if len(boxes) < _MIN_LINES_TO_FIND_MARGINS:
        return
    left, right = min(box[0] for box in boxes), max(box[2] for box in boxes)
    slack = median(box[2] - box[0] for box in boxes) / _TEXT_WIDTH_IN_SLACKS
    outside = [line for line in body if line.box and (line.box[2] < left + slack or line.box[0] > right - slack)]
    if all(line.fill < _MAX_MARGINAL_NOTE_FILL for line in outside):
        for line in outside:
            line.mark("marginal_note", "lies beside the text")


class _BookEvidence:
    """Facts about the whole book that settle doubtful interruptions. Few are doubtful, so each is found on demand."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines

    @cached_property
    def has_notes(self) -> bool:
        return len({line.page for line in self._lines if line.role == "footnote"}) >= _MIN_PAGES_WITH_NOTES

    @cached_property
    def illustrated_pages(self) -> set[int]:
        return {
            line.page
            for line in self._lines
            if line.role in ("debris", "figure_marker") and len(line.text) > MAX_SPECK_CHARACTERS
        }

    def has_phrase(self, first: Line, second: Line) -> bool:
        """Tell whether the last word of one line and the first of another stand together anywhere within a line."""
        left, right = _WORD.findall(first.text[-40:].lower())[-1:], _WORD.findall(second.text[:40].lower())[:1]
        return bool(left and right) and (left[0], right[0]) in self._pairs

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        sample = self._lines[:: 1 + len(self._lines) // _LINES_SAMPLED]
        return {pair for line in sample for pair in pairwise(line.text[:MAX_LINE_CHARACTERS].lower().split())}


def _is_displayed(before: Line, line: Line, after: Line, book: _BookEvidence) -> bool:
    """Tell whether words in capitals are part of the sentence around them, as printers once set them on a line."""
    if not (
        after.role == "body" and after.text[0].islower() and before.text[-1].isalpha() and line.page == before.page
    ):
        return False
    if not in_capitals(line.text) or line.reason in _SETTLED_REASONS or not _PHRASE.fullmatch(line.text):
        return False
    if (
        len(letters_of(line.text)) < _MIN_DISPLAYED_LETTERS
        or not reads_as_text(before.text)
        or not _WORD.fullmatch(after.text.split()[0].rstrip(",.;"))
        or DIVISION.match(line.text)
    ):
        return False
    through, across = book.has_phrase(before, line) + book.has_phrase(line, after), book.has_phrase(before, after)
    is_within_text = after.page == line.page and line.page not in book.illustrated_pages
    return through + (is_within_text or not line.gap or before.fill < FULL_FILL) > across


def bridge_interruptions(lines: Sequence[Line]) -> dict[Line, Line]:
    """Mark what interrupts sentences, and map each line that resumes one to the line where it broke off."""
    flow = [line for line in lines if line.role in _FLOW_ROLES]
    book = _BookEvidence(lines)
    resumed: dict[Line, Line] = {}
    place = 0
    while place < len(flow) - 2:
        line, following = flow[place], flow[place + 1]
        place += 1
        if not (following.gap or following.page != line.page or following.role != "body"):
            continue
        if line.role != "body" or not breaks_off(line.text):
            continue
        if _is_displayed(line, following, flow[place + 1], book):
            following.mark("body", "words in capitals, inside a sentence")
            resumed |= {following: line, flow[place + 1]: following}
            place += 1
            continue
        if line.fill < FULL_FILL or _continues_sentence(flow, place):
            continue
        end = _resumption(flow, place)
        if end and _mark_interruption(line, flow[place:end], flow[end], book):
            resumed[flow[end]] = line
            place = end
    return resumed


def _continues_sentence(flow: Sequence[Line], place: int) -> bool:
    """Tell whether the line at `place` reads as the rest of a sentence."""
    line = flow[place]
    if line.role != "body" or not line.text[0].islower():
        return False
    # Text set round a picture has short lines.
    narrow = [
        other for other in flow[place + 1 : place + 1 + _LINES_BESIDE_PICTURE] if other.role == "body" and not other.gap
    ]
    beside_picture = (
        len(narrow) == _LINES_BESIDE_PICTURE
        and len(line.text) > _MIN_CHARACTERS_BESIDE_PICTURE
        and sum(each.text[0].islower() for each in narrow) >= 2
    )
    return line.fill > _MIN_CONTINUATION_FILL or ends_sentence(line.text) or beside_picture


def _resumption(flow: Sequence[Line], start: int) -> int | None:
    """Return the place of the first line that continues a sentence from before the line above it, if one is near."""
    prose = 0
    for place in range(start, min(len(flow), start + _MAX_INTERRUPTION_LINES)):
        line, above = flow[place], flow[place - 1]
        if line.page > flow[start].page + _MAX_INTERRUPTION_PAGES:
            return None
        if line.role != "body" or (
            line.fill < FULL_FILL
            and not (line.page != flow[start - 1].page and line.gap and _continues_sentence(flow, place))
        ):
            continue
        apart = line.gap or line.page != above.page or above.role != "body"
        # On a page with a picture, `fill` is measured against the narrow lines beside it.
        full = (
            above.role == "body"
            and above.fill > FULL_FILL
            and len(above.text) > _MIN_FULL_LENGTH_RATIO * len(line.text)
        )
        if place > start and apart and not (full and breaks_off(above.text)):
            if _continues_sentence(flow, place) or (
                place == start + 1 and _is_label_at_foot(flow[start - 1], above, line)
            ):
                return place
            # After whole pages of plates, the sentence may as well go on with a name.
            if line.page > above.page > flow[start - 1].page and flow[start].page > flow[start - 1].page and not prose:
                return (
                    place
                    if place - start < _MAX_LINES_ON_PLATES
                    and not any(each.role == "heading" and each.page == line.page for each in flow[start:place])
                    else None
                )
        prose += 1
        if prose > _MAX_PROSE_LINES_IN_INTERRUPTION:
            return None
    return None


def _is_label_at_foot(before: Line, line: Line, after: Line) -> bool:
    """Tell whether a short line stands apart under an unfinished sentence, which may go on with a name overleaf."""
    cut = before.text[-1].isalpha() and before.fill > _MIN_FILL_ABOVE_LABEL and before.page == line.page < after.page
    return (
        cut
        and line.role == "body"
        and len(line.text) < _MAX_LABEL_LENGTH_RATIO * len(before.text)
        and opens_upper(line.text)
    )


def _is_label(line: Line) -> bool:
    return len(line.text) < _MAX_LABEL_CHARACTERS and opens_upper(line.text) and not line.text.endswith(".")


def _is_text(before: Line, between: Sequence[Line], after: Line, book: _BookEvidence) -> bool:
    """Tell whether the lines belong to the running text, as a speech does that the sentence leads into."""
    if any(line.role != "table" and (line.reason in _SETTLED_REASONS or line.stated) for line in between):
        return True
    first, last = between[0], between[-1]
    wordy = [line for line in between if line.role != "table" and line.text.count(" ") > 2 and reads_as_text(line.text)]
    is_led_into = (first.text[0] in _QUOTES or before.text[-1] in ",;") and not ends_in_hyphen(before.text)
    may_be_note = first.page == before.page and book.has_notes
    if is_led_into and len(wordy) > 1 and first.page in (before.page, after.page) and not may_be_note:
        return True
    if last in wordy and last.fill > FULL_FILL and breaks_off(last.text) and not ends_in_hyphen(before.text):
        return True  # The sentence that goes on afterwards belongs to the last of these lines.
    at_foot, at_head = ([line for line in wordy if line.page == page] for page in (before.page, after.page))
    if after.page == before.page:
        return False
    is_plain_page = after.page not in book.illustrated_pages and all(line.role != "table" for line in between)
    is_smaller = any(len(line.text) > _MIN_SMALLER_TYPE_LENGTH_RATIO * len(before.text) for line in at_foot)
    is_unsure_note = len(at_foot) > 1 and not (book.has_notes or is_smaller or ends_in_hyphen(before.text))
    return is_unsure_note or (len(at_head) > _MAX_BARE_CAPTION_LINES and is_plain_page)


def _mark_interruption(before: Line, between: Sequence[Line], after: Line, book: _BookEvidence) -> bool:
    """Give roles to the lines that interrupt a sentence, and tell whether none of them is left in the body."""
    page_turns = after.page != before.page
    if _is_text(before, between, after, book):
        return False
    if any(
        len(line.text) > MAX_LINE_CHARACTERS or (line.role == "verse" and line.page == before.page) for line in between
    ):
        return False
    if not page_turns and not ends_in_hyphen(before.text):
        # Within a page, a formula or a list is most likely part of the sentence.
        note = (
            all(line.fill < _MAX_MARGINAL_NOTE_FILL and line.role != "table" for line in between)
            and len(between) <= _MAX_MARGINAL_NOTE_LINES
        )
        if not note or not opens_upper(between[0].text) or any(is_formula(line.text) for line in between):
            return False
    for line in between:
        if line.role == "table" or is_formula(line.text):
            continue
        if len(letters_of(line.text)) < MIN_WORD_LETTERS and len(between) <= _MAX_STRAY_MARK_LINES:
            line.mark("debris", "a stray mark in the middle of a sentence")
        elif not page_turns and line.fill < _MAX_MARGINAL_NOTE_FILL:
            line.mark("marginal_note", "a short note in the middle of a sentence")
        elif page_turns and line.page == before.page and (len(between) > 1 or (book.has_notes and not _is_label(line))):
            line.mark("footnote", "under the text, in the middle of a sentence")
            line.opens_block = line is between[0] or bool(line.gap)
        else:
            line.mark("caption", "stands apart in the middle of a sentence")
    return all(line.role != "body" for line in between)
