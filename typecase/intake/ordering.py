"""The order of page files, and what their names have in common."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_NAME = re.compile(r"(.*\D)?(\d+)([^\d.]*)(?:\.\D*)?", re.DOTALL)
_DIGITS = re.compile(r"(\d+)")


class PageName(NamedTuple):
    """A name cut at its last number, in lower case and without extensions."""

    before: str
    number: int
    after: str

    @property
    def shape(self) -> str:
        """The same for all files of a series. A letter for a plate or a side (`12a`, `12v`) does not count."""
        return _DIGITS.sub("#", self.before) + "#" + _DIGITS.sub("#", self.after if len(self.after) > 1 else "")


def page_name(name: str) -> PageName | None:
    parts = _NAME.fullmatch(name.lower().removesuffix(".gz").rpartition(".")[0])
    return PageName(parts[1] or "", int(parts[2]), parts[3]) if parts else None


def natural_key(name: str) -> list[int | str]:
    return [int(part) if i % 2 else part for i, part in enumerate(_DIGITS.split(name.lower()))]


def in_page_order(names: Iterable[PageName]) -> list[PageName]:
    """By the last number. Where that repeats, as in `7_1`, `7_2`, `8_1`, by all the numbers from the left."""
    names = list(names)
    if 2 * len({name[1:] for name in names}) > len(names) + 1:
        return sorted(names, key=lambda name: (name.number, name.after, name.before))
    return sorted(names, key=lambda name: (natural_key(name.before), name.number, name.after))
