"""The finished items of a costly step, kept until their partition is published."""

import shutil
from pathlib import Path

import polars as pl

from typecase.files import replacing
from typecase.storage import digest_of


def checkpoint_path(partition: Path, key: str, fingerprint: str) -> Path:
    """Named for what the rows were made from, so that those of other settings or inputs are never found."""
    return _folder(partition) / f"{digest_of([key, fingerprint])}.arrow"


def save(path: Path, rows: pl.DataFrame) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        rows.write_ipc(file, compression="zstd")


def restore(path: Path) -> pl.DataFrame | None:
    """None when there is none, or it is damaged: either way the item has to be computed."""
    try:
        return pl.read_ipc(path.read_bytes())
    except (OSError, pl.exceptions.PolarsError):
        return None


def clear(partition: Path) -> None:
    shutil.rmtree(_folder(partition), ignore_errors=True)


def _folder(partition: Path) -> Path:
    return partition.with_name(f".{partition.stem}.checkpoints")
