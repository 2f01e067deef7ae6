"""The newspapers' asset checks, which show a shard that was badly cut or badly read."""

import polars as pl

from newspaper_assets import tables
from newspaper_assets.export.tables import EXPORT
from newspaper_assets.scan_tables import SCANS
from typecase.checks import Check, Finding, few_rejects, items_of, mean_at_least
from typecase.steps import Scope
from typecase.storage import Partition


def coverage(record: pl.DataFrame, crops: pl.DataFrame) -> float:
    area = ((pl.col("x1") - pl.col("x0")).cast(pl.Int64) * (pl.col("y1") - pl.col("y0"))).sum()
    width, height = record.select("width", "height").row(0)
    return min(1.0, float(crops.select(area).item() / max(width * height, 1)))


def mean_confidence(first: pl.DataFrame) -> float | None:
    """None for a scan of which Tesseract read nothing."""
    letters = pl.col("text").str.len_chars()
    read = first.filter(pl.col("confidence").is_not_null(), letters > 0, engine="tesseract")
    return read.select((pl.col("confidence") * letters).sum() / letters.sum()).item() if read.height else None


def _coverage(scope: Scope, made: Partition) -> Finding:
    shares = {key: coverage(scope.input(SCANS).rows(key), crops) for key, crops in items_of(made)}
    return mean_at_least(shares, scope.settings.checks.least_coverage, "Share of a scan that lies in crops")


def _confidence(scope: Scope, made: Partition) -> Finding:
    means = {key: mean for key, first in items_of(made) if (mean := mean_confidence(first)) is not None}
    return mean_at_least(means, scope.settings.checks.least_confidence, "Tesseract's mean confidence")


CHECKS = {
    SCANS.name: (few_rejects(SCANS),),
    tables.CROPS.name: (Check("crops_cover_the_scans", "Crops cover `checks.least_coverage` of a scan.", _coverage),),
    tables.TESSERACT_OCR.name: (
        Check("reading_is_confident", "Tesseract's confidence reaches `checks.least_confidence`.", _confidence),
    ),
    EXPORT.name: (few_rejects(SCANS),),
}
