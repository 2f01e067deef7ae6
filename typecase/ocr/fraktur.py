"""Mends the misreadings that Tesseract makes of German Fraktur again and again.

Its model has no letters for the ch, ck and tz ligatures, and takes the round s for a figure. A word is changed only
by such known confusions, and only where that makes it far more like the words of Tesseract's German word list.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import log
from pathlib import Path

from typecase.ocr import tessdata
from typecase.ocr.word_list import listed_words

_WORD = re.compile(r"\w+")
_WORD_OR_HALVES = re.compile(r"\w+(?:[-=⸗]\n\w+)?")
"""The halves of a broken word are matched together, and so are left alone."""
_ROUND_S = re.compile(r"(?:(?<=[^\W\d_][a-zäöüſ])(?<!^[NF]r)|(?<=^[eE]))s?(?:[358]|[2358][38])s?(?!\d)")
_CAPITAL_I = re.compile(r"^J(?:i(?=n[a-zäöüſ]{4})|(?=[cdhlmnrstſ][a-zäöüſ]|[mn]$))")
# What was read, and what was printed. The cost of a change is how much likelier, as a logarithm, it must make a word.
_CONFUSIONS = {
    4: "f>ſ h>ch ß>tz z>tz sö>s ſh>ſch c>ch c>ck H>ch",
    7: "k>ck ſ>f v>d c>e B>V N>R R>N V>B R>K f>k x>r ß>ch h>tz ek>ck qh>ch ſſ>ſ j>ſ j>f",
    10: "ö>s n>u u>n i>t l>t t>k k>t b>d d>b h>b b>h v>o y>h y>p a>g q>g d>ch d>s t>tz "
    "G>S S>G A>U U>A E>C D>O t>i l>i l>k i>f ſ>k d>ck ä>ck k>tz",
}
_CHANGES = [
    (read, printed, cost) for cost, pairs in _CONFUSIONS.items() for read, printed in re.findall(r"(\w+)>(\w+)", pairs)
]
_DROPPED_LIGATURE_COST = 9
_LISTED_WORD_BONUS = 5
_MISPLACED_LONG_S_COST = 8
_MISPLACED_LONG_S = re.compile("ſ(?![aeiouyäöüéctpſkzf])")
"""A long s ends no word or syllable."""
_MAY_BE_OLD = re.compile("th|hülf|ir|niß|^[aou]e")
_NGRAM_LETTERS = 5
_MAX_WORD_LETTERS = 40
_SHORT_WORD_LETTERS = 3
"""A word of up to this many letters is changed only by the cheaper confusions."""
_MIN_RIVAL_USES = 3
"""How often the page must have another form of a listed word for that form to replace it."""


@dataclass(frozen=True, eq=False)
class Spelling:
    """A model of German spelling: Tesseract's word list, and the letter n-grams in it."""

    words: frozenset[str]
    last_letter: Callable[[str], float]
    """The logarithm of the chance of a run's last letter, after the others."""

    def lists(self, word: str) -> bool:
        """Tell whether the list has the word, as it stands or in today's spelling."""
        return word in self.words or _modern(word) in self.words

    def likelihood(self, word: str) -> float:
        """Return the word's log-likelihood under the n-grams, with a bonus if it is listed."""
        padded = f" {word} "
        runs = [padded[:end] for end in range(2, min(_NGRAM_LETTERS, len(padded) + 1))]
        runs += [padded[start : start + _NGRAM_LETTERS] for start in range(len(padded) - _NGRAM_LETTERS + 1)]
        return sum(map(self.last_letter, runs)) + _LISTED_WORD_BONUS * self.lists(word)


@lru_cache(maxsize=1)
def _spelling(data: Path) -> Spelling:
    words = frozenset(word.lower() for word in listed_words(data) if word.isalpha())
    text = " " + " ".join(words) + " "
    longest = Counter(text[i : i + _NGRAM_LETTERS] for i in range(len(text)))
    runs: Counter[str] = Counter()
    for run, count in longest.items():
        for length in range(1, len(run) + 1):
            runs[run[:length]] += count

    @lru_cache(maxsize=100_000)
    def last_letter(run: str) -> float:
        chance = 1 / 40
        for start in range(len(run) - 2, -1, -1):
            chance = (runs.get(run[start:], 0) + 5 * chance) / (runs.get(run[start:-1], 0) + 5)
        return log(chance)

    return Spelling(words, last_letter)


def mended(texts: Sequence[str], setting: str) -> list[str]:
    """Return the blocks of one page with their misreadings mended. `setting` is `ocr.tessdata`."""
    if not texts:
        return []
    spelling = _spelling(tessdata.data_folder(setting) / f"{tessdata.roman_data('deu', setting)}.traineddata")
    texts = [_WORD.sub(_with_letters_restored, text) for text in texts]
    counts = Counter(_plain(word) for text in texts for word in _WORD.findall(text))

    @cache
    def best(word: str) -> str:
        """Return the likeliest form of a word, which is most often the word itself."""
        if not (1 < len(word) <= _MAX_WORD_LETTERS and word.isalpha() and spelling.words) or word.isupper():
            return word
        if spelling.lists(plain := _plain(word)):
            # The list comes from the web, and holds "fie" and "ver". The page shows which form is its own.
            rivals = (word.replace(read, printed, 1) for read, printed in (("f", "ſ"), ("v", "d")) if word[0] == read)
            least_uses = max(_MIN_RIVAL_USES, counts[plain] / 2)
            return next((rival for rival in rivals if counts[_plain(rival)] >= least_uses), word)
        candidates = (
            (form, cost)
            for form, cost in _candidates(word)
            if len(word) > _SHORT_WORD_LETTERS or cost <= _DROPPED_LIGATURE_COST
        )
        gain, rival = max(((score(form) - cost - score(word), form) for form, cost in candidates), default=(0, word))
        return best(rival) if gain > 0 else word

    @cache
    def score(word: str) -> float:
        plain = _plain(word)
        usual = max(map(spelling.likelihood, {plain, plain.replace("ß", "ss"), _modern(plain)}))
        return usual - _MISPLACED_LONG_S_COST * len(_MISPLACED_LONG_S.findall(word))

    return [_WORD_OR_HALVES.sub(lambda found: best(found[0]), text) for text in texts]


def _with_letters_restored(found: re.Match[str]) -> str:
    """Return the word with s for a figure, and I for a J before a consonant, as no German word has either.

    The capitals I and J are one letter in Fraktur.
    """
    return _CAPITAL_I.sub("I", _ROUND_S.sub("s", found[0]))


def _candidates(word: str) -> Iterator[tuple[str, float]]:
    """Yield each form that one known confusion or dropped ligature would explain, with its cost."""
    for read, printed, cost in _CHANGES:
        at = word.find(read)
        while at >= 0:
            if at or read != "H":
                yield word[:at] + printed + word[at + len(read) :], cost
            at = word.find(read, at + 1)
    for at, letter in enumerate(word, 1):
        if letter in "aeiouäöüſrl":
            yield from ((word[:at] + ligature + word[at:], _DROPPED_LIGATURE_COST) for ligature in ("ch", "ck"))


def _plain(word: str) -> str:
    return word.replace("ſ", "s").lower()


def _modern(plain: str) -> str:
    """Return the word in today's spelling, which the list has, so that the old is not taken for a misreading."""
    if not _MAY_BE_OLD.search(plain):
        return plain
    plain = re.sub(r"ir(?=(?:en|t|te|te[mnrs]|ung|ungen)$)", "ier", plain.replace("th", "t").replace("hülf", "hilf"))
    return re.sub("^ue", "ü", re.sub("^ae", "ä", re.sub("^oe", "ö", re.sub("niß(?![eo])", "nis", plain))))
