"""Gathers doubted pages into entries, one for each fault, and ranks them across the collection."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from ib_assets.review.tables import DOUBTS as BOOK_DOUBTS
from newspaper_assets.crop_types.tables import ADVERT
from newspaper_assets.review.tables import DOUBTS as SCAN_DOUBTS
from orchestration.app.viewer.doubts.spots import Spot, spots_of
from typecase.home.corrections import corrections_file
from typecase.home.storage import digest_of
from typecase.search.library import Holding, Kind, Library, Rows, as_holdings

MAX_LISTED = 2000
_MAX_OF_A_KIND_IN_SHARD = 200
_REPEATS = {"owner": (0.5, 0.6), "doubt": (0.7, 0.8)}
"""An entry sinks for each stronger one of its volume or kind: how much of its score stays at least, and how fast the
rest goes. So the top of the list is varied."""


class Key(NamedTuple):
    """What names an entry."""

    kind: Kind
    doubt: str
    entry: int
    owner: str
    """The id of the volume or the issue."""

    def __str__(self) -> str:
        return " ".join(map(str, self))


@dataclass(frozen=True)
class Entry:
    """One fault, with the pages on which it still stands."""

    key: Key
    spots: list[Spot]

    @property
    def state(self) -> str:
        """Return a hash of what an answer would change, by which a form shows that it is not out of date."""
        return digest_of([(each.name, each.anchor, each.marks, each.remedy) for each in self.spots])


def ranked(library: Library, kind: Kind | None = None, doubt: str | None = None) -> list[Key]:
    """Return the entries that the last run found, likeliest first. Answering one does not move the others."""
    volumes = library.holdings("books").select("kind", "item", owner="item")
    scans = library.holdings("newspapers").select("kind", "item", owner="issue_id")
    books, papers = library.gathered(_book_entries, BOOK_DOUBTS), library.gathered(_scan_entries, SCAN_DOUBTS)
    rows = pl.concat([books.join(volumes, "item"), papers.join(scans, "item")])
    rows = rows.filter(kind=kind) if kind else rows
    rows = rows.filter(doubt=doubt) if doubt else rows
    rows = rows.group_by(Key._fields).agg(pl.col("score").max()).sort(-pl.col("score"), *Key._fields)
    rank = pl.col("score")
    for name, (floor, decay) in _REPEATS.items():
        rank *= floor + (1 - floor) * decay ** pl.int_range(pl.len()).over("kind", name)
    return [Key(*row) for row in rows.sort(-rank, *Key._fields).select(Key._fields).head(MAX_LISTED).rows()]


def _book_entries(doubts: pl.LazyFrame) -> pl.LazyFrame:
    entries = BOOK_DOUBTS.filled(doubts).group_by(item="volume_id", doubt="kind", entry=pl.coalesce("entry", "page"))
    return _strongest(entries.agg(pl.col("score").max()))


def _scan_entries(doubts: pl.LazyFrame) -> pl.LazyFrame:
    entry = pl.col("remedy").eq_missing(ADVERT).cast(pl.Int32)
    return _strongest(SCAN_DOUBTS.filled(doubts).select(item="scan_id", doubt="kind", entry=entry, score="score"))


def _strongest(entries: pl.LazyFrame) -> pl.LazyFrame:
    place = pl.int_range(pl.len()).over("doubt")
    return entries.sort(-pl.col("score"), "item", "entry").filter(place < _MAX_OF_A_KIND_IN_SHARD)


class Standing:
    """Finds what is left of some entries, given the corrections that are saved now."""

    def __init__(self, library: Library, keys: list[Key]) -> None:
        self._library, self._keys = library, keys
        self._holdings: dict[tuple[Kind, str], list[Holding]] = defaultdict(list)
        for kind in {key.kind for key in keys}:
            rows = _with_owners(library, kind).filter(pl.col("owner").is_in([key.owner for key in keys]))
            for owner, holding in zip(rows["owner"], as_holdings(rows), strict=True):
                self._holdings[kind, owner].append(holding)

    def entry(self, key: Key) -> Entry | None:
        """Return an entry with the pages that are left, or None if all are answered."""
        spots = (spot for each in self.holdings(key) for spot in spots_of(self._library, each))
        own = [spot for spot in spots if (spot.doubt, spot.entry) == (key.doubt, key.entry)]
        return Entry(key, own) if own else None

    def holdings(self, key: Key) -> list[Holding]:
        """Return an entry's volume, or its issue's scans."""
        return self._holdings[key.kind, key.owner]

    def keys(self) -> list[Key]:
        """Return the keys of the entries that are not answered. Only items with corrections are read for this."""
        return [key for key in self._keys if not self._is_corrected(key) or self.entry(key)]

    def __iter__(self) -> Iterator[Entry]:
        return filter(None, map(self.entry, self._keys))

    def _is_corrected(self, key: Key) -> bool:
        home = self._library.home
        return any(corrections_file(home, key.kind, each.item).exists() for each in self.holdings(key))


def _with_owners(library: Library, kind: Kind) -> Rows:
    return library.holdings(kind).with_columns(owner="item" if kind == "books" else "issue_id")


def entry_at(library: Library, holding: Holding, page: int | None) -> tuple[Entry, Spot] | None:
    """Return the entry that stands on a page, and the page's spot in it."""
    for spot in spots_of(library, holding):
        if spot.page == page:
            owner = _with_owners(library, holding.kind).filter(item=holding.item)["owner"][0]
            key = Key(holding.kind, spot.doubt, spot.entry, owner)
            return next(((entry, spot) for entry in Standing(library, [key])), None)
    return None
