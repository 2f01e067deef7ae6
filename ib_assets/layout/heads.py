"""Running heads and page numbers at the top of the page."""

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
from ib_assets.layout.lines import Line, PageLayout
from ib_assets.layout.repeats import NEAR_PAGES, Repeats
from ib_assets.pages.page_numbers import Folio, bare_number, stands_alone

_TOP_LINES = 4
_OUTER_NUMBER = re.compile(r"^\W*\S?\d+\S? | \S?\d+\S?\W*$")
_NUMBER = r"(?:[\dIilOoSs]{1,4}|\d \d)"
_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ .,;:'-]{2,60}[A-ZÀ-Þ]{2}[.,]?"
_HEAD = re.compile(rf"(?:({_NUMBER}) ({_CAPITALS})|({_CAPITALS}) ({_NUMBER}))(?:['’] ?| )(?=.*[a-z]{{3}} .*[a-z]{{3}})")


def mark_heads(layouts: Sequence[PageLayout], folios: Mapping[int, Folio], inner: Counter[str]) -> None:
    numbered = {
        layout.lines[folio.line] for layout in layouts if (folio := folios.get(layout.page)) and folio.line is not None
    }
    tops = [_top(layout, numbered) for layout in layouts]
    repeats = Repeats([top[:3] for top in tops], inner)
    for place, top in enumerate(tops):
        _mark_numbered_top(top, numbered)
        _mark_division_with_folio(top, folios.get(layouts[place].page))
        _mark_repeated_top(layouts, place, top, repeats, numbered, inner)
    habits = [_habit(top) for top in tops]
    for place, top in enumerate(tops):
        near = habits[max(0, place - NEAR_PAGES) : place + NEAR_PAGES + 1]
        _mark_by_habit(top, near, layouts[place - 1] if place else None)


def _top(layout: PageLayout, numbered: set[Line]) -> list[Line]:
    """Return the lines that may be a page's head. Under a chapter's heading only the page number may."""
    lines = layout.lines[: _TOP_LINES + 2]
    heading = next((line.line for line in lines if line.role == "heading"), len(lines))
    return [line for line in lines if line.role == "body" and (line.line < heading or line in numbered)][:_TOP_LINES]


def _mark_numbered_top(top: Sequence[Line], numbered: set[Line]) -> None:
    shown = next((depth for depth, line in enumerate(top) if line in numbered), None)
    if shown is None or not all(_could_be_head(line) and not _ends_as_prose(line) for line in top[:shown]):
        return
    line = top[shown]
    if stands_alone(line.text):
        line.mark("page_number", "counts with the pages")
    elif _could_be_head(line):
        line.mark("running_head", "carries the page number")
    else:
        return
    # On a page of a few lines the number may be at the foot, with the text above it.
    if shown < len(top) - 1:
        for above in top[:shown]:
            above.mark("running_head" if len(letters_of(above.text)) > 2 else "debris", "stands above the page number")


def _mark_division_with_folio(top: Sequence[Line], folio: Folio | None) -> None:
    """A head such as "APPENDIX. 159" reads as a numbered division, so its page was numbered from those around it."""
    if top and folio and len(folio.printed) > 1 and folio.printed.isdigit():
        title, _, number = top[0].text.rpartition(". ")
        if top[0].role == "body" and number == folio.printed and title.isalpha() and len(title) > 5:
            top[0].mark("running_head", "carries the page number")


def _mark_repeated_top(
    layouts: Sequence[PageLayout],
    place: int,
    top: Sequence[Line],
    repeats: Repeats,
    numbered: set[Line],
    inner: Counter[str],
) -> None:
    for depth, line in enumerate(top[:3]):
        if line.role != "body":
            continue
        if len(line.text) <= 3 and not any(map(str.isalnum, line.text)):
            continue
        if not _could_be_head(line) or _ends_as_prose(line) or repeats.belongs_to_text(place, line):
            return
        like = repeats.near(place, line)
        headed = any(above.role == "running_head" for above in top[:depth])
        below = top[depth + 1] if depth + 1 < len(top) else None
        interrupts = bool(below and below.text[0].islower() and len(below.text) > 20 and _is_titled(line.text))
        if headed:
            # Under a head, a repeat is the chapter's own title or a table's, unless it is on most pages.
            like = [other for other in like if other.line > 0]
            found = len(like) >= (2 if interrupts else 5) and line.fill < 0.6
        else:
            carried = any(other in numbered for other in like)
            found = len(like) >= (1 if carried or interrupts else 2) or repeats.anywhere(place, line) >= 5
        if not found or _is_title(line, like, top, numbered) or _is_speaker(layouts[place], line, like, layouts, inner):
            return
        line.mark("running_head", "comes back at the top of other pages")


def _is_title(line: Line, like: Sequence[Line], top: Sequence[Line], numbered: set[Line]) -> bool:
    """A chapter's title looks like the heads after it, but comes first and has no page number."""
    earlier = [other for other in like if other.page < line.page]
    if division := DIVISION.match(line.text):
        same = [other for other in earlier if other.text.startswith(division[0] + line.text[division.end() :][:1])]
        return not same and not _OUTER_NUMBER.search(line.text[division.end() :])
    if earlier or _OUTER_NUMBER.search(line.text) or any(other in numbered for other in top):
        return False
    following = [other for other in top if other.line > line.line]
    return any(other in numbered for other in like) and not (following and opens_lower(following[0].text))


def _is_speaker(
    layout: PageLayout, line: Line, like: Sequence[Line], layouts: Sequence[PageLayout], inner: Counter[str]
) -> bool:
    """A name at the top of a page on which other names of the same shape keep coming back."""
    if not line.text.endswith((".", ":")) or len(line.text) > 25 or any(map(str.isdigit, line.text)):
        return False
    shape = (line.text.isupper(), line.text[-1])
    pages = {other.page for other in like}
    alike = [layout, *(other for other in layouts[max(0, layout.page - 40) : layout.page + 8] if other.page in pages)]
    with_names = sum(
        any(
            len(other.text) <= 25 and (other.text.isupper(), other.text[-1]) == shape and inner[other.text] >= 3
            for other in each.lines[2:-1]
        )
        for each in alike
    )
    return with_names > len(alike) / 2 and (line.text.isupper() or in_title_case(line.text))


def _habit(top: Sequence[Line]) -> tuple[bool, bool]:
    """Whether the page has a running head, and whether it has a number on a line of its own."""
    roles = [line.role for line in top]
    return "running_head" in roles, "page_number" in roles


def _mark_by_habit(top: Sequence[Line], near: Sequence[tuple[bool, bool]], previous: PageLayout | None) -> None:
    """Catch the heads and numbers that are too garbled to match, where the pages around have them."""
    heads, numbers = (sum(flags) / len(near) for flags in zip(*near, strict=True))
    headed, has_number = _habit(top)
    rest = [line for line in top if line.role == "body"]
    for line, below in pairwise(rest[:3]):
        if DIVISION.match(line.text) or CAPTION.match(line.text) or not _could_be_head(line):
            return
        runs_on = opens_lower(below.text) and below.fill > 0.7 and bool(previous and _left_unfinished(previous))
        if numbers >= 0.3 and not has_number and _is_garbled_number(line.text, runs_on):
            line.mark("page_number", "stands where the pages around it have their number")
            has_number = True
        elif not headed and _is_titled(line.text) and not _ends_as_prose(line):
            with_number = has_number or _OUTER_NUMBER.search(line.text)
            if runs_on and (line.fill < 0.75 or in_capitals(line.text)) and (heads >= 0.2 or with_number):
                line.mark("running_head", "interrupts a sentence at the top of the page")
            elif heads >= 0.35 and with_number and (in_capitals(line.text) or below.gap):
                line.mark("running_head", "stands where the pages around it have their head")
            else:
                return
            headed = True
        else:
            return


def _is_garbled_number(text: str, runs_on: bool) -> bool:
    bare = bare_number(text)
    if len(text) > 12 or len(bare) > 5 or (text.endswith(".") and not runs_on):
        return False
    return runs_on or any(map(str.isdigit, bare)) or text[0] in "([—"


def _left_unfinished(layout: PageLayout) -> bool:
    return not layout.lines or any(breaks_off(line.text) for line in layout.lines[-8:])


def _is_titled(text: str) -> bool:
    return in_capitals(text) or in_title_case(text)


def _could_be_head(line: Line) -> bool:
    return len(line.text) <= 120 and (line.fill < 0.8 or _is_titled(line.text))


def _ends_as_prose(line: Line) -> bool:
    text = line.text
    if text[-1] == "," and reads_as_text(text):
        return True
    return len(text) > 12 and not in_capitals(text) and (ends_in_hyphen(text) or text.islower() or text[-1] in ';!?"”')


def part_joined_heads(layouts: Sequence[PageLayout], folios: Mapping[int, Folio]) -> None:
    """The line keeps its role. Its head is moved from `text` to `head`."""
    heads = [[letters_of(line.text) for line in layout.lines[:3] if line.role == "running_head"] for layout in layouts]
    for place, layout in enumerate(layouts):
        if not layout.lines or (line := layout.lines[0]).role not in ("body", "running_head"):
            continue
        if not (found := _HEAD.match(line.text, 0, 160)) or DIVISION.match(line.text):
            continue
        near = [head for own in heads[max(0, place - 2 * NEAR_PAGES) : place + 2 * NEAR_PAGES + 1] for head in own]
        if not near:
            continue
        number, title = found[1] or found[4], letters_of(found[2] or found[3])
        folio = folios.get(layout.page)
        if (folio and folio.printed == number) or any(fuzz.ratio(title, head) >= 80 for head in near):
            line.head, line.text = found[0], line.text[found.end() :]
            line.mark("body", "running text, after a running head on the same line")
