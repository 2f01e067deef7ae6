"""How likely a string is as a word: by its language's list, as a compound, by its letters, and in its issue."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from typecase.text.mending.letter_model import likelihoods
from typecase.text.mending.letters import Reals, word_list
from typecase.text.mending.lexicon import Lexicon
from typecase.text.word_lists import word_shares

COMMON, _PROPOSED, _PART, _TRUSTED = 1e-5, 1.5e-7, 3e-7, 1e-7
"""Shares of running text. The list comes from the web, so its rarest words are often misprints."""
_OLD_SPELLING_FACTOR, _COMPOUND_FACTOR, _NEW_WORD_FACTOR = 0.3, 0.1, 0.02
_ISSUE_WEIGHT, _LEAST_ISSUE_WORDS = 0.1, 3000
_MIN_PART_LETTERS = 3
_MAX_NEIGHBOURS = 10
_COST_OF_EDIT = 4
_MAX_LETTERS_FOR_EDITS = (3, 7)
"""The longest words whose neighbours are sought only one edit away, and two."""
_WORDS_AT_ONCE = 200
_OLD_SPELLINGS = {
    "de": "th>t ir(?=en$|t|ung)>ier ey>ei dt>t c(?=[aoulrt])>k c(?=[eiä])>z "
    "niss$>nis ^ue>ü ^ae>ä ^oe>ö hülf>hilf üreau>üro",
    "en": "ick(?=s?$)>ic our>or ^shew>show xion>ction ^in(?=[cqt])>en (?<=.)eth$>es (?<=...)in$>ing",
}
"""What to rewrite to find an old or a spoken form's word in today's list. The text itself is never rewritten so."""
LIST_CODES = {"deu": "de", "eng": "en"}
"""The code in `wordfreq` of each language whose old spellings are known."""


class WordModel:
    """The chances of case-folded words. `uses` counts the words that the OCR was sure of in the issue."""

    def __init__(self, code: str, lexicon: Lexicon, uses: Mapping[str, int]) -> None:
        self.uses, self.code, self._letters = uses, code, lexicon.listed.letters
        self._shares, self._size = word_shares(code), max(sum(uses.values()), _LEAST_ISSUE_WORDS)
        pairs = (pair.rsplit(">", 1) for pair in _OLD_SPELLINGS[code].split())
        self._old = [(re.compile(old), new) for old, new in pairs]
        self._any_old = re.compile("|".join(old.pattern for old, _ in self._old))
        self.share, self.as_compound = cache(self._share), cache(self._as_compound)

    def chances(self, words: Sequence[str], own_uses: Sequence[int] | int = 0) -> Reals:
        """Return the logarithm of each word's chance. `own_uses` are left out, so that no word vouches for itself."""
        listed = np.array([self.share(word) + self.as_compound(word) for word in words])
        uses = np.maximum(np.array([self.uses.get(word, 0) for word in words]) - own_uses, 0)
        spelt = likelihoods(word_list(list(words)), self._letters, np.zeros(len(words), bool))
        return np.asarray(np.log(listed + _ISSUE_WEIGHT * uses / self._size + _NEW_WORD_FACTOR * spelt + 1e-40))

    def neighbours(self, words: Sequence[str]) -> dict[str, list[str]]:
        """Return for each word the likeliest words of the list and the issue that are a few edits from it."""
        found: dict[str, list[str]] = {}
        groups: dict[tuple[int, bool], list[str]] = {}
        for word in words:
            groups.setdefault((len(word), self.share(word) > _PROPOSED), []).append(word)
        for (size, is_listed), own in groups.items():
            reach = 1 + sum(size > limit for limit in _MAX_LETTERS_FOR_EDITS)
            sizes = range(max(size - reach, 2), size + reach + 1)
            # Only a common word can oust a listed one.
            by_size = _listed_by_size(self.code, COMMON if is_listed else _PROPOSED)
            known = [word for each in sizes for word in by_size.get(each, ())]
            known += [word for word in self.uses if len(word) in sizes and self._shares.get(word, 0) <= _PROPOSED]
            for start in range(0, len(own), _WORDS_AT_ONCE):
                some = own[start : start + _WORDS_AT_ONCE]
                table = process.cdist(some, known, scorer=Levenshtein.distance, score_cutoff=reach, dtype=np.uint8)
                for word, distances in zip(some, table, strict=True):
                    near = np.flatnonzero((distances <= reach) & (distances > 0))
                    shares = np.array([self._shares.get(known[each], _PROPOSED) for each in near])
                    ranks = np.argsort(_COST_OF_EDIT * distances[near] - np.log(shares), kind="stable")
                    found[word] = [known[each] for each in near[ranks[:_MAX_NEIGHBOURS]]]
        return found

    def _share(self, word: str) -> float:
        """Return the word's share of running text, as it stands or in today's spelling."""
        share, modern = self._shares.get(word, 0), word
        if self._any_old.search(word):
            for old, new in self._old:
                modern = old.sub(new, modern)
                share = max(share, _OLD_SPELLING_FACTOR * self._shares.get(modern, 0))
        return share * min(share / _TRUSTED, 1)

    def _as_compound(self, word: str) -> float:
        """Return the chance of the word as listed words that are run together, perhaps with a linking s."""
        best = 0.0
        for cut in range(_MIN_PART_LETTERS, len(word) - _MIN_PART_LETTERS):
            if (first := self.share(word[:cut])) > (_PART if cut > _MIN_PART_LETTERS else COMMON):
                rests = (word[cut:], word[cut + 1 :]) if word[cut] == "s" else (word[cut:],)
                second = max(self.share(rest) + self.as_compound(rest) for rest in rests)
                # The commonest words are particles, which make no more compounds than common nouns do.
                best = max(best, _COMPOUND_FACTOR * (min(first, 10 * COMMON) * min(second, 10 * COMMON)) ** 0.8)
        return best


@cache
def _listed_by_size(code: str, least_share: float) -> dict[int, list[str]]:
    by_size: dict[int, list[str]] = {}
    for word, share in word_shares(code).items():
        if share > least_share and word.isalpha():
            by_size.setdefault(len(word), []).append(word)
    return by_size
