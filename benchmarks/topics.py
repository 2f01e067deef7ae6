"""Pk of each way of finding topics, on Wikipedia articles whose sections are known. Lower is better.

python -m benchmarks.topics [MODEL2VEC_NAME_OR_FOLDER]
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.corpus import corpus_folder
from ib_assets.text.paragraphs import PARAGRAPH_CUTOFF, SECTION_CUTOFF
from typecase.home.settings import Models
from typecase.models import Model, model_for
from typecase.text.tiling import Method, choose_cuts, strengths

SHORTEST_SEGMENT = 3


@dataclass(frozen=True)
class Article:
    sentences: list[str]
    starts: list[int]


def read_article(path: Path) -> Article:
    sentences: list[str] = []
    starts = {0}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("========"):
            starts.add(len(sentences))
        elif line.strip() and line != "***LIST***.":
            sentences.append(line)
    return Article(sentences, sorted(starts - {len(sentences)}))


def pk(truth: Sequence[int], found: Sequence[int], count: int) -> float:
    """How often two sentences half a true segment apart are wrongly put together or apart."""
    k = max(1, round(count / len(truth) / 2))
    true, made = (np.searchsorted(starts, np.arange(count), side="right") for starts in (truth, found))
    return float(np.mean((true[k:] == true[:-k]) != (made[k:] == made[:-k])))


def even(article: Article, segments: int) -> list[int]:
    return [index * len(article.sentences) // segments for index in range(segments)]


def tiled(article: Article, method: Method, vectors: Model, cutoff: float) -> list[int]:
    """Cuts anywhere between sentences, as the articles have no printed breaks."""
    free = np.ones(len(article.sentences), bool)
    scores = strengths(article.sentences, method, vectors, ~free, free)
    return choose_cuts(scores, [1] * len(free), cutoff=cutoff, shortest=SHORTEST_SEGMENT, longest=len(free))


def report(name: str, articles: Sequence[Article], segment: Callable[[Article], list[int]]) -> None:
    cuts = [segment(article) for article in articles]
    own = np.mean([pk(a.starts, c, len(a.sentences)) for a, c in zip(articles, cuts, strict=True)])
    evenly = np.mean([pk(a.starts, even(a, len(c)), len(a.sentences)) for a, c in zip(articles, cuts, strict=True)])
    print(f"{name:40} {sum(map(len, cuts)):8} {own:6.3f} {evenly:20.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model2vec", nargs="?", help="a Model2Vec model's Hub name or folder")
    arguments = parser.parse_args()
    corpus = corpus_folder()
    articles = [read_article(path) for path in sorted((corpus / "books/truth/topics").glob("*/*"))]
    if not articles:
        parser.error(f"no articles under {corpus}/books/truth/topics: set TYPECASE_CORPUS")

    print(f"{len(articles)} articles\n{'':40} segments     Pk  Pk of as many, even")
    report("no cuts", articles, lambda article: [0])
    report("even, told the true number", articles, lambda article: even(article, len(article.starts)))
    methods: tuple[Method, ...] = ("texttiling", "c99")
    for kind, name in {"lexical": "lexical", "Model2Vec": arguments.model2vec}.items():
        if name:
            vectors = model_for("tiling_vectors", Models.model_validate({"tiling_vectors": name}))
            for method in methods:
                for level, cutoff in {"paragraph": PARAGRAPH_CUTOFF, "section": SECTION_CUTOFF}.items():
                    segment = partial(tiled, method=method, vectors=vectors, cutoff=cutoff)
                    report(f"{method}, {kind}, {level} cut-off", articles, segment)


if __name__ == "__main__":
    main()
