"""Pages that were scanned twice.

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
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from typecase.text.normalise import hard

SHORTEST_PAGE = 50
SHORTEST_FULL_PAGE = 300
"""Title pages, plate captions and scanner stamps are shorter, and books repeat those on purpose."""
NEAR, FAR = 32, 1000
"""In pages. Beyond a gathering's length, a likeness is more often a reprinted passage than a rescan."""
NEAR_BITS, FAR_BITS = 44, 20
"""Unrelated pages lie about 62 bits apart, and real rescans 9 to 31."""
CANDIDATES_PER_PAGE = 4
SURE_SIMILARITY, FAR_SIMILARITY, LEAST_SIMILARITY = 0.6, 0.85, 0.4
SHINGLE = 5
SAMPLED_PAGES = 40

_UNSPACED = "\u0e00-\u0eff\u0f00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
# Without spaces, every three characters count as a word.
_TRIPLE = re.compile(rf"(?=([{_UNSPACED}]{{3}}))")
_DIGITS = re.compile(r"\d+")

Pair = tuple[int, int]
"""An earlier and a later page."""


@dataclass(frozen=True, slots=True)
class Rescan:
    page: int
    """The page set aside."""
    duplicate_of: int
    """The copy that is kept."""
    similarity: float
    """The estimated Jaccard similarity of the two pages' character 5-grams."""


def find_rescans(pages: Sequence[str], hashes: Sequence[int]) -> list[Rescan]:
    """One record for each page set aside, in page order. `hashes` are the pages' simhashes."""
    sketch = cache(lambda page: _sketch(pages[page]))
    words = cache(lambda page: _words(pages[page]))

    def similarity(first: int, second: int) -> float:
        return 1.0 if pages[first] == pages[second] else float(sketch(first).jaccard(sketch(second)))

    alike = {pair: share for pair in _candidates(pages, hashes) if (share := similarity(*pair)) >= LEAST_SIMILARITY}
    changes = {(a, b): _NO_CHANGE if pages[a] == pages[b] else _changes(words(a), words(b)) for a, b in alike}
    # A page with a look-alike that says something else is a form, and gets no benefit of the doubt.
    forms = {page for pair, change in changes.items() if not change.within(4, spare=1) for page in pair}
    sure, possible = set(), set()
    for pair, change in changes.items():
        if forms.isdisjoint(pair) or change.within(0):
            if change.within(2) and _stands_alone(pair, alike[pair], pages):
                sure.add(pair)
            elif change.within(4, spare=1):
                possible.add(pair)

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
    """For each page, the few earlier ones with the closest simhashes."""
    numbers = np.flatnonzero([len(page.strip()) >= SHORTEST_PAGE for page in pages])
    low = np.array([hashes[page] & (1 << 64) - 1 for page in numbers], np.uint64)
    high = np.array([hashes[page] >> 64 for page in numbers], np.uint64)
    pairs = []
    for start in range(0, len(numbers), 64):
        later, earlier = slice(start, start + 64), slice(max(0, start - FAR), start + 64)
        bits = np.bitwise_count(low[later, None] ^ low[earlier]) + np.bitwise_count(high[later, None] ^ high[earlier])
        gaps = numbers[later, None] - numbers[earlier]
        close = (gaps > 0) & ((bits <= FAR_BITS) | (bits <= NEAR_BITS) & (gaps <= NEAR))
        for row in np.flatnonzero(close.any(axis=1)):
            columns = np.flatnonzero(close[row])[::-1]
            best = columns[np.argsort(bits[row, columns], kind="stable")[:CANDIDATES_PER_PAGE]]
            pairs += [(int(page), int(numbers[start + row])) for page in numbers[earlier][best]]
    return pairs


def _shingles(text: str, size: int) -> NDArray[np.uint32]:
    """A hash for each run of `size` characters."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    shingles = np.zeros(max(0, len(codes) - size + 1), np.uint32)
    for offset in range(size):
        shingles = (shingles + codes[offset : offset + len(shingles)]) * np.uint32(0x9E3779B1)
    return shingles


@cache
def _empty_sketch() -> Any:
    from datasketch import MinHash  # type: ignore[import-untyped]

    return MinHash(num_perm=128, seed=1, hashfunc=int)


def _sketch(text: str) -> Any:
    shingles = _shingles(hard(text).lower(), SHINGLE)
    sketch = _empty_sketch().copy()
    # Sampling by hash picks the same quarter of the shingles on both pages.
    sketch.update_batch(shingles[shingles < 1 << 30].tolist())
    return sketch


def _words(text: str) -> Counter[str]:
    text = hard(text).lower()
    return Counter(_WORD.findall(text) + _TRIPLE.findall(text.replace(" ", "")))


class _Changes(NamedTuple):
    """How many figures and words were swapped for others, and how many the OCR's error rate would account for."""

    figures: int
    expected_figures: float
    names: int
    expected_names: float

    def within(self, deviations: float, spare: int = 0) -> bool:
        """Misreadings fall at random, so their counts are Poisson and deviate by the root of the mean."""
        return all(
            seen <= expected + deviations * sqrt(expected) + spare
            for seen, expected in ((self.figures, self.expected_figures), (self.names, self.expected_names))
        )


_NO_CHANGE = _Changes(0, 0, 0, 0)


def _changes(first: Counter[str], second: Counter[str]) -> _Changes:
    # Bags of words, because two scans often order columns and notes differently.
    only = [list((first - second).elements()), list((second - first).elements())]
    shapes = [Counter(_DIGITS.sub("0", word) for word in side if _DIGITS.search(word)) for side in only]
    swapped = shapes[0] & shapes[1]
    # Words of one or two letters are mostly specks.
    ours, theirs = ([word for word in side if len(word) > 2 and _DIGITS.sub("0", word) not in swapped] for side in only)
    resembles = process.cdist(ours[:1000], theirs[:1000], scorer=fuzz.ratio, score_cutoff=60) > 0
    matched = int(resembles.any(axis=1).sum()), int(resembles.any(axis=0).sum())
    misread, names = min(matched), min(resembles.shape[0] - matched[0], resembles.shape[1] - matched[1])
    figures = sum(count for word, count in first.items() if _DIGITS.search(word))
    error_rate = misread / max(1, first.total() - figures)
    return _Changes(swapped.total(), figures * min(2 * error_rate, 0.2), names, misread / 10)


def _stands_alone(pair: Pair, similarity: float, pages: Sequence[str]) -> bool:
    """Whether the likeness is proof enough with no rescanned neighbour."""
    gap = pair[1] - pair[0]
    text = min((pages[page] for page in pair), key=len)
    if len(text) >= SHORTEST_FULL_PAGE:
        return similarity >= (SURE_SIMILARITY if gap <= NEAR else FAR_SIMILARITY)
    words = text.split()
    is_running_text = sum(not word[0].isupper() for word in words) >= 0.7 * len(words)
    return gap <= 2 and is_running_text and similarity >= SURE_SIMILARITY


def _extend_runs(sure: set[Pair], possible: set[Pair]) -> set[Pair]:
    """Pages are rescanned in runs, so a doubtful pair is believed beside a believed one."""
    believed, unvisited = set(sure), list(sure)
    while unvisited:
        earlier, later = unvisited.pop()
        for pair in ((earlier - 1, later - 1), (earlier + 1, later + 1)):
            if pair in possible and pair not in believed:
                believed.add(pair)
                unvisited.append(pair)
    return believed


def _groups(pairs: set[Pair]) -> dict[int, list[int]]:
    """Each page's copies, itself first, by the number of its first scan."""
    first_scan: dict[int, int] = {}
    groups: dict[int, list[int]] = {}
    for earlier, later in sorted(pairs, key=lambda pair: pair[::-1]):
        if later not in first_scan:
            first = first_scan[later] = first_scan.get(earlier, earlier)
            groups.setdefault(first, [first]).append(later)
    return groups


class _Choice(NamedTuple):
    page: int
    first_scan: int
    total_quality: int
    previous: int


def _kept_copies(groups: dict[int, list[int]], pages: Sequence[str]) -> dict[int, int]:
    """The best-read copy of each group, among the choices that leave the book in the order of its first scans."""
    copied = {page for copies in groups.values() for page in copies}
    single = [page for page, text in enumerate(pages) if len(text) >= SHORTEST_PAGE and page not in copied]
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
    """How much of each text is spelt as the rest of the book is. Missing lines and debris both lower it."""
    known = _shingles(hard(" ".join(sample)), 3)
    weights = np.round(4 * np.log1p(np.bincount(known >> 14, minlength=1 << 18))).astype(np.int64)
    for text in texts:
        scores = weights[_shingles(hard(text), 3) >> 14]
        yield int(scores.sum() - np.count_nonzero(scores == 0) * (len(sample) // 8))
