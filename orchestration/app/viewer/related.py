"""Finds what else in the collection a story leads to: its reprints, and the crops most like it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from newspaper_assets.crops import tables
from newspaper_assets.ocr.tables import BEST_TEXT
from newspaper_assets.reprints.tables import CLUSTERS, REPRINTS
from newspaper_assets.review.citations import boxes_of, crop_link
from newspaper_assets.stories.tables import ARTICLES
from typecase.formats.records import Box
from typecase.graph.tables import Table
from typecase.home.snapshots import snapshot, version_of
from typecase.home.storage import WHOLE_COLLECTION, partition_path
from typecase.search.library import Holding, Library, Rows

SHARDS_COMPARED = 8
_MAX_SIMILAR_CROPS, _MAX_REPRINTS, _OPENING_CHARACTERS = 6, 20, 140


@dataclass(frozen=True)
class Related:
    """A link to another crop, with its first words."""

    scan: Holding
    box: Box
    link: str
    opening: str
    likeness: float | None = None


def reprints(library: Library, articles: Sequence[tuple[Holding, int]]) -> list[Related]:
    """Return the other printings of a story's articles, earliest first."""
    own = {(scan.item, article) for scan, article in articles}
    clusters = [
        cluster
        for scan, article in articles
        for cluster in library.rows(REPRINTS, scan).filter(article=article)["cluster_id"]
    ]
    with snapshot(partition_path(library.home, CLUSTERS, WHOLE_COLLECTION)) as stored:
        if not clusters or not stored:
            return []
        members = stored.every_row().filter(pl.col("cluster_id").is_in(clusters)).sort("position").collect()
    others = [pair for pair in dict.fromkeys(members["scan_id", "article"].rows()) if pair not in own]
    found = []
    for item, number in others[:_MAX_REPRINTS]:
        if other := library.holding("newspapers", item):
            for row in library.rows(ARTICLES, other).filter(article=number).to_dicts():
                line = row["parts"][0]["first_line"] if row.get("parts") else 0
                found.append(_related(library, other, row["crops"][0], row["text"], line=line))
    return [each for each in found if each]


def similar_crops(library: Library, table: Table, crops: Sequence[tuple[Holding, int, int]]) -> list[Related]:
    """Return the crops whose embeddings in `table` are most like the mean of these, each counted by its given length.

    Only the shards nearest to their own are read, as every crop of those is compared.
    """
    by_scan = {scan: library.rows(table, scan).drop_nulls("embedding") for scan in {scan for scan, _, _ in crops}}
    own = [
        (np.asarray(embedding) * max(length, 1) / np.linalg.norm(embedding), model)
        for scan, crop, length in crops
        for embedding, model in by_scan[scan].filter(crop=crop)["embedding", "model"].rows()
    ]
    if not own:
        return []
    scan, model, left_out = crops[0][0], own[0][1], {(scan.item, crop) for scan, crop, _ in crops}
    total = np.sum([embedding for embedding, made_by in own if made_by == model], axis=0)
    vector = (total / np.linalg.norm(total)).astype(np.float32)
    best: list[tuple[float, str, int]] = []
    for shard in sorted(library.shards(table), key=lambda key: abs(int(key) - int(scan.shard)))[:SHARDS_COMPARED]:
        path = partition_path(library.home, table, shard)
        keys, vectors = _unit_vectors(path, version_of(path), model)
        if vectors.shape[1:] == vector.shape:
            scores = vectors @ vector
            for row in np.argsort(-scores)[: _MAX_SIMILAR_CROPS + len(left_out)].tolist():
                best.append((float(scores[row]), keys["scan_id"][row], keys["crop"][row]))
    others, found = [each for each in sorted(best, reverse=True) if each[1:] not in left_out], []
    for score, item, number in others[:_MAX_SIMILAR_CROPS]:
        if other := library.holding("newspapers", item):
            text = library.rows(BEST_TEXT, other).filter(crop=number)["text"]
            found.append(_related(library, other, number, next(iter(text), ""), score))
    return [each for each in found if each]


@lru_cache(2 * SHARDS_COMPARED)
def _unit_vectors(path: Path, version: object, model: str) -> tuple[Rows, NDArray[np.float32]]:
    """Return the keys of a partition's embeddings by one model, and those embeddings scaled to unit length.

    A scan whose file is gone keeps the vectors of an earlier model. `version` only keys the cache.
    """
    with snapshot(path) as stored:
        rows = stored.every_row().filter(model=model).drop_nulls("embedding").collect() if stored else Rows()
    if rows.is_empty():
        return rows, np.empty((0, 0), np.float32)
    vectors = rows["embedding"].explode().to_numpy().reshape(rows.height, -1)
    return rows["scan_id", "crop"], vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def _related(
    library: Library, scan: Holding, crop: int, text: str, likeness: float | None = None, line: int = 0
) -> Related | None:
    if not (box := boxes_of(library.rows(tables.CROPS, scan)).get(crop)):
        return None
    opening = " ".join(text[: 2 * _OPENING_CHARACTERS].replace("# ", "").split())
    return Related(
        scan,
        box,
        crop_link(scan, box, line),
        opening[:_OPENING_CHARACTERS] + "…" * (len(opening) > _OPENING_CHARACTERS),
        likeness,
    )
