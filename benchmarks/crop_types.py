"""Measures the shipped crop classifiers on titles that they were not trained on.

Run `python benchmarks/crop_types.py HOME`, where HOME has read the sample newspapers (docs/crop-types.md).

Each openly licensed title in turn is typed by classifiers trained on the others. The titles that may not be trained on
are typed by the shipped weights, and again after `typecase train crop-types` has been given one of their pages.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sklearn.metrics import accuracy_score, f1_score

from newspaper_assets.crop_types.pair import Pair
from newspaper_assets.crop_types.retrain import taught
from newspaper_assets.crop_types.tables import CONTENT, TYPES
from newspaper_assets.crop_types.train import Example, examples_in, trained
from newspaper_assets.crop_types.weights import load_weights, weights_file
from typecase.home import open_home

ENOUGH_CROPS = 30
METHODS = ("always Content", "text", "image", "merged")


class Typed(NamedTuple):
    title: str
    cut: str
    truth: str
    answers: tuple[str, ...]


def typed(pair: Pair, examples: Sequence[Example]) -> list[Typed]:
    return [
        Typed(each.title, each.cut, truth, (CONTENT, *answers))
        for each in examples
        if each.cut != "generated"
        for truth, answers in zip(each.sample.types, pair.typed(each.sample), strict=True)
    ]


def accuracy(crops: Sequence[Typed]) -> float:
    return accuracy_score([crop.truth for crop in crops], [crop.answers[-1] for crop in crops])


def report(heading: str, crops: Sequence[Typed]) -> None:
    truth, answers = [crop.truth for crop in crops], list(zip(*(crop.answers for crop in crops), strict=True))
    counts = Counter(truth)

    def row(name: str, count: int, scores: Sequence[float]) -> None:
        print(f"{name:38}{count:6}", *(f"{score:15.3f}" for score in scores))

    def f1(labels: list[str]) -> list[float]:
        return [f1_score(truth, found, labels=labels, average="macro", zero_division=0) for found in answers]

    print(f"\n{heading:38} crops", *(f"{method:>15}" for method in METHODS))
    for name in filter(counts.get, TYPES):
        row(name, counts[name], f1([name]))
    common = [name for name in TYPES if counts[name] >= ENOUGH_CROPS]
    row(f"macro F1 of {len(common)} types (mark 0.75)", sum(counts[name] for name in common), f1(common))
    row("accuracy (mark 0.90)", len(crops), [accuracy_score(truth, found) for found in answers])


def report_teaching(shipped: Pair, pages: Sequence[Example]) -> None:
    before, after = [], []
    for page in pages:
        others = [each for each in pages if each.title == page.title and each is not page]
        before += typed(shipped, others)
        after += typed(taught(shipped, [page.sample]), others)
    print(f"Taught one page, on the title's other pages: accuracy {accuracy(before):.3f} to {accuracy(after):.3f}")


def measure(examples: Sequence[Example]) -> None:
    crops = []
    for title in sorted({each.title for each in examples if each.is_open}):
        pair = trained([each for each in examples if each.title != title])
        crops += (own := typed(pair, [each for each in examples if each.title == title]))
        print(f"{title:38}{len(own):6}{accuracy(own):8.3f}", flush=True)
    report("Each title left out", crops)
    report("Only the segmenter's crops of those", [crop for crop in crops if crop.cut == "segmenter"])
    shipped = Pair(load_weights(weights_file("text")), load_weights(weights_file("image")))
    closed = [each for each in examples if not each.is_open]
    report("Titles never trained on", typed(shipped, closed))
    report_teaching(shipped, closed)


if __name__ == "__main__":
    measure(list(examples_in(open_home(sys.argv[1]))))
