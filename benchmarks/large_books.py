"""Puts a 5,000-page volume and 10 MB lines through every books step and export, under caps on memory and CPU.

Each is timed against a quarter of its size, so linear time is a ratio of 4. Run
`python -m benchmarks.large_books [CASE]... [--share 0.1]`. It fails if a cap is passed or a step is not linear.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from orchestration.app.demo.typesetting import typeset
from orchestration.execution.workers import limit_threads
from tests.typecase.text.invented import invented_texts
from typecase.network import disable_telemetry

PAGES, LINE_BYTES = 5000, 10 << 20
MOST_MEMORY_MB, MOST_CPU_SECONDS = 4096, 300
# Halfway from linear to quadratic. A step that takes less than this long is timed too roughly to be judged.
MOST_RATIO, SHORTEST_JUDGED = 8, 0.5
_EXPORTS = ("institutional", "markdown", "text", "jsonl")


def _sentences(count: int) -> list[str]:
    return [f"{text.capitalize()}." for text in invented_texts(count, 16, 0)]


def pages(share: float) -> str:
    count = round(PAGES * share)
    sentences = _sentences(10 * count)
    blocks = (" ".join(sentences[start : start + 6]) for start in range(0, len(sentences), 6))
    return "\f".join(typeset("\n".join(blocks), "A LONG BOOK.")[:count])


def line(share: float) -> str:
    size = round(LINE_BYTES * share)
    return " ".join(_sentences(size // 100))[:size]


def word(share: float) -> str:
    """A line with no space and no stop."""
    return "".join(filter(str.isalpha, line(1.25 * share).lower()))[: round(LINE_BYTES * share)]


CASES = {case.__name__: case for case in (pages, line, word)}


def _stages(text: str, folder: Path) -> Iterator[str]:
    """Names each stage once it is done."""
    from ib_assets.intake.registry import add_volumes
    from ib_assets.pipeline import BOOKS
    from tests.orchestration.running import typecase
    from tests.stepping import made_steps
    from typecase.home import open_home
    from typecase.home.settings import Limits

    (source := folder / "sources/book.txt").parent.mkdir()
    source.write_text(text, encoding="utf-8")
    home = open_home(folder / "home", create=True)
    add_volumes(home.registry("books"), [source], shard_size=1, limits=Limits(), language="eng")
    yield "adding"
    yield from (step.name for step in made_steps(BOOKS, home, BOOKS.steps))
    for form in _EXPORTS:
        typecase("export", "books", folder / form, "--format", form, "--home", home.path)
        yield f"export as {form}"


def _seconds(text: str) -> tuple[float, dict[str, float]]:
    """All the CPU, and each stage's user time. The kernel's cost for fresh memory differs widely between runs."""
    stages, began, started = {}, time.process_time(), os.times().user
    with TemporaryDirectory() as folder:
        for stage in _stages(text, Path(folder)):
            stages[stage], started = os.times().user - started, os.times().user
    return time.process_time() - began, stages


def _measure(name: str, share: float) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY_MB << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS,) * 2)
    _seconds(CASES[name](0.004))  # Libraries load here.
    quarter_cpu, quarter = _seconds(CASES[name](share / 4))
    cpu, whole = _seconds(CASES[name](share))
    ratios = {stage: whole[stage] / quarter[stage] for stage in whole if whole[stage] > SHORTEST_JUDGED}
    print(
        f"{name}: {cpu:.1f} CPU s, {cpu / quarter_cpu:.1f} times a quarter "
        f"of it; peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB"
    )
    for stage in sorted(ratios, key=ratios.__getitem__, reverse=True)[:5]:
        print(f"  {stage}: {whole[stage]:.1f} s, {ratios[stage]:.1f} times")
    sys.exit(max(ratios.values(), default=0) > MOST_RATIO)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="|".join(CASES), default=list(CASES))
    parser.add_argument("--share", type=float, default=1, help="of the full size")
    given = parser.parse_args()
    disable_telemetry()
    limit_threads()
    failed = []
    for name in given.cases:
        process = multiprocessing.get_context("spawn").Process(target=_measure, args=(name, given.share))
        process.start()
        process.join()
        failed += [name] if process.exitcode else []
    if failed:
        sys.exit(f"Over a cap, or not linear: {', '.join(failed)}")


if __name__ == "__main__":
    main()
