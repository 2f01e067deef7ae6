"""Bits per byte under a causal language model, through transformers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from typecase.errors import MachineFault
from typecase.models import Model, loading

LONGEST_WINDOW = 2048
# The logits take most of the memory: 4 bytes for each token of a batch and each entry of the vocabulary.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16_384}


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
    tokenizer, network = _load(model)
    width = min(LONGEST_WINDOW, getattr(network.config, "max_position_embeddings", None) or LONGEST_WINDOW)
    encoded = tokenizer(list(texts), split_special_tokens=True, verbose=False)["input_ids"]
    windows = [window for place, tokens in enumerate(encoded) for window in _windows(place, tokens, width)]
    nats = [0.0] * len(texts)
    for batch in _batches(windows, _BATCH_TOKENS[network.device.type]):
        for window, loss in zip(batch, _losses(network, batch, model), strict=True):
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


def _batches(windows: Sequence[_Window], most_tokens: int) -> Iterator[Sequence[_Window]]:
    """Longest first, so that there is little padding, and a lack of memory shows at once."""
    ordered = sorted(windows, key=lambda window: -len(window.tokens))
    start = 0
    while start < len(ordered):
        size = max(1, most_tokens // len(ordered[start].tokens))
        yield ordered[start : start + size]
        start += size


def _losses(network: Any, batch: Sequence[_Window], model: Model) -> list[float]:
    import torch

    # Padding on the right changes neither the positions of real tokens nor what they see, so any token serves.
    rows = [torch.tensor(window.tokens) for window in batch]
    tokens, mask = (
        torch.nn.utils.rnn.pad_sequence(each, batch_first=True).to(network.device)
        for each in (rows, [torch.ones_like(row) for row in rows])
    )
    try:
        with torch.inference_mode():
            logits = network(input_ids=tokens, attention_mask=mask, use_cache=False).logits
            losses = [
                torch.nn.functional.cross_entropy(
                    logits[row, window.context - 1 : len(window.tokens) - 1].float(),
                    tokens[row, window.context : len(window.tokens)],
                    reduction="sum",
                )
                for row, window in enumerate(batch)
            ]
    except torch.OutOfMemoryError as error:
        raise MachineFault(
            f"{model.setting} is {model.name!r}, which ran out of GPU memory. Use fewer --workers, or a smaller model."
        ) from error
    return list(torch.stack(losses).tolist())


@lru_cache(maxsize=1)
def _load(model: Model) -> tuple[Any, Any]:
    with loading(model.name, model.setting):
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer
        from transformers.utils import logging

        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        on_gpu = torch.cuda.is_available()
        # bfloat16 is several times slower than float32 on most processors.
        precision = torch.bfloat16 if on_gpu and torch.cuda.is_bf16_supported() else torch.float32
        network: Any = AutoModelForCausalLM.from_pretrained(str(model.folder), dtype=precision)
        return AutoTokenizer.from_pretrained(str(model.folder)), network.to("cuda" if on_gpu else "cpu").eval()
