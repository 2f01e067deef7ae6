"""Carries out several shards' runs at once, on one pool of workers.

A run leaves workers idle while its last items finish, while its tables are written, and while Dagster records its
steps. The next shard's items fill that time.

Each run has a thread, but only one is in Dagster's code at a time. A run that starts configures logging anew, which can
deadlock with another that is logging.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import islice
from typing import TypeVar

from orchestration.execution.workers import Workers

Run = TypeVar("Run")

# The more workers share a shard's items, the greater the part of its run in which they have none.
_WORKERS_PER_FURTHER_RUN = 16

_dagster_lock: ContextVar["threading.Lock | None"] = ContextVar("dagster_lock", default=None)


@contextmanager
def outside_dagster() -> Iterator[None]:
    """Let an overlapping run go on while the body, which must log nothing to Dagster, keeps the workers busy."""
    if lock := _dagster_lock.get():
        lock.release()
    try:
        yield
    finally:
        if lock:
            lock.acquire()


def one_by_one(carry_out: Callable[[Run], None], runs: Sequence[Run]) -> Iterator[Run]:
    """Carry out the runs in order, in this thread, and yield each once it has succeeded."""
    for run in runs:
        carry_out(run)
        yield run


def overlapped(carry_out: Callable[[Run], None], runs: Sequence[Run], workers: Workers) -> Iterator[Run]:
    """Carry out runs that do not depend on each other, and yield each once it has succeeded.

    If one fails, or this thread is interrupted, the others are stopped and the rest are not begun.
    """
    if workers.count == 1 or len(runs) == 1:
        yield from one_by_one(carry_out, runs)
        return
    most, waiting = 2 + workers.count // _WORKERS_PER_FURTHER_RUN, iter(runs)
    under_way: dict[Future[None], Run] = {}
    lock = threading.Lock()

    def in_turn(run: Run) -> None:
        _dagster_lock.set(lock)
        with lock:
            if not workers.interrupted.is_set():
                carry_out(run)

    with ThreadPoolExecutor(most) as threads:
        try:
            while True:
                for run in islice(waiting, most - len(under_way)):
                    under_way[threads.submit(copy_context().run, in_turn, run)] = run
                if not under_way:
                    return
                for ended in wait(under_way, return_when=FIRST_COMPLETED).done:
                    ended.result()
                    yield under_way.pop(ended)
        finally:
            workers.interrupted.set()
            threads.shutdown()
            workers.interrupted.clear()
