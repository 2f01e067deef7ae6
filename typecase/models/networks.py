"""Picks a model's device, loads it with transformers, and runs it on batches of sequences of like length."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import accumulate
from typing import Any, TypeVar

from typecase.errors import MachineFault
from typecase.models import Model, loading

# A language model's logits take most of the memory: 4 bytes for each token of a batch and entry of its vocabulary.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16_384}
# On a CPU, one more batch costs about as much as this many tokens, so more padding than that does not pay.
_MAX_PADDING_TOKENS = {"cpu": 48, "cuda": 16_384}

Answer = TypeVar("Answer")


def device_for(model: Model) -> str:
    """Return a GPU if there is one, else the CPU. The workers of a machine take its GPUs in turn."""
    import torch

    if torch.cuda.is_available():
        number = multiprocessing.current_process().name.rpartition("-")[2]
        index = int(number) % torch.cuda.device_count() if number.isdecimal() else 0
        # Libraries put what they make on the current device.
        torch.cuda.set_device(index)
        return f"cuda:{index}"
    if model.needs_gpu:
        raise MachineFault(
            f"models.profile is 'gpu', and torch finds no GPU for {model.name!r}. Check the driver and that torch was "
            f"built for CUDA. To use the processor, set models.profile=cpu, and {model.setting} if you want this model."
        )
    return "cpu"


@cache
def load_network(model: Model, auto_class: str) -> Any:
    """Return the model's network, on the GPU and in half precision if there is one. A process loads it once."""
    with loading(model.name, model.setting):
        import torch

        device = device_for(model)
        on_gpu, precision = device != "cpu", torch.float32
        if on_gpu:
            precision = torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
        network, report = getattr(_transformers(), auto_class).from_pretrained(
            str(model.folder), dtype=precision, output_loading_info=True
        )
        # Transformers fills them in at random, so a model for another task would load, and answer nonsense.
        if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
            raise ValueError(f"it was made for another task, and has no {missing[0]}")
        return network.to(device).eval()


@cache
def load_processor(model: Model, auto_class: str = "AutoTokenizer") -> Any:
    """Return the model's tokenizer, or the processor that `auto_class` names. A process loads it once."""
    with loading(model.name, model.setting):
        return getattr(_transformers(), auto_class).from_pretrained(str(model.folder))


@contextmanager
def inference(model: Model) -> Iterator[None]:
    """Run the body without gradients, and report a lack of GPU memory as a `MachineFault`."""
    import torch

    try:
        with torch.inference_mode():
            yield
    except torch.OutOfMemoryError as error:
        raise MachineFault(
            f"{model.setting} is {model.name!r}, which ran out of GPU memory. Use fewer --workers, or a smaller model."
        ) from error


def in_batches(
    model: Model, sizes: Sequence[int], budget: int, answer: Callable[[list[int]], Sequence[Answer]], padding: int = 0
) -> list[Answer]:
    """Return an answer for each item, computed in batches whose padded size is within `budget`.

    `answer` is given the indexes of a batch's items, and is tried on half of them if memory runs out. The largest items
    come first, so that there is little padding, and a lack of memory shows at once.
    """
    import torch

    order = sorted(range(len(sizes)), key=lambda index: -sizes[index])
    answers: dict[int, Answer] = {}
    with inference(model):
        while (start := len(answers)) < len(order):
            largest = sizes[order[start]]
            chosen = order[start : start + max(1, budget // largest)]
            chosen = chosen[: sum(total <= padding for total in accumulate(largest - sizes[each] for each in chosen))]
            try:
                answers.update(zip(chosen, answer(chosen), strict=True))
            except torch.OutOfMemoryError:
                if len(chosen) == 1:
                    raise
                budget = len(chosen) // 2 * largest
    return [answers[index] for index in range(len(sizes))]


def in_token_batches(
    model: Model,
    network: Any,
    sequences: Sequence[Sequence[int]],
    answer: Callable[[list[int], dict[str, Any]], Sequence[Answer]],
) -> list[Answer]:
    """Return an answer for each token sequence, as `in_batches` does. `answer` also gets the network's arguments."""
    import torch
    from torch.nn.utils.rnn import pad_sequence

    def padded(chosen: list[int]) -> Sequence[Answer]:
        rows = [torch.tensor(sequences[index]) for index in chosen]
        # Padding on the right changes neither the positions of real tokens nor what they see, so any token serves.
        tokens, mask = (
            pad_sequence(each, batch_first=True).to(network.device)
            for each in (rows, [torch.ones_like(row) for row in rows])
        )
        return answer(chosen, {"input_ids": tokens, "attention_mask": mask})

    device = network.device.type
    return in_batches(model, list(map(len, sequences)), _BATCH_TOKENS[device], padded, _MAX_PADDING_TOKENS[device])


def windows(model: Model, network: Any, texts: Sequence[str], width: int, overlap: int = 0) -> Any:
    """Return the tokenizer's encoding of the whole of every text, in windows that the network can take."""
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
