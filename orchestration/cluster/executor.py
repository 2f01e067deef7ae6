"""dagster-celery's executor, set up from a home's settings, and able to stop a run that waits in a thread."""

import threading
from typing import Any

import dagster as dg
from dagster._core.execution.retries import RetryMode
from dagster_celery.core_execution_loop import core_celery_execution_loop
from dagster_celery.executor import CeleryExecutor, _submit_task

from orchestration.cluster.broker import celery_arguments
from typecase.settings import Cluster

stop_waiting = threading.Event()
"""Ends this process's runs. Ctrl-C reaches only the main thread, and the command line's runs wait in others."""


def celery_executor(cluster: Cluster) -> dg.ExecutorDefinition:
    # The broker's address holds its password, so it stays out of Dagster's config, which is stored and shown.
    @dg.executor(name="celery", requirements=dg.multiple_process_executor_requirements())
    def executor(_: dg.InitExecutorContext) -> dg.Executor:
        return _Executor(RetryMode.ENABLED, **celery_arguments(cluster))  # type: ignore[no-untyped-call]

    return executor


class _Executor(CeleryExecutor):
    def execute(self, plan_context: Any, execution_plan: Any) -> Any:
        return core_celery_execution_loop(plan_context, execution_plan, _SentStep)  # type: ignore[no-untyped-call]


class _SentStep:
    """The part of Celery's `AsyncResult` that the executor's loop uses."""

    def __init__(self, *arguments: Any) -> None:
        self._result = _submit_task(*arguments)  # type: ignore[no-untyped-call]
        self.revoke = self._result.revoke

    def ready(self) -> bool:
        if stop_waiting.is_set():
            raise dg.DagsterExecutionInterruptedError
        return bool(self._result.ready())

    def get(self) -> Any:
        try:
            return self._result.get()
        finally:
            # A step's events hold its previews, and Redis would keep them in memory for a day.
            self._result.forget()
