"""Where the steps of a run are carried out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import dagster as dg

from orchestration.io_manager import COMMAND_LINE_TAG
from typecase.home import Home
from typecase.settings import Settings
from typecase.storage import WHOLE_COLLECTION


@dataclass(frozen=True)
class Launch:
    """One run: some assets of one phase, for one partition."""

    job: str
    key: str
    assets: dict[str, dict[str, Any]]
    """Each one's `StepConfig`, by name."""


def executor_for(settings: Settings) -> dg.ExecutorDefinition:
    # A step spreads its items over every core, so a process for each step would only add start-up time.
    return dg.in_process_executor


def execute(
    launches: Iterable[Launch], home: Home, definitions: dg.Definitions, instance: dg.DagsterInstance
) -> Iterator[Launch]:
    """Gives back each launch once it has succeeded, and raises a failed step's fault. None depends on another."""
    for launch in launches:
        definitions.resolve_job_def(launch.job).execute_in_process(
            run_config={
                "ops": {name: {"config": config} for name, config in launch.assets.items()},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            instance=instance,
            partition_key=None if launch.key == WHOLE_COLLECTION else launch.key,
            asset_selection=[dg.AssetKey(name) for name in launch.assets],
            tags=COMMAND_LINE_TAG,
        )
        yield launch
