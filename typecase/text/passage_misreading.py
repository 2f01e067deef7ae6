"""Estimates the share of misread words in each passage of a volume.

Debris and look-alikes of common words are misreadings in any book. A rare word is one only in a badly read book, and
elsewhere is a name, dialect or old spelling. So the plain faults measure how well the volume was read, and that decides
how much a rare word counts, and how many faults are taken to hide among the words that look right.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from typecase.text.passage_tokens import Tokens, tokens_of
from typecase.text.prose import prose_shares
from typecase.text.word_faults import Lexicon, Sign, TextCounts
from typecase.text.word_lists import list_code

# For each plain fault of a volume, this many of its misread words show each lesser sign.
_MISREAD_PER_FAULT = {
    Sign.NONE: 0.45,
    Sign.RARE_NAME: 0.1,
    Sign.RARE: 0.4,
    Sign.NEAR_NAME: 0.07,
    Sign.NEAR: 0.4,
    Sign.STRAY: 0.4,
    Sign.LOOK_ALIKE: 2.0,
}
_PLAIN_FAULTS = [Sign.LOOK_ALIKE, Sign.DEBRIS]
_RARE = [Sign.RARE, Sign.NEAR, Sign.STRAY]
# Proofread books show plain faults and near words in up to these shares of their words.
_CLEAN_FAULT_SHARE, _CLEAN_NEAR_SHARE = 0.0001, 0.001
_FAULTS_PER_NEAR_WORD = 0.3
# A passage with more faults than this is a plate or a table, which says little of how the rest was read.
_MAX_FAULT_SHARE = 0.05
# Rare words are debris where a passage has more than this share, beyond thrice the volume's.
_MAX_RARE_SHARE, _MAX_RARE_RATIO = 0.3, 3
_MAX_LANGUAGES = 3


@dataclass(frozen=True)
class Passages:
    """A volume's passages in order, with each one's ISO 639-3 language and its share of running prose."""

    texts: Sequence[str]
    languages: Sequence[str]
    prose: Sequence[float]
    tokens: Tokens

    @classmethod
    def of(cls, texts: Sequence[str], languages: Sequence[str]) -> "Passages":
        return cls(texts, languages, prose_shares(tokens := tokens_of(texts)), tokens)


def misread_shares(passages: Passages, language: str, sampled: Mapping[str, int]) -> list[float]:
    """Return the estimated share of each passage's words that are misread or debris.

    `language` is the volume's, and `sampled` has the counts of words in a sample of that language.
    """
    signs = _counted_signs(passages, language, sampled)
    prose = signs[np.flatnonzero(passages.prose)] if any(passages.prose) else signs
    weights, usual = _weights(prose), prose[:, _RARE].sum() / max(prose.sum(), 1)
    words, rare = signs.sum(axis=1), signs[:, _RARE]
    is_debris = rare.sum(axis=1) > (_MAX_RARE_SHARE + _MAX_RARE_RATIO * usual) * words
    # A quotation in another language is all rare words.
    is_debris &= np.array(passages.languages, np.str_) == language
    misread = signs @ weights + is_debris * (rare @ (1 - weights[_RARE]))
    shares: list[float] = (misread / words.clip(1)).clip(max=1).tolist()
    return shares


def _counted_signs(passages: Passages, language: str, sampled: Mapping[str, int]) -> NDArray[np.int64]:
    """Return a row for each passage, with the number of its words that show each sign in that sign's column."""
    tokens, counts = passages.tokens, TextCounts(passages.tokens)
    listed = {code for code, _ in Counter(passages.languages).most_common(_MAX_LANGUAGES) if list_code(code)}
    judged_as = np.array([code if code in listed else language for code in passages.languages], np.str_)
    signs = np.zeros((tokens.passage_count, max(Sign) + 1), np.int64)
    for code in np.unique(judged_as).tolist():
        chosen = (judged_as == code)[tokens.passage]
        found = Lexicon(counts, sampled, tuple(dict.fromkeys((language, code)))).signs(chosen)
        np.add.at(signs, (tokens.passage[chosen], found), 1)
    return signs


def _weights(signs: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return, for each sign, the chance that a word of this volume which shows it is misread."""
    total = signs.sum(axis=0)
    plain = np.minimum(signs[:, _PLAIN_FAULTS].sum(axis=1), _MAX_FAULT_SHARE * signs.sum(axis=1)).sum()
    near = max(0, total[Sign.NEAR] - _CLEAN_NEAR_SHARE * total.sum())
    faults = max(0, plain - _CLEAN_FAULT_SHARE * total.sum())
    # Old spelling has near words too, so they only add to plain faults.
    faults += min(faults, _FAULTS_PER_NEAR_WORD * near)
    weights = np.ones(len(total))
    for sign, rate in _MISREAD_PER_FAULT.items():
        weights[sign] = min(1, rate * faults / max(total[sign], 1))
    return weights
