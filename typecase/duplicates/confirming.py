"""Reads matched passages side by side, since records made from one formula match nearly as well as copies do.

Copies differ by misreadings, which fall on names and figures about as often as on other words. Records differ in their
names and figures, and hardly anywhere else.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein

from typecase.duplicates.runs import letters_of

_PIECES_SAMPLED, _MAX_COMPARED_LETTERS = 100, 20_000
_MAX_FACT_ERROR_RATIO, _CHANCE_ERROR_SHARE = 3, 0.02
"""In two scans of a text, names and figures differ at most this many times as often as other words, and this more."""
_MIN_MISREAD_WORD_LETTERS, _LETTERS_PER_ERROR = 3, 3
_MIN_LENGTH_RATIO, _MAX_LENGTH_RATIO = 0.9, 1.1
"""The bounds on the length of the other text's stretch, as a multiple of the part's."""
# Each group is of letters that OCR takes for one another. `letters_of` has made every f an s.
_LOOK_ALIKE = (
    ("rn", "m"),
    ("li", "h"),
    ("ii", "u"),
    ("c", "e"),
    ("b", "h"),
    ("n", "u"),
    ("1", "l"),
    ("i", "l"),
    ("0", "o"),
)


class Words:
    """An item's words, each with its place among the item's letters."""

    def __init__(self, parts: Sequence[str]) -> None:
        words = pl.Series(parts, dtype=pl.String).str.extract_all(r"\p{Han}|[^\s\p{Han}]+")
        self._words = words.explode().fill_null("")
        self._spelt = letters_of(self._words.to_list())
        self.letters: str = self._spelt.str.join().item()
        self.stops = self._spelt.str.len_chars().cast(pl.Int64).cum_sum().to_numpy()

    @cached_property
    def are_facts(self) -> Sequence[bool]:
        """Tell, for each word, whether it is a fact: a figure or a name."""
        follows_stop = self._words.shift(fill_value=".").str.contains(r"^\W*$|\w{3}[.!?]\W*$")
        is_capitalised = self._words.str.contains(r"^\W*\p{Lu}")
        # A sentence may open with a name, which is a word that the item never has in lower case.
        is_common = self._spelt.is_in(self._spelt.filter(~is_capitalised).unique().implode())
        is_name = is_capitalised & ~(follows_stop & is_common)
        return (is_name | self._words.str.contains(r"\p{N}")).to_list()

    def start_of(self, word: int) -> int:
        """Return the position of a word's first letter among the item's letters."""
        return int(self.stops[word - 1]) if word else 0

    def between(self, start: int, stop: int) -> range:
        """Return the words that lie wholly between two places."""
        first, last = np.searchsorted(self.stops, (start, stop), "right").tolist()
        return range(first + (self.start_of(first) < start), last)


def confirmed(passages: pl.DataFrame, parts: pl.DataFrame, words_of: Callable[[str], Words]) -> pl.DataFrame:
    """Return those of one item's passages that are copies.

    Two items that prove to be scans of one text keep all their passages. Otherwise, and always within one item, a part
    must be the other text word for word, but for misreadings.
    """
    item, kept = passages["item"][0], [passages.clear()]
    own, edges = words_of(item), {part: (start, stop) for part, start, stop in parts["part", "start", "stop"].rows()}
    for (of_item,), pieces in passages.partition_by("of_item", as_dict=True).items():
        other = own if of_item == item else words_of(str(of_item))
        if of_item != item and _are_scans_of_one_text(pieces, own, other):
            kept.append(pieces)
            continue
        by_part = pieces.sort("start").partition_by("part")
        kept += [each for each in by_part if _is_same_wording(each, *edges[each["part"][0]], own, other)]
    return pl.concat(kept).sort("part", "of_item", "start", "of_start")


def _are_scans_of_one_text(pieces: pl.DataFrame, own: Words, other: Words) -> bool:
    """Tell whether names and figures differ between two items hardly more often than other words do."""
    counts: Counter[tuple[bool, bool]] = Counter()
    sample = pieces.gather_every(1 + pieces.height // _PIECES_SAMPLED)
    for start, stop, of_start, of_stop in sample["start", "stop", "of_start", "of_stop"].rows():
        stop, of_stop = min(stop, start + _MAX_COMPARED_LETTERS), min(of_stop, of_start + _MAX_COMPARED_LETTERS)
        for word, spelt, read in _side_by_side(own, start, stop, other.letters[of_start:of_stop]):
            # OCR has no dictionary for names, so a name that is only spelt a little otherwise says nothing.
            is_long_name = own.are_facts[word] and spelt.isalpha() and len(spelt) >= _MIN_MISREAD_WORD_LETTERS
            counts[own.are_facts[word], Levenshtein.distance(spelt, read) > is_long_name * len(spelt) / 2] += 1
    facts, plain = (counts[kind, True] / max(counts[kind, True] + counts[kind, False], 1) for kind in (True, False))
    return facts <= _MAX_FACT_ERROR_RATIO * plain + _CHANCE_ERROR_SHARE


def _is_same_wording(pieces: pl.DataFrame, start: int, stop: int, own: Words, other: Words) -> bool:
    """Tell whether one unbroken stretch of the other text says all that a part does, in the same order."""
    first, last = pieces.row(0, named=True), pieces.row(-1, named=True)
    of_start, of_stop = first["of_start"] - (first["start"] - start), last["of_stop"] + (stop - last["stop"])
    # A part may repeat in many places, and its first and last pieces then lie far apart.
    if not _MIN_LENGTH_RATIO < (of_stop - of_start) / (stop - start) < _MAX_LENGTH_RATIO:
        of_stop = of_start + stop - start
    theirs = other.letters[max(of_start, 0) : of_stop]
    if theirs == own.letters[start:stop] or stop - start > _MAX_COMPARED_LETTERS:
        return theirs == own.letters[start:stop]
    return all(
        _is_misreading(spelt, read, own.are_facts[word])
        for word, spelt, read in _side_by_side(own, start, stop, theirs)
    )


def _side_by_side(own: Words, start: int, stop: int, theirs: str) -> list[tuple[int, str, str]]:
    """Return each word between two places, with its letters and those that the other text has for it."""
    places = np.zeros(stop - start + 1, np.int64)
    for edit in Levenshtein.opcodes(own.letters[start:stop], theirs):
        step = int(edit.tag != "delete")
        places[edit.src_start : edit.src_end] = edit.dest_start + step * np.arange(edit.src_end - edit.src_start)
    places[-1] = len(theirs)
    spans = ((word, own.start_of(word), int(own.stops[word])) for word in own.between(start, stop))
    return [(word, own.letters[a:b], theirs[places[a - start] : places[b - start]]) for word, a, b in spans if a < b]


def _is_misreading(spelt: str, read: str, is_fact: bool) -> bool:
    """Tell whether two spellings may be one word. A company's letter or a figure has no room for a misreading."""
    if spelt == read:
        return True
    if not is_fact:
        return Levenshtein.distance(spelt, read) <= max(1, min(len(spelt), len(read)) // _LETTERS_PER_ERROR)
    if min(len(spelt), len(read)) < _MIN_MISREAD_WORD_LETTERS:
        return False
    for misread, printed in _LOOK_ALIKE:
        spelt, read = spelt.replace(misread, printed), read.replace(misread, printed)
    return spelt == read
