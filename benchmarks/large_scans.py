"""Time and memory of a page with 2,000 crops and of a 130-megapixel scan, over those of a quarter of the size.

A ratio of 4 is linear. Each case runs in a process of its own, and the memory is what it adds to that process's peak.
"""

import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import cv2
import numpy as np
import polars as pl
from PIL import Image, ImageDraw, ImageFont

from newspaper_assets.crop_types.tables import CROP_TYPES
from newspaper_assets.crops import rows as segment
from newspaper_assets.crops import tables
from newspaper_assets.crops.records import Crop, crop_columns
from newspaper_assets.intake.records import Scan
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.best_text import best_text
from newspaper_assets.ocr.first_reading import tesseract_ocr
from newspaper_assets.ocr.tables import BEST_TEXT, LINES, NEURAL_OCR, TESSERACT_OCR
from newspaper_assets.reading_order.rows import ordered
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.stories.assembling import assemble
from newspaper_assets.stories.model import shipped_models
from newspaper_assets.stories.pages import ScanRows
from newspaper_assets.stories.rows import part_columns
from typecase.graph.tables import rows_of
from typecase.home.settings import Settings
from typecase.images.straight import Frame
from typecase.intake.locations import Location

_LINES = (
    "The ferry left the north landing",
    "at seven with forty sacks of salt",
    "and came back before the tide",
    "had turned, as the master said",
)
_STORY_WIDTH, _STORY_HEIGHT = 570, 456
_CROP_WIDTH, _CROP_HEIGHT = 200, 40


class Measured(NamedTuple):
    cpu: dict[str, float]
    memory_mb: float
    crops: int


def main() -> None:
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")
    with TemporaryDirectory() as folder:
        small, large = (_apart(_many_crops, Path(folder), 10 * side, 50 * side) for side in (1, 2))
        _report("A page with 2,000 crops", small, large)
        small, large = (_apart(_segmented, _apart(_write_scan, Path(folder), side)) for side in (5700, 11_400))
        _report("A 130-megapixel scan", small, large)


def _apart(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        return pool.submit(function, *arguments).result()


def _report(name: str, small: Measured, large: Measured) -> None:
    print(f"{name}: {large.crops:,} crops, against {small.crops:,}")
    for part, seconds in large.cpu.items():
        print(f"  {part:20}{seconds:8.2f} CPU s {seconds / small.cpu[part]:5.1f} x")
    print(f"  {'memory':20}{large.memory_mb:8.0f} MB    {large.memory_mb / max(small.memory_mb, 1):5.1f} x")


def _many_crops(folder: Path, columns: int, rows: int) -> Measured:
    """The paper is blank, so that the first reading does all its work but Tesseract's. The later steps get text."""
    frame, settings = Frame(columns * _CROP_WIDTH, rows * _CROP_HEIGHT), Settings()
    Image.new("L", (frame.width, frame.height), 255).save(path := folder / "blank.png")
    placed = [
        Crop((x + 5, y + 2, x + _CROP_WIDTH - 5, y + _CROP_HEIGHT - 2), type_size=9, headed=y % 200 == 0)
        for x in range(0, frame.width, _CROP_WIDTH)
        for y in range(0, frame.height, _CROP_HEIGHT)
    ]
    crops, scan = rows_of(tables.CROPS, "scan", crop_columns(placed, frame, "rules")), _scan(path)
    neural, types = (pl.DataFrame(schema=table.schema) for table in (NEURAL_OCR, CROP_TYPES))
    cpu: dict[str, float] = {}

    def timed(name: str, step: Callable[..., Any], *inputs: pl.DataFrame) -> Any:
        started = time.process_time()
        made = step(settings, scan, *inputs)
        cpu[name] = time.process_time() - started
        return made

    # Libraries and language data load on first use.
    best_text(
        settings,
        scan,
        crops[:1],
        rows_of(TESSERACT_OCR, "scan", tesseract_ocr(settings, scan, crops[:1])),
        neural,
    )
    before = _peak_mb()
    first = rows_of(TESSERACT_OCR, "scan", timed("OCR bookkeeping", tesseract_ocr, crops))
    first = first.with_columns(text=pl.lit("\n".join(_LINES)))
    text = rows_of(BEST_TEXT, "scan", timed("clean text", best_text, crops, first, neural))
    order = rows_of(READING_ORDER, "scan", timed("reading order", ordered, crops, text))
    record = pl.DataFrame([{"scan_id": "scan", "page": 0, "width": frame.width, "height": frame.height}], SCANS.schema)
    scans = [ScanRows(record, crops, _printed_lines(placed), text, order, types, "eng")]
    timed("stories", lambda *_: part_columns(assemble(scans, shipped_models()), scans, "eng"))
    return Measured(cpu, _peak_mb() - before, len(placed))


def _printed_lines(crops: list[Crop]) -> pl.DataFrame:
    plain = {"confidence": 0.9, "size": 7, "weight": 1, "rule_width": 0, "rules": 0, "is_ornament": False}
    rows = [
        plain | {"crop": crop, "line": line, "text": text, "box": [left, top + 9 * line, right, top + 9 * line + 8]}
        for crop, (left, top, right, _) in enumerate(each.box for each in crops)
        for line, text in enumerate(_LINES)
    ]
    return pl.DataFrame(rows, LINES.schema)


def _write_scan(folder: Path, side: int) -> Path:
    """A square of ruled columns, with lines 36 pixels apart."""
    story = Image.new("L", (_STORY_WIDTH, _STORY_HEIGHT), 235)
    draw = ImageDraw.Draw(story)
    draw.line((0, 0, 0, _STORY_HEIGHT), 30, 5)
    draw.line((60, 10, _STORY_WIDTH - 60, 10), 30, 3)
    draw.text((_STORY_WIDTH / 2, 30), "RIVER NEWS", 30, ImageFont.load_default(48), anchor="ma")
    for number, line in enumerate((_LINES * 3)[:9]):
        draw.text((35, 110 + 36 * number), line, 30, ImageFont.load_default(33))
    stories = np.tile(np.asarray(story), (side // _STORY_HEIGHT, side // _STORY_WIDTH))
    page = np.pad(stories, ((side - len(stories), 0), (0, 0)), constant_values=235)
    Image.fromarray(page).save(path := folder / f"{side}.jpg")
    return path


def _segmented(path: Path) -> Measured:
    before, started = _peak_mb(), time.process_time()
    found = segment.crops(Settings(), _scan(path))
    return Measured({"decode and segment": time.process_time() - started}, _peak_mb() - before, len(found["crop"]))


def _scan(path: Path) -> Scan:
    return Scan("scan", "issue", str(path), language="eng", image=Location(str(path)))


def _peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


if __name__ == "__main__":
    main()
