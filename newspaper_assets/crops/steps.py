"""The step that cuts scans into crops, and its check."""

from dataclasses import replace

import polars as pl

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.scan_steps import ONE_PAGE, from_pixels, model_needs
from newspaper_assets.intake.tables import SCANS
from typecase.graph.checks import items_of, mean_at_least
from typecase.graph.pipelines import Stage
from typecase.graph.steps import Check, Finding, Needs, Scope
from typecase.home.settings import Settings
from typecase.home.storage import Partition
from typecase.models import BUILT_IN, model_for, model_name


def _segmenter(settings: Settings) -> str:
    model = model_for("crops", settings.models)
    return f"{model.identity}, end to end" if model.folder else model.identity


def _segmenter_needs(settings: Settings) -> Needs:
    return ONE_PAGE if model_name("crops", settings.models) == BUILT_IN["crops"] else model_needs(settings)


def coverage(record: pl.DataFrame, crops: pl.DataFrame) -> float:
    """Return the share of a scan's area that lies in its crops. `record` is its row of `newspaper_scans`."""
    area = ((pl.col("x1") - pl.col("x0")).cast(pl.Int64) * (pl.col("y1") - pl.col("y0"))).sum()
    width, height = record.select("width", "height").row(0)
    return min(1.0, float(crops.select(area).item() / max(width * height, 1)))


def _coverage(scope: Scope, made: Partition) -> Finding:
    shares = {key: coverage(scope.input(SCANS).rows(key), crops) for key, crops in items_of(made)}
    return mean_at_least(shares, scope.settings.checks.least_coverage, "Share of a scan that lies in crops")


_CROPS = from_pixels(CROPS, 2, "newspaper_assets.crops.rows:crops", model=_segmenter, needs=_segmenter_needs)
_CHECK = Check("crops_cover_the_scans", "Crops cover `checks.least_coverage` of a scan.", _coverage)
STAGE = Stage("crops", (replace(_CROPS, checks=(_CHECK,)),))
