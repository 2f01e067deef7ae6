"""The two pipelines, with the stages that plugins add.

They build on this package, so they are named here and loaded only when they are asked for.
"""

import pkgutil
from dataclasses import replace
from functools import cache

from typecase.graph.pipelines import Pipeline, Stage
from typecase.graph.tables import Table
from typecase.plugins import BOOK_STAGES, NEWSPAPER_STAGES, plugin_fault, plugins

_BUILT_IN = {
    BOOK_STAGES: "ib_assets.pipeline:BOOKS",
    NEWSPAPER_STAGES: "newspaper_assets.pipeline:NEWSPAPERS",
}
"""The import path of each pipeline, by the entry point group that adds stages to it."""


@cache
def installed_pipelines() -> tuple[Pipeline, ...]:
    """Return the books pipeline and the newspapers pipeline."""
    pipelines: dict[str, Pipeline] = {group: pkgutil.resolve_name(name) for group, name in _BUILT_IN.items()}
    taken = {"rejects", *(step.name for pipeline in pipelines.values() for step in pipeline.steps)}
    return tuple(_with_plugins(pipeline, group, taken) for group, pipeline in pipelines.items())


def installed_tables() -> tuple[Table, ...]:
    """Return the table of every step."""
    return tuple(step.table for pipeline in installed_pipelines() for step in pipeline.steps)


def _with_plugins(pipeline: Pipeline, group: str, taken: set[str]) -> Pipeline:
    """Return the pipeline with the group's stages. The names of their tables join `taken`."""
    added = plugins(group, Stage)
    stages = (*pipeline.stages, *added.values())
    readable = {step.name for stage in stages for step in stage.steps}
    for name, stage in added.items():
        for step in stage.steps:
            if step.name in taken:
                raise plugin_fault(group, name, f"there is a table {step.name} already")
            if missing := [table.name for table in step.inputs if table.name not in readable]:
                raise plugin_fault(group, name, f"{step.name} reads {missing[0]}, which is no table of {pipeline.name}")
            taken.add(step.name)
    return replace(pipeline, stages=stages) if added else pipeline
