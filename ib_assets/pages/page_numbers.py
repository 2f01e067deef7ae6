"""Works out each page's printed number, from numbers at its edges that count up with the pages."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from rapidfuzz.distance import Levenshtein

from ib_assets.layout.cues import CAPTION, DIVISION, in_capitals, in_title_case, letters_of
from typecase.text.numerals import Numeral, read_misread_digits, read_numeral, spell

Basis = Literal["read", "inferred", "source"]

_TOP_LINES, _FOOT_LINES = 4, 5
_NEAR_PAGES = 8
_DECORATION = " -–—―_~=*•·.,:;'\"‘’“”()[]{}<>«»|/\\^■"
_PAGE_WORD = re.compile(r"^(?:page|pag|p|seite|s|fol|стр|第)\.? ?(?=[\d一二三四五六七八九十])|[頁页]$", re.IGNORECASE)
_CITED = re.compile(r"(?:\b(?:pp?|s|no|nr|vol|fig|plate|table|tab)|§)\.? ?\S+$", re.IGNORECASE)

_MIN_LETTERS_BESIDE_NUMBER = 4
_MAX_NUMBER_LINE_CHARACTERS = 16
_MAX_HEAD_CHARACTERS = 120
_MIN_PROSE_CHARACTERS = 50
_CHARACTERS_TRIED_FOR_SPECKS = 40
_MAX_CHARACTERS_PER_ALPHANUMERIC = 3  # A line with more is specks.
_MAX_DECORATION_CHARACTERS = 6
_WEIGHT_LOST_PER_LINE = 0.15  # A reading's weight is 1 at best: clean digits, alone on a page's first or last line.
_WEIGHT_WITHIN_HEAD = 0.8
_WEIGHT_OF_LETTER_NUMERAL = 0.8
_WEIGHT_OF_PARTLY_MISREAD_DIGITS = 0.7
_WEIGHT_OF_WHOLLY_MISREAD_DIGITS = 0.4
_MIN_SUPPORT_ALONE = 1.6  # Support is the total weight of the readings near that count along.
_MIN_SUPPORT_WITHIN_HEAD = 2.0
_MIN_WEIGHT_WITHOUT_RUN = 0.8
_MAX_RISE_PER_PAGE = 6
_MAX_LINES_ON_PLATE = 5


@dataclass(frozen=True, slots=True)
class Folio:
    """A page's printed number, and how it is known."""

    printed: str
    basis: Basis
    line: int | None = None
    """The line that holds the number, if one does."""


@dataclass(frozen=True, slots=True)
class _Reading:
    """One way to read a page's number: from which line, whether it stands alone there, and how far to trust it."""

    numeral: Numeral
    line: int
    alone: bool
    weight: float


def bare_number(text: str) -> str:
    """Return the text without what printers and specks put round a page number."""
    return _PAGE_WORD.sub("", text.strip(_DECORATION)).strip(_DECORATION)


def stands_alone(text: str) -> bool:
    """Tell whether a line that holds the page's number holds nothing else."""
    bare = bare_number(text)
    return len(letters_of(bare)) < _MIN_LETTERS_BESIDE_NUMBER or read_numeral(bare) is not None


def find_folios(pages: Mapping[int, str]) -> dict[int, Folio]:
    """Return the printed number of each page that bears one, or that lies in a run of pages that do."""
    numbers = list(pages)
    page_lines = [list(filter(None, text.split("\n"))) for text in pages.values()]
    readings = list(map(_readings, page_lines))
    chosen = _in_sequence(readings)
    _accept_in_order(readings, chosen)
    folios = {numbers[place]: Folio(spell(reading.numeral), "read", reading.line) for place, reading in chosen.items()}
    for place, numeral in _inferred_numbers(chosen, page_lines):
        folios[numbers[place]] = Folio(spell(numeral), "inferred", _line_with_number(page_lines[place], numeral))
    return folios


@lru_cache(maxsize=256)
def _edge_lines(count: int) -> list[tuple[int, int, bool]]:
    """Return each line near an edge of a page of `count` lines, how far in it lies, and whether at the top."""
    last = count - 1
    edges = (*range(min(_TOP_LINES, count)), *range(max(_TOP_LINES, count - _FOOT_LINES), count))
    return [(line, min(line, last - line), line <= last - line) for line in edges]


def _readings(lines: Sequence[str]) -> list[_Reading]:
    """Return every number at the edges of a page that could be its own."""
    readings = []
    for line, depth, top in _edge_lines(len(lines)):
        text, weight = lines[line], 1 - _WEIGHT_LOST_PER_LINE * depth
        if len(text) <= _MAX_NUMBER_LINE_CHARACTERS and (numerals := _numerals(bare_number(text))):
            found = [_Reading(numeral, line, True, weight * trust) for numeral, trust in numerals]
        elif depth <= 1 and len(text) <= _MAX_HEAD_CHARACTERS and _has_outer_numeral(text):
            numerals = [each for word in _outer_words(text, top) for each in _numerals(word)]
            found = [
                _Reading(numeral, line, False, _WEIGHT_WITHIN_HEAD * weight * trust) for numeral, trust in numerals
            ]
        else:
            continue
        if not _is_specks(text):
            readings += found
    return readings


def _is_specks(text: str) -> bool:
    return (
        text.count(" ") > 2
        and sum(map(str.isalnum, text[:_CHARACTERS_TRIED_FOR_SPECKS]))
        < len(text[:_CHARACTERS_TRIED_FOR_SPECKS].replace(" ", "")) / _MAX_CHARACTERS_PER_ALPHANUMERIC
    )


def _has_outer_numeral(text: str) -> bool:
    """Tell whether the first or last word is a numeral. This cheap test rules out most lines as heads."""
    words = text.strip(_DECORATION).split(" ")
    return bool(_numerals(words[0].strip(_DECORATION)) or _numerals(words[-1].strip(_DECORATION)))


def _outer_words(text: str, top: bool) -> list[str]:
    """Return the words of a running head or foot that could be its page number."""
    words = text.strip(_DECORATION).split(" ")
    titled = in_capitals(text) or in_title_case(text)
    if len(words) < 2 or not (top or titled) or (len(text) > _MIN_PROSE_CHARACTERS and not titled and text[-1] in ",-"):
        return []
    outer = [words[0]]
    division = DIVISION.match(text)
    if not (_CITED.search(text) or CAPTION.match(text) or (division and division.end() >= len(text.rstrip(". ")))):
        outer.append(words[-1])
    return [word.strip(_DECORATION) for word in outer]


@lru_cache(maxsize=4096)
def _numerals(text: str) -> list[tuple[Numeral, float]]:
    """Return each way to read the text as a number, with how far to trust it."""
    numerals: list[tuple[Numeral, float]] = []
    if exact := read_numeral(text):
        numerals.append((exact, 1 if exact.system in ("digits", "chinese") else _WEIGHT_OF_LETTER_NUMERAL))
    if not (exact and exact.system == "digits") and (value := read_misread_digits(text)):
        has_digit = any(map(str.isdigit, text))
        trust = _WEIGHT_OF_PARTLY_MISREAD_DIGITS if has_digit else _WEIGHT_OF_WHOLLY_MISREAD_DIGITS
        numerals.append((Numeral("digits", value), trust))
    return numerals


def _in_sequence(readings: Sequence[Sequence[_Reading]]) -> dict[int, _Reading]:
    """Return, for each page, the reading that most pages near it count along with."""
    runs: dict[tuple[str, int], dict[int, float]] = defaultdict(dict)
    for place, own in enumerate(readings):
        for reading in own:
            run = runs[reading.numeral.system, reading.numeral.value - place]
            run[place] = max(run.get(place, 0), reading.weight)
    chosen = {}
    for place, own in enumerate(readings):
        best = 0.0
        for reading in own:
            run = runs[reading.numeral.system, reading.numeral.value - place]
            if len(run) == 1 or reading.numeral.value == 0:
                continue
            support = sum([run[other] for other in range(place - _NEAR_PAGES, place + _NEAR_PAGES + 1) if other in run])
            enough = _MIN_SUPPORT_ALONE if reading.alone else _MIN_SUPPORT_WITHIN_HEAD
            if support >= enough and support + reading.weight > best:
                best, chosen[place] = support + reading.weight, reading
    return _without_side_runs(chosen)


def _without_side_runs(chosen: dict[int, _Reading]) -> dict[int, _Reading]:
    """Drop a page or two that count along with something else, such as a signature, inside a steady run."""
    places = sorted(chosen)
    run_of = [(chosen[place].numeral.system, chosen[place].numeral.value - place) for place in places]
    return {
        place: chosen[place]
        for i, place in enumerate(places)
        if run_of[i] in run_of[max(0, i - 1) : i] + run_of[i + 1 : i + 2]
        or not any(other != run_of[i] and other in run_of[i + 1 : i + 3] for other in run_of[max(0, i - 2) : i])
    }


def _accept_in_order(readings: Sequence[Sequence[_Reading]], chosen: dict[int, _Reading]) -> None:
    """Add to `chosen` the numbers that have no run but fall between their neighbours.

    That happens beside a plate or a missing leaf.
    """
    places = sorted(chosen)
    for place, own in enumerate(readings):
        if place in chosen or not places:
            continue
        after = bisect_left(places, place)
        near = [(other, chosen[other].numeral) for other in places[max(0, after - 1) : after + 1]]
        for reading in own:
            system, value = reading.numeral
            if reading.weight >= _MIN_WEIGHT_WITHOUT_RUN and all(
                system == numeral.system and 0 < (value - numeral.value) / (place - other) <= _MAX_RISE_PER_PAGE
                for other, numeral in near
            ):
                chosen[place] = reading
                break


def _inferred_numbers(
    chosen: dict[int, _Reading], page_lines: Sequence[Sequence[str]]
) -> Iterator[tuple[int, Numeral]]:
    """Yield the place and the number of each page whose number was not read, but follows from its neighbours."""
    for before, after in pairwise([-1, *sorted(chosen), len(page_lines)]):
        left, right = chosen.get(before), chosen.get(after)
        if left and right and right.numeral == left.numeral._replace(value=left.numeral.value + after - before):
            yield from ((place, _shifted(left, place - before)) for place in range(before + 1, after))
            continue
        # A chapter's first page shows no number, but a plate has none: tell them by the amount of text.
        same = left and right and left.numeral.system == right.numeral.system and left.numeral < right.numeral
        spare = right.numeral.value - left.numeral.value - 1 if left and right and same else 2
        if (
            right
            and spare
            and after - 1 > before
            and right.numeral.value > 1
            and len(page_lines[after - 1]) > _MAX_LINES_ON_PLATE
        ):
            yield after - 1, _shifted(right, -1)
            spare, after = spare - 1, after - 1
        if left and spare and before + 1 < after and len(page_lines[before + 1]) > _MAX_LINES_ON_PLATE:
            yield before + 1, _shifted(left, 1)


def _shifted(reading: _Reading, pages: int) -> Numeral:
    return reading.numeral._replace(value=reading.numeral.value + pages)


def _line_with_number(lines: Sequence[str], numeral: Numeral) -> int | None:
    """Return the line at an edge that holds the expected number, misread by at most a character, or None."""
    expected = spell(numeral)
    for line, depth, top in _edge_lines(len(lines)):
        text = lines[line]
        if depth > 1 or len(text) > _MAX_HEAD_CHARACTERS:
            continue
        alone = len(text) <= len(expected) + _MAX_DECORATION_CHARACTERS
        for word in [bare_number(text)] if alone else _outer_words(text, top):
            digits = read_misread_digits(word) if numeral.system == "digits" else None
            misreadings = Levenshtein.distance(expected, word.lower() if digits is None else str(digits))
            if misreadings < min(2, len(expected)) and (alone or in_capitals(text)) and len(word) <= len(expected) + 1:
                return line
    return None
