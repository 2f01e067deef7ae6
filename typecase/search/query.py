"""Parses what the user typed into words and phrases, and finds where they stand in a text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, combinations, islice, pairwise, product

from typecase.errors import BadSetting
from typecase.search.index import SHORTEST_PREFIX
from typecase.search.misreadings import misreadings_of
from typecase.search.words import HYPHENS, LONGEST_WORD, joined_words, words_in

MOST_WORDS = 32
_MOST_LONG_S, _MOST_HYPHENS = 4, 4
_QUOTES = '"“”„«»'
_TERM = re.compile(rf"(?:(?<!\S)-)?[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?|[^\s{_QUOTES}]+")
_AS_A_WORD = "To find the word itself, write it in small letters."
_MISPLACED_OR = f"OR needs a word or a phrase on each side, as in: ferry OR bridge. {_AS_A_WORD}"
_OTHER_OPERATORS = {
    **dict.fromkeys(("AND", "&&"), "A hit holds every word anyway, so write: ferry bridge."),
    "NOT": "Put a minus before what a hit must not hold, as in: ferry -bridge.",
    "NEAR": "The words of a hit are always in one block or crop, so write: ferry bridge.",
    **dict.fromkeys(("|", "||"), "For either word, write: ferry OR bridge."),
}
_OPERATORS_IN_TERMS = {
    re.compile(r"^(?:NEAR|W|ADJ)/?\d+$"): _OTHER_OPERATORS["NEAR"],
    re.compile(r"\w\|+\w"): _OTHER_OPERATORS["|"],
    re.compile(r"^[!\u2013\u2212][^\W\d]"): _OTHER_OPERATORS["NOT"],
    re.compile(r"\w\^[\d.]+$"): "Words cannot be weighted, so leave out the ^ and its number.",
    re.compile(r"(?i)^-?(?:title|author|year|date|language|text):\w"): "Only the text is searched. Use the filters.",
}
"""Other engines' operators, which would otherwise be dropped as punctuation. In quotes, they are only text."""
_BROKEN_AT_LINE_END = re.compile(rf"(?<=\w[{HYPHENS}])\s+(?=\w)(?!OR\b)")
_TILDE_AHEAD = re.compile(r"[^\s~*]*~")
_MISPLACED_TILDE = re.compile(r"(?<![\w\u0300-\u036f])~|~[\w*]")
_WILDCARD = re.compile(r"[*?](?<=\w.)\w|\*\w")


@dataclass(frozen=True)
class Word:
    """One word of a query, with each spelling that counts as a match."""

    spellings: frozenset[str]
    is_prefix: bool = False

    def matches(self, word: str) -> bool:
        return any(map(word.startswith, self.spellings)) if self.is_prefix else word in self.spellings


Span = tuple[int, int]
Phrase = tuple[Word, ...]


@dataclass(frozen=True)
class Clause:
    """Phrases of which a hit must hold at least one, or none if they are excluded. A lone word is a phrase of one."""

    phrases: tuple[Phrase, ...]
    is_excluded: bool = False


Query = tuple[Clause, ...]
"""The clauses that a hit must all satisfy."""


def parse_query(typed: str, *, f_for_s: bool = False) -> Query:
    """Return the query's clauses. With `f_for_s`, an s that could be a long one also matches the f that OCR reads."""
    if len(list(islice(words_in(typed.replace(" OR ", " ")), MOST_WORDS + 1))) > MOST_WORDS:
        raise BadSetting(f"A search may have {MOST_WORDS} words. Leave some out.")
    terms, clauses, follows_or = _TERM.findall(_BROKEN_AT_LINE_END.sub("", typed)), list[Clause](), False
    for term in terms:
        _check(term, has_or="OR" in terms)
        if term == "OR":
            if follows_or or not clauses:
                raise BadSetting(_MISPLACED_OR)
            follows_or = True
        elif phrases := _phrases(term, f_for_s):
            clause = Clause(phrases, term.startswith("-") and not term.startswith("--"))
            clauses.append(_either(clauses.pop(), clause) if follows_or else clause)
            follows_or = False
    if follows_or:
        raise BadSetting(_MISPLACED_OR)
    if not clauses:
        raise BadSetting("There is no word to search for. Punctuation alone is not indexed.")
    if all(clause.is_excluded for clause in clauses):
        raise BadSetting("A minus only leaves hits out. Add a word to find, as in: ferry -bridge.")
    return tuple(dict.fromkeys(clauses))


def spans_of_hit(text: str, query: Query) -> list[list[Span]]:
    """Return the occurrences of each clause that is not excluded, or nothing if the text is not a hit."""
    found = _spans_by_clause(text, query)
    is_hit = all(bool(spans) != clause.is_excluded for clause, spans in zip(query, found, strict=True))
    return [spans for spans in found if spans and is_hit]


def spans_in(text: str, query: Query) -> list[Span]:
    """Return the start and stop of every occurrence of any phrase that is not excluded, in order."""
    return sorted({*chain(*_spans_by_clause(text, tuple(clause for clause in query if not clause.is_excluded)))})


def spans_by_line(lines: Sequence[str], query: Query) -> list[list[Span]]:
    """Return each printed line's share of the occurrences, which may run over a line's end."""
    spans = spans_in("\n".join(re.sub("\u00ad$", "-", line) for line in lines), query)
    edges = pairwise(accumulate((len(line) + 1 for line in lines), initial=0))
    return [
        [
            (max(start, first) - first, min(stop, end - 1) - first)
            for start, stop in spans
            if start < end and stop > first
        ]
        for first, end in edges
    ]


def _spans_by_clause(text: str, query: Query) -> list[list[Span]]:
    words = list(words_in(text)) if query else []
    joined = joined_words(text, words)

    def spans(phrase: Phrase) -> Iterator[Span]:
        for first in range(len(words)):
            at = first
            for word in phrase:
                if at < len(words) and word.matches(words[at][0]):
                    at += 1
                elif at in joined and word.matches(joined[at]):
                    at += 2
                else:
                    break
            else:
                yield words[first][1], words[at - 1][2]

    return [sorted({span for phrase in clause.phrases for span in spans(phrase)}) for clause in query]


def _check(term: str, *, has_or: bool) -> None:
    """Refuse what other search engines would read as an operator, rather than search for something else."""
    if advice := _OTHER_OPERATORS.get(term):
        raise BadSetting(f"{term} is not understood. {advice}" + f" {_AS_A_WORD}" * term.isalpha())
    for operator, advice in _OPERATORS_IN_TERMS.items():
        if operator.search(term) and term.lstrip("-")[:1] not in _QUOTES:
            raise BadSetting(f"{term} is not understood. {advice}")
    if _WILDCARD.search(term):
        raise BadSetting(f"{term} is not understood. The only wildcard is a * at the end of a word, as in: ferr*")
    if _MISPLACED_TILDE.search(term):
        raise BadSetting(f'{term} is not understood. A ~ goes at the end of a whole word, as in: "Ward~ Beecher~"')
    if term.lstrip("-").startswith("(") and (has_or or term.startswith("-")):
        raise BadSetting("Brackets are not understood. OR joins its two neighbours, as in: flood ferry OR bridge -toll")


def _either(one: Clause, other: Clause) -> Clause:
    if one.is_excluded or other.is_excluded:
        raise BadSetting("OR cannot join a word that has a minus. To leave out both, write: ferry -bridge -toll")
    return Clause(one.phrases + other.phrases)


def _phrases(term: str, f_for_s: bool) -> tuple[Phrase, ...]:
    """Return a word or a quoted phrase as it was typed, and with its hyphenated words joined in every way."""
    words = [each for each in words_in(term) if each[0]]
    hyphens, phrases = list(joined_words(term, words))[:_MOST_HYPHENS], []
    for closed in chain(*(combinations(hyphens, count) for count in range(len(hyphens) + 1))):
        phrase, letters = [], ""
        for number, (word, _, stop) in enumerate(words):
            letters += word
            if number not in closed:
                # The tilde of `Beecher's~` is meant for the name too.
                mark = "~" if _TILDE_AHEAD.match(term, stop) else term[stop : stop + 1]
                phrase.append(_word(letters[:LONGEST_WORD], mark, f_for_s))
                letters = ""
        phrases.append(tuple(phrase))
    return tuple(filter(None, phrases))


def _word(letters: str, mark: str, f_for_s: bool) -> Word:
    """Return a word of the query, given the character that was typed after it."""
    is_prefix = mark == "*"
    if is_prefix and len(letters) < SHORTEST_PREFIX:
        raise BadSetting(f"{letters}* would match too many words. Put at least {SHORTEST_PREFIX} letters before a *.")
    spellings = frozenset(_with_f_for_s(letters, is_prefix) if f_for_s else (letters,))
    return Word(spellings | misreadings_of(letters) if mark == "~" else spellings, is_prefix)


def _with_f_for_s(word: str, is_prefix: bool) -> tuple[str, ...]:
    """Return the word's spellings with f for each s that may be a long one. No word ends in a long s."""
    long = [place for place, letter in enumerate(word if is_prefix else word[:-1]) if letter == "s"][:_MOST_LONG_S]
    return tuple(map("".join, product(*("sf" if place in long else letter for place, letter in enumerate(word)))))
