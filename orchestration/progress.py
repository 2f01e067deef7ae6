"""Progress on standard error, with a rate and the time left."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm  # type: ignore[import-untyped]

from typecase.wording import printable

Item = TypeVar("Item")

_LOG_SECONDS = 15
_FORMAT = "{desc:32} {n_fmt:>4}/{total_fmt:<4} {rate_noinv_fmt:>14}  {elapsed} taken, {remaining} left"


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def with_progress(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    if sys.stderr.isatty():
        yield from tqdm(items, label, total, unit=" items", bar_format=_FORMAT, smoothing=0)
        return
    # A log gets whole lines, and few of them.
    with tqdm(desc=label, total=total, unit=" items", bar_format=_FORMAT, smoothing=0, delay=float("inf")) as bar:
        said = 0.0
        for item in items:
            bar.update()
            if bar.n == total or bar.format_dict["elapsed"] - said > _LOG_SECONDS:
                said = bar.format_dict["elapsed"]
                print(bar, file=sys.stderr)
            yield item
