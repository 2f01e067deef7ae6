"""`book_volumes` and `book_pages` both need the whole source. The first leaves its pages for the second."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from typecase.home.files import replacing

_SUFFIX = ".pages"


@dataclass(frozen=True, slots=True)
class Handover:
    folder: Path
    made_from: str
    """A digest of all that the pages depend on, so that those of a source that has changed since are not taken."""

    def leave(self, pages: pl.DataFrame) -> None:
        # It only saves time, so a disk that refuses it must not cost the volume.
        with suppress(OSError), replacing(self._file) as scratch, scratch.open("wb") as file:
            pages.write_ipc(file)

    def take(self) -> pl.DataFrame | None:
        """The pages, if they were left. Nothing stays behind."""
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
