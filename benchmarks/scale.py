"""Measures how books scale: with volumes, inside one full shard, and with 5,000 shards.

Run `python -m benchmarks.scale FOLDER [growth|shard|shards]...`, with a new folder, which is left for you to look at.
"""

import os
import shutil
import sys
import time
from pathlib import Path

import dagster as dg

from benchmarks.commands import Cost, typecase
from benchmarks.generated import write_collection
from ib_assets.pipeline import BOOKS
from orchestration.pipelines import TABLES
from orchestration.sensors import inbox_sensor
from tests.browsing import browsing
from tests.orchestration.serving import serving
from typecase.home import Home
from typecase.home.settings import Service
from typecase.home.views import connect

SHARDS = 5000
_FEW, _MANY, _PAGES = 400, 10_000, 2
_RELATED = """
    select distinct parse_filename(own.source), parse_filename(other.source) from book_duplicates marked
    join book_volumes own using (volume_id) join book_volumes other on other.volume_id = of_volume_id"""


def first_run(folder: Path, volumes: int, pages: int) -> Cost:
    copies = write_collection(folder / "books", volumes, pages)
    cost = typecase(folder / "home", "books", folder / "books", "--folder", "books", "--language", "eng")
    with connect(Home(folder / "home"), TABLES) as connection:
        pairs = [pair for pair in connection.execute(_RELATED).fetchall() if pair[0] != pair[1]]
    true = [pair for pair in pairs if len({copies.get(name, name) for name in pair}) == 1]
    found = copies.keys() & {name for pair in true for name in pair}
    print(
        f"{volumes} volumes of {pages} pages: {cost.cpu:.0f} CPU s, {cost.memory_mb:.0f} MB; "
        f"{len(found)} of {len(copies)} copies found, {len(pairs) - len(true)} false pairs"
    )
    return cost


def growth(folder: Path) -> None:
    first_run(folder / "warming", 1, _PAGES)
    start, small, large = (first_run(folder / str(volumes), volumes, _PAGES) for volumes in (1, _FEW, _MANY))
    net = (large.cpu - start.cpu) / (_MANY - 1) / ((small.cpu - start.cpu) / (_FEW - 1))
    print(f"CPU a volume grows {net - 1:+.0%}, without start-up")
    print(f"Peak memory grows {large.memory_mb / small.memory_mb - 1:+.0%}")


def shard(folder: Path) -> None:
    first, home = first_run(folder, 200, 400), folder / "home"
    idle = typecase(home, "run", "--workers", 1)
    # With its history gone, Dagster runs and records every step again, and no item is computed.
    shutil.rmtree(home / "dagster")
    recorded = typecase(home, "run", "--workers", 1)
    print(f"Orchestration {recorded.cpu / first.cpu:.1%}; a run with nothing to do {idle.cpu / first.cpu:.1%}")


def shards(folder: Path) -> None:
    """Every shard is a link to the first one's files, so nothing has to be computed 5,000 times."""
    first_run(folder, 2, 10)
    home = Home(folder / "home")
    sharded = [home.tables / step.name / "00000.parquet" for step in BOOKS.steps if step.sharded]
    for file in (home.registry("books") / "00000.json", *sharded):
        for key in range(1, SHARDS):
            os.link(file, file.with_stem(f"{key:05d}"))
    print(f"{SHARDS} shards: status, reading every footer {typecase(home.path, 'status').wall:.1f} s")
    print(f"status, from the summaries that a run leaves {typecase(home.path, 'status').wall:.1f} s")
    with serving(home.path, folder / "log", f"--set=service.book_inbox={folder / 'books'}") as server:
        started = time.monotonic()
        inbox_sensor(home, "books", Service()).evaluate_tick(dg.build_sensor_context(instance=server.instance))
        print(f"A sensor's tick {time.monotonic() - started:.1f} s")
        with browsing(server.url) as page:
            started = time.monotonic()
            with page.expect_response(lambda reply: "AssetGraphLiveQuery" in reply.url) as counts:
                page.goto("/locations/orchestration.definitions/asset-groups/books")
            assert f'"numPartitions":{SHARDS}' in counts.value.text()
            page.get_by_text("book_blocks").first.wait_for()
            print(f"The UI's graph, with its partition counts {time.monotonic() - started:.1f} s")


def main() -> None:
    for part in (growth, shard, shards):
        if part.__name__ in (sys.argv[2:] or [part.__name__]):
            part(Path(sys.argv[1]).resolve() / part.__name__)


if __name__ == "__main__":
    main()
