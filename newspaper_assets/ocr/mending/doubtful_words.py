"""Mends the words that Tesseract was unsure of, where a rival is far likelier.

A page is too short to teach the books' mender much, but it has what a book's text lacks: Tesseract's confidence in each
word, and at times two readings of it. A logistic model weighs those with each rival's chance and its slips.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log, log1p

import numpy as np
import polars as pl

from newspaper_assets.ocr.mending.read_words import ReadWord
from newspaper_assets.ocr.mending.rivals import Rival, is_look_alike, look_alikes, rival_from, spelt
from newspaper_assets.ocr.mending.word_model import COMMON, WordModel
from typecase.text.mending.letters import Reals
from typecase.text.mending.mender import Mending

Cues = dict[str, float]

SURE_CONFIDENCE = 0.9
"""From Tesseract's confidence of this up, a word counts as one of the issue's own."""
MIN_CHANCE = 0.7
WEIGHTS = {
    "any_change": -1.59,
    "in_fraktur": -0.37,
    "gain": 0.27,
    "is_listed": -1.42,
    "commonness": -0.24,
    "rival_commonness": 0.42,
    "other_uses": -0.14,
    "sureness": -6.64,
    "capital": -0.55,
    "inner_capital": 1.29,
    "length": 0.38,
    "was_changed": -0.19,
    "from_first_reading": 0.44,
    "usual_slips": -1.61,
    "other_letters": -3.73,
    "lost_letters": -2.61,
    "added_letters": -4.11,
    "changes_inflection": -1.91,
}
"""What each cue adds to a rival's log-odds. `benchmarks.newspaper_mending` fits them."""

_MAX_QUESTIONED_SHARE = 3e-4
_MAX_QUESTIONED_CONFIDENCE = 0.96
_MIN_QUESTIONED_LETTERS = 3
_MAX_GAIN = 18
_MIN_LETTERS_IN_COMPOUND = 7
_RAREST_SHARE = 1e-8
_HIGH_CONFIDENCE = 0.8
_ENDINGS = "emnrs"
_MIN_JOINING_ODDS, _MIN_SHARE_OF_RARER_HALF = 200, 0.3
_MISREAD_HYPHENS = "sez"
_CHANCE_OF_REJOINING = 0.9


@dataclass(frozen=True)
class Choices:
    """Every rival of a page's doubtful words, with the number of the word that it would replace, and its cues."""

    words: Sequence[ReadWord]
    owners: Sequence[int]
    rivals: Sequence[Rival]
    cues: pl.DataFrame

    def chances(self) -> Reals:
        """Return each rival's chance, against the word as it stands and its other rivals."""
        odds = np.exp(self.cues.select(list(WEIGHTS)).to_numpy() @ np.array(list(WEIGHTS.values())))
        return np.asarray(odds / (1 + np.bincount(self.owners, odds)[self.owners]))


def doubtful_mendings(words: Sequence[ReadWord], model: WordModel) -> Iterator[Mending]:
    """Yield the mendings of a page's words, in their order."""
    if not (choices := choices_of(words, model)):
        return
    chances = choices.chances()
    has_long_s = any("ſ" in each.word for each in words)
    # The issue's own spelling of a word says whether it takes a capital, and which s it has.
    forms = Counter(each.word for each in words if each.confidence >= SURE_CONFIDENCE and not each.word.isupper())
    usual = {form.casefold(): form for form, _ in reversed(forms.most_common())}
    for number in np.flatnonzero(chances >= MIN_CHANCE).tolist():
        word, rival = choices.words[choices.owners[number]], choices.rivals[number]
        if _may_be_name(word, model) and not _is_plain_slip(word, rival, model):
            continue
        printed = spelt(rival, has_long_s and word.fraktur)
        if (form := usual.get(rival.word)) and not printed.isupper():
            is_first_changed = rival.word[0] != rival.reading.casefold()[0]
            printed = (form if is_first_changed and not printed[0].isupper() else printed)[0] + form[1:]
        yield Mending(word.text, word.start, word.stop, printed, float(chances[number]))


def choices_of(words: Sequence[ReadWord], model: WordModel) -> Choices | None:
    """Return the rivals of the words that may be misread, or None if there are none."""
    uses = Counter(each.word.casefold() for each in words)
    doubtful = [
        each
        for each in words
        if each.confidence < _MAX_QUESTIONED_CONFIDENCE
        and len(each.word) >= _MIN_QUESTIONED_LETTERS
        and model.share(each.word.casefold()) < _MAX_QUESTIONED_SHARE
    ]
    near = model.neighbours(sorted({reading.casefold() for each in doubtful for reading in (each.word, each.first)}))
    found = {key: _rivals(*key, near, model) for key in {(each.word, each.first, each.fraktur) for each in doubtful}}
    pairs = [(i, rival) for i, each in enumerate(doubtful) for rival in found[each.word, each.first, each.fraktur]]
    if not pairs:
        return None
    folded = [each.word.casefold() for each in doubtful]
    as_read = model.chances(folded, [each.confidence >= SURE_CONFIDENCE for each in doubtful])
    as_rival = model.chances([rival.word for _, rival in pairs])
    cues = [
        _cues(doubtful[i], rival, as_read[i], chance, uses[folded[i]], model)
        for (i, rival), chance in zip(pairs, as_rival.tolist(), strict=True)
    ]
    return Choices(
        doubtful,
        [i for i, _ in pairs],
        [rival for _, rival in pairs],
        pl.DataFrame(cues, dict.fromkeys(cues[0], pl.Float64)),
    )


def rejoinings(texts: Sequence[str], words: Sequence[ReadWord], model: WordModel) -> Iterator[Mending]:
    """Yield the mendings of words that a line's end broke, and whose hyphen was lost or read as a letter."""
    done = None
    for left, right in pairwise(words):
        is_broken = left.text == right.text and left.lines[1] + 1 == right.lines[0] and right.word[0].islower()
        if left is done or not is_broken or texts[left.text][left.stop : right.start] != " ":
            continue
        halves = [model.share(each.word.casefold()) for each in (left, right)]
        stems = (left.word, left.word[:-1]) if left.fraktur and left.word[-1] in _MISREAD_HYPHENS else (left.word,)
        share, whole = max((model.share((stem + right.word).casefold()), stem + right.word) for stem in stems)
        apart = _MIN_JOINING_ODDS * halves[0] * halves[1]
        if share > max(apart, _MIN_SHARE_OF_RARER_HALF * min(halves)):
            done = right
            yield Mending(left.text, left.start, right.stop, whole, _CHANCE_OF_REJOINING)


def _may_be_name(word: ReadWord, model: WordModel) -> bool:
    """Tell whether a word's capital may mark a name. In German, every noun has one."""
    return word.word.istitle() and model.code != "de"


def _is_plain_slip(word: ReadWord, rival: Rival, model: WordModel) -> bool:
    """Tell whether a rival is one of the issue's own words, or differs only by letters that look alike."""
    return rival.word in model.uses or all(is_look_alike(slip, word.fraktur) for slip in rival.slips)


def _rivals(word: str, first: str, fraktur: bool, near: dict[str, list[str]], model: WordModel) -> list[Rival]:
    """Return the rivals that either reading of a word suggests, each by its fewest slips."""
    found: dict[str, Rival] = {}
    for reading in dict.fromkeys((word, first)):
        plain = reading.casefold()
        known, least = [plain, *near[plain]], model.share(plain) + model.as_compound(plain)
        for other in look_alikes(plain, fraktur) if least < COMMON else ():
            may_be_compound = len(other) >= _MIN_LETTERS_IN_COMPOUND and not model.share(plain)
            if model.share(other) > least or (may_be_compound and model.as_compound(other) > least):
                known.append(other)
        for rival in (rival_from(reading, each, fraktur) for each in known):
            if rival.word not in found or len(rival.slips) < len(found[rival.word].slips):
                found[rival.word] = rival
    return [rival for rival in found.values() if rival.word != word.casefold()]


def _cues(word: ReadWord, rival: Rival, as_read: float, as_rival: float, uses: int, model: WordModel) -> Cues:
    plain, unusual = word.word.casefold(), [slip for slip in rival.slips if not is_look_alike(slip, word.fraktur)]
    return {
        "any_change": 1,
        "in_fraktur": word.fraktur,
        "gain": min(as_rival - as_read, _MAX_GAIN),
        "is_listed": model.share(plain) > 0,
        "commonness": log1p(model.share(plain) / _RAREST_SHARE),
        "rival_commonness": log1p(model.share(rival.word) / _RAREST_SHARE),
        "other_uses": log(uses),
        "sureness": max(word.confidence - _HIGH_CONFIDENCE, 0),
        "capital": word.word[0].isupper(),
        "inner_capital": not (word.word[1:].islower() or word.word.isupper()),
        "length": log(len(plain)),
        "was_changed": word.first != word.word,
        "from_first_reading": rival.reading != word.word,
        "usual_slips": len(rival.slips) - len(unusual),
        "other_letters": sum(bool(slip.read and slip.printed) for slip in unusual),
        "lost_letters": sum(not slip.read for slip in unusual),
        "added_letters": sum(not slip.printed for slip in unusual),
        "changes_inflection": len(stem := plain.rstrip(_ENDINGS)) > 2 and stem == rival.word.rstrip(_ENDINGS),
    }
