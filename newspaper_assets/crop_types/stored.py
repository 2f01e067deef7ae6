"""Reads a home's scans with their crops and text, for labelling and training."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import polars as pl

from newspaper_assets.crops import tables
from newspaper_assets.intake.records import Scan, load_scans, upright
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.tables import BEST_TEXT
from newspaper_assets.reading_order.tables import READING_ORDER
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.shards import shard_keys
from typecase.home.storage import Partition


@dataclass(frozen=True)
class StoredScan:
    scan: Scan
    crops: pl.DataFrame
    """Its crops in reading order, with their `text`."""
    extra: pl.DataFrame | None
    """Its rows of the extra table that was asked for, if they have been made."""


def stored_scans(home: Home, extra: Table | None = None, only: Collection[str] | None = None) -> Iterator[StoredScan]:
    """Yield the scans that have been read and ordered, or those of them whose ids are in `only`."""
    registry = home.registry("newspapers")
    for shard in shard_keys(registry):
        wanted = (tables.CROPS, BEST_TEXT, READING_ORDER, *([extra] if extra else ()))
        parts, scans = [Partition(home, table, shard) for table in wanted], Partition(home, SCANS, shard)
        for scan in load_scans(registry, shard):
            if only is not None and scan.scan_id not in only:
                continue
            crops, text, order, *more = (_rows(part, scan.scan_id) for part in parts)
            if crops is not None and text is not None and order is not None and crops.height:
                joined = order.join(crops, on="crop").join(text.select("crop", "text"), on="crop")
                yield StoredScan(upright(scan, scans), joined.sort("position"), more[0] if more else None)


def _rows(part: Partition, scan_id: str) -> pl.DataFrame | None:
    record = part.items.get(scan_id)
    return part.rows(scan_id) if record and not record.error else None
