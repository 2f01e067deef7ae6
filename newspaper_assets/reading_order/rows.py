"""Makes a scan's rows of `newspaper_reading_order`."""

from typing import TYPE_CHECKING

import polars as pl

from newspaper_assets.reading_order import reading_order
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.text.direction import reads_right_to_left

if TYPE_CHECKING:
    from newspaper_assets.intake.records import Scan


def ordered(settings: Settings, scan: "Scan", crops: pl.DataFrame, text: pl.DataFrame) -> Columns:
    """Return each crop's position, by the method and the direction that the settings name."""
    if crops.is_empty():
        return {"crop": [], "position": []}
    method, direction = settings.newspapers.reading_order, settings.newspapers.direction
    if method == "delivered" and (crops["segmenter"] == "delivered").all():
        return {"crop": crops["crop"].sort(), "position": range(crops.height)}
    read = dict(text.select("crop", "text").iter_rows())
    numbers, boxes = crops["crop"].to_list(), crops["straight_box"].to_list()
    texts = [read.get(crop, "") for crop in numbers]
    width, height = max(box[2] for box in boxes), max(box[3] for box in boxes)
    order = reading_order(
        boxes,
        # The margins are taken to be equal, which spares reading the scan for its size.
        width + min(box[0] for box in boxes),
        height + min(box[1] for box in boxes),
        rules=crops["rule_above"].drop_nulls().unique(maintain_order=True).to_list(),
        texts=texts,
        right_to_left=reads_right_to_left(scan.language, texts)
        if direction == "auto"
        else direction == "right_to_left",
        # Only the `rules` segmenter looks for the fold.
        leaves=crops["leaf"].to_list() if crops["leaf"].max() else None,
        pictures=(crops["shape"] == "picture").to_list(),
        method="hdbscan" if method == "hdbscan" else "columns",
    )
    return {"crop": [numbers[i] for i in order], "position": range(len(order))}
