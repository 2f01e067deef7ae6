"""Estimates the share of misread words in each passage of a volume.

Debris and look-alikes of common words are misreadings in any book. A rare word is one only in a badly read book, and
elsewhere is a name, dialect or old spelling. So the plain faults measure how well the volume was read, and that decides
how much a rare word counts, and how many faults are taken to hide among the words that look right.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from typecase.text.word_faults import Lexicon, Sign, tokens_of
from typecase.text.word_lists import word_list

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
_PLAIN_FAULTS = (Sign.LOOK_ALIKE, Sign.DEBRIS)
_RARE = (Sign.RARE, Sign.NEAR, Sign.STRAY)
# Proofread books show plain faults and near words in up to these shares of their words.
_CLEAN_FAULT_SHARE, _CLEAN_NEAR_SHARE = 0.0001, 0.001
_FAULTS_PER_NEAR_WORD = 0.3
# A passage with more faults than this is a plate or a table, which says little of how the rest was read.
_MAX_FAULT_SHARE = 0.05
# Rare words are debris where a passage has more than this share, beyond thrice the volume's.
_MAX_RARE_SHARE, _MAX_RARE_RATIO = 0.3, 3
_MAX_LANGUAGES = 3


@dataclass(frozen=True)
class Passage:
    """A passage's text, its ISO 639-3 language, and its share of running prose."""

    text: str
    language: str
    prose: float


def misread_shares(passages: Sequence[Passage], language: str, sampled: Mapping[str, int]) -> list[float]:
    """Return the estimated share of each passage's words that are misread or debris.

    `language` is the volume's, and `sampled` has the counts of words in a sample of that language.
    """
    tokens = [tokens_of(each.text) for each in passages]
    commonest = Counter(each.language for each in passages).most_common(_MAX_LANGUAGES)
    lexicons = {
        code: Lexicon(tokens, sampled, tuple(dict.fromkeys((language, code))))
        for code in {language, *(code for code, _ in commonest if word_list(code))}
    }
    signs = [
        Counter(lexicons.get(each.language, lexicons[language]).signs(own))
        for each, own in zip(passages, tokens, strict=True)
    ]
    prose = [own for own, each in zip(signs, passages, strict=True) if each.prose] or signs
    total = sum(prose, Counter[Sign]())
    weights, usual = _weights(prose, total), sum(total[sign] for sign in _RARE) / max(total.total(), 1)
    shares = []
    for each, own in zip(passages, signs, strict=True):
        misread = sum(weights[sign] * count for sign, count in own.items())
        rare = sum(own[sign] for sign in _RARE)
        # A quotation in another language is all rare words.
        if each.language == language and rare > (_MAX_RARE_SHARE + _MAX_RARE_RATIO * usual) * own.total():
            misread += sum((1 - weights[sign]) * own[sign] for sign in _RARE)
        shares.append(min(misread / own.total(), 1.0) if own else 0.0)
    return shares


def _weights(passages: Sequence[Counter[Sign]], total: Counter[Sign]) -> dict[Sign, float]:
    """Return, for each sign, the chance that a word of this volume which shows it is misread."""
    plain = sum(min(sum(own[sign] for sign in _PLAIN_FAULTS), _MAX_FAULT_SHARE * own.total()) for own in passages)
    near = max(0, total[Sign.NEAR] - _CLEAN_NEAR_SHARE * total.total())
    faults = max(0, plain - _CLEAN_FAULT_SHARE * total.total())
    # Old spelling has near words too, so they only add to plain faults.
    faults += min(faults, _FAULTS_PER_NEAR_WORD * near)
    weights = {sign: min(1, rate * faults / max(total[sign], 1)) for sign, rate in _MISREAD_PER_FAULT.items()}
    return weights | {Sign.DEBRIS: 1}
