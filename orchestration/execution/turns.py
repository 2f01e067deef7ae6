"""Lets a step write only when it holds its locks, its inputs are up to date, and its run has not been stopped."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dagster as dg

from orchestration.execution.freshness import Freshness
from orchestration.execution.lock import between_commands, sole_writer
from orchestration.pipelines import step_named
from orchestration.tags import UPDATE_TAG, is_of_command
from typecase.errors import MachineFault
from typecase.graph.steps import Step
from typecase.home import HOME_MARKER, Home
from typecase.home.settings import Settings

MOST_STARTS = 3
"""How often a step may start in one run. One that exhausts memory would otherwise kill every worker in turn."""
_SECONDS_BETWEEN_STOP_CHECKS, _SECONDS_BEFORE_ASKING_AGAIN = 5, 15


class Turn:
    """One step's claim to its partition."""

    def __init__(self, context: dg.AssetExecutionContext, home: Home, settings: Settings, step: Step) -> None:
        self._context, self._home, self._settings, self._step = context, home, settings, step
        self._last_checked, self._has_warned = time.monotonic(), False

    @contextmanager
    def taken(self, key: str) -> Iterator[None]:
        """Hold the partition's lock, and keep commands out unless this run is a command's own."""
        if self._settings.cluster.enabled:
            self._check_delivery(key)
        with ExitStack() as locks:
            if not is_of_command(self._context.run):
                locks.enter_context(between_commands(self._home, self._wait_for_command))
            locks.enter_context(sole_writer(self._home, self._step.name, key, self._wait))
            yield

    def check_inputs(self, key: str) -> None:
        """Fail if anything that the partition is made from is stale. A command has seen to that itself."""
        if is_of_command(run := self._context.run):
            return
        # What arrives or is corrected while an update goes through its phases is for the next update.
        with Freshness(step_named(self._step.name)[0], self._home, self._settings) as freshness:
            stale = freshness.stale_input(self._step, key, as_planned=UPDATE_TAG in run.tags)
        if stale:
            raise dg.Failure(
                f"{self._step.name} {key} was not made, as its input {stale}. "
                "Materialise that first, or launch bring_up_to_date.",
                allow_retries=False,
            )

    def check_now_and_then(self) -> None:
        """Raise an error soon after the run is stopped, if this is called often.

        No signal reaches a command or a Celery worker when its run is terminated in the UI.
        """
        if time.monotonic() - self._last_checked > _SECONDS_BETWEEN_STOP_CHECKS:
            self.check_not_stopped()

    def waiting_steps(self) -> set[str]:
        """Return the names of the run's steps that have not succeeded yet."""
        context = self._context
        done = context.instance.all_logs(context.run.run_id, dg.DagsterEventType.STEP_SUCCESS)
        return {node.name for node in context.job_def.nodes} - {entry.step_key for entry in done}

    def check_not_stopped(self) -> None:
        """Raise Dagster's interruption if the run has ended, is being cancelled, or has been deleted."""
        self._last_checked, run = time.monotonic(), self._context.instance.get_run_by_id(self._context.run.run_id)
        if not run or run.is_finished or run.status == dg.DagsterRunStatus.CANCELING:
            raise dg.DagsterExecutionInterruptedError

    def _wait(self) -> None:
        if not self._has_warned:
            self._context.log.warning(f"{self._step.name} waits for its turn, as a command or another run is writing.")
            self._has_warned = True
        self.check_not_stopped()

    def _wait_for_command(self) -> None:
        self._wait()
        if self._settings.cluster.enabled:
            # The command may need this very worker.
            raise dg.RetryRequested(self._context.retry_number + 1, _SECONDS_BEFORE_ASKING_AGAIN)

    def _check_delivery(self, key: str) -> None:
        """Refuse a step from Celery that is of another home, is of a run that has ended, or keeps killing workers."""
        instance = self._context.instance
        sender = Path(instance.root_directory).parent
        if (sender / HOME_MARKER).exists() and not os.path.samefile(sender, self._home.path):  # noqa: PTH121
            raise MachineFault(
                f"A step of {sender} reached a worker of {self._home.path}. Mount a home at the same path on every "
                "machine, and give each home its own cluster.postgres and cluster.redis."
            )
        self.check_not_stopped()
        starts = instance.all_logs(self._context.run.run_id, dg.DagsterEventType.STEP_START)
        if sum(entry.step_key == self._step.name for entry in starts) > MOST_STARTS:
            raise MachineFault(
                f"{self._step.name} {key} lost its worker {MOST_STARTS} times, most likely for lack of memory. "
                "Give the workers more, or lower their --workers, and run again."
            )
