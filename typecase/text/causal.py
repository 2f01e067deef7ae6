"""Bits per byte under a causal language model, through transformers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from typecase.models import Model
from typecase.models.networks import in_token_batches, load_network, load_processor

LONGEST_WINDOW = 2048


@dataclass(frozen=True)
class _Window:
    text: int
    tokens: Sequence[int]
    context: int
    """How many of its first tokens are not scored."""


def causal_bits_per_byte(texts: Sequence[str], model: Model) -> list[float | None]:
    """Return each text's loss on every token but the first, in bits per UTF-8 byte. A text of one token has None."""
    if not texts:
        return []
    tokenizer, network = load_processor(model), load_network(model, "AutoModelForCausalLM")
    width = min(LONGEST_WINDOW, getattr(network.config, "max_position_embeddings", None) or LONGEST_WINDOW)
    encoded = tokenizer(list(texts), split_special_tokens=True, verbose=False)["input_ids"]
    windows = [window for place, tokens in enumerate(encoded) for window in _windows(place, tokens, width)]
    # Nothing follows a window's last token, so the network need not read it.
    read = [window.tokens[:-1] for window in windows]
    nats = [0.0] * len(texts)
    for window, loss in zip(
        windows, in_token_batches(model, network, read, partial(_losses, network, windows)), strict=True
    ):
        nats[window.text] += loss
    return [
        total / (len(text.encode()) * math.log(2)) if len(tokens) > 1 else None
        for text, tokens, total in zip(texts, encoded, nats, strict=True)
    ]


def _windows(text: int, tokens: Sequence[int], width: int) -> Iterator[_Window]:
    """Yield windows that score each token once, and after the first window with at least half a window before it."""
    scored = 1
    while scored < len(tokens):
        start = 0 if scored == 1 else scored - width // 2
        yield _Window(text, tokens[start : start + width], scored - start)
        scored = start + width


def _losses(network: Any, windows: Sequence[_Window], chosen: list[int], arguments: dict[str, Any]) -> list[float]:
    """Return the summed loss, in nats, of each chosen window."""
    import torch

    batch = [windows[index] for index in chosen]
    scored = arguments["attention_mask"].bool()
    for row, window in enumerate(batch):
        scored[row, : window.context - 1] = False
    # Padding and context get no logits. A hook, unlike a call of the last layer, keeps any scaling that follows it.
    with network.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: inputs[0][scored][None]):
        logits = network(**arguments, use_cache=False).logits[0]
    targets = [torch.tensor(window.tokens[window.context :], device=logits.device) for window in batch]
    losses = [
        torch.nn.functional.cross_entropy(own.float(), target, reduction="sum")
        for own, target in zip(logits.split(list(map(len, targets))), targets, strict=True)
    ]
    return list(torch.stack(losses).tolist())
