"""The two pipelines, with the stages that plugins add.

They build on this package, so they are named here and loaded only when they are asked for.
"""

import pkgutil
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from graphlib import CycleError, TopologicalSorter

from typecase.graph.pipelines import Pipeline, Stage
from typecase.graph.steps import Step
from typecase.graph.tables import Table, sql_type
from typecase.plugins import BOOK_STAGES, NEWSPAPER_STAGES, plugin_fault, plugins

_BUILT_IN = {
    BOOK_STAGES: "ib_assets.pipeline:BOOKS",
    NEWSPAPER_STAGES: "newspaper_assets.pipeline:NEWSPAPERS",
}
"""The import path of each pipeline, by the entry point group that adds stages to it."""
_NAME = re.compile(r"[a-z][a-z0-9_]*")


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
    for name, stage in added.items():
        if cause := next(_faults(stage), None):
            raise plugin_fault(group, name, cause)
    stages = (*pipeline.stages, *added.values())
    reads = {step.name: [table.name for table in step.inputs] for stage in stages for step in stage.steps}
    plugin_of = {}
    for name, stage in added.items():
        for step in stage.steps:
            if step.name in taken:
                raise plugin_fault(group, name, f"there is a table {step.name} already")
            if missing := [table.name for table in step.inputs if table.name not in reads]:
                raise plugin_fault(group, name, f"{step.name} reads {missing[0]}, which is no table of {pipeline.name}")
            taken.add(step.name)
            plugin_of[step.name] = name
    try:
        TopologicalSorter(reads).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        raise plugin_fault(group, plugin_of[circle[0]], f"{' reads '.join(circle)}, which is a circle") from error
    return replace(pipeline, stages=stages) if added else pipeline


def _faults(stage: Stage) -> Iterator[str]:
    """Yield what is wrong with a stage's own declaration."""
    if not (isinstance(stage.steps, tuple | list) and all(isinstance(step, Step) for step in stage.steps)):
        yield "its steps are not a tuple of steps (a single step needs a comma after it)"
        return
    for name in (stage.name, *(step.name for step in stage.steps)):
        if not _NAME.fullmatch(name):
            yield f"the name {name!r} must begin with a letter, and hold only a-z, 0-9 and _"
    for step in stage.steps:
        for column in step.table.columns:
            try:
                sql_type(column.type)
            except KeyError:
                yield f"{step.name}.{column.name} is {column.type}, which is not a type in docs/plugins.md"
