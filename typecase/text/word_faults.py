"""Sorts the words of a text by the signs that they were misread."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum, auto
from functools import cache, lru_cache

import numpy as np
import polars as pl
import regex  # type: ignore[import-untyped]

from typecase.text.numbering import Keys, Mask, distinct_texts, numbered
from typecase.text.passage_tokens import UNSPACED, Tokens, closes_group, opens_group
from typecase.text.vocabulary import matching_form
from typecase.text.word_lists import LISTS_KEPT, word_list


class Sign(IntEnum):
    """What is to be said against a word. The worst comes last."""

    NONE = auto()
    RARE_NAME = auto()
    """A word that is neither listed nor repeated, and has a capital or an apostrophe."""
    RARE = auto()
    """Another such word."""
    NEAR_NAME = auto()
    """A rare name that differs from a common word by one letter."""
    NEAR = auto()
    """A rare word that does so, or that is two common words run together."""
    STRAY = auto()
    """A letter or a mark by itself, or a hyphen or a stop where none belongs."""
    LOOK_ALIKE = auto()
    """A doubtful word with the strokes of a far commoner one, or half of a word that a space has split."""
    DEBRIS = auto()
    """Marks, figures or capitals where no printer would set them."""


_LETTER = r"[\p{L}\p{M}]"
_UNSPACED = regex.compile(UNSPACED)
_PART = regex.compile(rf"{_LETTER}+")
_PLAIN = regex.compile(r"(\p{Lu}?[a-z]+)[.,;:!?]?")
_DEBRIS = regex.compile(
    r"[\^~\\■□▪�|¦•¬{}<>®©™¥€¢]"
    r"|(?<!M\p{Ll}{0,2})\B\p{Ll}\p{Lu}|\b\p{Lu}{2}\p{Ll}{2}"  # "ofFer", "VVhat", but not "McLean"
    r"|\p{L}[\d*#%@$£&=+°«»]+\p{Ll}|^\W*\d\p{Ll}{4}"  # "H6tel", "1ittle"
    r"|\p{Ll}{2}[_/]$|\b\p{L}{1,3}/\p{Ll}(?<!and/o)"  # "read/", "v/ho"
    r"|\p{Latin}[\p{Cyrillic}\p{Greek}]|[\p{Cyrillic}\p{Greek}]\p{Latin}"
)
_STRAY = regex.compile(
    r"^[,*_/`#%@-]$|^\.['*]|^[.,;:_*-]\p{L}|\p{Ll}{2}[-*]$|\p{Ll}{2}\d|,[,.;]"  # ".the", "death-", "said,,"
    r"|\p{L}[,;:!?\"]\p{L}|\p{Ll}\.\p{Ll}{2}|\p{Ll}{3}\.\p{L}|\.'\p{Ll}|\p{Ll}[()\[\]]\p{Ll}"  # "v;as", "the.se"
)
_ADDRESS = regex.compile(r"https?://|www\.\w|\w@\w+\.\w")
_ROMAN = regex.compile(r"m*(?:c[md]|d?c{0,4})(?:x[cl]|l?x{0,4})(?:i[xv]|v?i{0,3}[ij]?)")

# What OCR gives, and what was printed.
_CONFUSIONS = (
    "c:e e:c c:o o:c e:o o:e b:h h:b li:h h:li ii:u ii:n n:u u:n "
    "rn:m m:rn in:m m:in ni:m ri:n n:ri ir:n tl:d cl:d d:cl "
    "l:i i:l l:t t:l i:t t:f f:t f:s l:s i:r r:t v:y y:v v:w vv:w "
    "j:i j:y ti:h ll:h u:ll u:li u:il im:un tt:n k:h a:s s:a "
    "и:н н:и п:н н:п п:и и:п с:е е:с о:с ш:щ щ:ш ь:ъ ь:ѣ ъ:ѣ б:ѣ л:д д:л г:т т:г"
)
_SWAPS = [pair.split(":") for pair in _CONFUSIONS.split()]
_SWAPS_FROM = {read[0]: [swap for swap in _SWAPS if swap[0][0] == read[0]] for read, _ in _SWAPS}

# Shares of a language's running words. The lists hold OCR's errors too, below the first.
_SURE_SHARE, _COMMON_SHARE, _LONE_LETTER_SHARE = 1e-6, 5e-6, 1.5e-3
_SURE_SHORT_SHARE, _DIALECT_SHARE = 1e-5, 7e-7
# Nearly any few letters are in a large list, so the shorter a word, the commoner it must be to count as listed.
_MIN_LISTED_SHARES = {2: 1.5e-5, 3: 3e-6, 4: 6e-7, 5: 1.4e-7}
_MIN_LISTED_SHARE = 3e-8
# A look-alike is this many times commoner in the list, or in the text and its language's sample.
_MIN_LISTED_RATIO, _MIN_COUNTED_RATIO = 1000, 8
_MIN_RIVAL_RATIO, _MAX_RIVAL_LETTERS = 100, 5
_READ_FOR_I = ("1", "J", "l")
_MIN_COMMON_COUNT, _MIN_SAMPLED_COUNT = 5, 3
_MIN_DOUBTED_LETTERS, _MAX_DOUBTED_LETTERS = 3, 30


class TextCounts:
    """How often a volume uses each word, and each pair of neighbouring tokens."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.distinct: list[str] = tokens.distinct.to_list()
        self.words: Counter[str] = Counter()
        for token, count in zip(self.distinct, np.bincount(tokens.number).tolist(), strict=True):
            for part in (token,) if token.isalpha() else _PART.findall(token):
                self.words[matching_form(part)] += count
        common = (word for word, count in self.words.items() if count >= _MIN_COMMON_COUNT)
        self.common_shortened = {short for word in common for short in _shortened(word)}
        forms, numbers = distinct_texts(pl.Series(map(_bare, self.distinct), dtype=pl.String))
        self.forms: list[str] = forms.to_list()
        """The distinct tokens in small letters and without their closing marks."""
        self.form: Keys = numbers[tokens.number]
        self.number_of = {form: number for number, form in enumerate(self.forms)}
        self._pairs, pair = numbered(self.form[:-1] << 32 | self.form[1:])
        self._pair_counts = np.bincount(pair)

    def pairs(self, first: Keys, second: Keys) -> Keys:
        """Return how often each of these forms stands before the other."""
        return self._pairs.look_up(first << 32 | second, self._pair_counts, 0)


class Lexicon:
    """Judges words by a volume's own text, a sample of its language, and the word lists of some languages."""

    def __init__(self, text: TextCounts, sampled: Mapping[str, int], languages: Sequence[str]) -> None:
        self._text, self._own, self._total = text, text.words, text.words.total()
        self._sampled, self._lists = sampled, list(map(word_list, languages))
        self._near = [text.common_shortened, *map(_common_shortened, languages)]
        self._share, self._sign_of_word = cache(self._listed_share), cache(self._word_sign)
        # No other word can be a look-alike, and a set finds these among a word's many variants in one step.
        self._often_used = {
            word for counts in (self._own, sampled) for word, count in counts.items() if count >= _MIN_COUNTED_RATIO
        }
        self._likely = [self._often_used, *map(_sure_words, languages)]

    def signs(self, chosen: Mask) -> Keys:
        """Return the sign against each of the chosen tokens, which are those of whole passages."""
        text, tokens = self._text, self._text.tokens
        used = np.flatnonzero(np.bincount(tokens.number[chosen], minlength=len(text.distinct))).tolist()
        of_token = np.zeros(len(text.distinct), np.int64)
        of_token[used] = [self._token_sign(text.distinct[number]) for number in used]
        signs, is_followed = of_token[tokens.number], chosen & ~closes_group(tokens.passage)
        splits = self._splits(is_followed)
        signs[splits + 1] = Sign.NONE
        misfits = self._misfits(is_followed & ~opens_group(tokens.passage), used)
        signs[misfits] = signs[misfits].clip(Sign.LOOK_ALIKE)
        signs[splits] = Sign.LOOK_ALIKE
        return np.asarray(signs[chosen])

    def _splits(self, chosen: Mask) -> Keys:
        """Return the places of the chosen tokens that are the first half of a word which a space has split."""
        text, forms = self._text, self._text.forms
        is_rare = np.array([self._share(form) <= _COMMON_SHARE for form in forms], np.bool_)[text.form]
        places = np.flatnonzero(chosen & text.tokens.matching(r"^\p{L}+$") & (is_rare | np.roll(is_rare, -1)))
        firsts, seconds = (map(forms.__getitem__, text.form[at].tolist()) for at in (places, places + 1))
        return np.asarray(places[np.fromiter(map(self._is_split, firsts, seconds), np.bool_)])

    def _misfits(self, chosen: Mask, used: Sequence[int]) -> Keys:
        """Return the places of the chosen tokens for which the volume has a rival beside the same neighbours."""
        text = self._text
        rivals = [
            (number, text.number_of[rival])
            for number in used
            for rival in self._rivals(text.distinct[number])
            if rival in text.number_of
        ]
        at = pl.DataFrame({"place": np.flatnonzero(chosen), "number": text.tokens.number[chosen]})
        met = at.join(pl.DataFrame(rivals, {"number": pl.Int64, "rival": pl.Int64}, orient="row"), "number")
        place, rival = met["place"].to_numpy(), met["rival"].to_numpy()
        before, own, after = (text.form[place + step] for step in (-1, 0, 1))
        follows_mark = text.tokens.matching(r"\P{L}$")[place - 1]
        fits_better = text.pairs(rival, after) > text.pairs(own, after)
        return np.asarray(place[fits_better & (follows_mark | (text.pairs(before, rival) > 0))])

    def _rivals(self, token: str) -> list[str]:
        """Return the far commoner words for which this real word may have been read, as "arid" is for "and"."""
        if token in _READ_FOR_I:
            return ["i"]
        if not token.islower() or not 1 < len(word := _bare(token)) <= _MAX_RIVAL_LETTERS:
            return []
        least, least_share = _MIN_RIVAL_RATIO * max(self._own[word], 1), _MIN_RIVAL_RATIO * self._share(word)
        return [
            other
            for other in self._often_used.intersection(_look_alikes(word))
            if self._own[other] >= least and self._share(other) >= least_share
        ]

    def _token_sign(self, token: str) -> Sign:
        if plain := _PLAIN.fullmatch(token):
            return Sign.STRAY if self._is_stray_letter(token) else self._sign_of_word(plain[1], False)
        if _UNSPACED.match(token) or _ADDRESS.search(token):
            return Sign.NONE
        if _DEBRIS.search(token):
            return Sign.DEBRIS
        if self._has_false_hyphen(_bare(token)):
            return Sign.LOOK_ALIKE
        signs = [Sign.STRAY if _STRAY.search(token) else Sign.NONE]
        if not any(map(str.isdigit, token)):
            # An apostrophe marks a clitic, or letters that the writer left out, so the pieces need not be words.
            is_elided = any(mark in token for mark in "'’")
            signs += (self._sign_of_word(part, is_elided) for part in _PART.findall(token))
        return max(signs)

    def _has_false_hyphen(self, word: str) -> bool:
        """Tell whether a word was left broken as it was at a line's end, into pieces of which one is no word."""
        first, hyphen, second = word.partition("-")
        if not (hyphen and len(first) > 1 and second and self._own[first + second]):
            return False
        return any(self._own[part] == 1 and self._share(part) < _SURE_SHARE for part in (first, second))

    def _is_stray_letter(self, token: str) -> bool:
        if len(token) > 1 or not token.islower():
            return False
        return self._own[token] < _LONE_LETTER_SHARE * self._total and self._share(token) < _LONE_LETTER_SHARE

    def _word_sign(self, printed: str, is_elided: bool) -> Sign:
        word, is_name = matching_form(printed), printed[0].isupper()
        share = self._share(word)
        if len(word) == 1 or len(word) > _MAX_DOUBTED_LETTERS or _ROMAN.fullmatch(word):
            return Sign.NONE
        if not is_elided and self._has_look_alike(word, is_name):
            return Sign.NEAR if is_name else Sign.LOOK_ALIKE
        is_attested = self._own[word] > 1 or self._sampled.get(word, 0) >= _MIN_SAMPLED_COUNT
        if is_attested or share >= _MIN_LISTED_SHARES.get(len(word), _MIN_LISTED_SHARE):
            return Sign.NONE
        if is_elided or len(word) < _MIN_DOUBTED_LETTERS:
            return Sign.RARE_NAME if is_name or is_elided else Sign.RARE
        shortened = _shortened(word)
        if not all(near.isdisjoint(shortened) for near in self._near) or self._is_run_together(word):
            return Sign.NEAR_NAME if is_name else Sign.NEAR
        return Sign.RARE_NAME if is_name else Sign.RARE

    def _has_look_alike(self, word: str, is_name: bool) -> bool:
        share, count = self._share(word), self._own[word]
        is_short = len(word) <= _MIN_DOUBTED_LETTERS
        # A listed word that the book keeps using is its dialect, as "fer" is for "for".
        if share >= (_DIALECT_SHARE if count >= _MIN_COMMON_COUNT else _SURE_SHORT_SHARE if is_short else _SURE_SHARE):
            return False
        least = max(_MIN_LISTED_RATIO * share, _SURE_SHARE)
        others = _look_alikes(word)
        if word == word.casefold():
            others = [other for likely in self._likely for other in likely.intersection(others)]
        for other in others:
            if self._listed_share(other) >= least:
                # A spelling that the book prefers is its own, unless it has f for a long s.
                if self._own[other] >= count or (count == 1 and not is_name) or other.count("f") < word.count("f"):
                    return True
            elif not share and self._count(other) >= _MIN_COUNTED_RATIO * self._count(word) and other[-1] == word[-1]:
                return True
        return False

    def _is_run_together(self, word: str) -> bool:
        cuts = ((word[:place], word[place:]) for place in range(2, len(word) - 1))
        least = _LONE_LETTER_SHARE * self._total
        return any(max(map(self._own.__getitem__, cut)) >= least and all(map(self._is_common, cut)) for cut in cuts)

    def _is_split(self, first: str, second: str) -> bool:
        """Tell whether two words are halves of one, which is known better than one of them."""
        whole = first + second
        if not second or (whole not in self._own and whole not in self._sampled):
            return False
        count, share = self._count(whole), min(self._share(whole), _COMMON_SHARE)
        return any(count >= self._own[half] and self._share(half) <= share for half in (first, second))

    def _is_common(self, word: str) -> bool:
        return self._count(word) >= _MIN_COMMON_COUNT or self._listed_share(word) >= _COMMON_SHARE

    def _count(self, word: str) -> int:
        # The sample may hold this very text. Taking the greater count, not the sum, keeps it from vouching for itself.
        return max(self._own.get(word, 0), self._sampled.get(word, 0))

    def _listed_share(self, word: str) -> float:
        folded = word.casefold()
        return max([each.get(folded, 0) for each in self._lists])


def _bare(token: str) -> str:
    return matching_form(token.rstrip(".,;:!?"))


def _look_alikes(word: str) -> list[str]:
    """Return the words that one of OCR's usual confusions would turn into this one."""
    others = [
        word[:start] + printed + word[start + len(read) :]
        for start, letter in enumerate(word)
        for read, printed in _SWAPS_FROM.get(letter, ())
        if len(read) == 1 or word.startswith(read, start)
    ]
    return [*others, word.replace("f", "s")] if word.count("f") > 1 else others


def _shortened(word: str) -> list[str]:
    """Return the word, and the word without each letter but the last, which is where words inflect.

    Two words that have one of these in common differ by about one letter.
    """
    return [word, *[word[:place] + word[place + 1 :] for place in range(min(len(word), _MAX_DOUBTED_LETTERS) - 1)]]


@lru_cache(LISTS_KEPT)
def _sure_words(language: str) -> set[str]:
    return {word for word, share in word_list(language).items() if share >= _SURE_SHARE}


@lru_cache(LISTS_KEPT)
def _common_shortened(language: str) -> set[str]:
    common = (word for word, share in word_list(language).items() if share >= _COMMON_SHARE)
    return {short for word in common for short in _shortened(word)}
