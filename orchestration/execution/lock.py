"""The home's file locks. A command locks the whole home. The UI's steps share it, and each locks its own partition."""

import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from orchestration.execution.progress import say
from typecase.home import Home, mark_as_current

_SECONDS_BETWEEN_TRIES = 0.5


@contextmanager
def exclusive(home: Home) -> Iterator[None]:
    """Hold the home's lock, after waiting until no other command and no step of the UI is changing the home."""
    home.path.mkdir(parents=True, exist_ok=True)
    with (home.path / ".lock").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"Waiting for another typecase command, or a step of the UI, to finish with {home.path}")
            fcntl.flock(file, fcntl.LOCK_EX)
        mark_as_current(home)
        yield


@contextmanager
def between_commands(home: Home, while_waiting: Callable[[], None]) -> Iterator[None]:
    """Wait until no command has the home, and keep commands out. `while_waiting` may raise, to give up."""
    with _held(home.path / ".lock", fcntl.LOCK_SH, while_waiting):
        yield


@contextmanager
def sole_writer(home: Home, asset: str, partition: str, while_waiting: Callable[[], None]) -> Iterator[None]:
    """Hold a partition's lock, after waiting until no other step is making it."""
    (folder := home.path / ".locks" / asset).mkdir(parents=True, exist_ok=True)
    with _held(folder / partition, fcntl.LOCK_EX, while_waiting):
        yield


@contextmanager
def _held(path: Path, mode: int, while_waiting: Callable[[], None]) -> Iterator[None]:
    """Hold a lock on a file. The lock ends with the process that holds it."""
    with path.open("a+") as file:
        while True:
            try:
                fcntl.flock(file, mode | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                while_waiting()
                time.sleep(_SECONDS_BETWEEN_TRIES)
        yield


class HomeIsBusy(Exception):
    """Raised by `give_up` when a command holds the home's lock."""


def give_up() -> None:
    """Raise `HomeIsBusy`. Pass this as `while_waiting` so as not to wait for a lock."""
    raise HomeIsBusy
