"""Measures search on 1,000 volumes, beside a scan of their text in DuckDB.

Run `python -m benchmarks.search HOME`. Its first shard is repeated, as links to the same files, until there are 1,000
volumes. `benchmarks.scale` leaves a fitting home in FOLDER/shard/home.
"""

import math
import os
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

from benchmarks.commands import typecase
from ib_assets.text.tables import BLOCKS
from orchestration.app.viewer.app import create_app
from orchestration.pipelines import TABLES
from typecase.home import Home, open_home
from typecase.home.views import connect
from typecase.search.library import Library, as_holdings
from typecase.search.words import words_in

VOLUMES = 1000


def repeated(source: Home, folder: Path) -> Home:
    home, volumes = open_home(folder, create=True), Library(source).holdings("books").filter(shard="00000").height
    for file in source.tables.glob("book_*/00000.parquet"):
        (home.tables / file.parent.name).mkdir(parents=True)
        for shard in range(math.ceil(VOLUMES / volumes)):
            os.link(file, home.tables / file.parent.name / f"{shard:05d}.parquet")
    return home


def queries(library: Library) -> dict[str, str]:
    text = " ".join(library.rows(BLOCKS, as_holdings(library.holdings("books"))[0])["text"])
    words = [word for word, *_ in words_in(text)]
    ranked = [word for word, _ in Counter(words).most_common() if word.isalpha()]
    rare, middle = next(word for word in reversed(ranked) if len(word) > 6), len(words) // 2
    return {
        "a rare word": rare,
        "the commonest word": ranked[0],
        "a phrase of the two commonest": f'"{ranked[0]} {ranked[1]}"',
        "a phrase of six words": f'"{" ".join(words[middle : middle + 6])}"',
        "a prefix and a word": f"{rare[:4]}* {ranked[50]}",
    }


def main() -> None:
    source = open_home(sys.argv[1])
    with TemporaryDirectory(dir=source.path.parent) as folder:
        home = repeated(source, Path(folder))
        client, asked = create_app(home).test_client(), queries(Library(home))
        with connect(home, TABLES) as database:
            started = time.monotonic()
            scan = "select sum(strlen(text)) / 1e6, count(*) filter (contains(lower(text), ?)) from book_blocks"
            ((size, _),) = database.execute(scan, [asked["a rare word"]]).fetchall()
            scanned = time.monotonic() - started
        print(f"{Library(home).holdings('books').height:,} volumes, {size:.0f} MB: a scan takes {scanned:.2f} s")
        for name, query in asked.items():
            page = median(repeat(partial(client.get, "/search", query_string={"q": query}), number=1, repeat=5))
            command = typecase(home.path, "search", query).wall
            print(f"{name}: the page {page:.2f} s ({page / scanned:.2f} of a scan), the command {command:.2f} s")


if __name__ == "__main__":
    main()
