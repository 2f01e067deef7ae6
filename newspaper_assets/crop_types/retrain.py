"""Teaches the shipped classifiers a user's labels. They start from what they know, so a few dozen labels will do."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from tqdm import tqdm  # type: ignore[import-untyped]

from newspaper_assets.crop_types.generated import generated_texts
from newspaper_assets.crop_types.image_features import look_features
from newspaper_assets.crop_types.labelling import Label, matched
from newspaper_assets.crop_types.pair import Pair, Sample
from newspaper_assets.crop_types.stored import stored_scans
from newspaper_assets.crop_types.text_features import wording_features
from newspaper_assets.crop_types.weights import Features, load_weights, weights_file
from newspaper_assets.intake.reading import load_image
from newspaper_assets.reading_order.tables import READING_ORDER
from typecase.errors import BadSetting
from typecase.home import Home
from typecase.home.settings import Limits

_TEXT_PULL, _IMAGE_PULL = 1.0, 5.0
_FOLDS = 4


@dataclass(frozen=True)
class Marks:
    """How many of the labelled crops get their label."""

    labelled: int
    before: int
    after: int
    unseen: int | None
    """With each scan kept out of the training that is tried on it. None if there is one scan."""


def retrain(home: Home, limits: Limits, labels: dict[str, dict[int, Label]], out: Path) -> Marks:
    samples = list(_samples(home, limits, labels))
    shipped = Pair(load_weights(weights_file("text")), load_weights(weights_file("image")))
    pair = taught(shipped, samples)
    pair.save(out)
    folds = min(_FOLDS, len(samples))
    held_out = (
        _right(taught(shipped, [each for i, each in enumerate(samples) if i % folds != fold]), samples[fold::folds])
        for fold in range(folds)
    )
    labelled = sum(map(len, labels.values()))
    return Marks(labelled, _right(shipped, samples), _right(pair, samples), sum(held_out) if folds > 1 else None)


def taught(pair: Pair, samples: Sequence[Sample]) -> Pair:
    """Only mistakes are learnt from. All else is held still, or a page of news would tilt every answer towards news."""
    from scipy.sparse import vstack  # type: ignore[import-untyped]

    mistakes = [_mistakes(pair, each) for each in samples]
    # Generated texts stand in for the training crops, which are not shipped.
    types = [*chain.from_iterable(mistakes), *[None] * _rehearsal().shape[0]]
    wording = vstack([*(each.wording for each in samples), _rehearsal()], "csr")
    text = pair.text.taught(wording, types, np.full(len(types), _TEXT_PULL))
    seen = [(each.look, own) for each, own in zip(samples, mistakes, strict=True) if each.look is not None]
    if not (types := [name for _, own in seen for name in own]):
        return Pair(text, pair.image)
    return Pair(text, pair.image.taught(np.vstack([look for look, _ in seen]), types, np.full(len(types), _IMAGE_PULL)))


def _mistakes(pair: Pair, sample: Sample) -> list[str | None]:
    return [name if name != found[2] else None for name, found in zip(sample.types, pair.typed(sample), strict=True)]


@cache
def _rehearsal() -> Features:
    return wording_features([text for text, _ in generated_texts(random.Random(0))])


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
        texts, boxes, look = stored.crops["text"].to_list(), stored.crops["straight_box"].to_list(), None
        if stored.scan.image:
            look = look_features(load_image(stored.scan, limits), stored.crops["skew"][0], boxes)
        yield Sample(types, texts, wording_features(texts), look)


def _right(pair: Pair, samples: Sequence[Sample]) -> int:
    return sum(name == found[2] for each in samples for name, found in zip(each.types, pair.typed(each), strict=True))
