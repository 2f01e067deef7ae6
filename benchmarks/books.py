"""Measures the whole books graph against zlib, two workers against one, and how soon commands answer.

Run `python -m benchmarks.books [graph|workers|answers]...` on an idle machine.
"""

import os
import sys
import time
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.commands import Cost, cost_of, typecase
from benchmarks.corpus import corpus_folder
from orchestration.execution.workers import core_count
from orchestration.pipelines import TABLES
from typecase.home import Home
from typecase.home.views import connect
from typecase.network import disable_telemetry

ONE_ASSET = "import dagster as dg; dg.materialize([dg.asset(lambda: 1, name='one')])"


def volumes() -> list[Path]:
    """The HathiTrust samples, smallest first."""
    return sorted((corpus_folder() / "books/volumes").glob("hathi-*/*.zip"), key=lambda path: path.stat().st_size)


def cleaned(sources: list[Path], workers: int) -> tuple[Cost, float]:
    """What the whole graph costs, and the CPU of compressing the same text."""
    with TemporaryDirectory() as folder:
        cost = typecase(Path(folder), "books", *sources, "--workers", workers)
        with connect(Home(Path(folder)), TABLES) as database:
            text = "\n".join(page for (page,) in database.execute("select text from book_pages").fetchall()).encode()
    started = time.process_time()
    zlib.compress(text, 6)
    return cost, time.process_time() - started


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """One worker would otherwise have its parent's help on the second core."""
    every = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(every)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, every)


def graph() -> None:
    (small, small_zlib), (large, large_zlib) = cleaned(volumes()[2:3], 1), cleaned(volumes(), 1)
    ratio, each = (large.cpu - small.cpu) / (large_zlib - small_zlib), (large.cpu - small.cpu) / (len(volumes()) - 1)
    print(f"The whole graph: {ratio:.0f} times zlib, or {each:.1f} CPU s a volume, with {small.cpu:.0f} s of start-up")


def workers() -> None:
    scans = sorted((corpus_folder() / "newspapers/pages").glob("*/*.png"), key=lambda path: path.stat().st_size)
    commands = {
        f"{len(volumes())} volumes": ("books", *volumes()),
        f"{len(scans)} scans": ("newspapers", *scans, "--language", "eng", "--until", "newspaper_reading_order"),
    }
    for name, arguments in commands.items():
        with on_cores(1):
            one = wall_of(arguments, 1)
        with on_cores(2):
            two = wall_of(arguments, 2)
            # Two cores of a virtual machine may be halves of one. Runs that share nothing show what they can give.
            with ThreadPoolExecutor(2) as threads:
                side_by_side = mean(threads.map(wall_of, [arguments] * 2, [1] * 2))
        print(
            f"Two workers on {name}: {one / two:.2f} times as fast as one ({one:.0f} s, {two:.0f} s), "
            f"where two separate runs get through {2 * one / side_by_side:.2f} times as much"
        )


def wall_of(arguments: tuple[object, ...], workers: int) -> float:
    with TemporaryDirectory() as folder:
        return typecase(Path(folder), *arguments, "--workers", workers).wall


def answers() -> None:
    disable_telemetry()
    for name, book in {"The smallest book": volumes()[0], "The median book": volumes()[len(volumes()) // 2]}.items():
        # Taking turns spreads the machine's changes of pace over both.
        turns = [(cleaned([book], core_count())[0], cost_of(sys.executable, "-c", ONE_ASSET)) for _ in range(3)]
        ours, trivial = (min(costs, key=lambda cost: cost.wall) for costs in zip(*turns, strict=True))
        print(
            f"{name}: {ours.wall:.1f} s, or {ours.wall / trivial.wall:.1f} times importing Dagster and making one "
            f"trivial asset ({trivial.wall:.1f} s). In CPU, {ours.cpu:.1f} s, or {ours.cpu / trivial.cpu:.1f} times"
        )
    bare, program = (
        min(cost_of(sys.executable, "-c", "").wall for _ in range(3)),
        Path(sys.executable).with_name("typecase"),
    )
    with TemporaryDirectory() as folder:
        typecase(Path(folder), "books", volumes()[len(volumes()) // 2])
        sql = min(typecase(Path(folder), "sql", "select count(*) from book_blocks").wall for _ in range(3))
    for name, wall in {"sql": sql, "--help": min(cost_of(program, "--help").wall for _ in range(3))}.items():
        print(f"{name}: {wall:.2f} s, or {wall / bare:.0f} times Python's own start")


def main() -> None:
    cleaned(volumes()[:1], 1)  # Fills the compilers' caches.
    for part in (graph, workers, answers):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()


if __name__ == "__main__":
    main()
