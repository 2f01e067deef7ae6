"""How well a text was read, judged with no dictionary: only its own words, and a sample of its language.

A misreading that gives another common word is missed, and a rare name may be taken for one. So the figures are
estimates, and are most exact between copies of one text, where the rare words are the same.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from typecase.text.counts import split_words
from typecase.text.cut_words import Edge, judge_edge

_JUNK = r"[\p{S}&\\/*#%@{}_]"
_WORD = rf"[\p{{L}}\p{{M}}^~\\■�]+(?:(?:{_JUNK}|\d)+[\p{{L}}\p{{M}}]+)*"
_JOINERS = "'’-"
_MALFORMED = rf"(?:^|[^M])\p{{Ll}}\p{{Lu}}|{_JUNK}|\d"
_SYLLABLE = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_NEEDS_WORD_BREAKER = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")

# Letters that OCR takes for one another, by the strokes that they have in common.
_LATIN = {"o": "c e", "i": "l t f j", "ii": "n u h b", "iii": "m rn", "v": "y", "iv": "w"}
_CYRILLIC = {"с": "е о", "и": "н п ц", "ш": "щ", "ь": "ъ ѣ б", "л": "д", "г": "т"}
_SHAPES = {letter: shape for shape, letters in (_LATIN | _CYRILLIC).items() for letter in letters.split()}
_COMMONER_BY = 5
# Less text than this lacks so many ordinary runs of letters that the longest text would seem the worst read.
_FEWEST_RUNNING_WORDS = 2000

_word, _count = pl.col("word"), pl.col("count")


@dataclass(frozen=True)
class ReadingQuality:
    words: int
    misread: float
    cut_off: float
    cut_line_starts: float
    cut_line_ends: float


def judge_reading(lines: Sequence[str], language_words: pl.DataFrame) -> ReadingQuality:
    """`lines` are printed lines, less the breaks inside words. `language_words` has a `word` and its `count`."""
    words = _words(lines)
    if words.is_empty():
        return ReadingQuality(0, 0, 0, 0, 0)
    # The sample may hold this very text. Taking the greater count, not the sum, keeps it from vouching for itself.
    own = words.group_by("word").agg(count=pl.len().cast(pl.Int64))
    sample = language_words.select("word", _count.cast(pl.Int64))
    known = pl.concat([own, sample]).group_by("word").agg(_count.max())
    words = words.with_columns(split=_is_split(words["word"], known) & ~words["joined"].shift(-1, fill_value=True))
    whole = words.filter(~pl.col("split"), ~pl.col("split").shift(1, fill_value=False))
    starts, ends = (judge_edge(whole, sample, edge) for edge in Edge)
    suspect = pl.col("malformed") | _word.is_in(_suspects(known.join(own, "word", "semi"), known).implode())
    misread = whole.filter(suspect, ~(starts.stumps | ends.stumps)).height + int(words["split"].sum())
    total = words.height
    return ReadingQuality(total, misread / total, (starts.cut + ends.cut) / total, starts.share, ends.share)


def _words(lines: Sequence[str]) -> pl.DataFrame:
    """Every word in order, and whether it is the first or last thing on its line."""
    spaced = [" ".join(split_words(line)) if _NEEDS_WORD_BREAKER.search(line) else line for line in lines]
    text, line = pl.col("text"), pl.col("line")
    return (
        pl.LazyFrame({"text": spaced}, {"text": pl.String})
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
            word=_word.str.strip_chars_start(_JOINERS).str.to_lowercase().str.replace_all("ſ", "s"),
            joined=_word.str.contains(f"^[{_JOINERS}]"),
            malformed=_word.str.contains(_MALFORMED),
            first=pl.col("opens_bare") & line.ne_missing(line.shift(1)),
            last=pl.col("closes_bare") & line.ne_missing(line.shift(-1)),
        )
        .collect()
    )


def _is_split(words: pl.Series, known: pl.DataFrame) -> pl.Series:
    """Whether each word and the next are halves of one: whole, it is known better than one of them."""
    left, joined = (
        each.replace_strict(known["word"], known["count"], default=0) for each in (words, words + words.shift(-1))
    )
    return ((joined > left) | (joined > left.shift(-1))).fill_null(False) & (joined > 1)


def _suspects(words: pl.DataFrame, known: pl.DataFrame) -> pl.Series:
    once = words.filter(_count == 1)
    odd = [_oddly_spelt(once, known)] if known["count"].sum() >= _FEWEST_RUNNING_WORDS else []
    return pl.concat([*odd, _one_letter_off(once, known), _look_alikes(words, known)])


def _oddly_spelt(words: pl.DataFrame, known: pl.DataFrame) -> pl.Series:
    """Those with three letters in a row that no word seen twice has."""
    plain = pl.concat_str(pl.lit(" "), _unaccented(_word), pl.lit(" "))
    runs, usual = (
        each.select("word", plain=plain)
        .with_columns(at=pl.int_ranges(pl.col("plain").str.len_chars() - 2))
        .explode("at")
        .select("word", run=pl.col("plain").str.slice(pl.col("at"), 3))
        for each in (words, known.filter(_count > 1))
    )
    return runs.join(usual.select("run").unique(), "run", "anti")["word"]


def _one_letter_off(words: pl.DataFrame, known: pl.DataFrame) -> pl.Series:
    """Those that differ from a common word in one letter. Not in the last, which is how words inflect."""
    at = pl.col("at")
    masked, common = (
        each.select("word", at=pl.int_ranges(_word.str.len_chars().cast(pl.Int64).clip(1, 30) - 1))
        .explode("at")
        .select("word", mask=_word.str.head(at) + " " + _word.str.slice(at + 1))
        for each in (words, known.filter(_count >= _COMMONER_BY))
    )
    return masked.join(common, "mask", "semi")["word"]


def _look_alikes(words: pl.DataFrame, known: pl.DataFrame) -> pl.Series:
    """Those with the strokes of a far commoner word. This finds the errors that an engine makes again and again."""
    shape = _unaccented(_word).str.replace_many(_SHAPES)
    commonest = known.group_by(shape=shape).agg(most=_count.max())
    alike = words.filter(_word.str.len_chars() > 3).with_columns(shape=shape).join(commonest, "shape")
    return alike.filter(pl.col("most") >= _COMMONER_BY * _count**2)["word"]


def _unaccented(word: pl.Expr) -> pl.Expr:
    return word.str.normalize("NFD").str.replace_all("[\u0300-\u036f]", "")
