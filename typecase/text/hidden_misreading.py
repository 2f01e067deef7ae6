"""Adds to each passage's share of misread words those that its own words, taken one at a time, do not show.

One real word read for another passes any word list. Such words lie where other faults do, so they are estimated from
the faults of the passages around, and from the words that were mended there.
"""

import re
from collections.abc import Sequence

import polars as pl

from typecase.text.passage_misreading import Passages

# These many misread words are taken to hide for each fault nearby, and for each word that was mended.
_HIDDEN_PER_FAULT, _HIDDEN_PER_MENDING = 0.3, 0.1
# The passages of one language that count as nearby, the passage itself among them.
_NEARBY_PASSAGES = 11
# A plate or a table says little of how the prose beside it was read.
_MIN_PROSE, _MAX_FAULT_SHARE = 0.75, 0.02

# In English, these are what a lost apostrophe or a false break leaves: "Isabel s", "you ll", "then- own", "2 1 st".
# An engine that makes one keeps making it, so their number in the volume does not vouch for them.
_FRAGMENT = re.compile(
    r" (?:(?:[dmst](?<=[A-Za-z] .)|(?:ll|ve)(?<=[A-Za-z] ..))(?=[ ,;:!?]|$)"
    r"|(?<=\d )(?:st|nd|rd|th)\b|(?<=[a-z]{2}- )(?!(?:and|or|to)\b)(?=[a-z]))"
)


def with_hidden_misreadings(passages: Passages, shown: Sequence[float], mended: Sequence[int]) -> list[float]:
    """Return the estimated share of misread words in each of a volume's passages.

    `shown` has the shares that their own words show, and `mended` the number of words that were mended in each.
    """
    columns = {
        "language": passages.languages,
        "is_prose": [share >= _MIN_PROSE for share in passages.prose],
        "words": passages.tokens.by_passage().clip(1),
        "fragments": list(map(_fragments, passages.texts, passages.languages)),
        "shown": shown,
        "mended": mended,
    }
    schema = {"language": str, "is_prose": bool, "words": float, "fragments": int, "shown": float, "mended": int}
    words, own_mended = pl.col("words"), pl.col("mended")
    faults = pl.col("shown").clip(0, _MAX_FAULT_SHARE) * words
    nearby = _nearby(_HIDDEN_PER_FAULT * faults + _HIDDEN_PER_MENDING * own_mended) / _nearby(words).clip(1)
    own = pl.col("shown") + (pl.col("fragments") + _HIDDEN_PER_MENDING * own_mended) / words
    return pl.DataFrame(columns, schema).select((own + nearby).clip(0, 1)).to_series().to_list()


def _fragments(text: str, language: str) -> int:
    return len(_FRAGMENT.findall(text)) if language == "eng" else 0


def _nearby(count: pl.Expr) -> pl.Expr:
    """Return the sum of a count over the prose around each passage."""
    return (count * pl.col("is_prose")).rolling_sum(_NEARBY_PASSAGES, center=True, min_samples=1).over("language")
