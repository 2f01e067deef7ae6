"""Whether text runs from right to left."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

_RIGHT_TO_LEFT = frozenset(
    ("ara", "arb", "arc", "ckb", "div", "fas", "heb", "jrb", "ota", "pes", "prs", "pus",
     "snd", "syr", "uig", "urd", "ydd", "yid")
)  # fmt: skip


def reads_right_to_left(language: str | None, texts: Iterable[str]) -> bool:
    """By the page's letters, since a Yiddish title may print an English page. By its language where it has few."""
    directions = Counter(unicodedata.bidirectional(letter) for text in texts for letter in text[:200])
    leftwards, rightwards = directions["R"] + directions["AL"], directions["L"]
    return leftwards > rightwards if leftwards + rightwards >= 100 else language in _RIGHT_TO_LEFT


def is_right_to_left(text: str) -> bool:
    """By its first letter that has a direction."""
    directions = map(unicodedata.bidirectional, text)
    return next((direction != "L" for direction in directions if direction in ("L", "R", "AL")), False)
