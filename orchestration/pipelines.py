"""The pipelines that make up the graph."""

import difflib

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
    runs: list[list[Step]] = []
    for step in pipeline.steps:
        if not runs or runs[-1][0].partitioned_by != step.partitioned_by:
            runs.append([])
        runs[-1].append(step)
    return runs
