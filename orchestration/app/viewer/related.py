"""Finds what else in the collection a crop leads to: its article's reprints, and the crops most like it."""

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


def reprints(library: Library, scan: Holding, article: int) -> list[Related]:
    """Return the article's other printings, earliest first."""
    clusters = library.rows(REPRINTS, scan).filter(article=article)["cluster_id"].to_list()
    with snapshot(partition_path(library.home, CLUSTERS, WHOLE_COLLECTION)) as stored:
        if not clusters or not stored:
            return []
        members = stored.every_row().filter(pl.col("cluster_id").is_in(clusters)).sort("position").collect()
    others = [pair for pair in dict.fromkeys(members["scan_id", "article"].rows()) if pair != (scan.item, article)]
    found = []
    for item, number in others[:_MAX_REPRINTS]:
        if other := library.holding("newspapers", item):
            for crops, text in library.rows(ARTICLES, other).filter(article=number)["crops", "text"].rows():
                found.append(_related(library, other, crops[0], text))
    return [each for each in found if each]


def similar_crops(library: Library, table: Table, scan: Holding, crop: int) -> list[Related]:
    """Return the crops whose embeddings in `table` are most like this crop's.

    Only the shards nearest to its own are read, as every crop of those is compared with it.
    """
    own = library.rows(table, scan).filter(crop=crop).drop_nulls("embedding")
    if own.is_empty():
        return []
    embedding, model = own["embedding", "model"].row(0)
    vector = (np.float32(embedding) / np.linalg.norm(embedding)).astype(np.float32)
    best: list[tuple[float, str, int]] = []
    for shard in sorted(library.shards(table), key=lambda key: abs(int(key) - int(scan.shard)))[:SHARDS_COMPARED]:
        path = partition_path(library.home, table, shard)
        keys, vectors = _unit_vectors(path, version_of(path))
        # A shard that still has another model's vectors cannot be compared.
        if vectors.shape[1:] == vector.shape and keys["model"][0] == model:
            scores = vectors @ vector
            for row in np.argsort(-scores)[: _MAX_SIMILAR_CROPS + 1].tolist():
                best.append((float(scores[row]), keys["scan_id"][row], keys["crop"][row]))
    others, found = [each for each in sorted(best, reverse=True) if each[1:] != (scan.item, crop)], []
    for score, item, number in others[:_MAX_SIMILAR_CROPS]:
        if other := library.holding("newspapers", item):
            text = library.rows(BEST_TEXT, other).filter(crop=number)["text"]
            found.append(_related(library, other, number, next(iter(text), ""), score))
    return [each for each in found if each]


@lru_cache(2 * SHARDS_COMPARED)
def _unit_vectors(path: Path, version: object) -> tuple[Rows, NDArray[np.float32]]:
    """Return a partition's keys, and its embeddings scaled to unit length. `version` only keys the cache."""
    with snapshot(path) as stored:
        rows = stored.every_row().drop_nulls("embedding").collect() if stored else Rows()
    if rows.is_empty():
        return rows, np.empty((0, 0), np.float32)
    vectors = rows["embedding"].explode().to_numpy().reshape(rows.height, -1)
    return rows["scan_id", "crop", "model"], vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def _related(library: Library, scan: Holding, crop: int, text: str, likeness: float | None = None) -> Related | None:
    if not (box := boxes_of(library.rows(tables.CROPS, scan)).get(crop)):
        return None
    opening = " ".join(text[: 2 * _OPENING_CHARACTERS].replace("# ", "").split())
    return Related(
        scan,
        box,
        crop_link(scan, box),
        opening[:_OPENING_CHARACTERS] + "…" * (len(opening) > _OPENING_CHARACTERS),
        likeness,
    )
