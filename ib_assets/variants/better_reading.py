"""Judges which of two scans has the better reading at a place where they differ."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import regex  # type: ignore[import-untyped]
from rapidfuzz.distance import Levenshtein

from typecase.text.vocabulary import matching_form

_WORD = r"[\p{L}\p{M}]+(?:['’-][\p{L}\p{M}]+)*"
_WELL_FORMED = regex.compile(rf"{_WORD}(?:[,;:.]? {_WORD})*")
_PART = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ODD_CAPITAL = regex.compile(r"\B\p{Ll}\p{Lu}(?<!M\p{Ll}{1,2}.)")

# A word that neither the scans agree on nor the list holds is taken to have this share of the language.
_UNKNOWN_SHARE = 1e-9
# A listed word vouches for itself from this share on. Below it the lists hold OCR's errors too.
_MIN_LISTED_SHARE = 3e-7
# Such a doubtful word gives way to a reading that is this many times as likely.
_MIN_ODDS = 500
# Two readings of the same type differ in no more than this share of their letters.
_MAX_EDITED_SHARE = 0.5
# A real word gives way only to one that differs by a letter, and stands this often beside the same neighbours.
_MIN_NEIGHBOURINGS = 3


class Judge:
    """Weighs readings by the words in which the two scans agree, and by the language's list of words."""

    def __init__(self, agreed: Sequence[str], listed: Mapping[str, float]) -> None:
        words = list(map(_plain, agreed))
        self._counts, self._pairs, self._total = Counter(words), Counter(pairwise(words)), len(words)
        self._listed = listed

    def prefers(self, reading: str, rival: str, before: str, after: str) -> bool:
        """Tell whether there is good evidence that `reading` was printed between two words, and `rival` was not."""
        words, rivals = _words(reading), _words(rival)
        if (
            not _WELL_FORMED.fullmatch(reading)
            or not all(map(self._is_word, words))
            or not _may_replace(reading, rival)
        ):
            return False
        if words == rivals:
            return bool(_ODD_CAPITAL.search(rival)) and not _ODD_CAPITAL.search(reading)
        # Many a rare word can be cut into common ones, so the scans must have those side by side elsewhere.
        if (
            len(words) > len(rivals)
            and _WELL_FORMED.fullmatch(rival)
            and not all(map(self._pairs.get, pairwise(words)))
        ):
            return False
        if not all(map(self._is_word, rivals)):
            # Two engines may agree on a misreading, which must not displace a word of the list.
            is_unlisting = all(map(self._share_listed, rivals)) and not all(map(self._share_listed, words))
            return not is_unlisting and self._likelihood(words) >= _MIN_ODDS * self._likelihood(rivals)
        own, theirs = (
            (self._pairs[_plain(before), each[0]], self._pairs[each[-1], _plain(after)]) for each in (words, rivals)
        )
        is_close = Levenshtein.distance("".join(words), "".join(rivals)) <= 1
        return is_close and not any(theirs) and all(own) and sum(own) >= _MIN_NEIGHBOURINGS

    def _is_word(self, word: str) -> bool:
        """Tell whether a word is attested, by itself or without a clitic such as 's or l'."""
        stem = max(word.split("'"), key=len)
        return word in self._counts or stem in self._counts or self._share_listed(word) >= _MIN_LISTED_SHARE

    def _share_listed(self, word: str) -> float:
        return min(self._listed.get(part.casefold(), 0) for part in word.split("-"))

    def _likelihood(self, words: Sequence[str]) -> float:
        return min(max(self._counts[word] / self._total, self._share_listed(word), _UNKNOWN_SHARE) for word in words)


def _may_replace(reading: str, rival: str) -> bool:
    """Tell whether two readings can be of the same letters, so that the likelier may stand for both."""
    parts, others = _PART.findall(_plain(reading)), _PART.findall(_plain(rival))
    # What one scan merely lacks, such as a note's number or an apostrophe, is no misreading in the other.
    if set(parts) < set(others) or (
        parts == others and _WELL_FORMED.fullmatch(rival) and _plain(reading) != _plain(rival)
    ):
        return False
    if any(part.isdigit() and len(part) > 1 for part in rival.split()):
        return False
    spelt, other = "".join(parts), "".join(others)
    is_near = Levenshtein.distance(spelt, other) <= _MAX_EDITED_SHARE * max(len(spelt), len(other))
    return is_near and any(map(str.isalpha, other))


def _words(reading: str) -> list[str]:
    return [_plain(word.rstrip(",;:.")) for word in reading.split()]


def _plain(word: str) -> str:
    return matching_form(word).replace("’", "'")
