"""Fine-tunes the shipped classifiers on a user's labels. They start from what they know, so a few dozen will do."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from tqdm import tqdm  # type: ignore[import-untyped]

from newspaper_assets.crop_types.generated import generated_texts
from newspaper_assets.crop_types.image_features import image_features
from newspaper_assets.crop_types.labelling import Label, matched
from newspaper_assets.crop_types.pair import Pair, Sample
from newspaper_assets.crop_types.stored import stored_scans
from newspaper_assets.crop_types.text_features import text_features
from newspaper_assets.crop_types.weights import Features, load_weights, weights_file
from newspaper_assets.intake.reading import load_image
from newspaper_assets.reading_order.tables import READING_ORDER
from typecase.errors import BadSetting
from typecase.home import Home
from typecase.home.settings import Limits

_TEXT_SAMPLE_WEIGHT, _IMAGE_SAMPLE_WEIGHT = 1.0, 5.0
_FOLDS = 4


@dataclass(frozen=True)
class Accuracy:
    """How many crops were labelled, and how many of them the classifiers get right before and after retraining."""

    labelled: int
    before: int
    after: int
    unseen: int | None
    """How many are right when their scan is kept out of the training. It is None if there is only one scan."""


def retrain(home: Home, limits: Limits, labels: dict[str, dict[int, Label]], out: Path) -> Accuracy:
    """Fine-tune the shipped classifiers, save them in `out`, and return how well they do."""
    samples = list(_samples(home, limits, labels))
    shipped = Pair(load_weights(weights_file("text")), load_weights(weights_file("image")))
    pair = fine_tuned(shipped, samples)
    pair.save(out)
    folds = min(_FOLDS, len(samples))
    held_out = (
        _right(fine_tuned(shipped, [each for i, each in enumerate(samples) if i % folds != fold]), samples[fold::folds])
        for fold in range(folds)
    )
    labelled = sum(map(len, labels.values()))
    return Accuracy(labelled, _right(shipped, samples), _right(pair, samples), sum(held_out) if folds > 1 else None)


def fine_tuned(pair: Pair, samples: Sequence[Sample]) -> Pair:
    """Return the pair fine-tuned on the crops that it gets wrong.

    All other crops are held still, or a page of news would tilt every answer towards news.
    """
    from scipy.sparse import vstack  # type: ignore[import-untyped]

    mistakes = [_mistakes(pair, each) for each in samples]
    # Generated texts stand in for the training crops, which are not shipped.
    types = [*chain.from_iterable(mistakes), *[None] * _generated_features().shape[0]]
    from_text = vstack([*(each.text_features for each in samples), _generated_features()], "csr")
    text = pair.text.fine_tuned(from_text, types, np.full(len(types), _TEXT_SAMPLE_WEIGHT))
    seen = [
        (each.image_features, own)
        for each, own in zip(samples, mistakes, strict=True)
        if each.image_features is not None
    ]
    if not (types := [name for _, own in seen for name in own]):
        return Pair(text, pair.image)
    return Pair(
        text,
        pair.image.fine_tuned(
            np.vstack([from_image for from_image, _ in seen]), types, np.full(len(types), _IMAGE_SAMPLE_WEIGHT)
        ),
    )


def _mistakes(pair: Pair, sample: Sample) -> list[str | None]:
    """Return the label of each crop that the pair gets wrong, and None for the others."""
    return [name if name != found[2] else None for name, found in zip(sample.types, pair.typed(sample), strict=True)]


@cache
def _generated_features() -> Features:
    return text_features([text for text, _ in generated_texts(random.Random(0))])


def _samples(home: Home, limits: Limits, labels: dict[str, dict[int, Label]]) -> Iterator[Sample]:
    # All labels are checked before any image is decoded.
    found = {each.scan.scan_id: each for each in stored_scans(home, only=labels)}
    if unknown := next((scan_id for scan_id in labels if scan_id not in found), None):
        raise BadSetting(
            f"{next(iter(labels[unknown].values())).where}: {home.path} has no crops of a scan {unknown!r}. "
            f"Check the id and --home, or run `typecase run --until {READING_ORDER.name}`."
        )
    checked = [(stored, matched(labels[scan_id], stored)) for scan_id, stored in found.items()]
    for stored, types in tqdm(checked, "Reading", unit="scan", disable=None):
        texts, boxes, from_image = stored.crops["text"].to_list(), stored.crops["straight_box"].to_list(), None
        if stored.scan.image:
            from_image = image_features(load_image(stored.scan, limits), stored.crops["skew"][0], boxes)
        yield Sample(types, texts, text_features(texts), from_image)


def _right(pair: Pair, samples: Sequence[Sample]) -> int:
    """Count the labelled crops that the pair gets right."""
    return sum(name == found[2] for each in samples for name, found in zip(each.types, pair.typed(each), strict=True))
