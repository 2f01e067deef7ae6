"""Trains the shipped classifiers. Run `python -m newspaper_assets.crop_types.train HOME`.

HOME has read the sample newspapers, as docs/crop-types.md shows. Raise the steps' versions with new weights.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from newspaper_assets.crop_types.generated import generated_texts, headlines_from, with_pictures, wordy_adverts
from newspaper_assets.crop_types.image_features import image_features
from newspaper_assets.crop_types.labels import labelled_pages
from newspaper_assets.crop_types.pair import Pair, Sample
from newspaper_assets.crop_types.runs import Floats, learn_runs
from newspaper_assets.crop_types.tables import ADVERT, CONTENT, SECTION_HEADING, TYPES
from newspaper_assets.crop_types.text_features import text_features
from newspaper_assets.crop_types.weights import Weights, grow_forest
from typecase.home import Home, open_home

_GENERATED_WEIGHT = 0.4
_BALANCING_EXPONENT = 0.35
_ADVERT_ODDS = 1.5
"""A new title sells other goods in other words, so its adverts are missed far more often than its news."""


@dataclass(frozen=True)
class Example:
    """One page's labelled crops, with where they came from."""

    title: str
    is_open: bool
    cut: Literal["segmenter", "other", "generated"]
    sample: Sample


def examples_in(home: Home) -> Iterator[Example]:
    """Yield each cut of each labelled page, and a copy of each open page with made-up pictures on it."""
    rng = random.Random(0)
    for page in labelled_pages(home):
        for cut, crops in page.cuts.items():
            texts, from_image = (
                [crop.text for crop in crops],
                image_features(page.image, page.skew, [c.box for c in crops]),
            )
            sample = Sample([crop.type for crop in crops], texts, text_features(texts), from_image)
            yield Example(page.title, page.is_open, cut, sample)
        if page.is_open:
            image, boxes, types = with_pictures(page.image, rng)
            yield Example(page.title, True, "generated", Sample(types, [], None, image_features(image, 0, boxes)))


def trained(examples: Sequence[Example]) -> Pair:
    """Return both classifiers, trained on those examples that are openly licensed."""
    examples = [each for each in examples if each.is_open]
    runs = learn_runs(_types([each]) for each in examples if each.cut == "segmenter")
    real, drawn = ([each for each in examples if (each.cut == "generated") == made] for made in (False, True))
    features = np.vstack(
        [each.sample.image_features for each in (*real, *drawn) if each.sample.image_features is not None]
    )
    forest = grow_forest(features, _types([*real, *drawn]), _weights(real, len(_types(drawn))))
    return Pair(_text_classifier(real, runs), Weights(np.zeros(forest.votes.shape), runs, forest))


def _text_classifier(real: Sequence[Example], runs: Floats) -> Weights:
    from scipy.sparse import vstack  # type: ignore[import-untyped]

    rng = random.Random(0)
    texts = (text for each in real for text in each.sample.texts)
    news = [text for text, name in zip(texts, _types(real), strict=True) if name == CONTENT]
    made = [*generated_texts(rng), *((text, SECTION_HEADING) for text in headlines_from(news, rng))]
    made += [(text, ADVERT) for text in wordy_adverts([text for text, name in made if name == ADVERT], news, rng)]
    features = vstack([*(each.sample.text_features for each in real), text_features([text for text, _ in made])], "csr")
    untrained = Weights(
        np.zeros((features.shape[1], len(TYPES))), runs * np.where(np.equal(TYPES, ADVERT), _ADVERT_ODDS, 1)
    )
    return untrained.fine_tuned(features, [*_types(real), *(name for _, name in made)], _weights(real, len(made)))


def _types(examples: Sequence[Example]) -> list[str]:
    return [name for each in examples for name in each.sample.types if name]


def _weights(real: Sequence[Example], generated: int) -> Floats:
    """Return each crop's weight in training. A title's hundredth advert teaches less than its first."""
    groups = [(each.title, name) for each in real for name in each.sample.types]
    sizes = Counter(groups)
    weights = np.array([sizes[group] ** -_BALANCING_EXPONENT for group in groups])
    return np.concatenate([weights / weights.mean(), np.full(generated, _GENERATED_WEIGHT)])


if __name__ == "__main__":
    trained(list(examples_in(open_home(sys.argv[1])))).save(None)
