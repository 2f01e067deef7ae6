"""Sets each neural model beside a plain transformers loop that takes one item at a time, in float32 on one thread.

Run `python -m benchmarks.neural [bits_per_byte|entities|text_embeddings|image_embeddings]...`. It reads the demo's book
and newspaper, and downloads the models if they are absent.

`benchmarks.int8` judges the defaults' answers on real pages.
"""

import math
import os
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from typing import Any

from orchestration.execution.workers import limit_threads
from typecase.network import disable_telemetry

disable_telemetry()
limit_threads()
os.environ["CUDA_VISIBLE_DEVICES"] = ""

import numpy as np  # noqa: E402
import torch  # noqa: E402
import transformers  # noqa: E402
from PIL import Image  # noqa: E402

from orchestration.app.demo import manuscript  # noqa: E402
from orchestration.app.demo.newspaper import true_pages  # noqa: E402
from typecase.home.settings import Models  # noqa: E402
from typecase.images.embedding import embed_images  # noqa: E402
from typecase.models import Model, model_for  # noqa: E402
from typecase.models.networks import load_processor, windows  # noqa: E402
from typecase.text.causal import causal_bits_per_byte  # noqa: E402
from typecase.text.embedding import embed_texts, unit  # noqa: E402
from typecase.text.entities import find_mentions  # noqa: E402

ROUNDS = 2


def paragraphs() -> list[str]:
    """Runs of one to five printed paragraphs, as TextTiling makes them."""
    printed = iter(filter(None, manuscript("ferry.txt").splitlines()))
    runs = ("\n".join(islice(printed, count)) for count in cycle((3, 1, 5, 2, 4)))
    return list(iter(runs.__next__, ""))


def crop_texts() -> list[str]:
    """Each is short enough for one window of the entity tagger, so that both sides see the same context."""
    return [" ".join(crop.text.split()[:180]) for page in true_pages() for crop in page.crops if crop.text]


def plain_network(model: Model, auto_class: str) -> Any:
    return getattr(transformers, auto_class).from_pretrained(model.folder, dtype=torch.float32).eval()


def race(items: list[Any], plain: Callable[[Any], Any], ours: Callable[[list[Any]], Any]) -> tuple[Any, Any]:
    """Prints the ratio, and gives both answers. Loading is left out, and the two take turns."""
    runs = (lambda some: list(map(plain, some)), ours)
    costs, answers = [0.0, 0.0], [None, None]
    with torch.inference_mode():
        for run in runs:
            run(items[:1])
        for side in (0, 1) * ROUNDS:
            started = time.process_time()
            answers[side] = runs[side](items)
            costs[side] += (time.process_time() - started) / ROUNDS
    print(
        f"  {len(items)} items: {costs[0]:.2f} s plain, {costs[1]:.2f} s here, {costs[0] / costs[1]:.2f} times as fast"
    )
    return answers[0], answers[1]


def bits_per_byte() -> None:
    model = model_for("bpb", Models(bpb="HuggingFaceTB/SmolLM2-135M"))
    tokenizer, network = load_processor(model), plain_network(model, "AutoModelForCausalLM")

    def plain(text: str) -> float:
        tokens = tokenizer(text, return_tensors="pt")["input_ids"]
        return network(tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1) / len(text.encode()) / math.log(2)

    theirs, ours = race(paragraphs(), plain, lambda texts: causal_bits_per_byte(texts, model))
    apart = np.abs(np.divide(ours, theirs) - 1)
    print(f"  The scores differ by {apart.mean():.2%} on average, and at most {apart.max():.2%}")


def entities() -> None:
    model = model_for("entities", Models())
    tokenizer, network = load_processor(model), plain_network(model, "AutoModelForTokenClassification")

    def plain(text: str) -> Any:
        return network(**tokenizer(text, return_tensors="pt")).logits.softmax(-1)

    race(crop_texts(), plain, lambda texts: find_mentions(texts, model))


def text_embeddings() -> None:
    model = model_for("text_embeddings", Models())
    network = plain_network(model, "AutoModel")

    def plain(text: str) -> Any:
        read = windows(model, network, [text], 128)["input_ids"]
        return unit(sum(network(torch.tensor([tokens])).last_hidden_state[0].sum(0) for tokens in read).numpy())

    print_likeness(*race(crop_texts(), plain, lambda texts: embed_texts(texts, model)))


def image_embeddings() -> None:
    model = model_for("image_embeddings", Models())
    processor, network = load_processor(model, "AutoImageProcessor"), plain_network(model, "AutoModel")
    page = true_pages()[0]
    crops = [page.ink[y0:y1, x0:x1] for x0, y0, x1, y1 in (crop.box for crop in page.crops[:12])]

    def plain(crop: Any) -> Any:
        square = Image.fromarray(crop).resize((224, 224), Image.Resampling.BICUBIC, None, 3).convert("RGB")
        pixels = processor(square, do_resize=False, do_center_crop=False, return_tensors="pt")
        return network(**pixels).last_hidden_state[0, 0].numpy()

    print_likeness(*race(crops, plain, lambda images: embed_images(images, model)))


def print_likeness(theirs: Any, ours: Any) -> None:
    cosines = (unit(np.array(theirs)) * unit(np.array(ours))).sum(axis=1)
    print(f"  The least cosine between the two vectors of an item is {cosines.min():.5f}")


if __name__ == "__main__":
    for measure in (bits_per_byte, entities, text_embeddings, image_embeddings):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(measure.__name__)
            measure()
