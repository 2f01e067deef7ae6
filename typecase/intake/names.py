"""Puts page files in order by their names, and makes ids from names."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import NamedTuple

_NAME = re.compile(r"(.*\D)?(\d+)([^\d.]*)(?:\.\D*)?", re.DOTALL)
_DIGITS = re.compile(r"(\d+)")
_MAX_NAME_IN_ID_CHARS = 80
# Each name is parsed several times, and the pages of most volumes have the same names.
_NAMES_CACHED = 4096


class PageName(NamedTuple):
    """A file's name cut at its last number, in lower case and without extensions. With no number, `number` is -1."""

    before: str
    number: int
    after: str

    @property
    def shape(self) -> str:
        """Return the name with `#` for each number, which is the same for all the files of a series.

        A letter for a plate or a side (`12a`, `12v`) does not count.
        """
        return _shape(self.before, self.after)


@lru_cache(_NAMES_CACHED)
def _shape(before: str, after: str) -> str:
    return _DIGITS.sub("#", before) + "#" + _DIGITS.sub("#", after if len(after) > 1 else "")


@lru_cache(_NAMES_CACHED)
def page_name(name: str) -> PageName | None:
    """Return the parts of a file's name, or None if it has no number."""
    parts = _NAME.fullmatch(name.lower().removesuffix(".gz").rpartition(".")[0])
    return PageName(parts[1] or "", int(parts[2]), parts[3]) if parts else None


def natural_key(name: str) -> list[int | str]:
    """Return a sort key that compares numbers by value, so that `p2` comes before `p10`."""
    return [int(part) if i % 2 else part for i, part in enumerate(_DIGITS.split(name.lower()))]


def in_page_order(names: Iterable[PageName]) -> list[PageName]:
    """Sort names as pages: first those without a number, then the rest by their last number.

    Where the last number repeats, as in `7_1`, `7_2`, `8_1`, all the numbers count, from the left.
    """
    names = list(names)
    unnumbered = sorted((name for name in names if name.number < 0), key=lambda name: natural_key(name.before))
    numbered = [name for name in names if name.number >= 0]
    if 2 * len({name[1:] for name in numbered}) > len(numbered) + 1:
        return unnumbered + sorted(numbered, key=lambda name: (name.number, name.after, name.before))
    return unnumbered + sorted(numbered, key=lambda name: (natural_key(name.before), name.number, name.after))


def safe_name(name: str, default: str) -> str:
    """Return a name in a form that is safe in an id or a file's name, or `default` if nothing is left of it."""
    return re.sub(r"[^\w.,+=-]+", "_", name)[:_MAX_NAME_IN_ID_CHARS].strip("._") or default


def unused_id(name: str, taken: Container[str]) -> str:
    """Return the first of `name`, `name-2`, `name-3` and so on that is not taken."""
    count = 1
    while (candidate := f"{name}-{count}" if count > 1 else name) in taken:
        count += 1
    return candidate
