"""Running heads that the OCR ran together with the page's first line."""

import re
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz

from ib_assets.layout.cues import DIVISION, letters_of
from ib_assets.layout.folios import Folio
from ib_assets.layout.lines import Sheet
from ib_assets.layout.repeats import NEAR_PAGES

_NUMBER = r"(?:[\dIilOoSs]{1,4}|\d \d)"
_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ .,;:'-]{2,60}[A-ZÀ-Þ]{2}[.,]?"
_HEAD = re.compile(rf"(?:({_NUMBER}) ({_CAPITALS})|({_CAPITALS}) ({_NUMBER}))(?:['’] ?| )(?=.*[a-z]{{3}} .*[a-z]{{3}})")


def part_joined_heads(sheets: Sequence[Sheet], folios: Mapping[int, Folio]) -> None:
    """The line keeps its role. Its head is moved from `text` to `head`."""
    heads = [[letters_of(line.text) for line in sheet.lines[:3] if line.role == "running_head"] for sheet in sheets]
    for place, sheet in enumerate(sheets):
        if not sheet.lines or (line := sheet.lines[0]).role not in ("body", "running_head"):
            continue
        if not (found := _HEAD.match(line.text, 0, 160)) or DIVISION.match(line.text):
            continue
        near = [head for own in heads[max(0, place - 2 * NEAR_PAGES) : place + 2 * NEAR_PAGES + 1] for head in own]
        if not near:
            continue
        number, title = found[1] or found[4], letters_of(found[2] or found[3])
        folio = folios.get(sheet.page)
        if (folio and folio.printed == number) or any(fuzz.ratio(title, head) >= 80 for head in near):
            line.head, line.text = found[0], line.text[found.end() :]
            line.mark("body", "running text, after a running head on the same line")
