"""Where the steps of a run are carried out."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import dagster as dg

from orchestration.cluster.servers import check_extra
from orchestration.io_manager import COMMAND_LINE_TAG
from typecase.home import Home
from typecase.settings import Settings
from typecase.settings_file import load_settings
from typecase.storage import WHOLE_COLLECTION

# With less, Dagster cannot even record that a run has failed.
_LEAST_FREE_BYTES = 2 << 20


@dataclass(frozen=True)
class Launch:
    """One run: some assets of one phase, for one partition."""

    job: str
    key: str
    assets: dict[str, dict[str, Any]]
    """Each one's `StepConfig`, by name."""

    @property
    def run_config(self) -> dict[str, Any]:
        return {
            "ops": {name: {"config": config} for name, config in self.assets.items()},
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        }

    @property
    def partition(self) -> str | None:
        return None if self.key == WHOLE_COLLECTION else self.key

    @property
    def selection(self) -> list[dg.AssetKey]:
        return [dg.AssetKey(name) for name in self.assets]


def executor_for(settings: Settings) -> dg.ExecutorDefinition:
    if settings.cluster.enabled:
        check_extra()
        from orchestration.cluster.executor import celery_executor

        return celery_executor(settings.cluster)
    # A step spreads its items over every core, so a process for each step would only add start-up time.
    return dg.in_process_executor


def execute(
    launches: Iterable[Launch], home: Home, definitions: dg.Definitions, instance: dg.DagsterInstance
) -> Iterator[Launch]:
    """Gives back each launch once it has succeeded, and raises a failed step's fault. None depends on another."""
    if (settings := load_settings(home.settings_file)).cluster.enabled:
        from orchestration.cluster.runs import execute_on_workers

        yield from execute_on_workers(launches, home, settings, instance)
        return
    for launch in launches:
        if shutil.disk_usage(home.path).free < _LEAST_FREE_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(home.path))
        definitions.resolve_job_def(launch.job).execute_in_process(
            run_config=launch.run_config,
            instance=instance,
            partition_key=launch.partition,
            asset_selection=launch.selection,
            tags=COMMAND_LINE_TAG,
        )
        yield launch
