"""The spellings that OCR may have given a word, for a search that tolerates misreadings."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice
from string import ascii_lowercase

import regex  # type: ignore[import-untyped]

from typecase.search.words import LONGEST_WORD, folded
from typecase.text.mending.look_alikes import OFTEN, SOMETIMES, readings_in

_LETTERS_FOR_ANY_EDIT, _LETTERS_FOR_TWO_EDITS = 8, 7
"""A shorter word has too many neighbours that are other words or their misreadings."""
_LISTS = {
    "Latin": (("en", 80_000), ("fr", 20_000), ("de", 20_000)),
    "Cyrillic": (("ru", 50_000),),
    "Greek": (("el", 30_000),),
}
"""The lists in `wordfreq` for each script, and how many of their commonest words are never taken for misreadings."""

Confusions = list[tuple[str, str]]


@lru_cache(64)
def misreadings_of(word: str) -> frozenset[str]:
    """Return a folded word with its likely misreadings, but for those that are common words themselves."""
    often, every = _confusions(OFTEN), _confusions(OFTEN + SOMETIMES)
    found = set(_misread([word], every))
    if len(word) >= _LETTERS_FOR_TWO_EDITS:
        found |= set(_misread(found, often))
    if len(word) >= _LETTERS_FOR_ANY_EDIT:
        found |= set(_any_edit(word))
    for script, lists in _LISTS.items():
        if regex.match(rf"\p{{{script}}}", word):
            found -= _common_words(lists)
    return frozenset(each[:LONGEST_WORD] for each in (word, *found))


def _misread(words: Iterable[str], confusions: Confusions) -> Iterator[str]:
    for word in words:
        for printed, read in confusions:
            at = -1
            while (at := word.find(printed, at + 1)) >= 0:
                yield word[:at] + read + word[at + len(printed) :]


def _any_edit(word: str) -> Iterator[str]:
    """Yield the word with a letter lost, added or changed. Its end is left, as a change there is mostly grammar."""
    letters = ascii_lowercase if word.isascii() else set(word)
    for at in range(len(word) - 1):
        yield word[:at] + word[at + 1 :]
        for letter in letters:
            yield word[:at] + letter + word[at:]
            yield word[:at] + letter + word[at + 1 :]


@cache
def _confusions(table: str) -> Confusions:
    """Return a table's confusions as the index spells them. It has no word with a mark inside."""
    pairs = {(folded(printed), folded(read)) for printed, read in readings_in(table) if read.isalnum()}
    return sorted(pair for pair in pairs if pair[0] != pair[1])


@cache
def _common_words(lists: tuple[tuple[str, int], ...]) -> frozenset[str]:
    from wordfreq import iter_wordlist

    words = (word for code, count in lists for word in islice(iter_wordlist(code), count))
    return frozenset(word if word.isascii() else folded(word) for word in words)
