"""Puts a partition together in a worker, from the rows that workers have left on disk and those that are stored."""

import uuid
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from orchestration.execution.scopes import opened
from orchestration.execution.writing import Batch, Staged, Written, disk_faults, stage, write_piece
from typecase.errors import MachineFault
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.storage import ItemRecord, Partition

_PIECE = ".piece"


class Part(NamedTuple):
    """An item's record, and the file that holds its rows: a piece of its own, or a whole partition."""

    record: ItemRecord
    file: str
    """The path, as a string, since a `Path` takes the parent several times as long to unpickle."""


@dataclass(frozen=True)
class Pieces:
    """The files in which workers leave each item's rows while one step has its turn."""

    folder: Path

    def leave(self, batch: Batch) -> Part:
        """Write an item's rows, and return its part. They are not flushed, as no other turn reads them."""
        record, rows = batch
        if rows is None or not rows.height:
            return Part(record, "")
        with disk_faults(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            write_piece(rows, path := self.folder / f"{uuid.uuid4().hex}{_PIECE}")
        return Part(record, str(path))

    def close(self) -> None:
        for path in self.folder.glob(f"*{_PIECE}"):
            path.unlink(missing_ok=True)
        with suppress(OSError):  # It may also hold checkpoints.
            self.folder.rmdir()


@dataclass(frozen=True)
class Assembly:
    """All that a worker needs to write one partition."""

    home: Home
    table: Table
    key: str
    recipe: dict[str, str]
    parts: Sequence[Part]


def assemble(assembly: Assembly) -> Staged:
    """Write the partition under a temporary name."""
    with closing(_batches(assembly)) as batches:
        return stage(assembly.home, assembly.table, assembly.key, assembly.recipe, batches)


def remove_pieces(assembly: Assembly) -> None:
    """Delete the pieces of a partition that is written, which spares the parent thousands of files."""
    for part in (part for part in assembly.parts if part.file.endswith(_PIECE)):
        Path(part.file).unlink(missing_ok=True)


def _batches(assembly: Assembly) -> Generator[Written, None, None]:
    with ExitStack() as files:

        @cache
        def reader(file: str) -> Partition:
            return files.enter_context(closing(opened(assembly.home, assembly.table, assembly.key, Path(file))))

        for record, file in assembly.parts:
            if not record.rows:
                yield record, None
            elif file.endswith(_PIECE):
                yield record, Path(file)
            elif reader(file).items.get(record.key) == record:
                yield record, reader(file).rows(record.key)
            else:
                raise MachineFault(f"{file} was replaced while it was being read. Run again.")
