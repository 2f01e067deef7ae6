"""Tells whether text runs from right to left."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

_RIGHT_TO_LEFT = frozenset(
    ("ara", "arb", "arc", "ckb", "div", "fas", "heb", "jrb", "ota", "pes", "prs", "pus",
     "snd", "syr", "uig", "urd", "ydd", "yid")
)  # fmt: skip
_SAMPLED_CHARACTERS, _MIN_LETTERS = 200, 100


def reads_right_to_left(language: str | None, texts: Iterable[str]) -> bool:
    """Tell whether a page reads from right to left.

    Its letters decide, since a Yiddish title may print an English page. Its language decides where it has few.
    """
    directions = Counter(unicodedata.bidirectional(letter) for text in texts for letter in text[:_SAMPLED_CHARACTERS])
    leftwards, rightwards = directions["R"] + directions["AL"], directions["L"]
    return leftwards > rightwards if leftwards + rightwards >= _MIN_LETTERS else language in _RIGHT_TO_LEFT


def is_right_to_left(text: str) -> bool:
    """Tell whether a text runs from right to left, by its first letter that has a direction."""
    directions = map(unicodedata.bidirectional, text)
    return next((direction != "L" for direction in directions if direction in ("L", "R", "AL")), False)
