"""Tells which volumes are second copies, and of which kept volumes."""

from typing import NamedTuple

import polars as pl

from ib_assets.duplicates.tables import MIN_SECOND_COPY_SHARE, RELATED_VOLUMES
from ib_assets.review.volume_corrections import distinctions
from orchestration.app.viewer import parameters
from typecase.home.corrections import corrections_file
from typecase.search.library import Holding


class Copy(NamedTuple):
    """Another volume, with the share of the second copy's text that the kept copy holds."""

    volume: Holding
    overlap: float


class Copies(NamedTuple):
    """The kept volumes that one is a second copy of, and its own second copies. One of the two is empty."""

    kept: list[Copy]
    second: list[Copy]


def copies_of(item: str) -> Copies:
    """Return a volume's other copies, without those that a reader has said are none."""
    library = parameters.library()
    pairs = library.gathered(_covered, RELATED_VOLUMES)
    pairs = pairs.filter(~pl.col("kept").is_in(pairs["second"].implode()))

    def others(own: str, other: str) -> list[Copy]:
        found = pairs.filter(pl.col(own) == item).select(other, "overlap").rows()
        held = ((library.holding("books", each), overlap) for each, overlap in found if not _are_distinct(item, each))
        return [Copy(volume, overlap) for volume, overlap in held if volume]

    return Copies(others("second", "kept"), others("kept", "second"))


def _covered(related: pl.LazyFrame) -> pl.LazyFrame:
    covered = related.filter(pl.col("overlap") >= MIN_SECOND_COPY_SHARE)
    return covered.select("overlap", second="volume_id", kept="better_volume_id")


def _are_distinct(one: str, other: str) -> bool:
    """Tell whether either volume has a correction that says it is no duplicate of the other."""
    library = parameters.library()
    return any(
        corrections_file(library.home, "books", item).exists()
        and (volume := library.holding("books", item))
        and named in distinctions(library.corrections(volume)).filter(pl.col("page").is_null())["value"]
        for item, named in ((one, other), (other, one))
    )
