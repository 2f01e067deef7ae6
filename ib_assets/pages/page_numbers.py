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


@dataclass(frozen=True, slots=True)
class Folio:
    printed: str
    basis: Basis
    line: int | None = None
    """The line that shows it."""


@dataclass(frozen=True, slots=True)
class _Reading:
    numeral: Numeral
    line: int
    alone: bool
    weight: float


def bare_number(text: str) -> str:
    """The text without what printers and specks put round a page number."""
    return _PAGE_WORD.sub("", text.strip(_DECORATION)).strip(_DECORATION)


def stands_alone(text: str) -> bool:
    """Whether a line that shows the page's number shows nothing else."""
    bare = bare_number(text)
    return len(letters_of(bare)) < 4 or read_numeral(bare) is not None


def find_folios(pages: Mapping[int, str]) -> dict[int, Folio]:
    """The printed number of each page that shows one, or that lies in a run of pages that do."""
    numbers = list(pages)
    layouts = [list(filter(None, text.split("\n"))) for text in pages.values()]
    readings = list(map(_readings, layouts))
    chosen = _in_sequence(readings)
    _accept_in_order(readings, chosen)
    folios = {numbers[place]: Folio(spell(reading.numeral), "read", reading.line) for place, reading in chosen.items()}
    for place, numeral in _expected(chosen, layouts):
        folios[numbers[place]] = Folio(spell(numeral), "inferred", _showing(layouts[place], numeral))
    return folios


@lru_cache(maxsize=256)
def _edge_lines(count: int) -> list[tuple[int, int, bool]]:
    """Of so many lines, each that is near an edge, with how far in it lies and whether that edge is the top."""
    last = count - 1
    edges = (*range(min(_TOP_LINES, count)), *range(max(_TOP_LINES, count - _FOOT_LINES), count))
    return [(line, min(line, last - line), line <= last - line) for line in edges]


def _readings(lines: Sequence[str]) -> list[_Reading]:
    readings = []
    for line, depth, top in _edge_lines(len(lines)):
        text, weight = lines[line], 1 - 0.15 * depth
        if len(text) <= 16 and (numerals := _numerals(bare_number(text))):
            found = [_Reading(numeral, line, True, weight * trust) for numeral, trust in numerals]
        elif depth <= 1 and len(text) <= 120 and _has_outer_numeral(text):
            numerals = [each for word in _outer_words(text, top) for each in _numerals(word)]
            found = [_Reading(numeral, line, False, 0.8 * weight * trust) for numeral, trust in numerals]
        else:
            continue
        if not _is_specks(text):
            readings += found
    return readings


def _is_specks(text: str) -> bool:
    return text.count(" ") > 2 and sum(map(str.isalnum, text[:40])) < len(text[:40].replace(" ", "")) / 3


def _has_outer_numeral(text: str) -> bool:
    """Few lines have one, and this is quicker to tell than whether a line is a head."""
    words = text.strip(_DECORATION).split(" ")
    return bool(_numerals(words[0].strip(_DECORATION)) or _numerals(words[-1].strip(_DECORATION)))


def _outer_words(text: str, top: bool) -> list[str]:
    """The words of a running head or foot that could be its page number."""
    words = text.strip(_DECORATION).split(" ")
    titled = in_capitals(text) or in_title_case(text)
    if len(words) < 2 or not (top or titled) or (len(text) > 50 and not titled and text[-1] in ",-"):
        return []
    outer = [words[0]]
    division = DIVISION.match(text)
    if not (_CITED.search(text) or CAPTION.match(text) or (division and division.end() >= len(text.rstrip(". ")))):
        outer.append(words[-1])
    return [word.strip(_DECORATION) for word in outer]


@lru_cache(maxsize=4096)
def _numerals(text: str) -> list[tuple[Numeral, float]]:
    """Each way to read the text as a number, with how far to trust it."""
    numerals: list[tuple[Numeral, float]] = []
    if exact := read_numeral(text):
        numerals.append((exact, 1 if exact.system in ("digits", "chinese") else 0.8))
    if not (exact and exact.system == "digits") and (value := read_misread_digits(text)):
        numerals.append((Numeral("digits", value), 0.7 if any(map(str.isdigit, text)) else 0.4))
    return numerals


def _in_sequence(readings: Sequence[Sequence[_Reading]]) -> dict[int, _Reading]:
    """For each page, the reading that most pages near it count along with."""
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
            enough = 1.6 if reading.alone else 2.0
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
    """Beside a plate or a missing leaf a number has no run, but still falls between its neighbours."""
    places = sorted(chosen)
    for place, own in enumerate(readings):
        if place in chosen or not places:
            continue
        after = bisect_left(places, place)
        near = [(other, chosen[other].numeral) for other in places[max(0, after - 1) : after + 1]]
        for reading in own:
            system, value = reading.numeral
            if reading.weight >= 0.8 and all(
                system == numeral.system and 0 < (value - numeral.value) / (place - other) <= 6
                for other, numeral in near
            ):
                chosen[place] = reading
                break


def _expected(chosen: dict[int, _Reading], layouts: Sequence[Sequence[str]]) -> Iterator[tuple[int, Numeral]]:
    """The numbers of the pages that show none."""
    for before, after in pairwise([-1, *sorted(chosen), len(layouts)]):
        left, right = chosen.get(before), chosen.get(after)
        if left and right and right.numeral == left.numeral._replace(value=left.numeral.value + after - before):
            yield from ((place, _shifted(left, place - before)) for place in range(before + 1, after))
            continue
        # A chapter's first page shows no number, but a plate has none: tell them by the amount of text.
        same = left and right and left.numeral.system == right.numeral.system and left.numeral < right.numeral
        spare = right.numeral.value - left.numeral.value - 1 if left and right and same else 2
        if right and spare and after - 1 > before and right.numeral.value > 1 and len(layouts[after - 1]) > 5:
            yield after - 1, _shifted(right, -1)
            spare, after = spare - 1, after - 1
        if left and spare and before + 1 < after and len(layouts[before + 1]) > 5:
            yield before + 1, _shifted(left, 1)


def _shifted(reading: _Reading, pages: int) -> Numeral:
    return reading.numeral._replace(value=reading.numeral.value + pages)


def _showing(lines: Sequence[str], numeral: Numeral) -> int | None:
    """The line at an edge that shows the expected number, misread by a character."""
    expected = spell(numeral)
    for line, depth, top in _edge_lines(len(lines)):
        text = lines[line]
        if depth > 1 or len(text) > 120:
            continue
        alone = len(text) <= len(expected) + 6
        for word in [bare_number(text)] if alone else _outer_words(text, top):
            digits = read_misread_digits(word) if numeral.system == "digits" else None
            slips = Levenshtein.distance(expected, word.lower() if digits is None else str(digits))
            if slips < min(2, len(expected)) and (alone or in_capitals(text)) and len(word) <= len(expected) + 1:
                return line
    return None
