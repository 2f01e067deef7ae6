"""Carries out a command's runs on the cluster's workers, several at once."""

import multiprocessing
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from itertools import islice
from typing import Any

import dagster as dg

from orchestration.cluster.broker import served_queues
from orchestration.execution.planning import QUIET, Launch
from orchestration.execution.progress import say
from orchestration.execution.workers import exit_with_parent
from orchestration.instance import close_killed_runs, open_instance
from orchestration.pipelines import step_named
from orchestration.tags import COMMAND_LINE_TAG, PARTITION_TAG, placement
from typecase.errors import BadSetting, MachineFault, TypecaseError
from typecase.home import Home
from typecase.home.settings import Settings

_QUIET_SECONDS = 10
_OWN_FAULTS = {fault.__name__: fault for fault in (BadSetting, MachineFault)}


def execute_on_workers(
    launches: list[Launch], home: Home, settings: Settings, instance: dg.DagsterInstance
) -> Iterator[Launch]:
    """Carry out the launches, and yield each once it has succeeded.

    After a failure no run is started, and those under way are left to finish. Each run waits in a process, as Dagster's
    executor cannot be stopped while a step lies in a queue with no worker.
    """
    waiting, count = iter(launches), min(settings.cluster.runs, len(launches))
    faults: list[TypecaseError] = []
    running: dict[Future[TypecaseError | None], Launch] = {}
    asked_about: set[str] = set()
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_process, (home,))
    try:
        while True:
            for launch in islice(waiting, 0 if faults else count - len(running)):
                running[pool.submit(_run, launch, home)] = launch
            if not running:
                break
            ended, _ = wait(running, _QUIET_SECONDS, FIRST_COMPLETED)
            if not ended:
                asked_about |= _name_missing_workers(_queues(running.values(), settings) - asked_about, settings)
            for future in ended:
                launch, fault = running.pop(future), future.result()
                say(f"{launch.label} {'failed' if fault else 'is done'}.")
                faults += filter(None, [fault])
                yield from () if fault else [launch]
    finally:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        pool.shutdown(cancel_futures=True)
        close_killed_runs(instance)
    if faults:
        raise faults[0]


def _name_missing_workers(queues: set[str], settings: Settings) -> set[str]:
    """Tell the user which of these queues have no worker, and return all that were checked."""
    for queue in sorted(queues - served_queues(settings.cluster)) if queues else ():
        say(f"Waiting for a worker. Start one with `typecase worker --queue {queue}`.")
    return queues


def _start_process(home: Home) -> None:
    os.environ["TYPECASE_HOME"] = str(home.path)
    # Ctrl-C is for the command to report.
    os.setpgrp()
    exit_with_parent()


def _run(launch: Launch, home: Home) -> TypecaseError | None:
    """Execute one launch, and return its fault, or None if it succeeded."""
    try:
        with open_instance(home) as instance:
            job = dg.build_reconstructable_job("orchestration.definitions", "phase_job", (launch.phase_name,))
            tags = COMMAND_LINE_TAG | {PARTITION_TAG: launch.key}
            result = dg.execute_job(
                job,
                instance,
                launch.run_config | QUIET,
                tags=tags,
                asset_selection=launch.selection,
                raise_on_error=True,
            )
            if failures := result.get_step_failure_events():
                return _fault(failures[0].step_failure_data.error, launch)
    except dg.DagsterSubprocessError as error:
        return _fault(error.subprocess_error_infos[0], launch)
    return None if result.success else MachineFault(f"Run {result.run_id} was stopped. `typecase ui` shows why.")


def _fault(error: Any, launch: Launch) -> TypecaseError:
    """Return the fault that one machine would have raised, from Dagster's record of it."""
    while error.cls_name not in _OWN_FAULTS and error.cause:
        error = error.cause
    if error.cls_name in _OWN_FAULTS:
        return _OWN_FAULTS[error.cls_name](error.message.partition(": ")[2].strip())
    return MachineFault(f"{launch.label} failed on a worker. `typecase ui` shows the trace.\n{error.message.strip()}")


def _queues(launches: Iterable[Launch], settings: Settings) -> set[str]:
    return {placement(step_named(name)[1].needs(settings)).pool for launch in launches for name in launch.assets}
