"""The two small trained models of the stage: which story a piece carries on, and whether a story is an advert."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newspaper_assets.stories.cues import Cues

LINKS_FILE, ADVERTS_FILE = (Path(__file__).with_name(f"{name}.npz") for name in ("links", "adverts"))
"""The shipped models. New ones need a new version of the step."""
_MAX_LOG_ODDS = 5.5
"""The labelled pages justify no more certainty."""


@dataclass(frozen=True)
class Classifier:
    """Gradient-boosted trees and a small neural network, as plain arrays that load without scikit-learn.

    They err in different places, and their mean does better than either on titles left out of training.
    """

    names: NDArray[np.str_]
    """The cue that each feature is."""
    roots: NDArray[np.int32]
    """The first node of each tree. A node's left child is the next node."""
    feature: NDArray[np.int16]
    """The feature that each node tests, which is negative at a leaf."""
    threshold: NDArray[np.float32]
    to_right: NDArray[np.int16]
    value: NDArray[np.float32]
    """What a leaf adds to the log-odds."""
    hidden: NDArray[np.float32]
    """The network's first layer: a row for each compressed feature, and a last row of biases."""
    output: NDArray[np.float32]

    def log_odds(self, rows: Sequence[Cues]) -> NDArray[np.float64]:
        features = as_features(rows, self.names.tolist())
        nodes, each = np.tile(self.roots, (len(rows), 1)), np.arange(len(rows))[:, None]
        while (inner := (tested := self.feature[nodes]) >= 0).any():
            nodes += inner * np.where(features[each, tested] <= self.threshold[nodes], 1, self.to_right[nodes])
        active = (compressed(features) @ self.hidden[:-1] + self.hidden[-1]).clip(0)
        both = self.value[nodes].sum(axis=1), active @ self.output[:-1] + self.output[-1]
        return np.asarray(np.clip(both, -_MAX_LOG_ODDS, _MAX_LOG_ODDS).mean(axis=0), np.float64)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **asdict(self))


@dataclass(frozen=True)
class Models:
    links: Classifier
    adverts: Classifier


@cache
def shipped_models() -> Models:
    return Models(_loaded(LINKS_FILE), _loaded(ADVERTS_FILE))


def as_features(rows: Sequence[Cues], names: Sequence[str]) -> NDArray[np.float32]:
    return np.array([[row[name] for name in names] for row in rows], np.float32).reshape(-1, len(names))


def compressed(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the features on a logarithmic scale, so that a count of hundreds does not drown a share."""
    return np.asarray(np.sign(features) * np.log1p(abs(features)), np.float32)


def _loaded(path: Path) -> Classifier:
    with np.load(path) as stored:
        return Classifier(*(stored[each.name] for each in fields(Classifier)))
