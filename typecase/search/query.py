"""Parses what the user typed into words and phrases, and finds where they stand in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product

from typecase.errors import BadSetting
from typecase.search.words import words_in

MOST_WORDS = 32
_SHORTEST_PREFIX, _MOST_LONG_S = 3, 4
_QUOTES = '"“”„«»'
_TERM = re.compile(rf"[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?|[^\s{_QUOTES}]+")


@dataclass(frozen=True)
class Word:
    """One word of a query, with each spelling that counts as a match."""

    spellings: tuple[str, ...]
    is_prefix: bool = False

    def matches(self, word: str) -> bool:
        return word.startswith(self.spellings) if self.is_prefix else word in self.spellings


Span = tuple[int, int]
Phrase = tuple[Word, ...]
Query = tuple[Phrase, ...]
"""The phrases that a hit must all hold. A lone word is a phrase of one."""


def parse_query(typed: str, *, f_for_s: bool = False) -> Query:
    """Return the query's phrases. With `f_for_s`, an s that could be a long one also matches the f that OCR reads."""
    phrases = (tuple(_words(term, f_for_s)) for term in _TERM.findall(typed))
    if not (query := tuple(dict.fromkeys(filter(None, phrases)))):
        raise BadSetting("There is no word to search for. Punctuation alone is not indexed.")
    if sum(map(len, query)) > MOST_WORDS:
        raise BadSetting(f"A search may have {MOST_WORDS} words. Leave some out.")
    return query


def spans_by_phrase(text: str, query: Query) -> list[list[Span]]:
    """Return, for each phrase of the query, the start and stop of its occurrences in the text."""
    words = list(words_in(text)) if query else []
    return [
        [
            (words[first][1], words[first + len(phrase) - 1][2])
            for first in range(len(words) - len(phrase) + 1)
            if phrase[0].matches(words[first][0])
            and all(word.matches(words[first + step][0]) for step, word in enumerate(phrase))
        ]
        for phrase in query
    ]


def spans_in(text: str, query: Query) -> list[Span]:
    """Return the start and stop of every occurrence of any of the phrases, in order."""
    return sorted(chain(*spans_by_phrase(text, query)))


def _words(term: str, f_for_s: bool) -> Iterator[Word]:
    for word, _, stop in words_in(term):
        is_prefix = term[stop : stop + 1] == "*"
        if is_prefix and len(word) < _SHORTEST_PREFIX:
            raise BadSetting(f"{word}* would match too many words. Put at least {_SHORTEST_PREFIX} letters before a *.")
        if word:
            yield Word(_with_f_for_s(word, is_prefix) if f_for_s else (word,), is_prefix)


def _with_f_for_s(word: str, is_prefix: bool) -> tuple[str, ...]:
    """Return the word's spellings with f for each s that may be a long one. No word ends in a long s."""
    long = [place for place, letter in enumerate(word if is_prefix else word[:-1]) if letter == "s"][:_MOST_LONG_S]
    return tuple(map("".join, product(*("sf" if place in long else letter for place, letter in enumerate(word)))))
