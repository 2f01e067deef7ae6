"""The installed pipelines and their tables, with any steps that plugins add."""

import difflib

from typecase.errors import BadSetting
from typecase.graph.installed import installed_pipelines, installed_tables
from typecase.graph.pipelines import Pipeline
from typecase.graph.steps import Step

PIPELINES = installed_pipelines()
BOOKS, NEWSPAPERS = PIPELINES
TABLES = installed_tables()
_STEPS = {step.name: (pipeline, step) for pipeline in PIPELINES for step in pipeline.steps}


def step_named(name: str) -> tuple[Pipeline, Step]:
    """Return the step of this name with its pipeline, or raise an error that suggests the nearest name."""
    if name not in _STEPS:
        close = difflib.get_close_matches(name, _STEPS, n=1)
        remedy = f"Did you mean {close[0]}?" if close else f"The assets are {', '.join(_STEPS)}."
        raise BadSetting(f"There is no asset {name}. {remedy}")
    return _STEPS[name]
