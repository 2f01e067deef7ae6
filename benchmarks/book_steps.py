"""Where the CPU goes from raw pages to paragraph simhashes: each step's own function, against zlib on the same text.

Run `python -m benchmarks.book_steps` on an idle machine.
"""

import time
import zlib
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from ib_assets.intake.tables import PAGES
from orchestration.execution.workers import collect_garbage_rarely, limit_threads

LAST = "book_paragraph_simhashes"


def seconds(function: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def measure(folder: Path) -> None:
    # Polars reads its limit on threads as it loads.

    from benchmarks.books import volumes
    from benchmarks.commands import typecase
    from ib_assets.pipeline import BOOKS
    from orchestration.execution.items import loaded
    from typecase.graph.steps import Scope
    from typecase.home import Home
    from typecase.home.settings import Settings
    from typecase.home.storage import WHOLE_COLLECTION, Partition

    typecase(folder, "books", *volumes(), "--until", LAST, "--workers", 1)
    home, steps = Home(folder), BOOKS.needed_for(LAST)
    (shard,) = BOOKS.shards(home)
    made = {s.name: Partition(home, s.table, shard if s.sharded else WHOLE_COLLECTION) for s in steps}
    pages = made[PAGES.name]
    text = "\n".join(page for volume in pages.items for page in pages.rows(volume)["text"]).encode()
    unit = min(seconds(zlib.compress, text, 6) for _ in range(3))
    total = 0.0
    # In a first run `book_pages` takes over what `book_volumes` has read.
    for step in (step for step in steps if step.table is not PAGES):
        scope = Scope(home, shard, Settings(), {table.name: [made[table.name]] for table in step.inputs})
        compute = resolve_name(step.compute)
        calls = [loaded(item.arguments()) for item in step.items(scope)]
        # The quicker of two tries leaves out imports and compiling.
        spent = sum(map(min, *([seconds(compute, *arguments) for arguments in calls] for _ in range(2))))
        total += spent
        print(f"{step.name}: {spent / unit:.1f} times zlib")
    print(f"All of them: {total / unit:.1f} times zlib, which takes {unit:.2f} s for {len(text) / 1e6:.1f} MB")


if __name__ == "__main__":
    limit_threads()
    collect_garbage_rarely()
    with TemporaryDirectory() as scratch:
        measure(Path(scratch))
