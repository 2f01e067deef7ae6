"""Runs a DINOv2 model on grey images in 8-bit integers, without torch.

A few of its features are far larger than the rest, which rounding would then lose. So the states are kept in a rotated
basis, where all are of like size. The rotation is folded into the weights, and costs nothing.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from typecase.models import Model, json_file, loading
from typecase.models.int8 import STATES, Floats, Graph, Linear, Weights

# Rounding the first layer would do as much harm as rounding all the others.
_UNROUNDED_LAYERS = 1


class Dinov2(NamedTuple):
    side: int
    """The side of the square images that it takes."""
    class_token: Callable[[NDArray[np.uint8]], Floats]


@cache
def load_dinov2(model: Model) -> Dinov2:
    """Return the model. The weights are rounded as they are loaded, and a process loads them once."""
    with loading(model.name, model.setting):
        weights, graph = Weights(model, "dinov2"), Graph()
        config, processor = weights.config, json_file(model, "preprocessor_config.json")
        patch, side = config["patch_size"], processor["crop_size"]["height"]
        across = side // patch
        mean, deviation = (np.array(processor[name], np.float32) for name in ("image_mean", "image_std"))
        first, patches = _embeddings(weights, across, mean, deviation)
        states = STATES
        for number in range(config["num_hidden_layers"]):
            states = _layer(graph, weights, states, number)
        last = _reading(weights, "layernorm", Linear(np.eye(first.size, dtype=np.float32), np.zeros_like(first[0])))
        run = graph.compiled(graph.linear(_normalised(graph, weights, states), last, "none"), first.size)

    def class_token(square: NDArray[np.uint8]) -> Floats:
        cut = square[: across * patch, : across * patch].reshape(across, patch, across, patch).swapaxes(1, 2)
        pixels = cut.reshape(across**2, -1).astype(np.float32)
        return np.asarray(run(np.vstack([first, pixels @ patches.weight + patches.bias]))[0])

    return Dinov2(side, class_token)


def _embeddings(weights: Weights, across: int, mean: Floats, deviation: Floats) -> tuple[Floats, Linear]:
    """Return the class token's first state, and the layer that makes the others from patches of grey levels."""
    import cv2

    places, name = weights["embeddings.position_embeddings"][0], "embeddings.patch_embeddings.projection"
    trained = round((len(places) - 1) ** 0.5)
    resize = cv2.resize(np.eye(trained, dtype=np.float32), (trained, across), interpolation=cv2.INTER_CUBIC)
    # All three colours have the same level, so their weights are summed.
    colours = weights[f"{name}.weight"].reshape(places.shape[1], 3, -1) / deviation[:, None]
    bias = weights[f"{name}.bias"] - colours.sum(axis=2) @ mean + np.kron(resize, resize) @ places[1:]
    first = weights["embeddings.cls_token"][0] + places[:1]
    return _rotated(first), Linear(_rotated(colours.sum(axis=1).T / 255), _rotated(bias))


def _layer(graph: Graph, weights: Weights, states: str, number: int) -> str:
    name, rounded = f"encoder.layer.{number}", number >= _UNROUNDED_LAYERS

    def read(normal: str, norm: str, part: str) -> str:
        layer = _reading(weights, f"{name}.{norm}", weights.layer(f"{name}.{part}"))
        return graph.linear(normal, layer, "by sequence" if rounded else "none")

    def added(states: str, inner: str, part: str, scale: str) -> str:
        scaled = (_rotated(each * weights[f"{name}.{scale}.lambda1"]) for each in weights.layer(f"{name}.{part}"))
        return graph.add("Add", states, graph.linear(inner, Linear(*scaled), "by token" if rounded else "none"))

    normal = asking = _normalised(graph, weights, states)
    if number == weights.config["num_hidden_layers"] - 1:
        # Only the class token is wanted of the last layer.
        states, asking = (graph.add("Gather", each, np.array([0]), axis=1) for each in (states, normal))
    keys, values = (read(normal, "norm1", f"attention.attention.{part}") for part in ("key", "value"))
    queries = read(asking, "norm1", "attention.attention.query")
    attended = graph.attention(queries, keys, values, weights.config["num_attention_heads"])
    states = added(states, attended, "attention.output.dense", "layer_scale1")
    widened = graph.add("Gelu", read(_normalised(graph, weights, states), "norm2", "mlp.fc1"))
    return added(states, widened, "mlp.fc2", "layer_scale2")


def _normalised(graph: Graph, weights: Weights, states: str) -> str:
    """Scale the states as a layer norm does. They have no mean to take out, and `_reading` does the rest."""
    ones = np.ones(weights.config["hidden_size"], np.float32)
    return graph.add("SimplifiedLayerNormalization", states, ones, epsilon=weights.config["layer_norm_eps"])


def _reading(weights: Weights, norm: str, layer: Linear) -> Linear:
    """Return the layer for rotated states, with the gain and bias of the layer norm before it folded in."""
    gain, bias = weights.layer(norm)
    return Linear(_rotated(layer.weight.T * gain).T, layer.bias + bias @ layer.weight)


def _rotated(states: Floats) -> Floats:
    """Return the cosine transform of each row, which is a rotation, less its first term, which is the row's mean."""
    from scipy.fft import dct  # type: ignore[import-untyped]

    rotated = np.asarray(dct(states, norm="ortho"), np.float32)
    rotated[..., 0] = 0
    return rotated
