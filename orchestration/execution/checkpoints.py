"""The finished items of a costly step, kept until their partition is published."""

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
    return _folder(partition) / f"{digest_of([key, fingerprint])}.item"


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
        data = path.read_bytes()
        return Saved(pl.read_parquet(data), float(pl.read_parquet_metadata(data)["seconds"]))
    except (OSError, KeyError, pl.exceptions.PolarsError):
        return None


def clear(partition: Path) -> None:
    """Delete all the checkpoints of a partition."""
    shutil.rmtree(_folder(partition), ignore_errors=True)


def _folder(partition: Path) -> Path:
    return partition.with_name(f".{partition.stem}.checkpoints")
