"""Typecase as a library: `typecase.open` reads a home, and `typecase.reader` reads an exported dataset.

The rest of this package is what the books and newspapers pipelines share.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from os import PathLike

    from typecase.collection import Collection


def open(path: "str | PathLike[str] | None" = None) -> "Collection":
    """Return the home at `path` for reading. The default is `TYPECASE_HOME`, and then `./typecase-home`."""
    # Every command imports this package, and most of them need no Polars or DuckDB.
    from typecase.collection import Collection

    return Collection(path)
