"""Reads a few rows of a stored partition at once, while a run may be replacing it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import polars as pl

from typecase.errors import MachineFault
from typecase.home.storage import ItemRecord, read_manifest, starts_of

_CACHED_FOOTERS = 512


@dataclass(frozen=True)
class Snapshot:
    """One version of a file. Its footer and its rows always agree, as both come from one open descriptor."""

    file: BinaryIO
    items: dict[str, ItemRecord]
    starts: dict[str, int]

    def holds(self, key: str) -> bool:
        """Tell whether the file has the item, and has not rejected it."""
        return key in self.items and not self.items[key].error

    def every_row(self) -> pl.LazyFrame:
        self.file.seek(0)
        return pl.scan_parquet(self.file)

    def rows(self, key: str, first: int = 0, count: int | None = None) -> pl.LazyFrame:
        """Return `count` of an item's rows from its `first`, or all. The table must be stored item by item."""
        left = max(self.items[key].rows - first, 0)
        return self.every_row().slice(self.starts[key] + first, left if count is None else min(count, left))


@contextmanager
def snapshot(path: Path) -> Iterator[Snapshot | None]:
    """Yield the file as it is now, or None if it has not been made."""
    try:
        file = path.open("rb")
    except FileNotFoundError:
        yield None
        return
    damaged = f"{path} is damaged. `typecase run --redo {path.parent.name}` makes it again."
    with file:
        footer = _footer_slot(path, _version(os.fstat(file.fileno())))
        if not footer:
            if not (manifest := read_manifest(file)):
                raise MachineFault(damaged)
            footer.append((manifest.items, starts_of(manifest.items)))
        try:
            yield Snapshot(file, *footer[0])
        except (pl.exceptions.ComputeError, OSError) as error:
            raise MachineFault(damaged) from error


def version_of(path: str | Path) -> tuple[int, int, int] | None:
    """Return a value that changes whenever the file is replaced, or None if there is no file."""
    try:
        return _version(os.stat(path))  # noqa: PTH116
    except FileNotFoundError:
        return None


def _version(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(_CACHED_FOOTERS)
def _footer_slot(*version: object) -> list[tuple[dict[str, ItemRecord], dict[str, int]]]:
    """Return the cached list for one version's footer. It is empty until the first reader fills it."""
    return []
