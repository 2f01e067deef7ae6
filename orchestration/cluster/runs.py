"""Carrying out a command's runs on the workers, several at once."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

import dagster as dg

from orchestration.cluster.broker import served_queues
from orchestration.cluster.executor import stop_waiting
from orchestration.cluster.repository import current_repository
from orchestration.execution import Launch
from orchestration.io_manager import COMMAND_LINE_TAG
from orchestration.pipelines import step_named
from orchestration.progress import say
from orchestration.resource_tags import placement
from typecase.errors import BadSetting, MachineFault, TypecaseError
from typecase.home import Home
from typecase.settings import Settings

PARTITION_TAG = "dagster/partition"

_QUIET_SECONDS = 10
_OWN_FAULTS = {fault.__name__: fault for fault in (BadSetting, MachineFault)}


def execute_on_workers(
    launches: Iterable[Launch], home: Home, settings: Settings, instance: dg.DagsterInstance
) -> Iterator[Launch]:
    """After a failure no run is started, and those under way are left to finish."""
    waiting = iter(launches)
    faults: list[TypecaseError] = []
    running: dict[Future[TypecaseError | None], Launch] = {}
    asked_about: set[str] = set()
    stop_waiting.clear()
    settle_logging(instance)
    with ThreadPoolExecutor(settings.cluster.runs) as threads:
        try:
            while True:
                for launch in islice(waiting, 0 if faults else settings.cluster.runs - len(running)):
                    running[threads.submit(_run, launch, home, instance)] = launch
                if not running:
                    break
                ended, _ = wait(running, _QUIET_SECONDS, FIRST_COMPLETED)
                if not ended and (queues := _queues(running.values(), settings) - asked_about):
                    asked_about |= queues
                    for queue in sorted(queues - served_queues(settings.cluster)):
                        say(f"Waiting for a worker. Start one with `typecase worker --queue {queue}`.")
                for future in ended:
                    launch = running.pop(future)
                    if fault := future.result():
                        faults.append(fault)
                        say(f"{launch.job} {launch.key} failed.")
                    else:
                        say(f"{launch.job} {launch.key} is done.")
                        yield launch
        except BaseException:
            stop_waiting.set()
            raise
    if faults:
        raise faults[0]


def settle_logging(instance: dg.DagsterInstance) -> None:
    """Dagster configures Python's logging anew for each run, which deadlocks with a run that is logging an event."""
    handlers = instance.get_yaml_python_handlers()
    instance.get_yaml_python_handlers = lambda: handlers  # type: ignore[method-assign]


def _run(launch: Launch, home: Home, instance: dg.DagsterInstance) -> TypecaseError | None:
    try:
        result = dg.execute_job(
            current_repository(home).get_reconstructable_job(launch.job),
            instance,
            launch.run_config,
            tags=COMMAND_LINE_TAG | ({PARTITION_TAG: launch.partition} if launch.partition else {}),
            asset_selection=launch.selection,
            raise_on_error=True,
        )
    except dg.DagsterSubprocessError as error:
        return _fault(error.subprocess_error_infos[0], launch.job, launch.key)
    if failures := result.get_step_failure_events():
        return _fault(failures[0].step_failure_data.error, str(failures[0].step_key), launch.key)
    return None if result.success else MachineFault(f"Run {result.run_id} was stopped. `typecase ui` shows why.")


def _fault(error: Any, name: str, key: str) -> TypecaseError:
    """The fault that one machine would have raised, from Dagster's record of it."""
    while error.cls_name not in _OWN_FAULTS and error.cause:
        error = error.cause
    if error.cls_name in _OWN_FAULTS:
        return _OWN_FAULTS[error.cls_name](error.message.partition(": ")[2].strip())
    return MachineFault(f"{name} {key} failed on a worker. `typecase ui` shows the trace.\n{error.message.strip()}")


def _queues(launches: Iterable[Launch], settings: Settings) -> set[str]:
    return {placement(step_named(name)[1].needs(settings)).pool for launch in launches for name in launch.assets}
