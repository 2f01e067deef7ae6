"""Measures the shipped crop classifiers on titles that they were not trained on.

Run `python -m benchmarks.crop_types HOME`, where HOME has read the sample newspapers as far as their reading order.

Each openly licensed title in turn is typed by classifiers trained on the others. The titles that may not be trained on
are typed by the shipped weights. The last line shows what `typecase train crop-types` then does with a title's labels.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, permutations
from typing import NamedTuple

from sklearn.metrics import accuracy_score, f1_score

from newspaper_assets.crop_types.pair import Pair
from newspaper_assets.crop_types.retrain import fine_tuned
from newspaper_assets.crop_types.tables import CONTENT, TYPES
from newspaper_assets.crop_types.train import Example, examples_in, trained
from newspaper_assets.crop_types.weights import load_weights, weights_file
from typecase.home import open_home

ENOUGH_CROPS = 30
METHODS = ("always Content", "text", "image", "merged")


class Typed(NamedTuple):
    cut: str
    truth: str
    answers: tuple[str, ...]


def typed(pair: Pair, examples: Sequence[Example]) -> list[Typed]:
    return [
        Typed(each.cut, truth, (CONTENT, *answers))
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
    row(f"macro F1 of {len(common)} types", sum(counts[name] for name in common), f1(common))
    row("accuracy", len(crops), [accuracy_score(truth, found) for found in answers])


def teaching(pair: Pair, examples: Sequence[Example]) -> Iterator[tuple[list[Typed], ...]]:
    """Half of a title's pages are taught. Gives them before and after, then the other half before and after."""
    pages = [each for each in examples if each.cut == "segmenter"]
    for own, others in permutations((pages[::2], pages[1::2])) if len(pages) > 1 else ():
        after = fine_tuned(pair, [each.sample for each in own])
        yield typed(pair, own), typed(after, own), typed(pair, others), typed(after, others)


def measure(examples: Sequence[Example]) -> None:
    shipped = Pair(load_weights(weights_file("text")), load_weights(weights_file("image")))
    crops: dict[bool, list[Typed]] = {True: [], False: []}
    lessons = []
    for title, is_open in sorted({(each.title, each.is_open) for each in examples}):
        pair = trained([each for each in examples if each.title != title]) if is_open else shipped
        own = [each for each in examples if each.title == title]
        crops[is_open] += (found := typed(pair, own))
        lessons += teaching(pair, own)
        print(f"{title:38}{len(found):6}{accuracy(found):8.3f}", flush=True)
    report("Each title left out", crops[True])
    report("Only the segmenter's crops of those", [crop for crop in crops[True] if crop.cut == "segmenter"])
    report("Titles never trained on", crops[False])
    scores = [accuracy(list(chain.from_iterable(part))) for part in zip(*lessons, strict=True)]
    print("\nTaught half of a title's pages: {:.3f} to {:.3f} on those, {:.3f} to {:.3f} on the rest".format(*scores))


if __name__ == "__main__":
    measure(list(examples_in(open_home(sys.argv[1]))))
