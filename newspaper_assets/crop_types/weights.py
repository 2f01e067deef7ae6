"""The shipped kind of classifier, and its file.

The text classifier is linear in its features. The image classifier is a forest, with a linear correction for each leaf
which stays at zero until a user retrains it. Both then weigh each crop against its neighbours in the reading order.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newspaper_assets.crop_types.answers import Answer, Modality
from newspaper_assets.crop_types.runs import Floats, in_context
from newspaper_assets.crop_types.tables import ADVERT, CONTENT, TYPES
from typecase.home.files import replacing

Features = Any
"""A row for each crop, in an array or a sparse matrix."""

FEATURES_VERSION = 1
"""Raise it when a feature changes its meaning, so that weights trained before are refused."""

_NEWS, _ADVERT = TYPES.index(CONTENT), TYPES.index(ADVERT)
_DOUBT_OF_NEWS, _DOUBT_OF_ADVERT = 0.4, 0.2
"""Many adverts are set like news, so the forest gives each a share of the other, lest it outvote the text."""
_TREES = 120


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, one after another. A node's left child is the next node."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int16]
    """The feature that each node tests, which is negative at a leaf."""
    threshold: NDArray[np.float32]
    to_right: NDArray[np.int32]
    """The distance from each node to its right child."""
    votes: NDArray[np.uint8]
    """A leaf's share of each type, out of 255."""

    def leaves(self, features: Floats) -> NDArray[np.int32]:
        """Return the leaf that each crop reaches in each tree, with a row for each crop."""
        nodes = np.tile(self.roots, (len(features), 1))
        while (inner := self.feature[nodes] >= 0).any():
            values = np.take_along_axis(features, self.feature[nodes].clip(0), axis=1)
            nodes += inner * np.where(values <= self.threshold[nodes], 1, self.to_right[nodes])
        return nodes


@dataclass(frozen=True)
class Weights:
    """A trained classifier, which has a `forest` if it is for images."""

    linear: Floats
    """A row for each feature or node, and a column for each of `TYPES`."""
    runs: Floats
    """The odds of each type following each state, from `learn_runs`."""
    forest: Forest | None = None

    def answers(self, features: Features) -> list[Answer]:
        """Return an answer for each of one page's crops, from their features in reading order."""
        found = in_context(_softmax(self._scores(features)[0]), self.runs)
        if self.forest:
            moved = _DOUBT_OF_NEWS * found[:, _NEWS] - _DOUBT_OF_ADVERT * found[:, _ADVERT]
            found[:, _NEWS] -= moved
            found[:, _ADVERT] += moved
        return [Answer(TYPES[row.argmax()], min(1.0, float(row.max()))) for row in found]

    def fine_tuned(self, features: Features, types: Sequence[str | None], sample_weights: Floats) -> "Weights":
        """Return the classifier fitted to these crops, with an L2 penalty on moving from its present weights.

        A crop whose type is None is held to the probabilities that it has now.
        """
        from scipy.optimize import minimize  # type: ignore[import-untyped]

        before, inputs = self._scores(features)
        # Of many thousand features, only those that occur can change.
        used = np.unique(inputs.indices)
        inputs = inputs[:, used]
        now = _softmax(before)
        truth = np.array([np.equal(TYPES, name) if name else now[row] for row, name in enumerate(types)], np.float64)

        def loss(flat: Floats) -> tuple[float, Floats]:
            change = flat.reshape(len(used), len(TYPES))
            found = _softmax(before + inputs @ change)
            value = flat @ flat / 2 - (sample_weights[:, None] * truth * np.log(found + 1e-12)).sum()
            return value, (inputs.T @ (sample_weights[:, None] * (found - truth)) + change).ravel()

        best = minimize(loss, np.zeros(len(used) * len(TYPES)), jac=True, method="L-BFGS-B", options={"maxiter": 80})
        linear = self.linear.copy()
        linear[used] += best.x.reshape(len(used), len(TYPES))
        return replace(self, linear=linear)

    def _scores(self, features: Features) -> tuple[Floats, Features]:
        """Return each crop's scores before the softmax, and the inputs that `linear` was applied to."""
        from scipy.sparse import csr_array  # type: ignore[import-untyped]

        if not self.forest:
            return features @ self.linear, features
        leaves = self.forest.leaves(features)
        crops, trees = leaves.shape
        cells = np.full(leaves.size, trees**-0.5), leaves.ravel(), trees * np.arange(crops + 1)
        reached = csr_array(cells, shape=(crops, len(self.linear)))
        return np.log(self.forest.votes[leaves].mean(axis=1) / 255 + 1e-3) + reached @ self.linear, reached


def weights_file(modality: Modality, folder: Path | None = None) -> Path:
    """Return a classifier's file in a folder from `typecase train crop-types`, or else the shipped one."""
    return (folder or Path(__file__).parent) / f"{modality}_types.npz"


def load_weights(path: Path) -> Weights:
    with np.load(path, allow_pickle=False) as stored:
        if stored["version"] != FEATURES_VERSION:
            raise ValueError("another version of Typecase trained it, so run `typecase train crop-types` again")
        forest = Forest(*(stored[each.name] for each in fields(Forest))) if "roots" in stored else None
        return Weights(stored["linear"].astype(np.float64), stored["runs"], forest)


def save_weights(weights: Weights, path: Path) -> None:
    arrays = {"linear": weights.linear.astype(np.float16), **(asdict(weights.forest) if weights.forest else {})}
    with replacing(path) as unfinished, unfinished.open("wb") as file:
        np.savez_compressed(file, version=FEATURES_VERSION, runs=weights.runs, **arrays)


def _softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


def grow_forest(features: Floats, types: Sequence[str], weights: Floats) -> Forest:
    """Train extremely randomised trees, and return them as plain arrays."""
    from sklearn.ensemble import ExtraTreesClassifier  # type: ignore[import-untyped]

    grown = ExtraTreesClassifier(_TREES, max_features=0.3, min_samples_leaf=2, random_state=0)
    grown.fit(features, list(map(TYPES.index, types)), weights)
    trees = [each.tree_ for each in grown.estimators_]
    feature = np.concatenate([tree.feature for tree in trees]).astype(np.int16)
    votes = np.concatenate([tree.value[:, 0] for tree in trees]) @ np.eye(len(TYPES))[grown.classes_]
    to_right = np.concatenate([tree.children_right - np.arange(tree.node_count) for tree in trees])
    return Forest(
        np.cumsum([0, *(tree.node_count for tree in trees[:-1])]).astype(np.int32),
        feature,
        np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
        to_right.clip(0).astype(np.int32),
        (255 * votes * (feature < 0)[:, None]).round().astype(np.uint8),
    )
