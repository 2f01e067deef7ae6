"""The pipelines that make up the graph."""

import difflib
from itertools import groupby

from ib_assets.assets import BOOKS
from newspaper_assets.assets import NEWSPAPERS
from typecase.errors import BadSetting
from typecase.steps import Pipeline, Step

PIPELINES = (BOOKS, NEWSPAPERS)
TABLES = tuple(step.table for pipeline in PIPELINES for step in pipeline.steps)
_STEPS = {step.name: (pipeline, step) for pipeline in PIPELINES for step in pipeline.steps}


def step_named(name: str) -> tuple[Pipeline, Step]:
    if name not in _STEPS:
        close = difflib.get_close_matches(name, _STEPS, n=1)
        remedy = f"Did you mean {close[0]}?" if close else f"The assets are {', '.join(_STEPS)}."
        raise BadSetting(f"There is no asset {name}. {remedy}")
    return _STEPS[name]


def phases(pipeline: Pipeline) -> list[list[Step]]:
    """Runs of steps with the same partitioning, since one Dagster run cannot mix them."""
    return [list(run) for _, run in groupby(pipeline.steps, lambda step: step.partitioned_by)]
