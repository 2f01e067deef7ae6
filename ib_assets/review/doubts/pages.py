"""Finds whole pages that seem to be in the wrong part of the volume, wrongly set aside, or missing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from ib_assets.layout.cues import breaks_off, opens_lower
from ib_assets.review.citations import lines_of
from ib_assets.review.doubts.body import Body
from ib_assets.review.doubts.records import Doubt, DoubtedPage, Mark, marked_page
from typecase.graph.review import growing
from typecase.graph.tables import Rows
from typecase.wording import quoted

_MIN_FULL_PAGE_CHARACTERS = 400
_MIN_SURE_CONFIDENCE = 0.35
_MAX_OTHER_PAGES_IN_RUN = 3
"""So many full pages of tables or lists do not end a run of prose."""
_MAX_PREFACE_PAGES = 40
_MIN_PROSE_LINE_SHARE, _MIN_PROSE_LINE_CHARACTERS = 0.3, 30
_MIN_UNBROKEN_PARAGRAPH_CHARACTERS = 200
_RUNS_ON = re.compile(r"[^\W\d]\D*")
_MIN_SURE_RESCAN_SIMILARITY = 0.85
_MIN_STEADY_NUMBERS, _MAX_MISSING_PAGES, _MAX_UNNUMBERED_SCANS = 3, 32, 4


def misplaced(texts: Sequence[str], endmatter: Rows, corrected: Mapping[int, str]) -> Iterator[Doubt]:
    """Yield runs of prose that were left out of the body, and runs at the body's edges that look like endmatter.

    The pages in `corrected` are passed over, so that mending some of a run neither ends it nor cuts it in two.
    """
    rows = [row for row in endmatter["page", "matter", "confidence"].rows() if row[0] not in corrected]
    full = [(page, matter, sure < _MIN_SURE_CONFIDENCE) for page, matter, sure in rows if _is_full(texts[page])]
    unsure = {page for page, _, is_unsure in full if is_unsure}
    for matter in ("front", "back"):
        for first, last in _stretches([(page, _is_prose(texts[page])) for page, each, _ in full if each == matter]):
            pages = [page for page, each, _ in rows if first <= page <= last and each == matter]
            doubted = len(unsure.intersection(pages))
            is_begun = any(corrected.get(page) == "body" for page in range(first - 1, last + 2))
            # A preface is prose too, so there must be some other ground.
            if doubted or is_begun or len(pages) > _MAX_PREFACE_PAGES:
                wording = f"{{}} reads like the book's text, but is left out of it as {matter} matter."
                run = [_quoting(texts, page, wording) for page in pages]
                yield Doubt("matter", growing(0.2, 1, len(pages) + doubted, 30), run, "body")
    body = [row for row in full if row[1] == "body"]
    half = len(body) // 2
    # A first chapter's opening looks much like a preface, so prose there is left alone.
    opening = list(takewhile(lambda row: not _is_prose(texts[row[0]]), body[:half]))
    for matter, inwards in (("front", opening), ("back", body[half:][::-1])):
        wording = f"{{}} is in the book's text, but looks like {matter} matter."
        if run := sorted(_quoting(texts, row[0], wording) for row in takewhile(lambda row: row[2], inwards)):
            yield Doubt("matter", growing(0.2, 0.6, len(run), 3), run, matter)


def _is_full(text: str) -> bool:
    return len(text) >= _MIN_FULL_PAGE_CHARACTERS


def _is_prose(text: str) -> bool:
    """Tell whether much of a page is running text. A list's lines have figures, or open with a capital or a sign."""
    running = (
        line
        for line in lines_of(text)
        if len(line) >= _MIN_UNBROKEN_PARAGRAPH_CHARACTERS
        or (len(line) >= _MIN_PROSE_LINE_CHARACTERS and _RUNS_ON.fullmatch(line) and not line[0].isupper())
    )
    return sum(map(len, running)) >= _MIN_PROSE_LINE_SHARE * len(text)


def _stretches(pages: Sequence[tuple[int, bool]]) -> Iterator[tuple[int, int]]:
    """Yield the first and last page of each run of prose, given each page and whether it is prose."""
    places = [place for place, (_, is_prose) in enumerate(pages) if is_prose]
    breaks = [(before, after) for before, after in pairwise(places) if after - before > _MAX_OTHER_PAGES_IN_RUN + 1]
    edges = [*places[:1], *(place for pair in breaks for place in pair), *places[-1:]]
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        yield pages[first][0], pages[last][0]


def _quoting(texts: Sequence[str], page: int, wording: str) -> DoubtedPage:
    """Return a page with its first long line marked and quoted, as its very first is mostly a running head."""
    if not (lines := lines_of(texts[page])):
        return DoubtedPage(page, "This blank page lies among pages that seem to be in the wrong part of the book.")
    line = next((at for at, text in enumerate(lines) if at and len(text) >= _MIN_PROSE_LINE_CHARACTERS), 0)
    reason = wording.format(f"The page with {quoted(lines[line])}")
    return DoubtedPage(page, reason, (Mark(line, reason),))


def loose_rescans(texts: Sequence[str], rescans: Rows) -> Iterator[Doubt]:
    """Yield each page that was set aside as a second scan on a loose likeness."""
    for page, kept, likeness in rescans["page", "duplicate_of", "similarity"].rows():
        if likeness < _MIN_SURE_RESCAN_SIMILARITY:
            wording = f"{{}} is set aside as a copy of scan {kept + 1}, but many of their words differ."
            reason = _quoting(texts, page, wording).reason
            marks = tuple(Mark(line, reason) for line in range(len(lines_of(texts[page]))))
            yield Doubt("rescan", 1.1 - likeness, [DoubtedPage(page, reason, marks)], "body")


class _Numbering(NamedTuple):
    """Scans whose printed numbers were read, and run on with no jump."""

    offset: int
    """The printed number less the scan's."""
    first: int
    last: int


def missing_pages(body: Body, numbers: Rows) -> Iterator[Doubt]:
    """Yield the places where the printed numbers jump for good.

    Those where the jump also breaks a sentence are one doubt, and the others a weaker one: there, what is missing may
    be only a blank leaf or a plate.
    """
    broken, others = list[DoubtedPage](), list[DoubtedPage]()
    for before, after in _jumps(numbers):
        if after.first not in body.turns:
            continue
        (top, text_before), lost = body.turns[after.first], after.offset - before.offset
        reason = (
            f"{'A page seems' if lost == 1 else f'{lost} pages seem'} to be missing between printed pages "
            f"{before.last + before.offset} and {after.first + after.offset}"
        )
        if after.first - before.last == 1 and (opens_lower(top.text) or breaks_off(text_before)):
            reason += f". The text jumps from {quoted(text_before, end=True)} to {quoted(top.text)}."
            broken.append(marked_page(top.page, [Mark(top.line, reason)]))
        else:
            others.append(marked_page(top.page, [Mark(top.line, f"{reason}, before {quoted(top.text)}.")]))
    if broken:
        yield Doubt("missing_pages", growing(0.7, 1, len(broken), 2), broken)
    if others:
        yield Doubt("missing_pages", 0.4, others)


def _jumps(numbers: Rows) -> Iterator[tuple[_Numbering, _Numbering]]:
    read = [
        (int(printed) - page, page)
        for page, printed, basis in numbers["page", "printed", "basis"].rows()
        if basis != "inferred" and printed.isdecimal()
    ]
    groups = ((offset, [page for _, page in own]) for offset, own in groupby(read, lambda each: each[0]))
    steady = [_Numbering(offset, own[0], own[-1]) for offset, own in groups if len(own) >= _MIN_STEADY_NUMBERS]
    # A numbering that comes back was misread or misprinted in between.
    last_at = {each.offset: each.last for each in steady}
    first_at = {each.offset: each.first for each in reversed(steady)}
    for before, after in pairwise(steady):
        is_lasting = last_at[before.offset] == before.last and first_at[after.offset] == after.first
        is_near = after.first - before.last <= _MAX_UNNUMBERED_SCANS
        if 0 < after.offset - before.offset <= _MAX_MISSING_PAGES and is_lasting and is_near:
            yield before, after
