"""Judges the default models, in 8-bit integers, against the same models in float32, on real crops.

Run `python -m benchmarks.int8 HOME [SCAN_ID...]`, on a home that has `newspaper_text`. It takes the first crops of
those scans, or of all.
"""

import sys
from collections.abc import Callable
from typing import Any

from orchestration.execution.workers import limit_threads

limit_threads()

import numpy as np  # noqa: E402

from newspaper_assets.crops.tables import CROPS  # noqa: E402
from newspaper_assets.enrichment.flatten import flattened  # noqa: E402
from newspaper_assets.enrichment.subjects import read_subjects, scores_by_similarity  # noqa: E402
from newspaper_assets.intake.reading import load_image  # noqa: E402
from newspaper_assets.intake.records import load_scans  # noqa: E402
from newspaper_assets.ocr.tables import BEST_TEXT  # noqa: E402
from newspaper_assets.pipeline import NEWSPAPERS  # noqa: E402
from typecase.home import open_home  # noqa: E402
from typecase.home.settings import Limits, Models  # noqa: E402
from typecase.home.storage import Partition  # noqa: E402
from typecase.images.embedding import embed_images  # noqa: E402
from typecase.images.straight import Frame  # noqa: E402
from typecase.models import INT8, Model, model_for, model_name  # noqa: E402
from typecase.text.embedding import embed_texts, unit  # noqa: E402
from typecase.text.entities import find_mentions  # noqa: E402

SAMPLE, NEIGHBOURS = 150, 10
# The unrounded tagger is the slowest, so it reads every third crop.
TAGGED = slice(None, None, 3)


def sample(folder: str, wanted: tuple[str, ...]) -> tuple[list[Any], list[str]]:
    home, images, texts = open_home(folder), [], []
    for shard in NEWSPAPERS.shards(home):
        crops, read = (Partition(home, table, shard) for table in (CROPS, BEST_TEXT))
        for scan in load_scans(home.registry("newspapers"), shard):
            if scan.image and len(images) < SAMPLE and (scan.scan_id in wanted or not wanted):
                image, boxes = load_image(scan, Limits()), crops.rows(scan.scan_id)["skew", "straight_box"].rows()
                images += [Frame(*image.shape[::-1], skew).cut(image, tuple(box)) for skew, box in boxes]
                texts += filter(None, map(flattened, read.rows(scan.scan_id)["text"]))
    return images[:SAMPLE], texts[:SAMPLE]


def both(job: str, answer: Callable[[Model], Any]) -> list[Any]:
    name = model_name(job, Models())
    return [answer(model_for(job, Models(**{job: each}))) for each in (name.removeprefix(INT8), name)]


def print_neighbours(what: str, *vectors: Any) -> None:
    plain, rounded = (unit(np.array(each)) for each in vectors)
    nearest = (np.argsort(2 * np.eye(len(each)) - each @ each.T)[:, :NEIGHBOURS] for each in (plain, rounded))
    same = np.mean([len(set(one) & set(other)) for one, other in zip(*nearest, strict=True)])
    cosine = (plain * rounded).sum(axis=1).min()
    print(
        f"{len(plain)} {what}: {same:.2f} of {NEIGHBOURS} neighbours are the same, and the least cosine is {cosine:.4f}"
    )


def main(folder: str, *wanted: str) -> None:
    images, texts = sample(folder, wanted)
    print_neighbours("images", *both("image_embeddings", lambda model: embed_images(images, model)))
    embedded = both("text_embeddings", lambda model: (embed_texts(texts, model), model))
    print_neighbours("texts", *(vectors for vectors, _ in embedded))
    plain, rounded = (scores_by_similarity(own, read_subjects("")[0], model).argmax(axis=1) for own, model in embedded)
    print(f"The first subject is the same for {(plain == rounded).mean():.0%}")
    plain, rounded = (
        {(crop, *found[:3]) for crop, own in enumerate(named) for found in own}
        for named in both("entities", lambda model: find_mentions(texts[TAGGED], model))
    )
    print(
        f"Mentions: {len(plain)} in float32, {len(rounded)} in int8, {len(plain & rounded)} with equal edges and type"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
