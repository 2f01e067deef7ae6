"""A shard's summary spares a search from opening it, and never changes what is found."""

import os
import shutil
from itertools import product

import polars as pl
import pytest

from ib_assets.intake.tables import VOLUMES
from ib_assets.review.tables import SEARCH_INDEX
from orchestration.execution.writing import stage
from typecase.errors import BadSetting, MachineFault
from typecase.graph.tables import rows_of
from typecase.home import open_home
from typecase.home.storage import ItemRecord, partition_path
from typecase.search import summaries
from typecase.search.bloom import BLOCK_BYTES, bloom_filter, may_hold, probe_for
from typecase.search.finding import Filters, find, read_filters
from typecase.search.index import index_rows
from typecase.search.library import Library
from typecase.search.query import parse_query
from typecase.search.summaries import languages_of, summarise_home

SHARDS = {
    "00000": {"a": ("eng", 1850, "The ferry sank to-day."), "b": ("eng", None, "The Congrefs met.")},
    "00001": {"c": ("deu", 1900, "The Straße, the ferrymen, 北京."), "d": ("deu", 1901, None)},
    "00002": {"e": ("fra", None, "The bridge of Beeeher."), "f": (None, None, None)},
}
"""Each volume's language, year and text, which is None if it is not indexed."""


def store(home, table, shard, rows):
    batches = [(ItemRecord(key, "", "", rows=own.height), own) for key, own in rows.items()]
    stage(home, table, shard, {}, batches).file.rename(partition_path(home, table, shard))


def describe(home, shard, volumes):
    blank = pl.DataFrame(schema=VOLUMES.schema).clear(1)
    rows = {
        key: blank.with_columns(volume_id=pl.lit(key), language=pl.lit(language), year=year).cast(blank.schema)
        for key, (language, year, _) in volumes.items()
    }
    store(home, VOLUMES, shard, rows)


def index(home, shard, texts):
    rows = {key: rows_of(SEARCH_INDEX, key, index_rows(pl.Series([text]))) for key, text in texts.items() if text}
    store(home, SEARCH_INDEX, shard, rows)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(summaries, "_ROWS_AT_ONCE", 4)
    (home := open_home(tmp_path / "home", create=True)).registry("books").mkdir(parents=True)
    for shard, volumes in SHARDS.items():
        describe(home, shard, volumes)
        index(home, shard, {key: text for key, (*_, text) in volumes.items()})
    summarise_home(home)
    return home


def result(library, typed, filters=None):
    found = find(library, parse_query(typed, f_for_s=True), filters or Filters())
    return [holding.item for holding, _ in found.selected], found.total, found.unindexed, found.undated


def hits(home, typed):
    return "".join(result(Library(home), typed)[0])


def blank_out(file):
    """Leave a file unreadable, with nothing in its version to show it."""
    status = file.stat()
    file.write_bytes(bytes(status.st_size))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


QUERIES = {
    "ferry": "a",
    "today": "a",
    "tod*": "a",
    "fer*": "ac",
    "ferrym*": "c",
    "ferrymen*": "c",
    "ferrymenx*": "",
    "congress": "b",
    "congress*": "b",
    "strasse": "c",
    "北京": "c",
    "Beecher~": "e",
    "ferry-men": "c",
    '"ferry sank today"': "a",
    "ferry OR bridge": "ae",
    "ferry bridge": "",
    "the -ferry": "cbe",
    "quagga": "",
}


def test_every_kind_of_query_finds_its_hits(home):
    assert {typed: hits(home, typed) for typed in QUERIES} == QUERIES


def test_filters_count_the_same_with_summaries_and_without(home):
    filters = [read_filters(None, *each) for each in product((None, "deu", "fra"), (None, "1800-1900", "1901"))]
    filters += [read_filters(None, None, years, item) for years, item in product((None, "1850"), "abdf")]
    library, asked = Library(home), list(product(("ferry", "quagga"), filters))
    summarised = [result(library, *each) for each in asked]
    assert summarised[:2] == [(["a"], 1, 2, 0), (["a"], 1, 0, 3)]
    assert languages_of(library) == {"eng", "deu", "fra"}
    with pytest.raises(BadSetting, match="No volume or scan"):
        result(library, "ferry", Filters(item="z"))
    shutil.rmtree(home.path / ".summaries")
    assert [result(library, *each) for each in asked] == summarised
    assert languages_of(library) == {"eng", "deu", "fra"}
    assert not (home.path / ".summaries").exists()


def test_a_shard_that_lacks_the_words_is_not_read(home):
    for table in (VOLUMES, SEARCH_INDEX):
        blank_out(partition_path(home, table, "00000"))
    assert [hits(home, typed) for typed in ("bridge", "ferrym*", "Beecher~", '"ferry bridge"')] == ["e", "c", "e", ""]
    assert result(Library(home), "the", Filters(item="c"))[0] == ["c"]
    with pytest.raises(MachineFault, match="damaged"):
        hits(home, "ferry")


def test_a_summary_is_trusted_only_for_the_files_that_it_was_made_from(home):
    index(home, "00000", {"a": "The quagga", "b": "The zebra"})
    describe(home, "00001", SHARDS["00001"] | {"g": ("ita", 1700, None)})
    for _ in range(2):
        assert result(Library(home), "quagga") == (["a"], 1, 3, 0)
        assert hits(home, "ferr*") == "c" and "ita" in languages_of(Library(home))
        summarise_home(home)
        assert all(summary for _, summary in summaries.summaries(Library(home), "books"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda head, bits: b"",
        lambda head, bits: b"7\n" + bits,
        lambda head, bits: head + bits[:-1],
        lambda head, bits: head + bytes(len(bits)),
        lambda head, bits: head.replace(b"[1,", b"[0,", 1) + b"\xff" * len(bits),
    ],
)
def test_a_damaged_summary_or_one_of_another_format_loses_no_hit(home, damage):
    file = home.path / ".summaries/search/books/00000"
    head, end, bits = file.read_bytes().partition(b"\n")
    file.write_bytes(damage(head + end, bits))
    assert hits(home, "ferry") == "a"


def test_a_summary_that_cannot_be_written_or_read_stops_nothing(home):
    shutil.rmtree(home.path / ".summaries")
    (home.path / ".summaries").touch()
    summarise_home(home)
    assert hits(home, "ferry") == "a"


def test_the_filter_passes_every_key_and_few_others():
    bits = bloom_filter(map(str, range(20_000)))
    passed = [may_hold(lambda at: bits[at : at + BLOCK_BYTES], len(bits), probe_for(str(key))) for key in range(60_000)]
    assert all(passed[:20_000]) and sum(passed[20_000:]) < 25
