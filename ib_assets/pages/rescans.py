"""Finds pages that were scanned twice.

Simhashes propose pairs, MinHash drops the unlike ones, and the words that differ settle the rest: two scans of a page
differ by misreadings, whereas two copies of a form differ in their figures and names. Two forms that differ only by
one letter of a name cannot be told from a misreading.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from typecase.text.normalise import hard
from typecase.text.tokens import code_points

MIN_PAGE_CHARACTERS = 50
SHORTEST_FULL_PAGE = 300
"""In characters. Title pages, plate captions and scanner stamps are shorter, and books repeat those on purpose."""
NEAR_PAGES, FAR_PAGES = 32, 1000
"""How far apart two scans may lie. Beyond a gathering's length, a likeness is more often a reprint than a rescan."""
NEAR_BITS, FAR_BITS = 44, 20
"""How far their simhashes may differ. Unrelated pages lie about 62 bits apart, and real rescans 9 to 31."""
CANDIDATES_PER_PAGE = 4
SURE_SIMILARITY, FAR_SIMILARITY, LEAST_SIMILARITY = 0.6, 0.85, 0.4
SHINGLE_CHARACTERS = 5
SAMPLED_PAGES = 40
MOST_COMPARED_WORDS = 400

_UNSPACED = "\u0e00-\u0eff\u0f00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
# Without spaces, every three characters count as a word.
_TRIPLE = re.compile(rf"(?=([{_UNSPACED}]{{3}}))")
_NAME = re.compile(rf"\D{{4,}}|[{_UNSPACED}]{{3}}")
_DIGITS = re.compile(r"\d+")
_LOOK_ALIKE_DIGITS = {"06", "08", "09", "14", "17", "27", "35", "38", "39", "56", "58", "68", "89"}

Pair = tuple[int, int]
"""An earlier and a later page."""

_PAGES_PER_BATCH = 64
_SAMPLED_HASH_BITS = 30  # Shingles have 32 bits, so this keeps a quarter of them.
_PERMUTATIONS, _SHINGLES_PER_BATCH = 128, 1024
_FAINT_LIKENESS_PERCENT = 50
_CLEAR_LIKENESS_PERCENT = 75
_MAX_PAGE_NUMBER_DIGITS = 4
_MIN_LOWER_CASE_SHARE = 0.7  # Running text has this share of words that open with no capital.
_LOOK_ALIKE_SWAPS_PER_ERROR = 0.6  # This rate and those below were measured between second scans of three real books.
_LOOK_ALIKE_SWAPS_PER_FIGURE = 0.25
_OTHER_SWAPS_PER_ERROR = 0.05
_OTHER_SWAPS_PER_FIGURE = 0.08
_MIN_NAME_SWAPS_PER_ERROR = 0.025
_ERRORS_PER_UNIT_OF_NAME_RATE = 500
_MAX_NAME_SWAPS_PER_ERROR = 0.15


@dataclass(frozen=True, slots=True)
class Rescan:
    """A page that is a second scan of another."""

    page: int
    """The page set aside."""
    duplicate_of: int
    """The copy that is kept."""
    similarity: float
    """The estimated Jaccard similarity of the two pages' character 5-grams."""


def find_rescans(pages: Sequence[str], hashes: Sequence[int]) -> list[Rescan]:
    """Return one record for each page set aside, in page order. `hashes` are the pages' simhashes."""
    sketch = cache(lambda page: _sketch(pages[page]))
    words = cache(lambda page: _words(pages[page]))

    def similarity(first: int, second: int) -> float:
        return 1.0 if pages[first] == pages[second] else int((sketch(first) == sketch(second)).sum()) / _PERMUTATIONS

    alike = {pair: share for pair in _candidates(pages, hashes) if (share := similarity(*pair)) >= LEAST_SIMILARITY}
    swaps = {(a, b): [] if pages[a] == pages[b] else _swaps(words(a), words(b)) for a, b in alike}
    possible = {pair for pair in alike if _misreading_explains(swaps[pair], deviations=4, spare=1)}
    # A page with a look-alike that says something else is a form, and gets no benefit of the doubt.
    forms = {page for pair in alike.keys() - possible for page in pair}
    possible = {pair for pair in possible if forms.isdisjoint(pair) or _misreading_explains(swaps[pair], deviations=0)}
    sure = {
        pair
        for pair in possible
        if _same_printed_number(pair, pages)
        or (_misreading_explains(swaps[pair], deviations=2) and _is_proof_enough(pair, alike[pair], pages))
    }

    groups = _groups(_extend_runs(sure, possible))
    kept = _kept_copies(groups, pages) if groups else {}
    rescans = [
        Rescan(page, kept[first], similarity(page, kept[first]))
        for first, copies in groups.items()
        for page in copies
        if page != kept[first]
    ]
    return sorted(rescans, key=lambda rescan: rescan.page)


def _candidates(pages: Sequence[str], hashes: Sequence[int]) -> list[Pair]:
    """Return pairs of each page with the few earlier ones whose simhashes are closest."""
    numbers = np.flatnonzero([len(page.strip()) >= MIN_PAGE_CHARACTERS for page in pages])
    low = np.array([hashes[page] & (1 << 64) - 1 for page in numbers.tolist()], np.uint64)
    high = np.array([hashes[page] >> 64 for page in numbers.tolist()], np.uint64)
    pairs = []
    for start in range(0, len(numbers), _PAGES_PER_BATCH):
        later, earlier = (
            slice(start, start + _PAGES_PER_BATCH),
            slice(max(0, start - FAR_PAGES), start + _PAGES_PER_BATCH),
        )
        bits = np.bitwise_count(low[later, None] ^ low[earlier]) + np.bitwise_count(high[later, None] ^ high[earlier])
        gaps = numbers[later, None] - numbers[earlier]
        close = (gaps > 0) & ((bits <= FAR_BITS) | (bits <= NEAR_BITS) & (gaps <= NEAR_PAGES))
        for row in np.flatnonzero(close.any(axis=1)):
            columns = np.flatnonzero(close[row])[::-1]
            best = columns[np.argsort(bits[row, columns], kind="stable")[:CANDIDATES_PER_PAGE]]
            pairs += [(int(page), int(numbers[start + row])) for page in numbers[earlier][best]]
    return pairs


def _shingles(text: str, size: int) -> NDArray[np.uint32]:
    """Return a hash for each run of `size` characters."""
    codes = code_points(text)
    shingles = np.zeros(max(0, len(codes) - size + 1), np.uint32)
    for offset in range(size):
        shingles = (shingles + codes[offset : offset + len(shingles)]) * np.uint32(0x9E3779B1)
    return shingles


@cache
def _permutations() -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Return the odd factor and the offset of each permutation of 32-bit hashes, as columns."""
    # NumPy promises that this generator, unlike its newer ones, gives the same numbers in every release.
    random = np.random.RandomState(1)
    halves, offsets = (random.randint(0, 1 << bits, (_PERMUTATIONS, 1), np.uint32) for bits in (31, 32))
    return halves * np.uint32(2) + np.uint32(1), offsets


def _sketch(text: str) -> NDArray[np.uint32]:
    """Return the MinHash of a page's shingles."""
    shingles = _shingles(hard(text).lower(), SHINGLE_CHARACTERS)
    # Sampling by hash picks the same quarter of the shingles on both pages. MurmurHash3's last step spreads them again.
    hashes = shingles[shingles < 1 << _SAMPLED_HASH_BITS]
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        hashes = (hashes ^ hashes >> np.uint32(shift)) * np.uint32(factor)
    factors, offsets = _permutations()
    sketch = np.full(_PERMUTATIONS, np.iinfo(np.uint32).max, np.uint32)
    for start in range(0, len(hashes), _SHINGLES_PER_BATCH):
        permuted = factors * hashes[start : start + _SHINGLES_PER_BATCH]
        permuted += offsets
        np.minimum(sketch, permuted.min(axis=1), out=sketch)
    return sketch


class _Wording(NamedTuple):
    """A page's words with their counts, and its text without spaces or hyphens."""

    words: Counter[str]
    unspaced: str


def _words(text: str) -> _Wording:
    text = hard(text).lower()
    unspaced = text.replace(" ", "").replace("-", "")
    return _Wording(Counter(_WORD.findall(text) + _TRIPLE.findall(unspaced)), unspaced)


class _Swaps(NamedTuple):
    """How often one page has one thing where the other has another, and how often OCR errors alone would do that."""

    seen: int
    expected: float


def _misreading_explains(swaps: Sequence[_Swaps], deviations: float, spare: int = 0) -> bool:
    """Tell whether OCR errors alone could cause the swaps, within so many standard deviations.

    Misreadings fall at random, so their counts are Poisson and deviate by the root of the mean.
    """
    return all(seen <= expected + deviations * sqrt(expected) + spare for seen, expected in swaps)


def _swaps(first: _Wording, second: _Wording) -> list[_Swaps]:
    """Count two pages' swaps of figures that look alike, of figures that do not, and of names and other words."""
    # The pages are compared as bags of words, because two scans often order columns and notes differently.
    ours, theirs = _own_words(first, second), _own_words(second, first)
    figures = [[word for word in side if _DIGITS.search(word)] for side in (ours, theirs)]
    shapes = [Counter(_DIGITS.sub("0", word) for word in side) for side in figures]
    swapped = (shapes[0] & shapes[1]).total()
    one_digit_off = process.cdist(*figures, scorer=Levenshtein.distance, score_cutoff=1) == 1
    for row, column in np.argwhere(one_digit_off):
        digits = "".join(sorted(a + b for a, b in zip(figures[0][row], figures[1][column], strict=False) if a != b))
        if len(figures[0][row]) == len(figures[1][column]) and digits.isdigit():
            one_digit_off[row, column] = digits in _LOOK_ALIKE_DIGITS or digits[::-1] in _LOOK_ALIKE_DIGITS
    look_alike = min(swapped, *(int(one_digit_off.any(axis).sum()) for axis in (0, 1)))

    # A faint likeness counts only between words that resemble nothing else more.
    likeness = process.cdist(ours, theirs, scorer=fuzz.ratio, score_cutoff=_FAINT_LIKENESS_PERCENT)
    closest = np.maximum(
        likeness.max(axis=0, initial=_FAINT_LIKENESS_PERCENT),
        likeness.max(axis=1, initial=_FAINT_LIKENESS_PERCENT, keepdims=True),
    )
    resembles = likeness >= np.minimum(closest, _CLEAR_LIKENESS_PERCENT)
    unmatched = (np.flatnonzero(~resembles.any(axis=1)), np.flatnonzero(~resembles.any(axis=0)))
    names = min(
        sum(_NAME.fullmatch(side[index]) is not None for index in indices.tolist())
        for side, indices in zip((ours, theirs), unmatched, strict=True)
    )
    errors = max(0, (len(ours) + len(theirs)) / 2 - swapped - names)
    printed = sum(count for word, count in first.words.items() if _DIGITS.search(word))
    return [
        _Swaps(look_alike, min(_LOOK_ALIKE_SWAPS_PER_ERROR * errors, _LOOK_ALIKE_SWAPS_PER_FIGURE * printed)),
        _Swaps(swapped - look_alike, min(_OTHER_SWAPS_PER_ERROR * errors, _OTHER_SWAPS_PER_FIGURE * printed)),
        _Swaps(
            names,
            errors * min(_MIN_NAME_SWAPS_PER_ERROR + errors / _ERRORS_PER_UNIT_OF_NAME_RATE, _MAX_NAME_SWAPS_PER_ERROR),
        ),
    ]


def _own_words(page: _Wording, other: _Wording) -> list[str]:
    """Return the words that the other page lacks, even when split or run together."""
    extra = islice((page.words - other.words).elements(), MOST_COMPARED_WORDS)
    return [word for word in extra if page.unspaced.count(word) > other.unspaced.count(word)]


def _same_printed_number(pair: Pair, pages: Sequence[str]) -> bool:
    """Tell whether both pages bear one number, and it continues the count of the pages around them."""

    def numbers(page: int) -> set[int]:
        lines = pages[page].split("\n") if 0 <= page < len(pages) else [""]
        edges = [words[end] for line in (*lines[:3], lines[-1]) if (words := line.split()) for end in (0, -1)]
        return {int(word) for word in edges if word.isdecimal() and len(word) <= _MAX_PAGE_NUMBER_DIGITS}

    earlier, later = pair
    around = {n + 1 for n in numbers(earlier - 1)} | {n - 1 for n in numbers(later + 1)}
    return later - earlier <= NEAR_PAGES and bool(numbers(earlier) & numbers(later) & around)


def _is_proof_enough(pair: Pair, similarity: float, pages: Sequence[str]) -> bool:
    """Tell whether a pair is alike enough to be believed with no rescanned neighbour."""
    gap = pair[1] - pair[0]
    text = min((pages[page] for page in pair), key=len)
    if len(text) >= SHORTEST_FULL_PAGE:
        return similarity >= (SURE_SIMILARITY if gap <= NEAR_PAGES else FAR_SIMILARITY)
    words = text.split()
    is_running_text = sum(not word[0].isupper() for word in words) >= _MIN_LOWER_CASE_SHARE * len(words)
    return gap <= 2 and is_running_text and similarity >= SURE_SIMILARITY


def _extend_runs(sure: set[Pair], possible: set[Pair]) -> set[Pair]:
    """Return the sure pairs, with each possible pair that adjoins a believed one. Pages are rescanned in runs."""
    believed, unvisited = set(sure), list(sure)
    while unvisited:
        earlier, later = unvisited.pop()
        for pair in ((earlier - 1, later - 1), (earlier + 1, later + 1)):
            if pair in possible and pair not in believed:
                believed.add(pair)
                unvisited.append(pair)
    return believed


def _groups(pairs: set[Pair]) -> dict[int, list[int]]:
    """Return all the scans of each rescanned page, in order, by the number of the first."""
    first_scan: dict[int, int] = {}
    groups: dict[int, list[int]] = {}
    for earlier, later in sorted(pairs, key=lambda pair: pair[::-1]):
        if later not in first_scan:
            first = first_scan[later] = first_scan.get(earlier, earlier)
            groups.setdefault(first, [first]).append(later)
    return groups


class _Choice(NamedTuple):
    """One scan that could be kept, with the best total up to it, and the index of the choice before it."""

    page: int
    first_scan: int
    total_quality: int
    previous: int


def _kept_copies(groups: dict[int, list[int]], pages: Sequence[str]) -> dict[int, int]:
    """Return the best-read copy of each group, among the choices that keep the book in the order of its first scans."""
    copied = {page for copies in groups.values() for page in copies}
    single = [page for page, text in enumerate(pages) if len(text) >= MIN_PAGE_CHARACTERS and page not in copied]
    sample = [pages[page] for page in single[:: len(single) // SAMPLED_PAGES + 1]]
    quality = dict(zip(copied, _qualities([pages[page] for page in copied], sample), strict=True))

    # Each step lists the ways to get this far, in which a later page is listed only if it gives a better total.
    steps = [[_Choice(-1, -1, 0, 0)]]
    for first in sorted([*single, *groups]):
        choices: list[_Choice] = []
        for page in groups.get(first, [first]):
            previous = bisect_left(steps[-1], page, key=lambda choice: choice.page) - 1
            total = steps[-1][previous].total_quality + quality.get(page, 0)
            if not choices or total > choices[-1].total_quality:
                choices.append(_Choice(page, first, total, previous))
        steps.append(choices)
    kept, index = {}, -1
    for choices in reversed(steps):
        kept[choices[index].first_scan] = choices[index].page
        index = choices[index].previous
    return kept


def _qualities(texts: list[str], sample: list[str]) -> Iterator[int]:
    """Yield a score for how much of each text is spelt as the rest of the book is. Lost lines and debris lower it."""
    known = _shingles(hard(" ".join(sample)), 3)
    weights = np.round(4 * np.log1p(np.bincount(known >> 14, minlength=1 << 18))).astype(np.int64)
    for text in texts:
        scores = weights[_shingles(hard(text), 3) >> 14]
        yield int(scores.sum() - np.count_nonzero(scores == 0) * (len(sample) // 8))
