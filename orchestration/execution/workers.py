"""The worker processes that all the items of a run share."""

import atexit
import gc
import math
import multiprocessing
import os
import pkgutil
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from typecase.network import disable_telemetry

Job = TypeVar("Job")
Result = TypeVar("Result")

_THREAD_LIMITS = (
    "POLARS_MAX_THREADS",
    "OMP_NUM_THREADS",
    "OMP_THREAD_LIMIT",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
)
# Results come back in order, so this many may wait behind one slow item before a worker idles.
_WAITING_PER_WORKER = 6
_SECONDS_BETWEEN_LOOKS = 1
_MOST_IN_A_BATCH = 64


def core_count() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def limit_threads() -> None:
    """Limit numerical libraries to one thread, as items already run side by side. Call it before importing them."""
    for name in _THREAD_LIMITS:
        os.environ.setdefault(name, "1")


def collect_garbage_rarely() -> None:
    """Make the garbage collector run rarely, or it would keep walking Dagster's definitions and a volume's lines."""
    gc.set_threshold(500_000, 20, 20)


class Workers:
    """A pool of processes that starts on first use, and survives the death of a worker. Threads may share it."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._executor: ProcessPoolExecutor | None = None
        self._unfinished: set[Future[Any]] = set()
        self._has_preloaded = False
        self._submitting, self._first_in_line = threading.RLock(), threading.Lock()
        self.interrupted = threading.Event()
        """While this is set, every thread that waits for the workers gets a `KeyboardInterrupt`."""
        self.fatal_items: set[str] = set()
        """The ids of the items that have killed a worker in a chain of steps."""

    def call(self, run: Callable[[Job], Result], job: Job) -> Result:
        """Return one small job's result from a worker, or from this process if the run has needed no worker."""
        return next(self.map(run, [job], run)) if self._executor else run(job)

    def map(
        self,
        run: Callable[[Job], Result],
        jobs: Iterable[Job],
        crashed: Callable[[Job], Result],
        meanwhile: Callable[[], None] = lambda: None,
        *,
        are_small: bool = False,
    ) -> Iterator[Result]:
        """Yield the jobs' results in order, with few jobs loaded at once.

        A job that kills its worker twice costs only itself: its result is `crashed(job)`. `meanwhile` is called
        often, and may raise. If jobs and results `are_small`, any number may wait behind a slow one.
        """
        pending: deque[tuple[Job, Future[Result]]] = deque()
        running: set[Future[Result]] = set()
        most_waiting = math.inf if are_small else _WAITING_PER_WORKER * self.count
        try:
            for job in jobs:
                pending.append((job, self._submit(run, job)))
                running = self._wait_for({*running, pending[-1][1]}, self.count, meanwhile)
                while pending and (pending[0][1].done() or len(pending) > most_waiting):
                    yield self._first_result(pending, run, crashed, meanwhile)
            while pending:
                yield self._first_result(pending, run, crashed, meanwhile)
        finally:
            for _, future in pending:
                future.cancel()

    @contextmanager
    def first_in_line(self, meanwhile: Callable[[], None]) -> Iterator[Callable[[], None]]:
        """Wait until no other thread is first in line, and yield a function that lets the next one in early.

        Runs that shared the workers evenly would all come to their idle times together.
        """
        while not self._first_in_line.acquire(timeout=_SECONDS_BETWEEN_LOOKS):
            self._heed_stops(meanwhile)
        with ExitStack() as place:
            place.callback(self._first_in_line.release)
            yield place.close

    def in_batches(self, run: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
        """Yield the results of small jobs in order. Those that kill a worker twice are run in this process."""
        size = min(_MOST_IN_A_BATCH, 1 + len(jobs) // (_WAITING_PER_WORKER * self.count))
        batches, run_all = (jobs[start : start + size] for start in range(0, len(jobs), size)), partial(_run_all, run)
        return chain.from_iterable(self.map(run_all, batches, run_all, are_small=True))

    def preload(self, functions: Sequence[str], items: int) -> None:
        """Start a worker for each item, as far as there are any, and let it import these `module:function`s."""
        for _ in range(0 if self._has_preloaded else min(items, self.count)):
            self._submit(_import, functions)
        self._has_preloaded = True

    def close(self) -> None:
        """End the workers. A run that was stopped neither waits for a long item nor leaves it running."""
        if self._executor:
            for worker in multiprocessing.active_children() if self._unfinished else ():
                worker.kill()
            self._executor.shutdown(cancel_futures=True)
            self._executor = None

    def _first_result(
        self,
        pending: deque[tuple[Job, Future[Result]]],
        run: Callable[[Job], Result],
        crashed: Callable[[Job], Result],
        meanwhile: Callable[[], None],
    ) -> Result:
        self._wait_for({pending[0][1]}, 0, meanwhile)
        job, future = pending.popleft()
        if isinstance(future.exception(), BrokenProcessPool):
            # Any job in flight may be the culprit, so each is tried again alone.
            with self._submitting:
                self._wait_for(self._unfinished.copy(), 0, meanwhile)
                # A pool that an earlier try has started is kept, with its libraries. Only a new one rejects a job.
                for _ in range(2):
                    self._wait_for({future := self._submit(run, job)}, 0, meanwhile)
                    if not isinstance(future.exception(), BrokenProcessPool):
                        return future.result()
                    self.close()
            return crashed(job)
        return future.result()

    def _submit(self, run: Callable[[Job], Result], job: Job) -> Future[Result]:
        with self._submitting:
            executor = self._started()  # Starting it clears the mask of signals, so that is set afterwards.
            # A worker inherits the mask, so a Ctrl-C while it starts is left to this process to report.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                self._unfinished.add(future := executor.submit(_run_and_collect, run, job))
                future.add_done_callback(self._unfinished.discard)
                return future
            except BrokenProcessPool as error:
                failed: Future[Result] = Future()
                failed.set_exception(error)
                return failed
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _started(self) -> ProcessPoolExecutor:
        if self._executor is None:
            limit_threads()
            disable_telemetry()
            self._executor = ProcessPoolExecutor(self.count, multiprocessing.get_context("spawn"), _start_worker)
        return self._executor

    def _wait_for(self, futures: set[Future[Result]], most: int, meanwhile: Callable[[], None]) -> set[Future[Result]]:
        """Wait until at most so many of the futures are unfinished, and return those."""
        self._heed_stops(meanwhile)
        while len(futures := {future for future in futures if not future.done()}) > most:
            wait(futures, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            self._heed_stops(meanwhile)
        return futures

    def _heed_stops(self, meanwhile: Callable[[], None]) -> None:
        if self.interrupted.is_set():
            raise KeyboardInterrupt
        meanwhile()


_shared: Workers | None = None


@contextmanager
def shared_workers(count: int) -> Iterator[Workers]:
    """Yield this process's one pool of workers. The outermost caller sets their number, and waits for them to end."""
    global _shared
    if _shared:
        yield _shared
        return
    _shared = Workers(count)
    try:
        yield _shared
    finally:
        _shared.close()
        _shared = None


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_garbage_rarely()
    # The run waits for its workers to end, and they would first collect every library's objects.
    atexit.register(gc.freeze)
    exit_with_parent()


def _import(functions: Sequence[str]) -> None:
    """Import the functions ahead of need.

    Nobody waits for it: an import that fails here fails again in its own step.
    """
    for function in functions:
        pkgutil.resolve_name(function)
    gc.freeze()


def _run_all(run: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    return list(map(run, jobs))


def _run_and_collect(run: Callable[[Job], Result], job: Job) -> Result:
    """Run the job, and then collect young garbage, as a few objects in a cycle may hold a whole scan."""
    try:
        return run(job)
    finally:
        gc.collect(1)


def exit_with_parent() -> None:
    """Make this process exit as soon as its parent has ended."""
    threading.Thread(target=_watch_parent, daemon=True).start()


def _watch_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
