"""Where the steps of a command's runs are carried out."""

import errno
import os
import shutil
from collections.abc import Iterator

import dagster as dg

from orchestration.cluster.servers import check_extra
from orchestration.planning import Launch
from orchestration.run_tags import COMMAND_LINE_TAG
from typecase.home import Home
from typecase.settings import Settings
from typecase.settings_file import load_settings

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
# With less, Dagster cannot even record that a run has failed.
_LEAST_FREE_BYTES = 2 << 20


def executor_for(settings: Settings) -> dg.ExecutorDefinition:
    if settings.cluster.enabled:
        check_extra()
        from orchestration.cluster.broker import executor

        return executor(settings.cluster)
    # A step spreads its items over every core, so a process for each step would only add start-up time.
    return dg.in_process_executor


def execute(
    launches: list[Launch], home: Home, job: dg.JobDefinition, instance: dg.DagsterInstance
) -> Iterator[Launch]:
    """Give back each launch once it has succeeded, and raise a failed step's fault."""
    if (settings := load_settings(home.settings_file)).cluster.enabled:
        from orchestration.cluster.runs import execute_on_workers

        yield from execute_on_workers(launches, home, settings, instance)
        return
    for launch in launches:
        if shutil.disk_usage(home.path).free < _LEAST_FREE_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(home.path))
        job.execute_in_process(
            run_config=launch.run_config | QUIET,
            instance=instance,
            partition_key=launch.key,
            asset_selection=launch.selection,
            tags=COMMAND_LINE_TAG,
        )
        yield launch
