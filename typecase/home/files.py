"""Writes files so that a kill leaves either the old content or the new."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

UNFINISHED = ".unfinished"


def unfinished_name(target: Path) -> Path:
    """Return a unique path beside `target` that no reader's pattern matches, and make its folder."""
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".{uuid.uuid4().hex}{UNFINISHED}")


def publish(finished: Path, target: Path) -> None:
    """Flush a finished file to disk, and then move it to `target` in one atomic step."""
    with finished.open("rb+") as file:
        os.fsync(file.fileno())
    finished.replace(target)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `target` unless the body fails."""
    scratch = unfinished_name(target)
    try:
        yield scratch
        publish(scratch, target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(target: Path, text: str) -> None:
    """Write a UTF-8 file atomically."""
    with replacing(target) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
