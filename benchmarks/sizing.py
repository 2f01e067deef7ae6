"""Takes 10,000 generated volumes and the sample scans through the whole graph, and says what each cost.

Run `python -m benchmarks.sizing FOLDER [generated|volumes|scans]...`, with a new folder, which is left for you to look
at. It takes about an hour and a half of CPU.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.commands import Cost, typecase
from benchmarks.corpus import corpus_folder
from benchmarks.generated import write_collection
from orchestration.execution.workers import core_count
from orchestration.pipelines import TABLES
from typecase.home import Home
from typecase.home.views import connect

_FEW, _MANY, _PAGES = 400, 10_000, 2
_SECONDS_BETWEEN_SAMPLES, _MB = 1, 1 << 20
_RELATED = """
    select distinct parse_filename(own.source), parse_filename(other.source) from book_duplicates marked
    join book_volumes own using (volume_id) join book_volumes other on other.volume_id = of_volume_id"""


@dataclass(frozen=True)
class Usage:
    cost: Cost
    parent_mb: float
    together_mb: float
    """The peak of all its processes at one time."""

    def __str__(self) -> str:
        return (
            f"{self.cost.cpu:.0f} CPU s and {self.cost.wall:.0f} s on {core_count()} cores; at most "
            f"{self.parent_mb:.0f} MB in the parent, {self.cost.memory_mb:.0f} MB in one process and "
            f"{self.together_mb:.0f} MB in all"
        )


def watched(command: Callable[[], Cost]) -> Usage:
    parent = together = 0
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(command)
        while wait([running], _SECONDS_BETWEEN_SAMPLES).not_done:
            with suppress(psutil.NoSuchProcess):
                parent = max([parent, *(each.memory_info().rss for each in psutil.Process().children())])
                together = max(together, sum(each.memory_info().rss for each in psutil.Process().children(True)))
    return Usage(running.result(), parent / _MB, together / _MB)


def on_disk(home: Path) -> str:
    whole, history = (
        sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / _MB
        for folder in (home, Home(home).instance)
    )
    return f"{whole:.0f} MB on disk, of which Dagster's history is {history:.0f}"


def answer(home: Path, query: str) -> list[tuple]:
    with connect(Home(home), TABLES) as connection:
        return connection.execute(query).fetchall()


def first_run(folder: Path, volumes: int, pages: int) -> Cost:
    copies, home = write_collection(folder / "books", volumes, pages), folder / "home"
    usage = watched(lambda: typecase(home, "books", folder / "books", "--folder", "books", "--language", "eng"))
    pairs = [pair for pair in answer(home, _RELATED) if pair[0] != pair[1]]
    true = [pair for pair in pairs if len({copies.get(name, name) for name in pair}) == 1]
    found = copies.keys() & {name for pair in true for name in pair}
    print(
        f"{volumes} volumes of {pages} pages: {usage}; {on_disk(home)}; "
        f"{len(found)} of {len(copies)} copies found, {len(pairs) - len(true)} false pairs"
    )
    return usage.cost


def generated(folder: Path) -> None:
    first_run(folder / "warming", 1, _PAGES)
    start, small, large = (first_run(folder / str(volumes), volumes, _PAGES) for volumes in (1, _FEW, _MANY))
    net = (large.cpu - start.cpu) / (_MANY - 1) / ((small.cpu - start.cpu) / (_FEW - 1))
    print(f"CPU a volume grows {net - 1:+.0%}, without start-up")
    print(f"Peak memory grows {large.memory_mb / small.memory_mb - 1:+.0%}")


def volumes(home: Path) -> None:
    usage = watched(lambda: typecase(home, "books", corpus_folder() / "books/volumes"))
    query = "select count(distinct volume_id), count(*), sum(strlen(text)) / 1e6 from book_pages"
    ((count, pages, text),) = answer(home, query)
    print(f"{count} volumes, {pages} pages, {text:.0f} MB of text: {usage}; {on_disk(home)}")


def scans(folder: Path) -> None:
    home, sources = folder / "all", [corpus_folder() / "newspapers" / name for name in ("pages", "packages", "issues")]
    usage = watched(lambda: typecase(home, "newspapers", *sources))
    ((count, crops),) = answer(home, "select count(distinct scan_id), count(*) from newspaper_crops")
    print(f"{count} scans, {crops} crops: {usage}; {on_disk(home)}")
    largest_scan(home, folder / "largest")


def largest_scan(among: Path, home: Path) -> None:
    """Memory is flat if all the scans take little more than the largest does alone."""
    query = "select source, width::bigint * height / 1e6 as size from newspaper_scans order by size desc limit 1"
    ((source, megapixels),) = answer(among, query)
    print(f"The largest scan, of {megapixels:.0f} megapixels: {watched(lambda: typecase(home, 'newspapers', source))}")


if __name__ == "__main__":
    for part in (generated, volumes, scans):
        if part.__name__ in (sys.argv[2:] or [part.__name__]):
            part(Path(sys.argv[1]).resolve() / part.__name__)
