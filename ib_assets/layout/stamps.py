"""What the scanner or the OCR program added to the page: stamps, and markers for what it could not read."""

import re
from collections import Counter
from collections.abc import Sequence

from rapidfuzz import fuzz

from ib_assets.layout.cues import in_capitals, letters_of
from ib_assets.layout.lines import Line, Sheet, Texts

_EDGE_LINES = 6
_STAMPED_PAGES = 3
_STAMP_OPENINGS = ("digitizedby", "digitisedby", "hostedby", "originalfrom", "scannedby", "numérisépar")
_STAMP = (
    r"[Dd]igiti[sz]ed by (?:Microsoft|Google|the Internet Archive)|Google-digitized|hathitrust\.org|hdl\.handle\.net"
    r"|archive\.org/details|Source gallica\.bnf\.fr|^in 20\d\d with funding from|^Generated (?:on|for|at) .*20\d\d"
    # The Google logo, and what OCR makes of it.
    r"|^\W*(?:G|[CLVK\\(][jJ^_])\s?[oO0]\s?[oO0]\s?[gQ]\s?[lIi1][eCc]?\W*$"
)
_FIGURE_MARKER = re.compile(
    r"(?:[\[<{] ?(?:illustration|graphic|image|figure|picture|photo|table|ocr errors|merged small|subsumed"
    r"|blocks in formation|blank page) ?/?[\]>}] ?)+|!\[[^\]]*\]\([^)]*\)",
    re.IGNORECASE,
)


def mark_stamps(sheets: Sequence[Sheet]) -> None:
    edges = [line for sheet in sheets for line in _edges(sheet)]
    found = {line: opening for line in edges if (opening := _stamp_opening(line.text))}
    counts = Counter(found.values())
    # "Posted by Jane" is one letter from a stamp, but a stamp is on many pages.
    openings = {
        line: opening
        for line, opening in found.items()
        if counts[opening] >= _STAMPED_PAGES or letters_of(line.text) == opening
    }
    stamps = {line for line in Texts(edges).matching(_STAMP) if len(line.text) < 200}
    for sheet in sheets:
        _mark_sheet(sheet, stamps, openings)


def _edges(sheet: Sheet) -> list[Line]:
    return sheet.lines[:2] + sheet.lines[max(2, len(sheet.lines) - _EDGE_LINES) :]


def _mark_sheet(sheet: Sheet, stamps: set[Line], openings: dict[Line, str]) -> None:
    lines = sheet.lines
    for line in _edges(sheet):
        if line in stamps:
            line.mark("watermark", "a scanner's stamp")
        elif opening := openings.get(line):
            line.mark("watermark", "a scanner's stamp")
            for below in lines[line.line + 1 : line.line + 3]:
                logo = opening.endswith("by") and len(line.text) < 15 and " " not in below.text
                library = opening == "originalfrom" and in_capitals(below.text)
                if (logo and len(letters_of(below.text)) > 4) or library:
                    below.mark("watermark", "the rest of a scanner's stamp")
    for line in lines:
        if line.text[0] in "[<{!" and _FIGURE_MARKER.fullmatch(line.text):
            line.mark("figure_marker", "stands for a figure that the OCR did not read")


def _stamp_opening(text: str) -> str | None:
    if not 8 <= len(text) <= 45 or text.count(" ") > 5 or text.endswith((".", ",")) or text[0].islower():
        return None
    key = letters_of(text)
    opening = next((opening for opening in _STAMP_OPENINGS if fuzz.ratio(opening, key[: len(opening)]) >= 80), None)
    # What follows the opening is a name.
    if opening and sum(len(word) > 1 and word.isalpha() and word.islower() for word in text.split()[2:]) > 1:
        return None
    return opening
