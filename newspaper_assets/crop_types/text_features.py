"""Measures what the shipped text classifier sees of a crop: character n-grams, style and stock phrases."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from newspaper_assets.crop_types.weights import Features
from newspaper_assets.enrichment.flatten import flattened

_HASHED_FEATURES = 1 << 14
_STYLE_WEIGHT = 2
"""Style carries over from title to title better than vocabulary does."""
_MAX_CHARACTERS = 3000
_LOG_WORD_COUNTS = np.log([1, 3, 8, 20, 50, 150, 500])
_SHORT_TEXT_IN_WORDS = 25
"""Capitals and digits mean one thing in a line or two, and another in a paragraph."""
_FORMS = [
    re.compile(pattern)
    for pattern in (
        r"[$£] ?\d|\d ?(?:s\.|d\.|cts|cents|[fF][lr]\.|kr\.|Pf|Mk)",
        r"\b1[789]\d\d\b",
        r"\b\d{1,2}-? ?(?:tf|\d{1,2}[tmwy])\b",
        r"&",
        r"!",
        r",",
        r"[“”„\"]",
        r"[a-z,] [A-Z]{3,}",
        r"\b[A-Z]\. ",
        r"[a-z]\. [A-Z]",
        r"\.{3}",
    )
]
_MIN_LETTERS_IN_LONG_WORD = 3


def text_features(texts: Sequence[str]) -> Features:
    """Return a sparse row of features for each text."""
    from scipy import sparse  # type: ignore[import-untyped]
    from sklearn.feature_extraction.text import HashingVectorizer  # type: ignore[import-untyped]

    texts = [flattened(text)[:_MAX_CHARACTERS] for text in texts]
    plain = [re.sub(r"\d", "0", text.casefold()) for text in texts]
    parts = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4), n_features=_HASHED_FEATURES, binary=True)
    return sparse.hstack([parts.transform(plain), _STYLE_WEIGHT * np.array(list(map(_style, texts)))], format="csr")


def _style(text: str) -> list[float]:
    """Measure a text's length, case, figures, punctuation and stock phrases."""
    words, folded = text.split() or [""], text.casefold()
    counts = [len(form.findall(text)) for form in _FORMS] + [len(cue.findall(folded)) for cue in _cues()]
    measures = np.array(
        [
            *(np.sqrt(sum(map(test, text)) / (len(text) + 1)) for test in (str.isupper, str.isdigit, str.isalpha)),
            *(sum(map(test, words)) / len(words) for test in (str.istitle, str.islower)),
            sum(len(word) < _MIN_LETTERS_IN_LONG_WORD for word in words) / len(words),
            *(text[:1].islower(), text.endswith("."), text.endswith(","), words[0].isupper()),
            *np.sqrt(np.divide(counts, len(words) + 10) * 10),
        ]
    )
    short = 1 / (1 + (len(words) / _SHORT_TEXT_IN_WORDS) ** 3)
    return [1, *np.exp(-((np.log(len(words)) - _LOG_WORD_COUNTS) ** 2)), *measures, *(measures * (short - 0.5))]


@cache
def _cues() -> list[re.Pattern[str]]:
    families = re.findall(r"^\w+: (.+)", Path(__file__).with_name("cues.txt").read_text(encoding="utf-8"), re.MULTILINE)
    return [re.compile(r"\b(?:" + stems.replace("$", r"\b") + ")") for stems in families]
