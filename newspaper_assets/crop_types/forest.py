"""Randomised trees, grown by scikit-learn and kept as plain arrays, so that loading them unpickles nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from newspaper_assets.crop_types.runs import Floats
from newspaper_assets.crop_types.tables import TYPES

_TREES = 120


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, one after another. A node's left child is the next node."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int16]
    """Negative at a leaf."""
    threshold: NDArray[np.float32]
    to_right: NDArray[np.int32]
    """How far on its right child is."""
    votes: NDArray[np.uint8]
    """A leaf's share of each type, out of 255."""

    def leaves(self, features: Floats) -> NDArray[np.int32]:
        """A row for each crop and a column for each tree."""
        nodes = np.tile(self.roots, (len(features), 1))
        while (inner := self.feature[nodes] >= 0).any():
            values = np.take_along_axis(features, self.feature[nodes].clip(0), axis=1)
            nodes += inner * np.where(values <= self.threshold[nodes], 1, self.to_right[nodes])
        return nodes


def grow_forest(features: Floats, types: Sequence[str], weights: Floats) -> Forest:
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
