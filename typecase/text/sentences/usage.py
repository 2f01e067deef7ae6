"""How a book or a language uses its words: with a full stop or without, in capitals or not."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from typecase.text.normalise import single_spaced
from typecase.text.tokens import code_points, count_tokens

OPENERS = "\"'“‘„‚«‹»›([{¿¡—–-_*^■•「『（"
_TRAILERS = "\"'”’“«»)]},;:.!?—"
_STRETCH_CHARACTERS = 1000
# A text does not capitalise its sentences if so many of them, and such a share, open in lower case.
_MIN_LOWER_CASE_OPENINGS, _MIN_LOWER_CASE_OPENING_SHARE = 10, 0.4
# A stop after a short word is never taken as a sure end of a sentence, and one after a long word always is.
_SHORT_WORD_LETTERS, _MAX_ABBREVIATION_LETTERS = 3, 6


@dataclass(frozen=True)
class Usage:
    """Counts of how a text uses its words around full stops."""

    tokens: dict[str, int]
    """How often each space-separated token occurs, as written and with its punctuation."""
    followers: dict[str, list[str]]
    """For each word seen with a full stop, the tokens that came next, less any stop of their own."""
    openings: Counter[str]
    """How often each word follows what is plainly the end of a sentence."""

    def bare(self, word: str) -> int:
        """Return how often the word occurs without a full stop."""
        return self.tokens.get(word, 0) + self.tokens.get(word + ",", 0)

    def dotted(self, word: str) -> int:
        """Return how often the word occurs with a full stop."""
        return len(self.followers.get(word, ())) + self.tokens.get(word + ".,", 0)

    def opens_sentences(self, word: str) -> bool:
        """Tell whether a word's capital is better explained by a new sentence than by its being a name."""
        if not word[:1].isupper():
            return False
        opening, lower = self.openings.get(word, 0), self.bare(word.lower())
        unexplained = self.bare(word) - opening
        return lower > unexplained or (opening >= 2 and opening > unexplained)

    @cached_property
    def capitalises(self) -> bool:
        """Tell whether sentences open with a capital. In charters and modernist verse they may not."""
        small = sum(count for word, count in self.openings.items() if word[:1].islower())
        return small < _MIN_LOWER_CASE_OPENINGS or small < _MIN_LOWER_CASE_OPENING_SHARE * self.openings.total()


def usage_of(text: str) -> Usage:
    """Count how a text uses its words."""
    text = single_spaced(text)
    spellings, uses = count_tokens(code_points(text))
    tokens = dict(zip(spellings.split(), uses, strict=True))
    followers = defaultdict(list)
    for before, after in pairwise(text.split(". ")):
        followers[before.rpartition(" ")[2].lstrip(OPENERS)].append(after.partition(" ")[0] or ".")
    openings: Counter[str] = Counter()
    for word, following in followers.items():
        if len(word) > _SHORT_WORD_LETTERS and word.isalpha():
            if word in tokens or len(word) > _MAX_ABBREVIATION_LETTERS:
                openings.update(map(word_in, following))
            elif word.islower():  # It may be an abbreviation, unless a capital follows.
                openings.update(word_in(token) for token in following if not token.islower())
    return Usage(tokens, dict(followers), openings)


def word_in(token: str) -> str:
    """Return the token without the punctuation around it."""
    return token.lstrip(OPENERS).rstrip(_TRAILERS)


def sample(texts: Sequence[str], size: int) -> str:
    """Return at most `size` characters, in stretches spread evenly over the texts."""
    whole = "\n\n".join(texts)
    if len(whole) <= size:
        return whole
    count = size // _STRETCH_CHARACTERS
    starts = (index * len(whole) // count for index in range(count))
    # The words at a stretch's two ends are probably cut.
    return "\n\n".join(
        whole[start : start + _STRETCH_CHARACTERS].partition(" ")[2].rpartition(" ")[0] for start in starts
    )
