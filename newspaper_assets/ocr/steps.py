"""The steps that read crops, and the check of their confidence."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

import polars as pl

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.records import load_scans
from newspaper_assets.intake.scan_steps import ONE_PAGE, from_pixels, from_rows
from newspaper_assets.ocr.mending.nearby import nearby_pages
from newspaper_assets.ocr.tables import BEST_TEXT, LINES, NEURAL_OCR, TESSERACT_OCR
from newspaper_assets.review.tables import CORRECTIONS
from typecase.graph.checks import items_of, mean_at_least
from typecase.graph.pipelines import Stage
from typecase.graph.steps import LIGHT, Check, Finding, Item, Scope
from typecase.home.settings import Settings
from typecase.home.storage import Partition
from typecase.models import second_ocr
from typecase.ocr.tessdata import identity


def _tesseract(settings: Settings) -> str:
    return identity(settings.ocr.tessdata)


def _second_reader(settings: Settings) -> str:
    from newspaper_assets.ocr.second_reading import engine_identity

    return engine_identity(settings)


def _headline_reader(settings: Settings) -> str:
    return f"rapidocr@{version('rapidocr')}" if second_ocr(settings.models) == "rapidocr" else "none"


def mean_confidence(first: pl.DataFrame) -> float | None:
    """Return Tesseract's confidence in a scan, weighted by length of text, or None if it read nothing."""
    letters = pl.col("text").str.len_chars()
    read = first.filter(pl.col("confidence").is_not_null(), letters > 0, engine="tesseract")
    return read.select((pl.col("confidence") * letters).sum() / letters.sum()).item() if read.height else None


def _confidence(scope: Scope, made: Partition) -> Finding:
    means = {key: mean for key, first in items_of(made) if (mean := mean_confidence(first)) is not None}
    return mean_at_least(means, scope.settings.checks.least_confidence, "Tesseract's mean confidence")


_FIRST = from_pixels(TESSERACT_OCR, 2, "newspaper_assets.ocr.first_reading:tesseract_ocr", CROPS, model=_tesseract)
_LINES = from_pixels(LINES, 2, "newspaper_assets.ocr.lines:lines", CROPS, TESSERACT_OCR, model=_headline_reader)
_SECOND = from_pixels(
    NEURAL_OCR,
    1,
    "newspaper_assets.ocr.second_reading:neural_ocr",
    CROPS,
    TESSERACT_OCR,
    model=_second_reader,
    # A vision model's GPU is its server's.
    needs=lambda settings: LIGHT if second_ocr(settings.models) == "none" else ONE_PAGE,
)
_BEST = from_rows(BEST_TEXT, 5, "newspaper_assets.review.corrected:text", CROPS, TESSERACT_OCR, NEURAL_OCR, CORRECTIONS)
_CHECK = Check("reading_is_confident", "Tesseract's confidence reaches `checks.least_confidence`.", _confidence)


def _with_nearby_pages(scope: Scope) -> Sequence[Item]:
    """Return each scan with its own rows, and then the first readings of the pages that lend it their words."""
    first = scope.input(TESSERACT_OCR)
    read = {key: record.digest for key, record in first.items.items() if not record.error}
    nearby = nearby_pages(load_scans(scope.home.registry("newspapers"), scope.partition))

    def arguments(item: Item, others: list[str]) -> tuple[Any, ...]:
        return *item.arguments(), *map(first.rows, others)

    def widened(item: Item) -> Item:
        others = [key for key in nearby[item.key] if key in read]
        made_from = [item.made_from, *map(read.get, others)]
        return replace(item, made_from=made_from, arguments=partial(arguments, item, others))

    items = _BEST.items(scope)
    return list(map(widened, items)) if scope.settings.newspapers.mend_misreadings else items


STAGE = Stage(
    "ocr",
    (
        replace(_FIRST, tools=("tesseract",), checks=(_CHECK,)),
        _LINES,
        _SECOND,
        replace(
            _BEST, items=_with_nearby_pages, chained=False, settings=("ocr.mend_fraktur", "newspapers.mend_misreadings")
        ),
    ),
)
