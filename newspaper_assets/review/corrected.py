"""Makes the text, order and types of a scan's crops, with its corrections laid over them."""

from collections.abc import Mapping

import polars as pl

from newspaper_assets.intake.records import Scan
from newspaper_assets.review.corrections import corrected_order, corrected_values
from newspaper_assets.review.tables import CORRECTED
from typecase.graph.tables import Columns
from typecase.home.settings import Settings

Rows = pl.DataFrame


def text(
    settings: Settings, scan: Scan, crops: Rows, first: Rows, second: Rows, corrections: Rows, *others: Rows
) -> Columns:
    """Return a scan's rows of `newspaper_text`, with any corrected texts in place. Those are never mended."""
    from newspaper_assets.ocr.best_text import best_text

    texts = corrected_values(corrections, "text")
    made = best_text(settings, scan, crops, first, second, *others)
    return _overlaid(made, {crop: {"text": text, "engine": CORRECTED, "edits": []} for crop, text in texts.items()})


def order(settings: Settings, scan: Scan, crops: Rows, text: Rows, corrections: Rows) -> Columns:
    """Return a scan's rows of `newspaper_reading_order`: the corrected order, or else the computed one."""
    from newspaper_assets.reading_order.rows import ordered

    if numbers := corrected_order(corrections):
        return {"crop": numbers, "position": range(len(numbers))}
    return ordered(settings, scan, crops, text)


def types(settings: Settings, scan: Scan, by_text: Rows, by_image: Rows, corrections: Rows) -> Columns:
    """Return a scan's rows of `newspaper_crop_types`, with any corrected types in place."""
    from newspaper_assets.crop_types.rows import crop_types

    names, sure = corrected_values(corrections, "type"), {"confidence": 1.0, "decided_by": CORRECTED}
    made = crop_types(settings, scan, by_text, by_image)
    return _overlaid(made, {crop: {"type": name, **sure} for crop, name in names.items()})


def _overlaid(made: Columns, changes: Mapping[int, Mapping[str, object]]) -> Columns:
    return {
        name: [changes.get(crop, {}).get(name, value) for crop, value in zip(made["crop"], values, strict=True)]
        for name, values in made.items()
    }
