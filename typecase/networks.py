"""Loading a transformers model, and running it on sequences of like length together."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from typecase.errors import MachineFault
from typecase.models import Model, loading

# A language model's logits take most of the memory: 4 bytes for each token of a batch and entry of its vocabulary.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16_384}


@cache
def load_network(model: Model, auto_class: str) -> Any:
    """On the GPU if there is one. A process loads each model once."""
    with loading(model.name, model.setting):
        import torch

        on_gpu = torch.cuda.is_available()
        # bfloat16 is several times slower than float32 on most processors.
        precision = torch.bfloat16 if on_gpu and torch.cuda.is_bf16_supported() else torch.float32
        network, report = getattr(_transformers(), auto_class).from_pretrained(
            str(model.folder), dtype=precision, output_loading_info=True
        )
        # Transformers fills them in at random, so a model for another task would load, and answer nonsense.
        if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
            raise ValueError(f"it was made for another task, and has no {missing[0]}")
        return network.to("cuda" if on_gpu else "cpu").eval()


@cache
def load_processor(model: Model, auto_class: str = "AutoTokenizer") -> Any:
    with loading(model.name, model.setting):
        return getattr(_transformers(), auto_class).from_pretrained(str(model.folder))


@contextmanager
def inference(model: Model) -> Iterator[None]:
    import torch

    try:
        with torch.inference_mode():
            yield
    except torch.OutOfMemoryError as error:
        raise MachineFault(
            f"{model.setting} is {model.name!r}, which ran out of GPU memory. Use fewer --workers, or a smaller model."
        ) from error


def token_batches(network: Any, sequences: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], dict[str, Any]]]:
    """Which sequences each batch holds, and the network's arguments for them.

    The longest come first, so that there is little padding, and a lack of memory shows at once.
    """
    import torch
    from torch.nn.utils.rnn import pad_sequence

    order, start = sorted(range(len(sequences)), key=lambda index: -len(sequences[index])), 0
    while start < len(order):
        chosen = order[start : start + max(1, _BATCH_TOKENS[network.device.type] // len(sequences[order[start]]))]
        rows = [torch.tensor(sequences[index]) for index in chosen]
        # Padding on the right changes neither the positions of real tokens nor what they see, so any token serves.
        tokens, mask = (
            pad_sequence(each, batch_first=True).to(network.device)
            for each in (rows, [torch.ones_like(row) for row in rows])
        )
        yield chosen, {"input_ids": tokens, "attention_mask": mask}
        start += len(chosen)


def windows(model: Model, network: Any, texts: Sequence[str], width: int, overlap: int = 0) -> Any:
    """The tokenizer's encoding of every text, whole, in windows that the network can take."""
    tokenizer = load_processor(model)
    # RoBERTa and its kin keep two positions for themselves.
    width = min(width, tokenizer.model_max_length, getattr(network.config, "max_position_embeddings", width + 2) - 2)
    return tokenizer(
        list(texts),
        truncation=True,
        max_length=width,
        stride=min(overlap, width // 4),
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
        split_special_tokens=True,
    )


def _transformers() -> Any:
    import transformers

    logging: Any = transformers.utils.logging
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    return transformers
