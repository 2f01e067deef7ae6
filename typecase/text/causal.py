"""Bits per byte under a causal language model, through transformers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from typecase.models import Model
from typecase.networks import inference, load_network, load_processor, token_batches

LONGEST_WINDOW = 2048


@dataclass(frozen=True)
class _Window:
    text: int
    tokens: Sequence[int]
    context: int
    """How many of its first tokens are not scored."""


def causal_bits_per_byte(texts: Sequence[str], model: Model) -> list[float | None]:
    """The loss of every token but the first, over the text's UTF-8 bytes. None for a text of one token."""
    if not texts:
        return []
    tokenizer, network = load_processor(model), load_network(model, "AutoModelForCausalLM")
    width = min(LONGEST_WINDOW, getattr(network.config, "max_position_embeddings", None) or LONGEST_WINDOW)
    encoded = tokenizer(list(texts), split_special_tokens=True, verbose=False)["input_ids"]
    windows = [window for place, tokens in enumerate(encoded) for window in _windows(place, tokens, width)]
    nats = [0.0] * len(texts)
    for chosen, arguments in token_batches(network, [window.tokens for window in windows]):
        batch = [windows[index] for index in chosen]
        for window, loss in zip(batch, _losses(network, batch, arguments, model), strict=True):
            nats[window.text] += loss
    return [
        total / (len(text.encode()) * math.log(2)) if len(tokens) > 1 else None
        for text, tokens, total in zip(texts, encoded, nats, strict=True)
    ]


def _windows(text: int, tokens: Sequence[int], width: int) -> Iterator[_Window]:
    """Each token is scored once, and after the first window with at least half a window before it."""
    scored = 1
    while scored < len(tokens):
        start = 0 if scored == 1 else scored - width // 2
        yield _Window(text, tokens[start : start + width], scored - start)
        scored = start + width


def _losses(network: Any, batch: Sequence[_Window], arguments: dict[str, Any], model: Model) -> list[float]:
    import torch

    with inference(model):
        logits = network(**arguments, use_cache=False).logits
        losses = [
            torch.nn.functional.cross_entropy(
                logits[row, window.context - 1 : len(window.tokens) - 1].float(),
                arguments["input_ids"][row, window.context : len(window.tokens)],
                reduction="sum",
            )
            for row, window in enumerate(batch)
        ]
    return list(torch.stack(losses).tolist())
