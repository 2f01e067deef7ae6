"""Ranges as people type them, such as 1850-1899 or -1930."""

import re
from dataclasses import dataclass

from typecase.errors import BadSetting

_NUMBER = r"\d+(?:\.\d*)?|\.\d+"
_RANGE = re.compile(rf"\s*(?:(?P<only>{_NUMBER})|(?P<least>{_NUMBER})?\s*[-–:]\s*(?P<most>{_NUMBER})?)\s*")
_YEAR_DIGITS = (3, 4)


@dataclass(frozen=True)
class Bounds:
    """A range of numbers that includes both of its ends. An end that is None is open."""

    least: float | None = None
    most: float | None = None

    def __contains__(self, value: float | None) -> bool:
        if value is None:
            return False
        return (self.least is None or value >= self.least) and (self.most is None or value <= self.most)

    def __str__(self) -> str:
        return "-".join("" if end is None else f"{end:g}" for end in (self.least, self.most))


def read_years(option: str, text: str | None) -> Bounds | None:
    """Return the range of years that the user typed, or None if none was. `option` names it in messages."""
    if text is not None and any(
        len(number) not in _YEAR_DIGITS or "." in number for number in re.findall(_NUMBER, text)
    ):
        raise BadSetting(f"{option}: {text!r} does not give whole years. Write them in full, as in 1850-1899.")
    return read_bounds(option, text, "1850-1899", single=True)


def read_bounds(option: str, text: str | None, example: str, *, single: bool = False) -> Bounds | None:
    """Return the range that the user typed for `option`, or None if none was. `single` allows one number alone."""
    if text is None:
        return None
    found = _RANGE.fullmatch(text)
    if not found or not any(found.groups()) or (found["only"] and not single):
        raise BadSetting(f"{option}: {text!r} is not a range. Write it as {example}, or leave out one of the numbers.")
    least, most = (float(end) if (end := found["only"] or found[name]) else None for name in ("least", "most"))
    if least is not None and most is not None and least > most:
        raise BadSetting(f"{option}: {text!r} runs backwards. Put the lower number first.")
    return Bounds(least, most)
