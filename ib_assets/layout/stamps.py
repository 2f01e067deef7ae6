"""Finds what the scanner or the OCR program added to the page: stamps, and markers for what it could not read."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz

from ib_assets.layout.cues import breaks_off, in_capitals, letters_of, opens_lower, reads_as_text
from ib_assets.layout.footnotes import opens_note
from ib_assets.layout.lines import Line, PageLayout, Texts
from ib_assets.pages.page_numbers import Folio

_EDGE_LINES = 6
_MIN_STAMPED_PAGES, _MIN_STAMPED_SHARE = 3, 0.7
_PAGES_SAMPLED = 30
_MIN_NOTICE_LETTERS, _MIN_NOTICE_MATCH_PERCENT = 20, 85
_STAMP_OPENINGS = ("digitizedby", "digitisedby", "hostedby", "originalfrom", "scannedby", "numérisépar")
_STAMP = (
    r"[Dd]igiti[sz]ed by (?:Microsoft|Google|the Internet Archive)|Google-digitized|hathitrust\.org|hdl\.handle\.net"
    r"|archive\.org/details|Source gallica\.bnf\.fr|^in 20\d\d with funding from|^Generated (?:on|for|at) .*20\d\d"
    # The Google logo, and what OCR makes of it.
    r"|^\W*(?:G|[CLVK\\(][jJ^_])\s?[oO0]\s?[oO0]\s?[gQ]\s?[lIi1][eCc]?\W*$"
)
_OPENS_AS_MARKER = r"^[\[<{!]"
_FIGURE_MARKER = re.compile(
    r"(?:[\[<{] ?(?:illustration|graphic|image|figure|picture|photo|table|ocr errors|merged small|subsumed"
    r"|blocks in formation|blank page) ?/?[\]>}] ?)+|!\[[^\]]*\]\([^)]*\)",
    re.IGNORECASE,
)

_MAX_STAMP_CHARACTERS = 200
_REPEATED_ONCE_IN_PAGES = 3  # A line is repeated if it stands more often than once in this many pages.
_OUTSIDE_ONCE_IN_PAGES = 4  # A notice lies outside the text more often than once in this many pages.
_MAX_CHARACTERS_ABOVE_LOGO = 15
_MIN_LOGO_LETTERS = 5
_MIN_OPENING_CHARACTERS = 8
_MAX_OPENING_CHARACTERS = 45
_MAX_OPENING_SPACES = 5
_MIN_OPENING_MATCH_PERCENT = 80


def mark_stamps(layouts: Sequence[PageLayout], all_lines: Texts, folios: Mapping[int, Folio], *, notices: bool) -> None:
    """Mark scanners' stamps and figure markers, and with `notices` also a library's own repeated notice."""
    edges = [line for layout in layouts for line in _edges(layout)]
    found = {line: opening for line in edges if (opening := _stamp_opening(line.text))}
    counts = Counter(found.values())
    # "Posted by Jane" is one letter from a stamp, but a stamp is on many pages.
    openings = {
        line: opening
        for line, opening in found.items()
        if counts[opening] >= _MIN_STAMPED_PAGES or letters_of(line.text) == opening
    }
    stamps = {line for line in Texts(edges).matching(_STAMP) if len(line.text) < _MAX_STAMP_CHARACTERS}
    stamped_pages = {line.page for line in (*stamps, *openings)}
    for layout in layouts:
        if layout.page in stamped_pages:
            _mark_page(layout, stamps, openings)
    for line in all_lines.matching(_OPENS_AS_MARKER):
        if _FIGURE_MARKER.fullmatch(line.text):
            line.mark("figure_marker", "stands for a figure that the OCR did not read")
    if notices:
        _mark_notices(layouts, folios)


def _mark_notices(layouts: Sequence[PageLayout], folios: Mapping[int, Folio]) -> None:
    """Mark a library's own stamp: a sentence in the same words at the edge of nearly every page."""
    printed = [layout for layout in layouts if len(layout.lines) > 2]
    least = max(_MIN_STAMPED_PAGES, _MIN_STAMPED_SHARE * len(printed))
    sample = printed[:: 1 + len(printed) // _PAGES_SAMPLED]
    counts = Counter(key for layout in sample for key in {letters_of(line.text) for line in _edges(layout)})
    repeated = {key for key, count in counts.items() if len(key) > 2 and count > len(sample) / _REPEATED_ONCE_IN_PAGES}
    for key in sorted(key for key in repeated if len(key) >= _MIN_NOTICE_LETTERS):
        found = [
            (layout, line)
            for layout in printed
            for line in _edges(layout)
            if len(line.text) >= len(key) and fuzz.ratio(key, letters_of(line.text)) >= _MIN_NOTICE_MATCH_PERCENT
        ]
        if len(found) >= least and reads_as_text(found[0][1].text) and _stands_outside(found, folios, repeated):
            for _, line in found:
                line.mark("watermark", "the same notice stands at the edge of nearly every page")
            _mark_rest_of_notice(found, repeated)


def _stands_outside(found: Sequence[tuple[PageLayout, Line]], folios: Mapping[int, Folio], repeated: set[str]) -> bool:
    """Tell a notice from a refrain or a citation: it lies beyond the page's number, or across a sentence."""
    outside = 0
    for layout, line in found:
        own = [each for each in layout.lines if each is not line and letters_of(each.text) not in repeated]
        number = folio.line if (folio := folios.get(layout.page)) else None
        if line.stated or not own:
            outside += 1
        elif line.line > own[-1].line:
            is_across = reads_as_text(own[-1].text) and breaks_off(own[-1].text) and line.gap > 0
            outside += number == own[-1].line or (is_across and not opens_lower(line.text))
        elif line.line < own[0].line:
            outside += number == own[0].line or opens_lower(own[0].text)
    return outside > len(found) / _OUTSIDE_ONCE_IN_PAGES and not any(opens_note(line.text) for _, line in found)


def _mark_rest_of_notice(found: Sequence[tuple[PageLayout, Line]], repeated: set[str]) -> None:
    for layout, line in found:
        for below in layout.lines[line.line + 1 :][:_EDGE_LINES]:
            if below.gap or letters_of(below.text) not in repeated:
                break
            below.mark("watermark", "the rest of a scanner's stamp")


def _edges(layout: PageLayout) -> list[Line]:
    """Return the lines at the top and foot of a page, where a stamp may stand."""
    return layout.lines[:2] + layout.lines[max(2, len(layout.lines) - _EDGE_LINES) :]


def _mark_page(layout: PageLayout, stamps: set[Line], openings: dict[Line, str]) -> None:
    lines = layout.lines
    for line in _edges(layout):
        if line in stamps:
            line.mark("watermark", "a scanner's stamp")
        elif opening := openings.get(line):
            line.mark("watermark", "a scanner's stamp")
            for below in lines[line.line + 1 : line.line + 3]:
                logo = opening.endswith("by") and len(line.text) < _MAX_CHARACTERS_ABOVE_LOGO and " " not in below.text
                library = opening == "originalfrom" and in_capitals(below.text)
                if (logo and len(letters_of(below.text)) >= _MIN_LOGO_LETTERS) or library:
                    below.mark("watermark", "the rest of a scanner's stamp")


def _stamp_opening(text: str) -> str | None:
    """Return the entry of `_STAMP_OPENINGS` with which a line opens, allowing for misreadings, or None."""
    if (
        not _MIN_OPENING_CHARACTERS <= len(text) <= _MAX_OPENING_CHARACTERS
        or text.count(" ") > _MAX_OPENING_SPACES
        or text.endswith((".", ","))
        or text[0].islower()
    ):
        return None
    key = letters_of(text)
    alike = [each for each in _STAMP_OPENINGS if fuzz.ratio(each, key[: len(each)]) >= _MIN_OPENING_MATCH_PERCENT]
    # What follows the opening is a name.
    if not alike or sum(len(word) > 1 and word.isalpha() and word.islower() for word in text.split()[2:]) > 1:
        return None
    return alike[0]
