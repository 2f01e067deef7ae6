"""One command at a time changes a home."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from orchestration.progress import say
from typecase.home import Home, mark_as_current


def home_lock(home: Home) -> FileLock:
    return FileLock(home.path / ".lock", timeout=0)


@contextmanager
def exclusive(home: Home) -> Iterator[None]:
    lock = home_lock(home)
    try:
        lock.acquire()
    except Timeout:
        say(f"Waiting for another typecase command to finish with {home.path}")
        lock.acquire(timeout=-1)
    try:
        mark_as_current(home)
        yield
    finally:
        lock.release()
