"""Work that is kept until its partition is published, such as the finished items of a costly step."""

import shutil
from pathlib import Path
from typing import NamedTuple

import polars as pl

from typecase.home.files import replacing
from typecase.home.storage import digest_of


def checkpoint_path(partition: Path, key: str, fingerprint: str) -> Path:
    """Return the path of an item's checkpoint.

    It is named for the item's fingerprint, so that rows made from other settings or inputs are never found.
    """
    return folder_of(partition) / f"{digest_of([key, fingerprint])}.item"


def ahead_path(partition: Path) -> Path:
    """Return where a whole partition waits that was made ahead of its step's turn."""
    return folder_of(partition) / "partition.ahead"


class Saved(NamedTuple):
    """The contents of a checkpoint."""

    rows: pl.DataFrame
    seconds: float
    """How long the rows took to compute."""


def save(path: Path, rows: pl.DataFrame, seconds: float = 0) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        rows.write_parquet(file, metadata={"seconds": str(seconds)})


def restore(path: Path) -> Saved | None:
    """Return the checkpoint, or None if it is absent or damaged. Either way the item has to be computed."""
    try:
        seconds = float(pl.read_parquet_metadata(data := path.read_bytes())["seconds"])
        return Saved(pl.read_parquet(data), seconds)
    except (OSError, KeyError, pl.exceptions.PolarsError):
        return None


def clear(partition: Path) -> None:
    """Delete all the checkpoints of a partition."""
    shutil.rmtree(folder_of(partition), ignore_errors=True)


def folder_of(partition: Path) -> Path:
    return partition.with_name(f".{partition.stem}.checkpoints")
