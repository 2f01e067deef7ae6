"""Measures the share of each further book's CPU that the parent process takes, which limits how many cores a run uses.

Run `python -m benchmarks.parent [samples|small]...`.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.books import volumes
from benchmarks.commands import cost_of
from benchmarks.generated import write_collection

_SMALL_VOLUMES, _SMALL_PAGES = 200, 4
_PROGRAM = """
import atexit, pathlib, sys, time
from orchestration.app.cli import main
atexit.register(lambda file=sys.argv.pop(): pathlib.Path(file).write_text(str(time.process_time())))
main()
"""


def spent(sources: list[Path], *options: str) -> tuple[float, float]:
    """The CPU seconds of the parent, and of all processes, for the whole graph."""
    with TemporaryDirectory() as folder:
        command = ("books", *sources, *options, "--workers", 2, "--home", Path(folder, "home"))
        cost = cost_of(sys.executable, "-c", _PROGRAM, *command, own := Path(folder, "parent"))
        return float(own.read_text()), cost.cpu


def share(name: str, sources: list[Path], *options: str) -> None:
    # The parent's start-up varies by more than twenty books cost it, so the least of three runs is taken of each size.
    turns = [(*spent(sources[:2], *options), *spent(sources, *options)) for _ in range(3)]
    few_parent, few_whole, parent, whole = map(min, zip(*turns, strict=True))
    parent, whole = (parent - few_parent) / (len(sources) - 2), (whole - few_whole) / (len(sources) - 2)
    print(f"Each further {name}: {whole:.2f} CPU s, of which the parent takes {parent / whole:.1%}")


def samples() -> None:
    share("sample volume", volumes())


def small() -> None:
    with TemporaryDirectory() as folder:
        write_collection(Path(folder), _SMALL_VOLUMES, _SMALL_PAGES)
        share(f"volume of {_SMALL_PAGES} pages", sorted(Path(folder).iterdir()), "--language", "eng")


if __name__ == "__main__":
    for part in (samples, small):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
