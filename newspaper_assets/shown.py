"""The picture that stands for a shard in the Dagster UI."""

import polars as pl

from newspaper_assets.export.overlay import small_overlay
from newspaper_assets.intake import Scan, load_image
from typecase.settings import Settings


def overlay(order: pl.DataFrame, settings: Settings, scan: Scan, crops: pl.DataFrame, *_: pl.DataFrame) -> bytes:
    return small_overlay(load_image(scan, settings.limits), crops, order)
