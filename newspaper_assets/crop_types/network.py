"""The shipped kind of classifier: scores that are linear in the features, or in one hidden layer over them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newspaper_assets.crop_types.answers import Answer, Judge
from newspaper_assets.crop_types.tables import TYPES
from typecase.files import replacing

Floats = NDArray[np.floating[Any]]
Features = Any
"""A row for each crop, in an array or a sparse matrix."""

FEATURES_VERSION = 1
"""Raise it when a feature changes its meaning, so that weights trained before are refused."""


@dataclass(frozen=True)
class Network:
    output: Floats
    """A column for each of `TYPES`."""
    hidden: Floats | None = None
    """Its last row is the bias."""

    def last_layer(self, features: Features) -> Features:
        if self.hidden is None:
            return features
        active = np.maximum(features @ self.hidden[:-1] + self.hidden[-1], 0)
        return np.column_stack([active, np.ones(len(active))])

    def probabilities(self, features: Features) -> Floats:
        return _softmax(self.last_layer(features) @ self.output)

    def answers(self, features: Features) -> list[Answer]:
        return [Answer(TYPES[row.argmax()], float(row.max())) for row in self.probabilities(features)]

    def taught(
        self, features: Features, types: list[str], stiffness: float, weights: Floats | None = None
    ) -> "Network":
        """With its last layer fitted to these crops. `stiffness` holds it to what it was, so a few move it little."""
        from scipy.optimize import minimize  # type: ignore[import-untyped]

        inputs = self.last_layer(features)
        # Of many thousand hashed features, only those that occur can change.
        used = np.flatnonzero(abs(inputs).sum(axis=0))
        before, inputs = inputs @ self.output, inputs[:, used]
        truth = np.eye(len(TYPES))[[TYPES.index(name) for name in types]]
        weight = np.ones((len(types), 1)) if weights is None else weights[:, None]

        def loss(flat: Floats) -> tuple[float, Floats]:
            change = flat.reshape(len(used), len(TYPES))
            found = _softmax(before + inputs @ change)
            value = stiffness / 2 * flat @ flat - (weight * truth * np.log(found + 1e-12)).sum()
            return value, (inputs.T @ (weight * (found - truth)) + stiffness * change).ravel()

        best = minimize(loss, np.zeros(len(used) * len(TYPES)), jac=True, method="L-BFGS-B", options={"maxiter": 150})
        output = self.output.copy()
        output[used] += best.x.reshape(len(used), len(TYPES))
        return replace(self, output=output)


def weights_file(judge: Judge, folder: Path | None = None) -> Path:
    """In a folder from `typecase train crop-types`, or else the shipped one."""
    return (folder or Path(__file__).parent) / f"{judge}_types.npz"


def load_network(path: Path) -> Network:
    with np.load(path, allow_pickle=False) as stored:
        if stored["version"] != FEATURES_VERSION:
            raise ValueError("another version of Typecase trained it, so run `typecase train crop-types` again")
        return Network(*(stored[name].astype(np.float64) for name in ("output", "hidden") if name in stored))


def save_network(network: Network, path: Path) -> None:
    layers: dict[str, Any] = {"output": network.output.astype(np.float16)}
    if network.hidden is not None:
        layers["hidden"] = network.hidden.astype(np.float32)
    with replacing(path) as unfinished, unfinished.open("wb") as file:
        np.savez_compressed(file, version=FEATURES_VERSION, **layers)


def _softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))
