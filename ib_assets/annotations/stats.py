"""Computes a volume's published counts and percentiles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import polars as pl

from ib_assets.annotations.tables import PERCENTILES
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.text.counts import count_text
from typecase.text.language import UNDETERMINED

Rows = pl.DataFrame

_MIN_PARAGRAPHS_LISTED = 5


def stats(_: Settings, blocks: Rows, sentences: Rows, paragraphs: Rows, languages: Rows, bpb: Rows) -> Columns:
    """Return a volume's row of `book_stats`."""
    body = _body_sentences(blocks, sentences, paragraphs)
    row = {
        "language_distribution": language_distribution(languages["language"].to_list()),
        **asdict(count_text(" ".join(body).replace("\n", " "))),
        "sentence_count": len(body),
        "paragraph_count": paragraphs.height,
        "section_count": paragraphs["section"].n_unique(),
        **bpb_summary(bpb["bpb"].to_list()),
    }
    return {name: [value] for name, value in row.items()}


def language_distribution(languages: Sequence[str]) -> list[dict[str, str | float]]:
    """Return each language's share of the paragraphs of known language, commonest first, leaving out rare ones."""
    counts = Counter(language for language in languages if language != UNDETERMINED)
    return [
        {"language": language, "proportion": round(count / counts.total(), 4)}
        for language, count in counts.most_common()
        if count >= _MIN_PARAGRAPHS_LISTED
    ]


def bpb_summary(scores: Sequence[float | None]) -> dict[str, float | None]:
    """Return the extremes, median, percentiles and mean of the positive scores, or None for each if there are none."""
    values = [score for score in scores if score and score > 0]
    ranks = {"min": 0, "max": 100, "median": 50, **{f"p{percent}": percent for percent in PERCENTILES}}
    found = np.percentile(values, list(ranks.values())).tolist() if values else [None] * len(ranks)
    summary = {f"bpb_{name}": value for name, value in zip(ranks, found, strict=True)}
    return summary | {"bpb_avg": float(np.mean(values)) if values else None}


def _body_sentences(blocks: Rows, sentences: Rows, paragraphs: Rows) -> list[str]:
    texts = blocks["text"].to_list()
    in_body = paragraphs["spans"].explode().struct.field("block").implode()
    places = sentences.filter(pl.col("block").is_in(in_body)).select("block", "start", "stop").rows()
    return [texts[block][start:stop] for block, start, stop in places]
