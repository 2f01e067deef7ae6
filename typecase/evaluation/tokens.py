"""Normalises lines for comparison, and splits them into tokens that can be aligned and joined up again."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex  # type: ignore[import-untyped]

from typecase.search.words import WORD, folded
from typecase.text.normalise import HYPHENS, SOFT_HYPHEN, flattened

BREAK = SOFT_HYPHEN
"""Ends the first half of a word that is broken at a line's end, where a hyphen may or may not belong."""

_WORD = regex.compile(WORD, regex.V1)
_BROKEN = regex.compile(rf"(?<=[\p{{L}}\p{{M}}])[{HYPHENS}]\s*$")
_LONG_DASH = re.compile("[—―]")
_HYPHEN_RUN = re.compile("-{2,}")
_SMALL_E_ABOVE, _DIAERESIS = "\u0364", "\u0308"


class Token(NamedTuple):
    """A word with the punctuation and space that follow it."""

    text: str
    key: str
    """The word as it is aligned, without case, accents or the difference between f and s."""


def normalised(text: str) -> str:
    """Return the text without the differences of form that a transcriber's conventions make."""
    # Proofread editions mark italics with underscores.
    text = _LONG_DASH.sub("--", text.replace("_", "").replace(SOFT_HYPHEN, "").replace("⸗", "-"))
    text = unicodedata.normalize("NFC", flattened(text.replace("´", "'")).replace(_SMALL_E_ABOVE, _DIAERESIS))
    return " ".join(_HYPHEN_RUN.sub("—", text).split())


def line_tokens(line: str, *, runs_on: bool = False) -> list[Token]:
    """Return a line's tokens. If it `runs_on`, the next line follows it with no space."""
    broken = None if runs_on else _BROKEN.search(line)
    if not (text := normalised(line[: broken.start()] if broken else line)):
        return []
    text += BREAK if broken else "" if runs_on else " "
    if not (words := list(_WORD.finditer(text))):
        return [Token(text, "")]
    starts = [0, *(word.start() for word in words[1:]), len(text)]
    return [_token(text[starts[i] : starts[i + 1]], word[0]) for i, word in enumerate(words)]


@lru_cache(100_000)
def _token(text: str, word: str) -> Token:
    return Token(text, folded(word).replace("f", "s"))


def text_tokens(text: str) -> list[list[Token]]:
    """Return the tokens of each line that has any."""
    return [tokens for line in text.split("\n") if (tokens := line_tokens(line))]
