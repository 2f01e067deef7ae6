"""What the shipped text classifier sees of a crop: parts of its words, its make-up, and stock phrases."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from newspaper_assets.crop_types.weights import Features
from newspaper_assets.enrichment.flatten import flattened

_HASHED = 1 << 14
_MAKE_UP_WEIGHT = 2
"""Make-up carries over from title to title better than vocabulary does."""
_LONGEST = 3000
_LENGTHS = np.log([1, 3, 8, 20, 50, 150, 500])
_SHORT = 25
"""Words. Capitals and digits mean one thing in a line or two, and another in a paragraph."""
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


def wording_features(texts: Sequence[str]) -> Features:
    from scipy import sparse  # type: ignore[import-untyped]
    from sklearn.feature_extraction.text import HashingVectorizer  # type: ignore[import-untyped]

    texts = [flattened(text)[:_LONGEST] for text in texts]
    plain = [re.sub(r"\d", "0", text.casefold()) for text in texts]
    parts = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4), n_features=_HASHED, binary=True)
    return sparse.hstack([parts.transform(plain), _MAKE_UP_WEIGHT * np.array(list(map(_make_up, texts)))], format="csr")


def _make_up(text: str) -> list[float]:
    words, folded = text.split() or [""], text.casefold()
    counts = [len(form.findall(text)) for form in _FORMS] + [len(cue.findall(folded)) for cue in _cues()]
    measures = np.array(
        [
            *(np.sqrt(sum(map(test, text)) / (len(text) + 1)) for test in (str.isupper, str.isdigit, str.isalpha)),
            *(sum(map(test, words)) / len(words) for test in (str.istitle, str.islower)),
            sum(len(word) < 3 for word in words) / len(words),
            *(text[:1].islower(), text.endswith("."), text.endswith(","), words[0].isupper()),
            *np.sqrt(np.divide(counts, len(words) + 10) * 10),
        ]
    )
    short = 1 / (1 + (len(words) / _SHORT) ** 3)
    return [1, *np.exp(-((np.log(len(words)) - _LENGTHS) ** 2)), *measures, *(measures * (short - 0.5))]


@cache
def _cues() -> list[re.Pattern[str]]:
    families = re.findall(r"^\w+: (.+)", Path(__file__).with_name("cues.txt").read_text(encoding="utf-8"), re.MULTILINE)
    return [re.compile(r"\b(?:" + stems.replace("$", r"\b") + ")") for stems in families]
