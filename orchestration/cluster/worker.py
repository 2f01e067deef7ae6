"""A Celery worker, which takes one step at a time and spreads its items over processes that it keeps."""

import os
import socket
import sys
import warnings

import dagster as dg
from celery import signals  # type: ignore[import-untyped]
from dagster_celery.app import app

from orchestration.cluster.broker import celery_settings, renewing_steps
from orchestration.cluster.servers import redis_url
from orchestration.execution.progress import say
from orchestration.execution.workers import shared_workers
from orchestration.instance import open_instance
from orchestration.pipelines import PIPELINES
from orchestration.versions import code_version
from typecase.home import Home
from typecase.home.settings_file import load_settings
from typecase.home.storage import digest_of


@dg.job
def _no_job() -> None:
    """Dagster keeps the last job that it built. Building this one makes it let go of that."""


class _FreshDefinitions:
    """Has the definitions loaded again before a step, if a setting or a model has changed since the last."""

    def __init__(self, home: Home) -> None:
        self._home, self._state = home, ""

    def __call__(self, **_: object) -> None:
        settings = load_settings(self._home.settings_file)
        versions = [code_version(step, settings) for pipeline in PIPELINES for step in pipeline.steps]
        if (state := digest_of([settings.model_dump(mode="json"), versions])) != self._state:
            self._state = state
            sys.modules.pop("orchestration.definitions", None)
            dg.reconstructable(_no_job).get_definition()


def serve(home: Home, queue: str, processes: int, device: str = "") -> int:
    """Take steps from the queue, and return an exit status. Ctrl-C and SIGTERM let the step under way finish."""
    # Models use any GPU that they see, at a lower precision, so a step's rows would depend on who took it.
    os.environ["CUDA_VISIBLE_DEVICES"] = device
    # Celery would advise its own `--uid`, which this command does not have.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    cluster = load_settings(home.settings_file).cluster
    name = f"{queue}{device}-{os.getpid()}@{socket.gethostname()}"
    os.environ["TYPECASE_HOME"] = str(home.path)
    # This checks the servers, and makes Dagster's tables before a step needs them.
    open_instance(home).dispose()
    with shared_workers(processes), renewing_steps(cluster):
        app.conf.update(celery_settings(cluster), broker_url=redis_url(cluster), result_backend=redis_url(cluster))
        signals.task_prerun.connect(_FreshDefinitions(home), weak=False)
        # Celery's usual pool is of daemonic processes, which may start none of their own.
        worker = app.Worker(
            hostname=name,
            queues=[queue],
            pool_cls="threads",
            concurrency=1,
            loglevel="WARNING",
            quiet=True,
            without_gossip=True,
            without_mingle=True,
        )
        say(f"{name} takes steps of {home.path} from the {queue} queue. Ctrl-C stops it after its step.")
        worker.start()
    return int(worker.exitcode or 0)
