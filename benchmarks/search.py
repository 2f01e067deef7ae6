"""Measures search on 1,000 volumes beside a scan of their text in DuckDB, and how its time grows with the shards.

Run `python -m benchmarks.search FOLDER`, with a new folder. Only eleven volumes go through the graph. The first has a
rare word, and the rows of the other ten are repeated under new ids to fill two shards. Every later shard is a link to
the second one's files, so the operating system has them all in its cache. Times are CPU seconds.
"""

import os
import shutil
import sys
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from timeit import repeat

import polars as pl

from benchmarks.commands import typecase
from benchmarks.generated import write_collection
from ib_assets.annotations.tables import READING_QUALITY
from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.pages.tables import PAGE_NUMBERS
from ib_assets.review.tables import SEARCH_INDEX
from ib_assets.text.tables import BLOCKS, PARAGRAPHS
from orchestration.app.viewer.app import create_app
from orchestration.execution.writing import stage
from orchestration.pipelines import TABLES
from typecase.home import Home, open_home
from typecase.home.storage import Partition, partition_path
from typecase.home.views import connect
from typecase.search.finding import Filters, find
from typecase.search.library import Library, as_holdings
from typecase.search.query import parse_query
from typecase.search.summaries import summarise_shard
from typecase.search.words import words_in

RARE = "quagga"
_FIRST, _SECOND = "00000", "00001"
_READ_BY_SEARCH = (VOLUMES, READING_QUALITY, PAGES, PAGE_NUMBERS, BLOCKS, PARAGRAPHS, SEARCH_INDEX)


def source_home(folder: Path) -> Home:
    write_collection(folder / "books", 11, 400)
    first = min((folder / "books").iterdir())
    first.write_text(first.read_text().replace(". ", f". The {RARE} grazed. ", 1))
    options = "--folder", "books", "--language", "eng", "--workers", 1
    typecase(folder / "home", "books", folder / "books", *options)
    return Home(folder / "home")


def two_shards(source: Home, folder: Path, size: int) -> Home:
    """Return a home of two shards with `size` volumes each, in which one volume has the rare word."""
    home = open_home(folder, create=True)
    for table in _READ_BY_SEARCH:
        stored = Partition(source, table, _FIRST)
        rows = pl.read_parquet(stored.path)
        first, *others = ((item, rows.filter(volume_id=key)) for key, item in sorted(stored.items.items()))
        for shard, opening in ((_FIRST, [first]), (_SECOND, [])):
            batches = (
                (replace(item, key=(key := f"{shard}-{number:03d}")), own.with_columns(volume_id=pl.lit(key)))
                for number, (item, own) in enumerate([*opening, *islice(cycle(others), size - len(opening))])
            )
            stage(home, table, shard, {}, batches).file.rename(partition_path(home, table, shard))
    for shard in (_FIRST, _SECOND):
        summarise_shard((home, "books", shard))
    return home


def multiply(home: Home, shards: int) -> None:
    """Link the second shard's files until there are so many shards. A link is the same file, so its summary holds."""
    for file in list(home.path.rglob(f"{_SECOND}*")):
        for key in range(len(list(file.parent.iterdir())), shards):
            os.link(file, file.with_stem(f"{key:05d}"))


def queries(library: Library) -> dict[str, str]:
    text = " ".join(library.rows(BLOCKS, as_holdings(library.holdings("books"))[1])["text"])
    words = [word for word, *_ in words_in(text)]
    ranked, middle = [word for word, _ in Counter(words).most_common() if word.isalpha()], len(words) // 2
    return {
        "a rare word": RARE,
        "the commonest word": ranked[0],
        "a phrase of the two commonest": f'"{ranked[0]} {ranked[1]}"',
        "a phrase of six words": f'"{" ".join(words[middle : middle + 6])}"',
        "a prefix and a word": f"{next(word for word in reversed(ranked) if len(word) > 6)[:4]}* {ranked[50]}",
    }


def times(home: Home, query: str) -> tuple[float, float]:
    """Return the CPU seconds that the viewer's page takes once it is warm, and those of the whole command."""
    page = partial(create_app(home).test_client().get, "/search", query_string={"q": query})
    assert b"<mark" in page().data, query
    command = median(typecase(home.path, "search", query).cpu for _ in range(3))
    return median(repeat(page, timer=time.process_time, number=1, repeat=5)), command


def kinds_of_query(home: Home) -> None:
    with connect(home, TABLES) as database:
        started = time.process_time()
        scan = "select sum(strlen(text)) / 1e6, count(*) filter (contains(lower(text), ?)) from book_blocks"
        ((size, _),) = database.execute(scan, [RARE]).fetchall()
        scanned = time.process_time() - started
    print(f"{Library(home).holdings('books').height:,} volumes, {size:.0f} MB: a scan takes {scanned:.2f} s")
    for name, query in queries(Library(home)).items():
        page, command = times(home, query)
        print(f"{name}: the page {page:.2f} s ({page / scanned:.2f} of a scan), the command {command:.2f} s")


def rare_word(home: Home, shards: int, size: int) -> tuple[float, float]:
    multiply(home, shards)
    assert find(Library(home), parse_query(RARE), Filters()).total == 1
    page, command = times(home, RARE)
    summarised = "with" if (home.path / ".summaries").exists() else "without"
    print(f"{shards:,} shards of {size}, {summarised} summaries: the page {page:.3f} s, the command {command:.2f} s")
    return page, command


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    source = source_home(folder / "source")
    full, small = (two_shards(source, folder / str(size), size) for size in (200, 20))
    multiply(full, 5)
    kinds_of_query(full)
    few = rare_word(full, 5, 200)
    for name, home, size in (("the same volumes", small, 20), ("ten times the volumes", full, 200)):
        page, command = (new / old for new, old in zip(rare_word(home, 50, size), few, strict=True))
        print(f"Ten times the shards, with {name}: the page {page:.2f} times as long, the command {command:.2f}")
    shutil.move(full.path / ".summaries", folder / "summaries")
    rare_word(full, 50, 200)
    shutil.move(folder / "summaries", full.path / ".summaries")
    for shards in (500, 5000):
        rare_word(full, shards, 200)


if __name__ == "__main__":
    main()
