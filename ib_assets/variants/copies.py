"""Lists the volumes that have copies, each with the copies that it is compared with."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from ib_assets.duplicates.tables import RELATED_VOLUMES
from ib_assets.intake.tables import VOLUMES
from ib_assets.review.tables import CORRECTIONS
from ib_assets.text.tables import BLOCKS, PARAGRAPHS
from typecase.graph.steps import Deferred, Item, Scope
from typecase.home.storage import Partition, RowsAt

# Volumes that share less of the shorter one than this quote one another, and are not copies.
_MIN_OVERLAP = 0.3
_MAX_SCANS_COMPARED = 3


@dataclass(frozen=True)
class Scan:
    """A volume's id and its text."""

    volume_id: str
    blocks: pl.DataFrame
    paragraphs: pl.DataFrame


def variant_items(scope: Scope) -> list[Item]:
    """Return an item for each volume that has a copy. It depends only on its corrections and the copies' text."""
    if not (copies := _copies(scope.inputs[RELATED_VOLUMES.name])):
        return []
    volumes, blocks, paragraphs, corrections = (
        {
            key: part
            for part in scope.inputs[table.name]
            for key, item in part.items.items()
            if key in copies and not item.error
        }
        for table in (VOLUMES, BLOCKS, PARAGRAPHS, CORRECTIONS)
    )
    held, items = volumes.keys() & blocks.keys() & paragraphs.keys() & corrections.keys(), []
    for key in sorted(held):
        volume, scans = volumes[key].items[key], [key, *(other for other in copies[key] if other in held)]
        made_from = [[scan, blocks[scan].items[scan].digest, paragraphs[scan].items[scan].digest] for scan in scans]
        arguments = partial(_arguments, volume.language or "", corrections[key], scans, blocks, paragraphs)
        corrected = corrections[key].items[key].digest
        items.append(Item(key, volume.source, [volume.language, corrected, *made_from], arguments))
    return items


def _copies(related: Sequence[Partition]) -> dict[str, list[str]]:
    """Return, for each volume that has copies, the best-read few of them."""
    copies = defaultdict(list)
    for part in related:
        for shard in (key for key, item in part.items.items() if not item.error):
            for pair in part.rows(shard).iter_rows(named=True):
                if max(pair["overlap"], pair["better_overlap"]) >= _MIN_OVERLAP:
                    worse, better = pair["volume_id"], pair["better_volume_id"]
                    copies[worse].append((pair["better_misread"], better))
                    copies[better].append((pair["misread"], worse))
    return {key: [other for _, other in sorted(own)[:_MAX_SCANS_COMPARED]] for key, own in copies.items()}


def _arguments(
    language: str,
    corrections: Partition,
    scans: Sequence[str],
    blocks: Mapping[str, Partition],
    paragraphs: Mapping[str, Partition],
) -> tuple[Any, ...]:
    read = (Deferred(partial(_scan, key, blocks[key].place(key), paragraphs[key].place(key))) for key in scans)
    return language, corrections.place(scans[0]), *read


def _scan(volume_id: str, blocks: RowsAt, paragraphs: RowsAt) -> Scan:
    return Scan(volume_id, blocks.read(), paragraphs.read())
