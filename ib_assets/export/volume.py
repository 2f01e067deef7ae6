"""A cleaned volume, gathered from its tables for export."""

from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from typecase.text import normalise


@dataclass(frozen=True)
class CleanVolume:
    record: dict[str, Any]
    """Its row of `book_volumes`."""
    printed: dict[int, str]
    """The printed number of each scanned page that has one."""
    blocks: pl.DataFrame
    paragraphs: pl.DataFrame | None
    fold: bool

    @classmethod
    def from_rows(
        cls,
        volume: pl.DataFrame,
        numbers: pl.DataFrame,
        blocks: pl.DataFrame,
        paragraphs: pl.DataFrame | None = None,
        *,
        fold: bool,
    ) -> Self:
        return cls(volume.row(0, named=True), dict(numbers.select("page", "printed").rows()), blocks, paragraphs, fold)

    def shown(self, text: str) -> str:
        """Folding changes lengths, so it comes after every use of an offset."""
        return normalise.fold(text) if self.fold else text
