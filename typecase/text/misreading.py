"""How well a text was read, judged with no dictionary: only its own words, and a sample of its language.

A misreading that gives another common word is missed, and a rare name may be taken for one. So the figures are
estimates, and are most exact between copies of one text, where the rare words are the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from typecase.text.counts import split_words
from typecase.text.cut_words import Edge, Vocabulary, judge_edge
from typecase.text.numbering import Keys, Mask, distinct_texts, is_in, numbered
from typecase.text.spellings import Spellings

_JUNK = r"[\p{S}&\\/*#%@{}_]"
_WORD = rf"[\p{{L}}\p{{M}}^~\\■�]+(?:(?:{_JUNK}|\d)+[\p{{L}}\p{{M}}]+)*"
_JOINERS = "'’-"
_MALFORMED = rf"(?:^|[^M])\p{{Ll}}\p{{Lu}}|{_JUNK}|\d"
_SYLLABLE = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_NEEDS_WORD_BREAKER = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"

# Letters that OCR takes for one another, by the strokes that they have in common.
_LATIN = {"o": "c e", "i": "l t f j", "ii": "n u h b", "iii": "m rn", "v": "y", "iv": "w"}
_CYRILLIC = {"с": "е о", "и": "н п ц", "ш": "щ", "ь": "ъ ѣ б", "л": "д", "г": "т"}
_SHAPES = {letter: shape for shape, letters in (_LATIN | _CYRILLIC).items() for letter in letters.split()}
_MIN_COMMONER_RATIO = 5
# Less text than this lacks so many ordinary runs of letters that the longest text would seem the worst read.
_MIN_RUNNING_WORDS = 2000
_MAX_LETTERS_DOUBTED = 29
_SHORT_WORD_LETTERS, _RUN_LETTERS = 3, 3

_word = pl.col("word")


@dataclass(frozen=True)
class ReadingQuality:
    """A text's number of words, the shares of them that are misread and cut off, and the shares of cut lines."""

    words: int
    misread: float
    cut_off: float
    cut_line_starts: float
    cut_line_ends: float


def judge_reading(lines: Sequence[str], language_words: pl.DataFrame) -> ReadingQuality:
    """Estimate how well a text was read.

    `lines` are printed lines, less the breaks inside words. `language_words` has a `word` and its `count`.
    """
    printed = _printed_words(lines)
    if not (total := printed.height):
        return ReadingQuality(0, 0, 0, 0, 0)
    forms, form = distinct_texts(printed["word"])
    plain = forms.str.strip_chars_start(_JOINERS).str.to_lowercase().str.replace_all("ſ", "s", literal=True)
    joined, malformed = (forms.str.contains(each).to_numpy()[form] for each in (f"^[{_JOINERS}]", _MALFORMED))
    texts, places = distinct_texts(pl.concat([plain, language_words["word"]]))
    spellings, words = Spellings.of(texts), places[form]
    own, sampled = np.bincount(words, minlength=len(texts)), np.zeros(len(texts), np.int64)
    sampled[places[len(forms) :]] = language_words["count"].to_numpy()
    # The sample may hold this very text. Taking the greater count, not the sum, keeps it from vouching for itself.
    known = np.maximum(own, sampled)

    split = np.append(_is_split(words, spellings, known) & ~joined[1:], False)
    whole = ~(split | np.roll(split, 1))
    first, last = (printed[edge.value].to_numpy() for edge in Edge)
    vocabulary = Vocabulary(spellings, np.bincount(words[whole & ~first & ~last], minlength=len(texts)), sampled)
    starts = judge_edge(words, whole & first, vocabulary, Edge.START)
    ends = judge_edge(words, whole & last, vocabulary, Edge.END)
    suspect = malformed | _suspects(texts, spellings, own > 0, known)[words]
    misread = int((whole & suspect & ~starts.stumps & ~ends.stumps).sum() + split.sum())
    return ReadingQuality(total, misread / total, (starts.cut + ends.cut) / total, starts.share, ends.share)


def _printed_words(lines: Sequence[str]) -> pl.DataFrame:
    """Return every word in order, and whether it is the first or last thing on its line."""
    texts = pl.Series("text", lines, pl.String)
    if len(unspaced := texts.str.contains(_NEEDS_WORD_BREAKER).arg_true()):
        texts.scatter(unspaced, [" ".join(split_words(line)) for line in texts[unspaced]])
    text, line = pl.col("text"), pl.col("line")
    return (
        texts.to_frame()
        .with_row_index("line")
        .select(
            line,
            word=text.str.replace_all(_SYLLABLE, " $0 ").str.extract_all(f"[{_JOINERS}]?{_WORD}"),
            opens_bare=text.str.contains(r"^\p{L}"),
            closes_bare=text.str.contains(r"[\p{L}\p{M}]$"),
        )
        .explode("word")
        .drop_nulls()
        .select(
            _word,
            first=pl.col("opens_bare") & line.ne_missing(line.shift(1)),
            last=pl.col("closes_bare") & line.ne_missing(line.shift(-1)),
        )
    )


def _is_split(words: Keys, spellings: Spellings, known: Keys) -> Mask:
    """Tell whether each word and the next are halves of one word, which is known better than one of them."""
    repeated = known > 1
    numbering, number = numbered(spellings[repeated].keys())
    counts = np.bincount(number, known[repeated])
    joined = numbering.look_up(spellings.joined_keys(words[:-1], words[1:]), counts, 0)
    return np.asarray(joined > np.minimum(known[words[:-1]], known[words[1:]]))


def _suspects(texts: pl.Series, spellings: Spellings, own: Mask, known: Keys) -> Mask:
    """Tell which of the vocabulary's words seem misread."""
    plain, once, common = _unaccented(texts), own & (known == 1), known >= _MIN_COMMONER_RATIO
    suspect, compared = np.zeros_like(own), own | common
    suspect[compared] = _looks_like_commoner_word(plain.filter(compared), known[compared])
    suspect &= spellings.sizes > _SHORT_WORD_LETTERS
    suspect[once] |= _one_letter_off(spellings[once], spellings[common])
    if known.sum() >= _MIN_RUNNING_WORDS:
        spaced = Spellings.of(plain, " ")
        suspect[once] |= _oddly_spelt(spaced[once], spaced[known > 1])
    return suspect


def _oddly_spelt(words: Spellings, usual: Spellings) -> Mask:
    """Tell which words have three letters in a row that no usual word has."""
    runs, owners = words.run_keys(_RUN_LETTERS)
    return np.bincount(owners[~is_in(runs, usual.run_keys(_RUN_LETTERS)[0])], minlength=len(words.sizes)) > 0


def _one_letter_off(words: Spellings, common: Spellings) -> Mask:
    """Tell which words differ from a common word in one letter other than the last, which is how words inflect."""
    (own, owners), (others, _) = (
        each.gapped_keys((each.sizes - 1).clip(0, _MAX_LETTERS_DOUBTED)) for each in (words, common)
    )
    return np.bincount(owners[is_in(own, others)], minlength=len(words.sizes)) > 0


def _looks_like_commoner_word(words: pl.Series, counts: Keys) -> Mask:
    """Tell which words have the strokes of a far commoner word. This finds the errors that an engine keeps making."""
    shapes, shape = distinct_texts(words.str.replace_many(_SHAPES))
    most = np.zeros(len(shapes), np.int64)
    np.maximum.at(most, shape, counts)
    return most[shape] >= _MIN_COMMONER_RATIO * counts**2


def _unaccented(words: pl.Series) -> pl.Series:
    accented = (words.str.len_bytes() > words.str.len_chars()).arg_true()
    bare = words[accented].str.normalize("NFD").str.replace_all("[\u0300-\u036f]", "")
    return words.clone().scatter(accented, bare)
