"""Measures the CPU of every step after reading order against that of reading the same dense pages.

Run `python -m benchmarks.enrichment HOME [OPTION...]`, with a new folder, which is left for you to look at. The options
go to `typecase newspapers`.
"""

import os
import sys
import time
from contextlib import closing, suppress
from types import SimpleNamespace

from benchmarks.corpus import corpus_folder
from orchestration.execution import workers

# The models load and the loops compile on this page, which is read first and not counted.
WARM_UP = "tribune-magazine/1912031001/0025.pdf"
DENSE = (
    "beaver-county-news/1916051201/0001.jp2",
    "evening-star-1916/1916082601/0007.pdf",
    "park-record/1935080201/1292.jp2",
)
LAST_OF_READING = "newspaper_reading_order"
_start_worker = workers._start_worker


def start_worker_on_cpu_time() -> None:
    """Have a worker record each item's CPU time in place of its wall time, which a busy machine would stretch."""
    from orchestration.execution import items

    _start_worker()
    items.time = SimpleNamespace(perf_counter=time.process_time)


def main(folder: str, *options: str) -> None:
    from orchestration.app.cli import main as typecase

    workers._start_worker = start_worker_on_cpu_time
    with workers.shared_workers(1):
        for pages in ([WARM_UP], DENSE):
            paths = [str(corpus_folder() / "newspapers/issues" / page) for page in pages]
            # A poor scan fails a check, and the command then exits. A step that was not made fails the report.
            with suppress(SystemExit):
                typecase(["newspapers", *paths, "--language", "eng", "--workers", "1", "--home", folder, *options])
    report(folder, sum(os.times()[:4]))


def report(folder: str, whole_run: float) -> None:
    from newspaper_assets.pipeline import NEWSPAPERS
    from typecase.home import open_home
    from typecase.home.storage import Partition

    home, costs = open_home(folder), {}
    (shard,) = NEWSPAPERS.shards(home)
    for step in (step for step in NEWSPAPERS.steps if step.sharded):
        with closing(Partition(home, step.table, shard)) as made:
            if step.table.key[0] == "scan_id":
                costs[step.name] = [
                    next(item.seconds for item in made.items.values() if item.source.endswith(page)) for page in DENSE
                ]
                print(f"{step.name:32}", *(f"{seconds:6.2f}" for seconds in costs[step.name]))
    reads = {step.name for step in NEWSPAPERS.needed_for(LAST_OF_READING)}
    after = list(costs)[list(costs).index(LAST_OF_READING) + 1 :]
    reading, rest, neither = (
        [sum(own[page] for name, own in costs.items() if name in names) for page in range(len(DENSE))]
        for names in (reads, after, costs.keys() - {*reads, *after})
    )
    for page, read, enriched in zip((*DENSE, "All"), (*reading, sum(reading)), (*rest, sum(rest)), strict=True):
        print(f"{page}: reading {read:.1f} s, enrichment {enriched:.1f} s, {enriched / read:.2f} times")
    ratio = (sum(rest) + sum(neither)) / sum(reading)
    print(f"With the earlier steps that the text does not need, {sum(neither):.1f} s, it is {ratio:.2f} times")
    others = whole_run - sum(map(sum, costs.values()))
    print(f"Start-up, the first page and the steps for whole issues and the collection took {others:.0f} s more")


if __name__ == "__main__":
    main(*sys.argv[1:])
