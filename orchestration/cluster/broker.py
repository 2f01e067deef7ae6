"""Celery's configuration, which runs and workers must agree on.

Redis cannot tell that a worker has died. Celery puts a step back in its queue once it has been out for
`visibility_timeout`, so a short timeout would repeat long steps, and a long one would leave a dead worker's step for
hours. Here it is short, and a living worker keeps renewing the step that it holds.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import dagster as dg
import redis
from celery import Celery  # type: ignore[import-untyped]
from celery.worker import state  # type: ignore[import-untyped]
from dagster_celery import celery_executor

from orchestration.cluster.servers import redis_client, redis_url
from typecase.home.settings import Cluster

_RENEWALS_PER_TIMEOUT, _RESULT_SECONDS = 5, 600
_BROKER_URL_VARIABLE = "TYPECASE_BROKER_URL"
# Celery's sorted set of the steps that are out, scored by when each was taken.
_UNACKED_INDEX = "unacked_index"


def celery_settings(cluster: Cluster) -> dict[str, Any]:
    return {
        "task_acks_late": True,
        "task_reject_on_worker_lost": True,
        "task_default_queue": "cpu",
        "worker_prefetch_multiplier": 1,
        # A step's events hold its previews, and Redis would keep them in memory for a day.
        "result_expires": _RESULT_SECONDS,
        "broker_connection_max_retries": None,
        "result_backend_always_retry": True,
        "broker_transport_options": {
            "visibility_timeout": cluster.lost_after_seconds,
            "unacked_index_key": _UNACKED_INDEX,
            "unacked_restore_interval": cluster.lost_after_seconds // _RENEWALS_PER_TIMEOUT,
            "unacked_restore_throttle": 1,
            "unacked_mutex_expire": cluster.lost_after_seconds,
        },
        "worker_hijack_root_logger": False,
        "worker_redirect_stdouts": False,
    }


def executor(cluster: Cluster) -> dg.ExecutorDefinition:
    """Return Dagster's Celery executor, configured for the cluster."""
    # The broker's address holds its password, so it stays out of Dagster's config, which is stored and shown.
    os.environ[_BROKER_URL_VARIABLE] = redis_url(cluster)
    address = {"env": _BROKER_URL_VARIABLE}
    return celery_executor.configured(
        {"broker": address, "backend": address, "config_source": celery_settings(cluster)}, "celery"
    )


def served_queues(cluster: Cluster) -> set[str]:
    """Return the names of the queues that some living worker takes steps from."""
    with Celery(broker=redis_url(cluster), config_source=celery_settings(cluster)) as app:
        replies = app.control.inspect(timeout=3).active_queues() or {}
    return {queue["name"] for queues in replies.values() for queue in queues}


@contextmanager
def renewing_steps(cluster: Cluster) -> Iterator[None]:
    """Keep renewing the steps that this worker holds, so that Celery does not give them to another.

    A thread of its own does it, as Celery's timers stop while a worker is finishing its last step.
    """
    ended = threading.Event()

    def renew() -> None:
        with redis_client(cluster) as client:
            while not ended.wait(cluster.lost_after_seconds / _RENEWALS_PER_TIMEOUT):
                # Celery reports a lost connection, and the next renewal makes a new one.
                with suppress(redis.RedisError):
                    for request in list(state.requests.values()):
                        client.zadd(_UNACKED_INDEX, {request.message.delivery_tag: time.time()}, xx=True)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
