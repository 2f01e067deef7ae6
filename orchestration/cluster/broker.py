"""Celery's configuration, which runs and workers must agree on.

Redis cannot tell that a worker has died. Celery puts a step back in its queue once it has been out for
`visibility_timeout`, so a short timeout would repeat long steps, and a long one would leave a dead worker's step for
hours. Here it is short, and a living worker keeps renewing the step that it holds.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import redis
from celery.worker import state  # type: ignore[import-untyped]
from dagster_celery.executor import CeleryExecutor
from dagster_celery.make_app import make_app

from orchestration.cluster.servers import redis_client, redis_url
from typecase.settings import Cluster

_RENEWALS_PER_TIMEOUT = 5
# Celery's sorted set of the steps that are out, scored by when each was taken.
_TAKEN = "unacked_index"


def celery_arguments(cluster: Cluster) -> dict[str, Any]:
    configuration = {
        "task_acks_late": True,
        "task_reject_on_worker_lost": True,
        "task_default_queue": "cpu",
        "broker_connection_max_retries": None,
        "result_backend_always_retry": True,
        "broker_transport_options": {
            "visibility_timeout": cluster.lost_after_seconds,
            "unacked_index_key": _TAKEN,
            "unacked_restore_interval": cluster.lost_after_seconds // _RENEWALS_PER_TIMEOUT,
            "unacked_restore_throttle": 1,
            "unacked_mutex_expire": cluster.lost_after_seconds,
        },
        "worker_hijack_root_logger": False,
        "worker_redirect_stdouts": False,
    }
    return {"broker": redis_url(cluster), "backend": redis_url(cluster), "config_source": configuration}


def celery_app(cluster: Cluster) -> Any:
    return make_app(CeleryExecutor.for_cli(**celery_arguments(cluster)).app_args())  # type: ignore[no-untyped-call]


def served_queues(cluster: Cluster) -> set[str]:
    with celery_app(cluster) as app:
        replies = app.control.inspect(timeout=3).active_queues() or {}
    return {queue["name"] for queues in replies.values() for queue in queues}


@contextmanager
def renewing_steps(cluster: Cluster) -> Iterator[None]:
    """From a thread of its own, as Celery's timers stop while a worker is finishing its last step."""
    ended = threading.Event()

    def renew() -> None:
        with redis_client(cluster) as client:
            while not ended.wait(cluster.lost_after_seconds / _RENEWALS_PER_TIMEOUT):
                # Celery reports a lost connection, and the next renewal makes a new one.
                with suppress(redis.RedisError):
                    for request in list(state.requests.values()):
                        client.zadd(_TAKEN, {request.message.delivery_tag: time.time()}, xx=True)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
