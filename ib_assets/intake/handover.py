"""Passes a volume's pages from the step of `book_volumes` to that of `book_pages`, so that its source is read once."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from typecase.home.files import replacing

_SUFFIX = ".pages"


@dataclass(frozen=True, slots=True)
class Handover:
    """The place on disk where one volume's pages wait between the two steps."""

    folder: Path
    made_from: str
    """A digest of all that the pages depend on, so that those of a source that has changed since are not taken."""

    def leave(self, pages: pl.DataFrame) -> None:
        """Save the pages for the next step."""
        # It only saves time, so a disk that refuses it must not cost the volume.
        with suppress(OSError), replacing(self._file) as scratch, scratch.open("wb") as file:
            pages.write_ipc(file)

    def take(self) -> pl.DataFrame | None:
        """Return the pages, or None if none were left, and delete every saved copy."""
        pages = None
        with suppress(OSError, pl.exceptions.PolarsError):
            pages = pl.read_ipc(self._file.read_bytes())
        for left in self.folder.glob(f"*{_SUFFIX}"):
            left.unlink(missing_ok=True)
        with suppress(OSError):  # It also holds the readings of a scanned book.
            self.folder.rmdir()
        return pages

    @property
    def _file(self) -> Path:
        return self.folder / f"{self.made_from}{_SUFFIX}"
