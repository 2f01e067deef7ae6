"""The newspapers' asset checks, which show a shard that was badly cut or badly read."""

import polars as pl

from newspaper_assets import tables
from newspaper_assets.export.tables import EXPORT
from newspaper_assets.intake.tables import SCANS
from typecase.checks import Check, Finding, few_rejects, items_of, mean_at_least
from typecase.steps import Scope
from typecase.storage import Partition


def _coverage(scope: Scope, made: Partition) -> Finding:
    area = ((pl.col("x1") - pl.col("x0")).cast(pl.Int64) * (pl.col("y1") - pl.col("y0"))).sum()
    shares = {}
    for key, crops in items_of(made):
        width, height = scope.input(SCANS).rows(key).select("width", "height").row(0)
        shares[key] = min(1.0, crops.select(area).item() / max(width * height, 1))
    return mean_at_least(shares, scope.settings.checks.least_coverage, "Share of a scan that lies in crops")


def _confidence(scope: Scope, made: Partition) -> Finding:
    letters, means = pl.col("text").str.len_chars(), {}
    for key, crops in items_of(made):
        if (read := crops.filter(pl.col("confidence").is_not_null(), letters > 0, engine="tesseract")).height:
            means[key] = read.select((pl.col("confidence") * letters).sum() / letters.sum()).item()
    return mean_at_least(means, scope.settings.checks.least_confidence, "Tesseract's mean confidence")


CHECKS = {
    SCANS.name: (few_rejects(SCANS),),
    tables.CROPS.name: (Check("crops_cover_the_scans", "Crops cover `checks.least_coverage` of a scan.", _coverage),),
    tables.TESSERACT_OCR.name: (
        Check("reading_is_confident", "Tesseract's confidence reaches `checks.least_confidence`.", _confidence),
    ),
    EXPORT.name: (few_rejects(SCANS),),
}
