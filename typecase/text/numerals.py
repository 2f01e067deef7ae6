"""Reads page numbers: digits of any script, roman, Chinese, Hebrew and Greek numerals, and misread digits."""

import re
import unicodedata
from typing import Literal, NamedTuple

System = Literal["digits", "roman", "chinese", "letters"]

_ROMAN = re.compile(r"m{0,3}(cm|cd|d?c{0,3})(xc|xl|l?x{0,3})(ix|iv|v?i{0,3})")
_ROMAN_PARTS = (
    *(("m", 1000), ("cm", 900), ("d", 500), ("cd", 400), ("c", 100), ("xc", 90)),
    *(("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1)),
)
_GROUPED = re.compile(r"\d{1,2}[,.' ]\d{3}")
_CHINESE = re.compile("[〇零一二三四五六七八九十廿卅百千]+")
_LETTER_VALUES = {
    letter: (place % 9 + 1) * 10 ** (place // 9)
    for alphabet in ("אבגדהוזחטיכלמנסעפצקרשת", "αβγδεϛζηθικλμνξοπϟρστυφχψω")
    for place, letter in enumerate(alphabet)
}
_MISREAD_DIGITS = str.maketrans("IlijJ|!íOoQDSsZzBGbgq", "111111110000552286699")
_MAX_CHARACTERS, _MAX_DIGITS, _MAX_MISREAD_DIGITS, _MAX_NUMERAL_LETTERS = 9, 5, 4, 4
_BASE = 10


class Numeral(NamedTuple):
    """A number, and the system in which it was printed."""

    system: System
    value: int


def read_numeral(text: str) -> Numeral | None:
    """Return the number that `text` spells exactly, or None if it spells none."""
    if _GROUPED.fullmatch(text):
        text = text[:-4] + text[-3:]
    if not 0 < len(text) <= _MAX_CHARACTERS:
        return None
    if text.isdecimal():
        return Numeral("digits", int(text)) if len(text) <= _MAX_DIGITS else None
    if value := _roman(text):
        return Numeral("roman", value)
    if text.isascii():
        return None
    if _CHINESE.fullmatch(text):
        return Numeral("chinese", _chinese(text))
    # Alphabetic numerals run from the largest letter down, which few words do.
    values = [_LETTER_VALUES.get(letter, 0) for letter in text.rstrip("ʹ΄'׳").replace("״", "").replace('"', "")]
    if values and all(values) and len(values) <= _MAX_NUMERAL_LETTERS and values == sorted(values, reverse=True):
        return Numeral("letters", sum(values))
    return None


def read_misread_digits(text: str) -> int | None:
    """Return the number that `text` would be, had OCR taken digits for letters, as in `IIO` or `2I5`."""
    digits = text.replace(" ", "").translate(_MISREAD_DIGITS)
    return int(digits) if digits.isdecimal() and len(digits) <= _MAX_MISREAD_DIGITS else None


def spell(numeral: Numeral) -> str:
    """Return a roman numeral in lower case, and any other in ASCII digits."""
    if numeral.system != "roman":
        return str(numeral.value)
    spelt, rest = "", numeral.value
    for letters, worth in _ROMAN_PARTS:
        times, rest = divmod(rest, worth)
        spelt += letters * times
    return spelt


def _roman(text: str) -> int:
    """Return the value of a roman numeral, or 0 if the text is not one."""
    lower = text.lower()
    # Old print ends a run of ones with j, and a run of four is not always subtracted.
    rest = (lower[:-1] + "i" if lower.endswith("j") else lower).replace("viiii", "ix").replace("iiii", "iv")
    if not _ROMAN.fullmatch(rest):
        return 0
    value = 0
    for letters, worth in _ROMAN_PARTS:
        while rest.startswith(letters):
            value, rest = value + worth, rest[len(letters) :]
    return value


def _chinese(text: str) -> int:
    total = digits = 0
    for character in text:
        worth = int(unicodedata.numeric(character))
        if worth < _BASE:
            digits = digits * _BASE + worth
        else:
            total, digits = total + (digits or 1) * worth, 0
    return total + digits
