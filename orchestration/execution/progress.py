"""Shows progress on standard error, with a rate and the time left."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm  # type: ignore[import-untyped]

from typecase.wording import printable

Item = TypeVar("Item")

_LOG_SECONDS = 15
_FORMAT = "{desc:32} {n_fmt:>4}/{total_fmt:<4} {rate_noinv_fmt:>14}  {elapsed} taken, {remaining} left"
_OVERALL_FORMAT = "{desc:11}{bar:20} {n_fmt:>2}/{total_fmt} assets  {elapsed}{postfix}"

_overall: ContextVar[tuple[tqdm, Sequence[str]] | None] = ContextVar("overall", default=None)


def say(*lines: str) -> None:
    """Print the lines on standard error, without breaking a progress bar."""
    for line in lines:
        tqdm.write(printable(line), file=sys.stderr)


@contextmanager
def on_one_line(label: str, assets: Sequence[str]) -> Iterator[None]:
    """Show all progress on one moving line, which counts these assets. A log gets that line once, at the end."""
    delay = 0 if sys.stderr.isatty() else float("inf")
    with tqdm(desc=label, total=len(assets), bar_format=_OVERALL_FORMAT, delay=delay, miniters=0) as bar:
        token = _overall.set((bar, assets))
        try:
            yield
        finally:
            _overall.reset(token)
        bar.set_postfix_str("", refresh=False)
        bar.update(len(assets) - bar.n)
        if delay:
            print(bar, file=sys.stderr)


def with_progress(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """Yield the items, and show how many are done. The label of an asset's items begins with its name."""
    if overall := _overall.get():
        bar, assets = overall
        name = label.partition(" ")[0]
        for done, item in enumerate(items, 1):
            bar.set_postfix_str(f"{name} {done}/{total}", refresh=False)
            bar.update(max(assets.index(name) - bar.n, 0) if name in assets else 0)
            yield item
        return
    if sys.stderr.isatty():
        yield from tqdm(items, label, total, unit=" items", bar_format=_FORMAT, smoothing=0)
        return
    # A log gets whole lines, and few of them.
    with tqdm(desc=label, total=total, unit=" items", bar_format=_FORMAT, smoothing=0, delay=float("inf")) as bar:
        last_printed = 0.0
        for item in items:
            bar.update()
            if bar.n == total or bar.format_dict["elapsed"] - last_printed > _LOG_SECONDS:
                last_printed = bar.format_dict["elapsed"]
                print(bar, file=sys.stderr)
            yield item
