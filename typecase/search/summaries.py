"""A summary of each shard, by which a search passes over the shards that cannot hold its words.

A summary is a line of JSON and then a Bloom filter of the shard's words, their beginnings and its items' ids. It is
trusted only while the files that it was made from are unchanged. Only runs write one, as they hold the home's lock and
so cannot bring back words that are being withdrawn.
"""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from typecase.errors import MachineFault
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.files import UNFINISHED, replacing
from typecase.home.snapshots import Snapshot, snapshot, version_of
from typecase.home.storage import partition_path
from typecase.search.bloom import BLOCK_BYTES, Probe, bloom_filter, may_hold, probe_for
from typecase.search.index import JOINED, SHORTEST_PREFIX
from typecase.search.library import KINDS, Kind, Library, Rows, lookup_for

_FORMAT = 1
"""Raise this when the keys or the filter change, or when a `Lookup` gives items other ids, years or languages."""
_PREFIX_LENGTHS = range(SHORTEST_PREFIX, 7)
_PREFIX_MARK, _ITEM_MARK = "*", "#"
_ROWS_AT_ONCE = 500_000


class _Header(NamedTuple):
    made_from: list[str]
    """The versions of the index and of the tables that describe its items."""
    languages: list[str]
    left_out: list[tuple[str | None, int | None, bool, int]]
    """The items that a search may have to report as undated or not indexed, as rows of `TALLY`."""
    filter_size: int


TALLY = pl.Schema({"language": pl.String(), "year": pl.Int32(), "is_indexed": pl.Boolean(), "count": pl.Int64()})


@dataclass(frozen=True)
class Summary:
    """An open summary."""

    header: _Header
    file: BinaryIO
    filter_start: int

    @property
    def has_unindexed(self) -> bool:
        return not all(is_indexed for _, _, is_indexed, _ in self.header.left_out)

    def may_hold(self, probe: Probe) -> bool:
        return may_hold(self._block_at, self.header.filter_size, probe)

    def _block_at(self, offset: int) -> bytes:
        try:
            return os.pread(self.file.fileno(), BLOCK_BYTES, self.filter_start + offset)
        except OSError:  # An empty block denies nothing.
            return b""


def word_probe(spelling: str, *, is_prefix: bool) -> Probe:
    return probe_for(spelling[: _PREFIX_LENGTHS[-1]] + _PREFIX_MARK if is_prefix else spelling)


def item_probe(item: str) -> Probe:
    # No stored id has a lone surrogate, which an argument that is not UTF-8 gives.
    return probe_for(_ITEM_MARK + item.encode(errors="replace").decode())


def summaries(library: Library, kind: Kind) -> Iterator[tuple[str, Summary | None]]:
    """Yield each shard's key and summary, which is open until the next. It is None unless it can be trusted."""
    home, lookup = library.home, lookup_for(kind)
    folder, tables = str(_folder(home, kind)), _table_folders(home, kind)
    for shard in library.shards(lookup.described_by[0]):
        with _opened(f"{folder}/{shard}") as summary:
            yield shard, summary if summary and summary.header.made_from == _versions(tables, shard) else None


def languages_of(library: Library) -> set[str]:
    """Return the languages of the home's volumes and scans."""
    return {
        code
        for kind in KINDS
        for shard, summary in summaries(library, kind)
        for code in (summary.header.languages if summary else _languages(library.holdings_in(kind, shard)))
    }


def summarise_home(home: Home) -> None:
    """Make every summary that is missing or out of date. The caller holds the home's lock."""
    for kind in KINDS:
        if home.registry(kind).exists():
            for shard in [shard for shard, summary in summaries(Library(home), kind) if not summary]:
                summarise_shard((home, kind, shard))


def kind_summarising(table: Table) -> Kind | None:
    """Return the pipeline whose summaries are made from this table, or None."""
    return next((kind for kind in KINDS if table.name in _table_names(kind)), None)


def summarise_shard(job: tuple[Home, Kind, str]) -> None:
    """Bring a shard's summary up to date. Where that fails, the shard has none, and a search opens it."""
    home, kind, shard = job
    path, tables = _folder(home, kind) / shard, _table_folders(home, kind)
    with suppress(OSError, MachineFault, pl.exceptions.PolarsError):
        versions, words = _versions(tables, shard), b""
        with _opened(path) as old:
            if old and old.header.made_from == versions:
                return
            if old and old.header.made_from[0] == versions[0]:
                words = old.file.read()
        path.unlink(missing_ok=True)
        with snapshot(partition_path(home, lookup_for(kind).index, shard)) as index:
            if not index:
                return
            holdings = Library(home).holdings_in(kind, shard)
            words = words or bloom_filter(chain((_ITEM_MARK + item for item in index.items), _keys(index)))
            holdings = holdings.with_columns(is_indexed=pl.col("item").is_in([*filter(index.holds, index.items)]))
        tally = holdings.filter(pl.col("year").is_null() | ~pl.col("is_indexed")).group_by(TALLY.names()[:-1]).len()
        header = _Header(versions, _languages(holdings), tally.rows(), len(words))
        if _versions(tables, shard) == versions:
            with replacing(path) as scratch:
                scratch.write_bytes(json.dumps([_FORMAT, *header]).encode() + b"\n" + words)


def forget_shard(home: Home, kind: str, shard: str) -> None:
    """Delete a shard's summary, which could confirm a guessed word, and any that a killed run left unfinished."""
    for file in (_folder(home, kind) / shard, *_folder(home, kind).glob(f".*{UNFINISHED}")):
        file.unlink(missing_ok=True)


def _keys(index: Snapshot) -> Iterator[str]:
    """Yield the index's words and their beginnings. It is sorted by word, so few are repeated between batches."""
    start = 0
    while len(stored := index.every_row().select("word").slice(start, _ROWS_AT_ONCE).collect()["word"]):
        words, start = stored.unique().str.strip_prefix(JOINED), start + len(stored)
        yield from words.to_list()
        for length in _PREFIX_LENGTHS:
            beginnings = words.filter(words.str.len_chars() >= length).str.slice(0, length).unique()
            yield from (beginnings + _PREFIX_MARK).to_list()


def _languages(holdings: Rows) -> list[str]:
    return holdings["language"].drop_nulls().unique().to_list()


@contextmanager
def _opened(path: str | Path) -> Iterator[Summary | None]:
    """Yield the summary in a file, or None if it is absent, unreadable, damaged or of another format."""
    with ExitStack() as files:
        summary = None
        with suppress(OSError, ValueError, TypeError):
            file = files.enter_context(open(path, "rb"))  # noqa: PTH123
            version, *fields = json.loads(line := file.readline())
            header = _Header(*fields)
            if version == _FORMAT and len(line) + header.filter_size == os.fstat(file.fileno()).st_size:
                summary = Summary(header, file, len(line))
        yield summary


def _folder(home: Home, kind: str) -> Path:
    return home.path / ".summaries" / "search" / kind


def _table_names(kind: Kind) -> list[str]:
    lookup = lookup_for(kind)
    return [table.name for table in (lookup.index, *lookup.described_by)]


def _table_folders(home: Home, kind: Kind) -> list[str]:
    """Return the folders as strings, since making a `Path` for each shard would cost more than looking at its file."""
    return [str(home.tables / name) for name in _table_names(kind)]


def _versions(folders: list[str], shard: str) -> list[str]:
    return [str(version_of(f"{folder}/{shard}.parquet")) for folder in folders]
