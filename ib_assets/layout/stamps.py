"""What the scanner or the OCR program added to the page: stamps, and markers for what it could not read."""

import re

from rapidfuzz import fuzz

from ib_assets.layout.cues import in_capitals, letters_of
from ib_assets.layout.lines import Sheet

_EDGE_LINES = 6
_STAMP_OPENINGS = ("digitizedby", "digitisedby", "hostedby", "originalfrom", "scannedby", "numérisépar")
_STAMP = re.compile(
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


def mark_stamps(sheet: Sheet) -> None:
    lines = sheet.lines
    for line in lines[:2] + lines[max(2, len(lines) - _EDGE_LINES) :]:
        if len(line.text) < 200 and _STAMP.search(line.text):
            line.mark("watermark", "a scanner's stamp")
        elif 8 <= len(line.text) <= 45 and (opening := _stamp_opening(line.text)):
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
    if text.count(" ") > 5 or text.endswith((".", ",")) or text[0].islower():
        return None
    key = letters_of(text)
    return next((opening for opening in _STAMP_OPENINGS if fuzz.ratio(opening, key[: len(opening)]) >= 80), None)
