"""Finds running heads and page numbers at the top of the page."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from rapidfuzz import fuzz

from ib_assets.layout.cues import (
    CAPTION,
    DIVISION,
    breaks_off,
    ends_in_hyphen,
    in_capitals,
    in_title_case,
    letters_of,
    opens_lower,
    reads_as_text,
)
from ib_assets.layout.lines import FULL_FILL, MAX_SPECK_CHARACTERS, Line, PageLayout
from ib_assets.layout.repeats import NEAR_PAGES, Repeats
from ib_assets.pages.page_numbers import Folio, bare_number, stands_alone

_TOP_LINES = 4
_OUTER_NUMBER = re.compile(r"^\W*\S?\d+\S? | \S?\d+\S?\W*$")
_NUMBER = r"(?:[\dIilOoSs]{1,4}|\d \d)"
_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ .,;:'-]{2,60}[A-ZÀ-Þ]{2}[.,]?"
_HEAD = re.compile(rf"(?:({_NUMBER}) ({_CAPITALS})|({_CAPITALS}) ({_NUMBER}))(?:['’] ?| )(?=.*[a-z]{{3}} .*[a-z]{{3}})")

_HEAD_LINES = 3  # A running head lies within this many lines of the top.
_MAX_HEAD_CHARACTERS = 120
_MAX_ABBREVIATED_DIVISION_LETTERS = 5
_MIN_INTERRUPTED_LINE_CHARACTERS = 20
_MIN_REPEATS_UNDER_HEAD = 5
_MAX_FILL_UNDER_HEAD = 0.6
_MIN_REPEATS_IN_VOLUME = 5
_MAX_SPEAKER_CHARACTERS = 25
_MIN_SPEAKER_REPEATS = 3
_SPEAKER_PAGES_BEFORE = 40
_SPEAKER_PAGES_AFTER = 8
_MIN_INTERRUPTED_LINE_FILL = 0.7
_MAX_INTERRUPTING_HEAD_FILL = 0.75
_MIN_NUMBERED_SHARE = 0.3  # This share and the next two are of the pages near.
_MIN_HEADED_SHARE = 0.35
_MIN_HEADED_SHARE_IF_INTERRUPTING = 0.2
_MAX_NUMBER_LINE_CHARACTERS = 12
_MAX_NUMBER_CHARACTERS = 5
_LINES_TRIED_FOR_UNFINISHED_SENTENCE = 8
_MIN_PROSE_CHARACTERS = 12
_CHARACTERS_TRIED_FOR_JOINED_HEAD = 160
_MIN_JOINED_HEAD_MATCH_PERCENT = 80


def mark_heads(layouts: Sequence[PageLayout], folios: Mapping[int, Folio], inner_counts: Counter[str]) -> None:
    """Mark running heads and page numbers: by the number, then by repetition, then by the pages around."""
    numbered = {
        layout.lines[folio.line] for layout in layouts if (folio := folios.get(layout.page)) and folio.line is not None
    }
    tops = [_top(layout, numbered) for layout in layouts]
    repeats = Repeats([top[:_HEAD_LINES] for top in tops], inner_counts)
    for place, top in enumerate(tops):
        _mark_numbered_top(top, numbered)
        _mark_division_with_folio(top, folios.get(layouts[place].page))
        _mark_repeated_top(layouts, place, top, repeats, numbered, inner_counts)
    page_tops = [_has_head_and_number(top) for top in tops]
    for place, top in enumerate(tops):
        near = page_tops[max(0, place - NEAR_PAGES) : place + NEAR_PAGES + 1]
        _mark_like_neighbours(top, near, layouts[place - 1] if place else None)


def _top(layout: PageLayout, numbered: set[Line]) -> list[Line]:
    """Return the lines that may be a page's head. Under a chapter's heading only the page number may."""
    lines = layout.lines[: _TOP_LINES + 2]
    heading = next((line.line for line in lines if line.role == "heading"), len(lines))
    return [line for line in lines if line.role == "body" and (line.line < heading or line in numbered)][:_TOP_LINES]


def _mark_numbered_top(top: Sequence[Line], numbered: set[Line]) -> None:
    """Mark the line at the top that holds the page's number, and any lines above it."""
    number_depth = next((depth for depth, line in enumerate(top) if line in numbered), None)
    if number_depth is None or not all(
        _could_be_head(line) and not _ends_as_prose(line) for line in top[:number_depth]
    ):
        return
    line = top[number_depth]
    if stands_alone(line.text):
        line.mark("page_number", "counts with the pages")
    elif _could_be_head(line):
        line.mark("running_head", "carries the page number")
    else:
        return
    # On a page of a few lines the number may be at the foot, with the text above it.
    if number_depth < len(top) - 1:
        for above in top[:number_depth]:
            above.mark("running_head" if len(letters_of(above.text)) > 2 else "debris", "stands above the page number")


def _mark_division_with_folio(top: Sequence[Line], folio: Folio | None) -> None:
    """Mark a head such as "APPENDIX. 159". It reads as a numbered division, so its page's number was inferred."""
    if top and folio and len(folio.printed) > 1 and folio.printed.isdigit():
        title, _, number = top[0].text.rpartition(". ")
        if (
            top[0].role == "body"
            and number == folio.printed
            and title.isalpha()
            and len(title) > _MAX_ABBREVIATED_DIVISION_LETTERS
        ):
            top[0].mark("running_head", "carries the page number")


def _mark_repeated_top(
    layouts: Sequence[PageLayout],
    place: int,
    top: Sequence[Line],
    repeats: Repeats,
    numbered: set[Line],
    inner_counts: Counter[str],
) -> None:
    """Mark the first lines of a page that come back at the top of other pages."""
    for depth, line in enumerate(top[:_HEAD_LINES]):
        if line.role != "body":
            continue
        if len(line.text) <= MAX_SPECK_CHARACTERS and not any(map(str.isalnum, line.text)):
            continue
        if not _could_be_head(line) or _ends_as_prose(line) or repeats.belongs_to_text(place, line):
            return
        like = repeats.near(place, line)
        headed = any(above.role == "running_head" for above in top[:depth])
        below = top[depth + 1] if depth + 1 < len(top) else None
        interrupts = bool(
            below
            and below.text[0].islower()
            and len(below.text) > _MIN_INTERRUPTED_LINE_CHARACTERS
            and _is_titled(line.text)
        )
        if headed:
            # Under a head, a repeat is the chapter's own title or a table's, unless it is on most pages.
            like = [other for other in like if other.line > 0]
            found = len(like) >= (2 if interrupts else _MIN_REPEATS_UNDER_HEAD) and line.fill < _MAX_FILL_UNDER_HEAD
        else:
            carried = any(other in numbered for other in like)
            found = (
                len(like) >= (1 if carried or interrupts else 2)
                or repeats.anywhere(place, line) >= _MIN_REPEATS_IN_VOLUME
            )
        if (
            not found
            or _is_title(line, like, top, numbered)
            or _is_speaker(layouts[place], line, like, layouts, inner_counts)
        ):
            return
        line.mark("running_head", "comes back at the top of other pages")


def _is_title(line: Line, like: Sequence[Line], top: Sequence[Line], numbered: set[Line]) -> bool:
    """Tell whether a line is a chapter's title, which resembles the heads after it but has no page number."""
    earlier = [other for other in like if other.page < line.page]
    if division := DIVISION.match(line.text):
        same = [other for other in earlier if other.text.startswith(division[0] + line.text[division.end() :][:1])]
        return not same and not _OUTER_NUMBER.search(line.text[division.end() :])
    if earlier or _OUTER_NUMBER.search(line.text) or any(other in numbered for other in top):
        return False
    following = [other for other in top if other.line > line.line]
    return any(other in numbered for other in like) and not (following and opens_lower(following[0].text))


def _is_speaker(
    layout: PageLayout, line: Line, like: Sequence[Line], layouts: Sequence[PageLayout], inner_counts: Counter[str]
) -> bool:
    """Tell whether a line is a speaker's name, on pages where other names of the same shape keep coming back."""
    if (
        not line.text.endswith((".", ":"))
        or len(line.text) > _MAX_SPEAKER_CHARACTERS
        or any(map(str.isdigit, line.text))
    ):
        return False
    shape = (line.text.isupper(), line.text[-1])
    pages = {other.page for other in like}
    alike = [
        layout,
        *(
            other
            for other in layouts[max(0, layout.page - _SPEAKER_PAGES_BEFORE) : layout.page + _SPEAKER_PAGES_AFTER]
            if other.page in pages
        ),
    ]
    with_names = sum(
        any(
            len(other.text) <= _MAX_SPEAKER_CHARACTERS
            and (other.text.isupper(), other.text[-1]) == shape
            and inner_counts[other.text] >= _MIN_SPEAKER_REPEATS
            for other in each.lines[2:-1]
        )
        for each in alike
    )
    return with_names > len(alike) / 2 and (line.text.isupper() or in_title_case(line.text))


def _has_head_and_number(top: Sequence[Line]) -> tuple[bool, bool]:
    """Tell whether a page has a running head, and whether it has a number on a line of its own."""
    roles = [line.role for line in top]
    return "running_head" in roles, "page_number" in roles


def _mark_like_neighbours(top: Sequence[Line], near: Sequence[tuple[bool, bool]], previous: PageLayout | None) -> None:
    """Mark the heads and numbers that are too garbled to match, where the pages around have them."""
    heads, numbers = (sum(flags) / len(near) for flags in zip(*near, strict=True))
    headed, has_number = _has_head_and_number(top)
    rest = [line for line in top if line.role == "body"]
    for line, below in pairwise(rest[:_HEAD_LINES]):
        if DIVISION.match(line.text) or CAPTION.match(line.text) or not _could_be_head(line):
            return
        runs_on = (
            opens_lower(below.text)
            and below.fill > _MIN_INTERRUPTED_LINE_FILL
            and bool(previous and _left_unfinished(previous))
        )
        if numbers >= _MIN_NUMBERED_SHARE and not has_number and _is_garbled_number(line.text, runs_on):
            line.mark("page_number", "stands where the pages around it have their number")
            has_number = True
        elif not headed and _is_titled(line.text) and not _ends_as_prose(line):
            with_number = has_number or _OUTER_NUMBER.search(line.text)
            if (
                runs_on
                and (line.fill < _MAX_INTERRUPTING_HEAD_FILL or in_capitals(line.text))
                and (heads >= _MIN_HEADED_SHARE_IF_INTERRUPTING or with_number)
            ):
                line.mark("running_head", "interrupts a sentence at the top of the page")
            elif heads >= _MIN_HEADED_SHARE and with_number and (in_capitals(line.text) or below.gap):
                line.mark("running_head", "stands where the pages around it have their head")
            else:
                return
            headed = True
        else:
            return


def _is_garbled_number(text: str, runs_on: bool) -> bool:
    bare = bare_number(text)
    if (
        len(text) > _MAX_NUMBER_LINE_CHARACTERS
        or len(bare) > _MAX_NUMBER_CHARACTERS
        or (text.endswith(".") and not runs_on)
    ):
        return False
    return runs_on or any(map(str.isdigit, bare)) or text[0] in "([—"


def _left_unfinished(layout: PageLayout) -> bool:
    return not layout.lines or any(
        breaks_off(line.text) for line in layout.lines[-_LINES_TRIED_FOR_UNFINISHED_SENTENCE:]
    )


def _is_titled(text: str) -> bool:
    return in_capitals(text) or in_title_case(text)


def _could_be_head(line: Line) -> bool:
    return len(line.text) <= _MAX_HEAD_CHARACTERS and (line.fill < FULL_FILL or _is_titled(line.text))


def _ends_as_prose(line: Line) -> bool:
    text = line.text
    if text[-1] == "," and reads_as_text(text):
        return True
    return (
        len(text) > _MIN_PROSE_CHARACTERS
        and not in_capitals(text)
        and (ends_in_hyphen(text) or text.islower() or text[-1] in ';!?"”')
    )


def split_joined_heads(layouts: Sequence[PageLayout], folios: Mapping[int, Folio]) -> None:
    """Move a running head that the OCR ran into a page's first line from that line's `text` to its `head`."""
    heads = [
        [letters_of(line.text) for line in layout.lines[:_HEAD_LINES] if line.role == "running_head"]
        for layout in layouts
    ]
    for place, layout in enumerate(layouts):
        if not layout.lines or (line := layout.lines[0]).role not in ("body", "running_head"):
            continue
        if not (found := _HEAD.match(line.text, 0, _CHARACTERS_TRIED_FOR_JOINED_HEAD)) or DIVISION.match(line.text):
            continue
        near = [head for own in heads[max(0, place - 2 * NEAR_PAGES) : place + 2 * NEAR_PAGES + 1] for head in own]
        if not near:
            continue
        number, title = found[1] or found[4], letters_of(found[2] or found[3])
        folio = folios.get(layout.page)
        if (folio and folio.printed == number) or any(
            fuzz.ratio(title, head) >= _MIN_JOINED_HEAD_MATCH_PERCENT for head in near
        ):
            line.head, line.text = found[0], line.text[found.end() :]
            line.mark("body", "running text, after a running head on the same line")
