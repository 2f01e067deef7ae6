"""How two printed lines join: with a space, with nothing, or with a hyphen that belongs to the word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import polars as pl
import regex  # type: ignore[import-untyped]

from typecase.text.compounds import Spelling, spelling_of, zipf
from typecase.text.normalise import HYPHENS, SOFT_HYPHEN
from typecase.text.vocabulary import Vocabulary, count_words, matching_form

_DASHES = "—–―−‒"
_MAQAF = "\u05be"
_LETTERS = r"(?:[^\W\d_]+|[\u0300-\u036f\u0900-\u0dff]+)++"
_OPENING_WORD = re.compile(rf"{_LETTERS}(?:-{_LETTERS})*")
_MAX_WORD_LETTERS = 80
_SPECKS = ".,'’*^>»«•·~_"
_OPERATOR = re.compile(r"[=+×÷√∫∑≤≥<>]")
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\u3000-\u303f\u30fc\uff01-\uff65]"
)
# Every script that is written without spaces lies beyond U+0E00, as do the dashes.
_ODD_START, _ODD_END = "^[\u0e00-\U0010ffff]", f"[{HYPHENS}\u0e00-\U0010ffff]$"
# With this share of its lines ending in half a word and no mark, a book's OCR has been dropping hyphens.
_MIN_DROPPED_SHARE, _MIN_DROPPED_HYPHENS = 0.01, 3
# On the Zipf scale. The list comes from the web, where some people run any two words together.
_MIN_JOINED_ZIPF, _MIN_WORD_ZIPF, _COMMON_ZIPF = 2.0, 2.5, 2.5
_MIN_LISTED_LETTERS, _MAX_STRAY_HYPHENS = 3, 2
_MAX_TERM_LETTERS = 3
"""The most letters in a term of a formula."""
_MAX_SIMPLE_WORD_LETTERS = 7
"""A longer word after a suspended hyphen and its conjunction is taken for a compound."""
_SHORT_WORD_LETTERS, _MIN_COMPOUND_PART_LETTERS = 3, 3
_MIN_SIMILAR_COMPOUNDS = 3
_MIN_TIMES_CHANCE = 10
"""A word that lost its hyphen must be this many times as common as a chance meeting of its halves."""
_MAX_SPECKS = 3

Edit = Literal["hyphen_removed", "hyphen_kept", "word_rejoined"]


class Join(NamedTuple):
    """How a line joins the next: what is cut from its end, what is put between them, and the edit to record."""

    cut: int
    """The number of characters taken off the end of the first line."""
    glue: str
    edit: Edit | None = None


_SPACE, _TIGHT = Join(0, " "), Join(0, "")


@dataclass(frozen=True)
class Usage:
    """What is known of how a book spells its words."""

    book: Vocabulary
    model: Vocabulary
    spelling: Spelling
    drops_hyphens: bool = False

    def count(self, word: str) -> int:
        """Return how often the book and its language's model have the word."""
        return self.book.counts.get(word, 0) + self.model.counts.get(word, 0)

    def zipf(self, word: str) -> float:
        """Return the word's frequency on the Zipf scale, or 0 if the language has no word list."""
        return zipf(word, self.spelling.word_list) if self.spelling.word_list else 0

    def is_word(self, word: str) -> bool:
        """Tell whether the book, the model or the word list knows the word."""
        return bool(self.count(word)) or (len(word) >= _MIN_LISTED_LETTERS and self.zipf(word) >= _MIN_WORD_ZIPF)


def learn_usage(lines: Sequence[str], language: str, model: Vocabulary | None = None) -> Usage:
    """Count a book's words, and find whether its OCR drops hyphens. `model` has the words of its language's sample."""
    book = count_words(lines)
    # Every fourth pair of lines is sample enough.
    pairs = list(zip(lines[::4], lines[1::4], strict=False))
    halves = 0
    for first, second in pairs:
        if first[-1].islower() and second[0].islower():
            right = _opening_word(second)
            halves += right not in book.counts and _closing_word(first) + right in book.counts
    drops = halves >= max(_MIN_DROPPED_HYPHENS, _MIN_DROPPED_SHARE * len(pairs))
    return Usage(book, model or Vocabulary({}), spelling_of(language), drops)


def join_lines(lines: Sequence[str], usage: Usage) -> str:
    """Return non-blank printed lines run together as one text."""
    pieces = []
    for first, second in pairwise(lines):
        join = line_join(first, second, usage)
        pieces += [first[: len(first) - join.cut], join.glue]
    return "".join([*pieces, *lines[-1:]]).replace(SOFT_HYPHEN, "")


def doubtful_joins(lines: pl.Series, usage: Usage) -> pl.Series:
    """Tell, far more quickly than `line_join`, whether each line might join the next with anything but a space."""
    firsts, seconds = lines, lines.shift(-1, fill_value="")
    goes_on = seconds.str.contains(r"^\p{Lowercase}")
    doubtful = (
        firsts.str.contains(_ODD_END)
        | seconds.str.contains(_ODD_START)
        | (goes_on & firsts.str.contains(f"[{_SPECKS}]$"))
    )
    cut = (goes_on & firsts.str.contains(r"\p{Lowercase}$")).arg_true()
    if not usage.drops_hyphens:
        left = firsts.gather(cut).str.extract(r"[^ ]*$", 0)
        right = seconds.gather(cut).str.extract(r"^[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*", 0)
        joined = (left + right).str.to_lowercase().str.replace_all("ſ", "s", literal=True)
        cut = cut.filter(joined.is_in(pl.Series(list(usage.book.counts), dtype=pl.String).implode()))
    return doubtful.scatter(cut, True)


def line_join(first: str, second: str, usage: Usage) -> Join:
    """Return how one printed line joins the next."""
    last = first[-1]
    if last in HYPHENS:
        return _after_hyphen(first, second, usage)
    if last in _DASHES:
        return _SPACE if first[-2:-1] in (" ", "") else _TIGHT
    if second[0].islower():
        if last.islower() and _lost_its_hyphen(first, second, usage):
            return Join(0, "", "word_rejoined")
        if last in _SPECKS and (cut := _misread_hyphen(first, second, usage)):
            return Join(cut, "", "word_rejoined")
    if (last >= "\u0e00" or second[0] >= "\u0e00") and _runs_unspaced(last, second[0]):
        return _TIGHT
    return _SPACE


def _runs_unspaced(last: str, first: str) -> bool:
    """Tell whether two characters meet with no space, as they do in Chinese or Thai."""
    before, after = _UNSPACED.match(last), _UNSPACED.match(first)
    return bool((before and after) or (before and not first.isalpha()) or (after and not last.isalpha()))


def _after_hyphen(first: str, second: str, usage: Usage) -> Join:
    """Return how a line that ends in a hyphen joins the next."""
    mark, stem = first[-1], first.rstrip(HYPHENS)
    cut = len(first) - len(stem)
    if mark == SOFT_HYPHEN:
        return Join(cut, "", "hyphen_removed")
    left, right = _closing_word(stem), _opening_word(second)
    if not left or first.endswith("--"):
        left = _closing_word(stem.rstrip(" " + _SPECKS))
        # A mark that does not touch a letter is a dash, a minus or a range, unless it stands in a known word.
        if len(left) > 1 and len(right) > 1 and second[0].islower() and _only_whole(left, right, usage):
            return Join(len(first) - len(stem.rstrip(" " + _SPECKS)), "", "hyphen_removed")
        return _SPACE if not stem or stem[-1] == " " or mark == "=" else _TIGHT
    if not right:
        return _SPACE if mark == "=" else _TIGHT
    if _in_formula(stem, left, right, mark, usage):
        return _TIGHT
    kept = Join(cut, "-" if mark in "¬=" else mark, "hyphen_kept")
    if mark == _MAQAF and not usage.count(left + right):
        return kept  # Hebrew binds words with it far more often than it breaks one.
    if _suspended(left, right, second, usage):
        return kept._replace(glue=kept.glue + " ")
    capital = second[0].isupper() and stem[-1].islower() and not second[1:2].isupper()
    return kept if _is_compound(left, right, capital, usage) else Join(cut, "", "hyphen_removed")


def _in_formula(stem: str, left: str, right: str, mark: str, usage: Usage) -> bool:
    """Tell whether the mark at the line's end is a minus or an equals sign in a formula."""
    if usage.count(left + right) > 1 and len(left + right) > _MAX_TERM_LETTERS:
        return False
    term = stem[-40:].rsplit(" ", 1)[-1]
    short = len(left) <= _MAX_TERM_LETTERS and len(right) <= _MAX_TERM_LETTERS
    if mark == "=":
        return len(left) == 1 and len(right) <= _MAX_TERM_LETTERS
    return short and (any(map(str.isdigit, term)) or bool(_OPERATOR.search(stem[-len(term) - 6 :])))


def _suspended(left: str, right: str, second: str, usage: Usage) -> bool:
    """Tell whether the hyphen is a suspended one, as in "first- and second-class"."""
    if right not in usage.spelling.conjunctions or usage.count(left + right):
        return False
    following = second[len(right) : len(right) + 40]
    if not following.startswith((" ", ". ")):
        return False
    # The conjunction leads to a whole compound: one with a hyphen, a capital, or at least some length.
    word = following.lstrip(". ").split(" ", 1)[0]
    if usage.spelling.open_compounds:
        return "-" in word or bool(usage.book.compound_parts[f"{left}-"])
    return "-" in word or word[:1].isupper() or len(word) > _MAX_SIMPLE_WORD_LETTERS


def _is_compound(left: str, right: str, capital: bool, usage: Usage) -> bool:
    """Tell whether the hyphen between two halves belongs to the word."""
    before, after = left.rsplit("-", 1)[-1], right.split("-", 1)[0]
    pair = f"{before}-{after}"
    for source in (usage.book, usage.model):
        joined = source[left + right] or source[before + after]
        hyphenated = source[f"{left}-{right}"] or source.compound_parts.get(pair, 0)
        if not joined and not hyphenated and len(after) > _SHORT_WORD_LETTERS:
            # Singular and plural are spelt alike.
            other = after.removesuffix("s") if after.endswith("s") else after + "s"
            joined, hyphenated = source[before + other], source[f"{before}-{other}"]
        # A few such spellings in other books are line ends that their OCR ran together.
        is_stray = (
            source is usage.model and hyphenated <= _MAX_STRAY_HYPHENS and usage.zipf(before + after) >= _COMMON_ZIPF
        )
        if joined or hyphenated:
            return hyphenated > joined and not is_stray
    pattern = usage.spelling.compound
    if pattern and (pattern.fullmatch(pair) or pattern.fullmatch(f"{left}-{right}")):
        return True
    if capital:
        return before not in ("mc", "mac", "fitz")
    return _two_words(before, after, "-" in left + right, usage)


def _two_words(before: str, after: str, in_compound: bool, usage: Usage) -> bool:
    """Tell whether two halves that were never seen together are words that such a book would hyphenate."""
    spelling, parts = usage.spelling, usage.book.compound_parts
    stems = (after[: -len(ending)] for ending in spelling.inflections if after.endswith(ending))
    known = usage.is_word(after) or any(len(stem) > _SHORT_WORD_LETTERS and usage.is_word(stem) for stem in stems)
    if not (usage.is_word(before) and known) or after in spelling.endings:
        return False
    if usage.zipf(before + after) >= _MIN_JOINED_ZIPF:
        return False
    if in_compound:
        return True
    if len(before) < _MIN_COMPOUND_PART_LETTERS or len(after) < _MIN_COMPOUND_PART_LETTERS:
        return False
    habits = parts[f"{before}-"] + parts[f"-{after}"]
    if spelling.open_compounds and before not in spelling.prefixes:
        return bool(habits) or len(after) > _SHORT_WORD_LETTERS
    return habits >= _MIN_SIMILAR_COMPOUNDS and len(after) > _SHORT_WORD_LETTERS


def _lost_its_hyphen(first: str, second: str, usage: Usage) -> bool:
    """Tell whether a word runs across the two lines although the first has no hyphen."""
    if not usage.drops_hyphens:
        # Most line ends fall between two words, and plain splitting clears those quickly.
        left, right = matching_form(first.rpartition(" ")[2]), _opening_word(second)
        known = left + right in usage.book.counts
        return known and len(left) > 1 and len(right) > 1 and _only_whole(left, right, usage)
    left, right = _closing_word(first), _opening_word(second)
    joined = usage.count(left + right)
    if not joined or len(left) < 2 or len(right) < 2:
        return False
    # Set the word against the chance that the two halves meet as words. Common words meet far more often than chance.
    total = usage.book.total + usage.model.total
    return joined > _MIN_TIMES_CHANCE * usage.count(left) * usage.count(right) / total


def _misread_hyphen(first: str, second: str, usage: Usage) -> int:
    """Return the length of the specks that stand for a hyphen, or hide one, in a known word. It is 0 if none do."""
    stem = first.rstrip(_SPECKS + "- ")
    left, right = _closing_word(stem), _opening_word(second)
    fits = len(first) - len(stem) <= _MAX_SPECKS and len(left) > 1 and len(right) > 1
    return len(first) - len(stem) if fits and _only_whole(left, right, usage) else 0


def _only_whole(left: str, right: str, usage: Usage) -> bool:
    """Tell whether the halves make a known word, while one of them is hardly a word by itself."""
    joined = usage.count(left + right)
    return joined > 0 and joined > 2 * min(usage.count(left), usage.count(right))


def _opening_word(line: str) -> str:
    if (token := line.partition(" ")[0]).isalpha():
        return matching_form(token[:_MAX_WORD_LETTERS])
    word = _OPENING_WORD.match(line, 0, _MAX_WORD_LETTERS)
    return matching_form(word[0]) if word else ""


def _closing_word(line: str) -> str:
    if (token := line.rpartition(" ")[2]).isalpha():
        return matching_form(token[-_MAX_WORD_LETTERS:])
    word = _OPENING_WORD.match(line[: -_MAX_WORD_LETTERS - 1 : -1])
    return matching_form(word[0][::-1]) if word else ""
