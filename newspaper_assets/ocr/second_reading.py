"""Reads a scan's crops a second time, with RapidOCR or a vision model."""

from __future__ import annotations

from importlib.metadata import version
from typing import TYPE_CHECKING

from newspaper_assets.ocr.readings import Reading, first_readings
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.models import second_ocr

if TYPE_CHECKING:
    import polars as pl

    from newspaper_assets.intake.records import Scan

# Raise one whenever its engine would give other rows for the same input.
_REREADING_VERSION = 3
_VISION_VERSION = 1


def engine_identity(settings: Settings) -> str:
    """Return the text that stands in a fingerprint for the engine, and for the settings that change a reading."""
    match name := second_ocr(settings.models):
        case "none":
            return name
        case "rapidocr":
            bounds = f"below {settings.ocr.unsure_below}, up to {settings.ocr.reread_lines} lines"
            return f"rapidocr@{version('rapidocr')} v{_REREADING_VERSION} {bounds}"
        case _:
            vision = settings.vision
            return f"{name} v{_VISION_VERSION} as {vision.served_as or name}, up to {vision.max_tokens} tokens"


def neural_ocr(settings: Settings, scan: Scan, crops: pl.DataFrame, tesseract: pl.DataFrame) -> Columns:
    """Return a row for each crop that the second engine read. Delivered text is never read again."""
    engine = second_ocr(settings.models)
    firsts = first_readings(crops, tesseract.filter(engine="tesseract"))
    readings: list[Reading] = []
    if firsts and engine == "rapidocr":
        from newspaper_assets.ocr.unsure_lines import reread

        readings = reread(settings, scan, firsts)
    elif firsts and engine != "none":
        from newspaper_assets.ocr.vision_reading import read_crops

        readings = read_crops(settings, scan, firsts)
    columns = {name: [getattr(reading, name) for reading in readings] for name in Reading._fields}
    return columns | {"engine": [engine] * len(readings)}
