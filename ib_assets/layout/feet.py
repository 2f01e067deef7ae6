"""Finds what stands under the text: page numbers, signatures, catchwords and running feet."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz

from ib_assets.layout.cues import (
    breaks_off,
    ends_sentence,
    in_capitals,
    in_title_case,
    letters_of,
    opens_lower,
    reads_as_text,
)
from ib_assets.layout.footnotes import opens_note
from ib_assets.layout.lines import FULL_FILL, MIN_WORD_LETTERS, PAGES_AHEAD, Line, PageLayout
from ib_assets.layout.repeats import NEAR_PAGES, Repeats
from ib_assets.pages.page_numbers import Folio, bare_number, stands_alone

_FOOT_LINES = 4
_VOLUME = r"(?:[VY][Oo0][LlIi]|T[Oo][Mm][EeOo]?|B[Aa][Nn][Dd]|Bd|P[Aa][Rr][Tt])[.,]? ?[IVXLivxlHnU1-9]{1,6}[.,]*"
_GATHERING = r"(?:[1-9] ?)?(?:[A-Z][A-Za-z]?|[a-z])(?: ?[1-8]| [ij]{1,3}| i?v)?|\d{1,2}(?: ?\*|[—–-]\d)?|\)\( ?\d?"
_SIGNATURE = re.compile(rf"(?:{_VOLUME}[ —–-]*)?(?:{_GATHERING})|{_VOLUME}(?: \S{{1,3}}){{0,2}}")
_SIGNED_CATCHWORD = re.compile(rf"(?:{_VOLUME}[ —–-]*)?(?:{_GATHERING}) (.+)")
_SHEET_NUMBER = re.compile(r"[ —–-]\d{1,2}\*?$")

_MIN_NUMBERED_SHARE = 0.4  # A number is expected at the foot if this share of the pages near has one there.
_MAX_NUMBER_LINE_CHARACTERS = 10
_MAX_NUMBER_CHARACTERS = 4
_MAX_CATCHWORD_FILL = 0.6
_MAX_CATCHWORD_CHARACTERS = 20
_MIN_MISREAD_CATCHWORD_LETTERS = 4
_MIN_CATCHWORD_MATCH_PERCENT = 75
_MAX_SIGNATURE_CHARACTERS = 50
_MAX_BARE_SIGNATURE_CHARACTERS = 5
_MIN_SHORT_TITLE_REPEATS = 3
_MAX_FOOT_FILL = 0.7
_MAX_SHEET_NUMBER_FILL = 0.6
_MIN_DIGITS_IN_LONG_SHEET_NUMBER = 4
_MAX_SHORT_SHEET_NUMBER_CHARACTERS = 16
_MIN_RUNNING_FOOT_LETTERS = 5
_MIN_REPEATS_OF_TITLED_FOOT = 2
_MIN_REPEATS_OF_OTHER_FOOT = 5


def mark_feet(layouts: Sequence[PageLayout], folios: Mapping[int, Folio], inner_counts: Counter[str]) -> None:
    """Mark the lines at the foot of each page that are not text, from the last line upwards."""
    bodies = [layout.body() for layout in layouts]
    repeats = Repeats([body[-2:] for body in bodies], inner_counts)
    numbered = [
        _mark_number(place, layout, bodies[place], folios.get(layout.page), repeats)
        for place, layout in enumerate(layouts)
    ]
    for place, body in enumerate(bodies):
        opening = next((later[0].text for later in bodies[place + 1 : place + 1 + PAGES_AHEAD] if later), "")
        near = numbered[max(0, place - NEAR_PAGES) : place + NEAR_PAGES + 1]
        number_due = not numbered[place] and sum(near) >= _MIN_NUMBERED_SHARE * len(near)
        for depth in range(len(body) - 1, max(0, len(body) - 1 - _FOOT_LINES), -1):
            line, above = body[depth], body[depth - 1]
            if line.role != "body" or not any(map(str.isalnum, line.text)):
                continue
            if number_due and _is_garbled_number(line, above):
                line.mark("page_number", "stands where the pages around it have their number")
                number_due = False
            elif _is_catchword(line, opening):
                line.mark("catchword", "repeats the first word of the next page")
                opening = ""
            elif reason := _signature_reason(line, above, opening, repeats.anywhere(place, line)):
                line.mark("signature", reason)
            elif _is_running_foot(place, line, above, opening, repeats):
                line.mark("running_head", "comes back at the foot of other pages")
            else:
                break


def _mark_number(place: int, layout: PageLayout, body: Sequence[Line], folio: Folio | None, repeats: Repeats) -> bool:
    """Mark the line that holds the page's number, and tell whether the number stands at the foot."""
    if not folio or folio.line is None or (line := layout.lines[folio.line]) not in body[-_FOOT_LINES - 1 :]:
        return False
    if stands_alone(line.text):
        line.mark("page_number", "counts with the pages")
    elif reads_as_text(line.text) and not repeats.near(place, line):
        return True  # The OCR ran the number into the last line of the text.
    elif not opens_note(line.text) or in_capitals(line.text):
        line.mark("running_head", "carries the page number, at the foot")
    return line.role != "body"


def _is_garbled_number(line: Line, above: Line) -> bool:
    bare = bare_number(line.text)
    if (
        len(line.text) > _MAX_NUMBER_LINE_CHARACTERS
        or not 0 < len(bare) <= _MAX_NUMBER_CHARACTERS
        or len(letters_of(above.text)) < MIN_WORD_LETTERS
    ):
        return False
    return any(map(str.isdigit, bare)) and not (line.text.endswith(".") and breaks_off(above.text))


def _is_catchword(line: Line, opening: str) -> bool:
    """Tell whether a line repeats the start of `opening`, which is the next page's first line."""
    if line.fill > _MAX_CATCHWORD_FILL and len(line.text) > _MAX_CATCHWORD_CHARACTERS:
        return False
    signed = _SIGNED_CATCHWORD.fullmatch(line.text)
    for text in (line.text, signed[1] if signed else ""):
        key = letters_of(text)
        if key and text.count(" ") <= 2 and sum(map(str.isdigit, text)) < len(key):
            start = letters_of(opening)[: len(key)]
            if start == key or (
                len(key) >= _MIN_MISREAD_CATCHWORD_LETTERS and fuzz.ratio(start, key) >= _MIN_CATCHWORD_MATCH_PERCENT
            ):
                return True
    return False


def _signature_reason(line: Line, above: Line, opening: str, repeats: int) -> str | None:
    """Return the reason for taking a line as a printer's signature, or None if it is not one."""
    text = line.text
    if len(text) > _MAX_SIGNATURE_CHARACTERS or len(letters_of(above.text)) < MIN_WORD_LETTERS:
        return None
    runs_on = bool(opening) and opens_lower(opening)
    if _SIGNATURE.fullmatch(text.rstrip(".") if runs_on or line.gap else text):
        # "Ibid. vol. ii." can wrap so as to leave a volume number alone on the line.
        wrapped = (
            len(text) > _MAX_BARE_SIGNATURE_CHARACTERS and text.endswith(".") and not line.gap and not text.isupper()
        )
        return None if wrapped else "a printer's mark for the gathering"
    cut = runs_on and breaks_off(above.text) and above.fill > FULL_FILL
    # A line of the text would be full, since its sentence goes on.
    if (
        cut
        and len(text) <= _MAX_BARE_SIGNATURE_CHARACTERS
        and len(max(text.split(), key=len)) <= 2
        and not (text.isalpha() and text.islower())
    ):
        return "a mark under the text that interrupts a sentence"
    if (
        repeats >= _MIN_SHORT_TITLE_REPEATS
        and _SHEET_NUMBER.search(text)
        and line.fill < _MAX_FOOT_FILL
        and not text[0].islower()
    ):
        return "a short title and sheet number, which comes back"
    if runs_on and line.gap and line.fill < _MAX_SHEET_NUMBER_FILL and not opens_note(text) and not opens_lower(text):
        figures = sum(map(str.isdigit, text))
        if (
            _SHEET_NUMBER.search(text)
            and (figures >= _MIN_DIGITS_IN_LONG_SHEET_NUMBER or len(text) <= _MAX_SHORT_SHEET_NUMBER_CHARACTERS)
            and breaks_off(above.text)
        ):
            return "a sheet number that interrupts a sentence"
    return None


def _is_running_foot(place: int, line: Line, above: Line, opening: str, repeats: Repeats) -> bool:
    text = line.text
    if (
        opens_note(text)
        or opens_lower(text)
        or repeats.belongs_to_text(place, line)
        or len(letters_of(text)) < _MIN_RUNNING_FOOT_LETTERS
    ):
        return False
    # A refrain or a citation comes back too, but reads as a sentence.
    label = in_capitals(text) or (in_title_case(text) and not ends_sentence(text) and text[-1] not in ",;:")
    interrupts = (
        breaks_off(above.text) and above.fill > FULL_FILL and line.fill < _MAX_FOOT_FILL and opens_lower(opening or ".")
    )
    if not (label or interrupts):
        return False
    return len(repeats.near(place, line)) >= (_MIN_REPEATS_OF_TITLED_FOOT if label else _MIN_REPEATS_OF_OTHER_FOOT)
