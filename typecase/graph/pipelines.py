"""A pipeline is a list of stages, whose steps run in phases."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from typecase.graph.steps import Step
from typecase.home import Home
from typecase.home.settings_file import load_settings
from typecase.home.shards import shard_keys

PipelineName = Literal["books", "newspapers"]


@dataclass(frozen=True)
class Stage:
    """Steps that belong together. Its name is their asset group in the Dagster UI."""

    name: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Pipeline:
    """The stages that take one kind of source, books or newspapers, to its finished tables."""

    name: PipelineName
    item: str
    """What one item is called, such as "volume"."""
    stages: tuple[Stage, ...]

    @cached_property
    def phases(self) -> tuple[tuple[Step, ...], ...]:
        """Return the steps in the fewest groups that are partitioned alike, since a Dagster run cannot mix kinds.

        Each step follows its inputs, and otherwise keeps the order of the stages.
        """
        declared = {step.name: step for stage in self.stages for step in stage.steps}
        phases: list[list[Step]] = []

        @cache
        def place(name: str) -> int:
            step = declared[name]
            earliest = max((place(table.name) for table in step.inputs), default=0)
            alike = (n for n in range(earliest, len(phases)) if phases[n][0].partitioned_by == step.partitioned_by)
            if (number := next(alike, len(phases))) == len(phases):
                phases.append([])
            phases[number].append(step)
            return number

        for name in declared:
            place(name)
        return tuple(map(tuple, phases))

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Return every step, each after its inputs."""
        return tuple(step for phase in self.phases for step in phase)

    def stage_of(self, step: Step) -> str:
        """Return the name of the stage that holds a step."""
        return next(stage.name for stage in self.stages if any(each.name == step.name for each in stage.steps))

    def shards(self, home: Home) -> list[str]:
        """Return the keys of the home's shards, in order."""
        return shard_keys(home.registry(self.name))

    def partitions(self, step: Step, home: Home) -> list[str]:
        """Return the keys of a step's partitions in the home."""
        return step.partition_keys(self.shards(home), load_settings(home.settings_file))

    def needed_for(self, name: str) -> tuple[Step, ...]:
        """Return the step of that name and every step upstream of it, in running order."""
        wanted = {name}
        for step in reversed(self.steps):
            if step.name in wanted:
                wanted.update(table.name for table in step.inputs)
        return tuple(step for step in self.steps if step.name in wanted)
