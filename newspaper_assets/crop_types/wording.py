"""What the shipped text classifier sees of a crop: its words and their parts, its make-up, and stock phrases."""

import re
from collections.abc import Sequence

import numpy as np

from newspaper_assets.crop_types.network import Features

_HASHED = 1 << 15
_LONGEST = 3000
_LENGTHS = np.log([1, 3, 8, 20, 50, 150, 500])


def flattened(text: str) -> str:
    """On one line, with no markup and no broken words, so that it matters little which engine read it."""
    plain = re.sub(r"</?[a-z][^<>]*>|^#+ ", " ", text, flags=re.MULTILINE)
    return " ".join(re.sub(r"[-¬⸗]\s+(?=[a-z])", "", plain).split())


def wording_features(texts: Sequence[str]) -> Features:
    from scipy import sparse  # type: ignore[import-untyped]
    from sklearn.feature_extraction.text import HashingVectorizer  # type: ignore[import-untyped]

    texts = [flattened(text)[:_LONGEST] for text in texts]
    plain = [re.sub(r"\d", "0", text.lower().replace("ſ", "s")) for text in texts]
    parts = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4), n_features=_HASHED, binary=True)
    return sparse.hstack([parts.transform(plain), np.array(list(map(_make_up, texts)))], format="csr")


def _make_up(text: str) -> list[float]:
    words = text.split() or [""]
    length = np.log(len(words))
    shares = [sum(map(test, text)) / (len(text) + 1) for test in (str.isupper, str.isdigit, str.isalpha)]
    return [1, *np.exp(-((length - _LENGTHS) ** 2)), *np.sqrt(shares)]
