"""A vector for the whole of each text, from a Sentence Transformers or a Model2Vec model."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from typecase.errors import MachineFault
from typecase.models import Model, json_file, loading
from typecase.models.bert import bert_windows, load_bert
from typecase.models.networks import in_token_batches, load_network, windows

Vectors = NDArray[np.float32]

_DEFAULT_WINDOW_TOKENS = 256
_MODE = "pooling_mode_"


def embed_texts(texts: Sequence[str], model: Model) -> Vectors:
    """Return a vector of unit length for each text. There must be at least one text."""
    # Model2Vec does not always write a type, and a transformer always has one.
    is_static = not model.is_int8 and json_file(model, "config.json").get("model_type", "model2vec") == "model2vec"
    return static_vectors(texts, model) if is_static else _pooled(texts, model)


def static_vectors(texts: Sequence[str], model: Model) -> Vectors:
    """Return a vector of unit length for each text, from a Model2Vec model."""
    return unit(_load_static(model).encode(list(texts), max_length=None))


def unit(vectors: NDArray[np.floating]) -> Vectors:
    """Return the vectors scaled to unit length."""
    lengths = np.linalg.norm(vectors.astype(np.float32), axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-6), np.float32)


def _pooled(texts: Sequence[str], model: Model) -> Vectors:
    """Return a transformer's pooled vector for each text.

    A long text is read in windows of the length that the model was trained on, and each counts by its tokens.
    """
    width = json_file(model, "sentence_bert_config.json").get("max_seq_length") or _DEFAULT_WINDOW_TOKENS
    by_first_token = _pools_by_first_token(model)

    def summed(_: list[int], arguments: dict[str, Any]) -> list[Vectors]:
        states, mask = network(**arguments).last_hidden_state.float(), arguments["attention_mask"][..., None]
        return list(((states[:, :1] if by_first_token else states) * mask).sum(1).cpu().numpy())

    if model.is_int8:
        read, encoded = load_bert(model), bert_windows(model, texts, width)
        sums = [own[0] * len(own) if by_first_token else own.sum(0) for own in map(read, encoded["input_ids"])]
    else:
        network = load_network(model, "AutoModel")
        encoded = windows(model, network, texts, width)
        sums = in_token_batches(model, network, encoded["input_ids"], summed)
    totals = np.zeros((len(texts), len(sums[0])), np.float32)
    np.add.at(totals, encoded["overflow_to_sample_mapping"], sums)
    return unit(totals)


def _pools_by_first_token(model: Model) -> bool:
    """Tell whether a model's vector is its first token's, and not the mean of all. Any other pooling is refused."""
    config = json_file(model, "1_Pooling/config.json")
    switched_on = [name.removeprefix(_MODE) for name, is_on in config.items() if name.startswith(_MODE) and is_on]
    # A model either names its mode, or has a switch for each.
    mode = config.get("pooling_mode") or " and ".join(switched_on) or "mean"
    if mode not in ("mean", "mean_tokens", "cls", "cls_token"):
        raise MachineFault(
            f"{model.setting} is {model.name!r}, whose pooling is {mode}. "
            "Name a model with mean or first-token pooling."
        )
    return mode in ("cls", "cls_token")


@cache
def _load_static(model: Model) -> Any:
    with loading(model.name, model.setting):
        from model2vec import StaticModel

        return StaticModel.from_pretrained(str(model.folder))
