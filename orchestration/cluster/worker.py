"""A Celery worker, which takes one step at a time and spreads its items over processes that it keeps."""

import os
import socket
import warnings
from functools import partial

from dagster_celery.tasks import create_task

from orchestration.cluster.broker import celery_app, renewing_steps
from orchestration.cluster.delivery import take_step
from orchestration.instance import open_instance
from orchestration.progress import say
from orchestration.workers import shared_workers
from typecase.home import Home
from typecase.settings_file import load_settings


def serve(home: Home, queue: str, processes: int, device: str = "") -> int:
    """Returns an exit status. Ctrl-C and SIGTERM let the step under way finish."""
    # Models use any GPU that they see, at a lower precision, so a step's rows would depend on who took it.
    os.environ["CUDA_VISIBLE_DEVICES"] = device
    # Celery would advise its own `--uid`, which this command does not have.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    cluster = load_settings(home.settings_file).cluster
    name = f"{queue}{device}-{os.getpid()}@{socket.gethostname()}"
    with open_instance(home) as instance, shared_workers(processes), renewing_steps(cluster):
        app = celery_app(cluster)
        task = create_task(app, shared=False, lazy=False, typing=False)  # type: ignore[no-untyped-call]
        task.run = partial(take_step, task.run, home, cluster, instance)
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
