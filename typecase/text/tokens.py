"""Texts as arrays of code points, and their tokens counted without making a string of each."""

from functools import cache
from typing import NamedTuple

import numpy as np
import regex  # type: ignore[import-untyped]
from numba import njit
from numpy.typing import NDArray

from typecase.text.numbering import Keys, Mask, Numbers, numbered

Codes = NDArray[np.uint32]
Spans = NDArray[np.int32]
"""A start and an end in each row."""

SPACE = ord(" ")
WHITE_SPACE = r"[\s\x1c-\x1f]"
"""The class of characters that `str.split` takes for white space."""
# Unicode has no letter beyond its first four planes, so a table's last entry stands for all the rest.
_TABLED_CODE_POINTS = 0x40000
_SHARP_S, _S = ord("ß"), ord("s")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class WordList(NamedTuple):
    """Words as stretches of one array of code points."""

    codes: Codes
    starts: Keys
    stops: Keys

    @property
    def sizes(self) -> Keys:
        return self.stops - self.starts

    def chosen(self, which: Keys | Mask) -> "WordList":
        return WordList(self.codes, self.starts[which], self.stops[which])


def code_points(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def text_of(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


@cache
def character_table(characters: str) -> NDArray[np.bool_]:
    """Return whether each code point is in a class of `regex`, such as `[a-z]`."""
    table = np.zeros(_TABLED_CODE_POINTS, np.bool_)
    for run in regex.finditer(f"{characters}+", text_of(np.arange(_TABLED_CODE_POINTS, dtype=np.uint32))):
        table[run.start() : run.end()] = True
    return table


def count_tokens(codes: Codes) -> tuple[str, list[int]]:
    """Return the distinct runs between white space, each followed by a space, and how often each occurs."""
    return count_spans(codes, _spans_between(codes, character_table(WHITE_SPACE)))


def count_spans(codes: Codes, spans: Spans) -> tuple[str, list[int]]:
    """Return the distinct texts of the spans, each followed by a space, and how often each occurs."""
    numbers = numbered(keys_of(WordList(codes, spans[:, 0].astype(np.int64), spans[:, 1].astype(np.int64))))[1]
    return text_of(_spelt_once(codes, spans, numbers)), np.bincount(numbers).tolist()


@njit(cache=True, nogil=True)
def _spans_between(codes: Codes, parts: NDArray[np.bool_]) -> Spans:
    edges, count, was_part = np.empty(len(codes) + 2, np.int32), 0, True
    for at in range(len(codes)):
        is_part = parts[min(codes[at], len(parts) - 1)]
        # Written each time and kept only at an edge, as a branch here would be mispredicted at every word.
        edges[count] = at
        count += is_part != was_part
        was_part = is_part
    edges[count] = len(codes)
    return edges[: (count + 1) // 2 * 2].reshape(-1, 2)


@njit(cache=True, nogil=True, inline="always")
def mixed(key: np.uint64, code: int) -> np.uint64:
    """Return the key of some letters followed by one more."""
    return (key ^ key >> np.uint64(29) ^ np.uint64(code)) * _MIXER


@njit(cache=True, nogil=True)
def keys_of(words: WordList, sharp_s_as_ss: bool = False) -> Keys:
    """Return a hash of each word. Lists of word frequencies have "ss" for "ß"."""
    keys = np.empty(len(words.starts), np.int64)
    for word in range(len(keys)):
        key = _MIXER
        # An unsigned index spares Numba its check for one that counts from the end.
        for at in range(np.uint64(words.starts[word]), np.uint64(words.stops[word])):
            if sharp_s_as_ss and words.codes[at] == _SHARP_S:
                key = mixed(mixed(key, _S), _S)
            else:
                key = mixed(key, words.codes[at])
        keys[word] = key
    return keys


@njit(cache=True, nogil=True)
def _spelt_once(codes: Codes, spans: Spans, numbers: Numbers) -> Codes:
    """Return the first occurrence of each distinct span, each followed by a space."""
    spelt, written, seen = np.empty(len(codes) + 1, np.uint32), 0, 0
    for span in range(len(spans)):
        if numbers[span] == seen:
            for at in range(spans[span, 0], spans[span, 1]):
                spelt[written] = codes[at]
                written += 1
            spelt[written] = SPACE
            written, seen = written + 1, seen + 1
    return spelt[:written]
