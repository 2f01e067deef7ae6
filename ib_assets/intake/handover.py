"""`book_volumes` and `book_pages` both need the whole source. The first leaves its pages for the second."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from typecase.files import write_text
from typecase.steps import Columns

_SUFFIX = ".pages"


@dataclass(frozen=True, slots=True)
class Handover:
    folder: Path
    made_from: str
    """A digest of all that the pages depend on, so that those of a source that has changed since are not taken."""

    def leave(self, pages: Columns) -> None:
        with suppress(OSError):  # It only saves time, so a disk that refuses it must not cost the volume.
            write_text(self.folder / f"{self.made_from}{_SUFFIX}", json.dumps(pages))

    def take(self) -> Columns | None:
        """The pages, if they were left. Nothing stays behind."""
        pages: Columns | None = None
        with suppress(FileNotFoundError, ValueError):
            pages = json.loads((self.folder / f"{self.made_from}{_SUFFIX}").read_bytes())
        for left in self.folder.glob(f"*{_SUFFIX}"):
            left.unlink(missing_ok=True)
        with suppress(OSError):  # It also holds the readings of a scanned book.
            self.folder.rmdir()
        return pages
