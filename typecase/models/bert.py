"""Runs a BERT model in 8-bit integers, without torch."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from typecase.models import Model, json_file, loading
from typecase.models.int8 import STATES, Floats, Graph, Rounding, Weights


@cache
def load_bert(model: Model, head: str | None = None) -> Callable[[list[int]], Floats]:
    """Return a function from a window's tokens to their last states, or to what the linear layer `head` makes of those.

    The weights are rounded as they are loaded, which takes a second or two. A process loads them once.
    """
    with loading(model.name, model.setting):
        weights, graph = Weights(model, "bert"), Graph()
        config, last = weights.config, weights.layer(head) if head else None
        if (kind := config.get("position_embedding_type", "absolute")) != "absolute":
            raise ValueError(f"`int8:` takes only absolute positions, and these are {kind}")

        def normalised(states: str, name: str) -> str:
            # ONNX Runtime's own layer norm takes several times as long as these parts of it.
            gain, bias = weights.layer(f"{name}.LayerNorm")
            centred = graph.add("Sub", states, graph.add("ReduceMean", states, np.array([-1])))
            epsilon = config.get("layer_norm_eps", 1e-12)
            return graph.add("Add", graph.add("SimplifiedLayerNormalization", centred, gain, epsilon=epsilon), bias)

        def added(states: str, inner: str, name: str, rounding: Rounding) -> str:
            change = graph.linear(inner, weights.layer(f"{name}.dense"), rounding)
            return normalised(graph.add("Add", states, change), name)

        states = normalised(STATES, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
            parts = (weights.layer(f"{layer}.attention.self.{part}") for part in ("query", "key", "value"))
            queries, keys, values = (graph.linear(states, part, "by sequence") for part in parts)
            attended = graph.attention(queries, keys, values, config["num_attention_heads"])
            states = added(states, attended, f"{layer}.attention.output", "by sequence")
            widened = graph.add("Gelu", graph.linear(states, weights.layer(f"{layer}.intermediate.dense"), "by token"))
            states = added(states, widened, f"{layer}.output", "by token")
        run = graph.compiled(graph.linear(states, last, "none") if last else states, config["hidden_size"])
        first_segment = weights["embeddings.token_type_embeddings.weight"][0]
        places = weights["embeddings.position_embeddings.weight"] + first_segment
    return lambda tokens: run(weights.rows("embeddings.word_embeddings.weight", tokens) + places[: len(tokens)])


def bert_windows(model: Model, texts: Sequence[str], width: int, overlap: int = 0) -> dict[str, list[Any]]:
    """Return the whole of every text in windows of tokens, in the form that `networks.windows` has them."""
    tokenizer, width = _tokenizer(model), min(width, json_file(model, "config.json")["max_position_embeddings"])
    tokenizer.enable_truncation(width, stride=min(overlap, width // 4))
    firsts = enumerate(map(tokenizer.encode, texts))
    found = [(number, window) for number, first in firsts for window in (first, *first.overflowing)]
    return {
        "input_ids": [window.ids for _, window in found],
        "offset_mapping": [window.offsets for _, window in found],
        "overflow_to_sample_mapping": [number for number, _ in found],
    }


@cache
def _tokenizer(model: Model) -> Any:
    with loading(model.name, model.setting):
        from tokenizers import BertWordPieceTokenizer, Tokenizer  # type: ignore[import-untyped]

        if (path := Path(f"{model.folder}/tokenizer.json")).exists():
            tokenizer = Tokenizer.from_file(str(path))
        else:
            config = json_file(model, "tokenizer_config.json")
            casing = {"lowercase": config.get("do_lower_case", True), "strip_accents": config.get("strip_accents")}
            made = BertWordPieceTokenizer.from_file(str(path.with_name("vocab.txt")), **casing)
            tokenizer = Tokenizer.from_str(made.to_str())
        tokenizer.no_padding()
        # A `[SEP]` or `</s>` on the page is text like any other.
        tokenizer.encode_special_tokens = True
        return tokenizer
