"""Measures how books scale: inside one full shard, and with 5,000 shards.

Run `python -m benchmarks.scale FOLDER [shard|shards]...`, with a new folder, which is left for you to look at.
"""

import os
import shutil
import sys
import time
from pathlib import Path

import dagster as dg

from benchmarks.commands import typecase
from benchmarks.sizing import first_run
from ib_assets.pipeline import BOOKS
from orchestration.sensors import inbox_sensor
from tests.browsing import browsing
from tests.orchestration.serving import serving
from typecase.home import Home
from typecase.home.settings import Service

SHARDS = 5000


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
    for part in (shard, shards):
        if part.__name__ in (sys.argv[2:] or [part.__name__]):
            part(Path(sys.argv[1]).resolve() / part.__name__)


if __name__ == "__main__":
    main()
