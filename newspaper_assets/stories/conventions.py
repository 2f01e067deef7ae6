"""Recognises the set phrases of newspapers: datelines, bylines, and the notes that lead from one page to another."""

from typing import Literal, NamedTuple

import regex  # type: ignore[import-untyped]

_MONTHS = r"jan|feb|f[ée]v|mar|mär|ma[yi]|apr|avr|jun|jui|jul|aug|ao[uû]|sep|o[ck]t|nov|d[eé][cz]"
# A place, perhaps its state, a day, and a dash or a bracket: `LINCOLN, Neb., March 2.—` or `Wien, 5. Juli. (`.
_DATELINE = regex.compile(
    rf"""\W{{0,2}}(?P<dateline>\p{{Lu}}[\p{{L}}.'’ -]{{1,28}}[,.]\ ?(?:\p{{Lu}}[\p{{L}}. ]{{1,14}}[,.]\ ?)?
        (?:(?i:{_MONTHS})\p{{L}}*[.,]?\ ?\w{{1,2}}|\d{{1,2}}\.?\ ?(?i:{_MONTHS})\p{{L}}*)(?:,\ ?\d{{4}})?)
        (?:[.,]*\ ?(?:[-—–~(\[]|$)|\.\ (?=\p{{Lu}}))
    | \W{{0,2}}(?P<dateline>\p{{Lu}}[\p{{L}}. ]{{2,20}}(?:,\ \p{{Lu}}[\p{{L}}. ]{{1,12}})?)\.—(?=\p{{Lu}})""",
    regex.VERBOSE,
)
_DATELINE_CHARACTERS = 70
_BYLINE = regex.compile(
    r"\W*(?:(?:\p{Lu}\p{Ll}+ed\s+by)|By|BY|Von|Par)\s+(\p{Lu}[\p{L}.'’-]*(?:\s+(?:\p{Lu}[\p{L}.'’-]*|and|und|et|de|von|van)){1,6})\W*"
)
# Italics are often misread, so one or two letters may be wrong.
_CONTINUED = r"(?:continued|concluded|fortsetzung){e<=2}|(?:voir\ la\ |lire\ la\ )?suite|turn"
_JUMP = regex.compile(
    rf"""\W*(?:\w{{1,2}}\W+)?(?:please\ )?(?:{_CONTINUED})\W*
        (?:(?P<back>(?:from){{e<=1}}|von|de\ la|de)|(?:on|to|auf|en|[àa]\ la)?)\W*
        (?P<before>[\w-]{{1,12}}\W+)??(?:(?:page|seite){{e<=1}}|p\.)\W*(?P<after>[\w-]{{0,12}}).{{0,22}}""",
    regex.VERBOSE | regex.IGNORECASE,
)
_MAX_JUMP_CHARACTERS = 60
_NUMBERS = {
    word: number
    for words in (
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth",
    )
    for number, word in enumerate(words.split(), 1)
}


class Jump(NamedTuple):
    """A note that a story goes on to another page, or has come from one."""

    direction: Literal["to", "from"]
    page: int | None
    """The printed number of that page, if it could be read."""


def dateline_of(text: str) -> str | None:
    """Return the place and date with which a text opens, if it does."""
    found = _DATELINE.match(text[:_DATELINE_CHARACTERS].partition("\n")[0])
    return found["dateline"].strip() if found else None


def byline_of(text: str) -> str | None:
    """Return the author, if the text is nothing but a byline."""
    found = _BYLINE.fullmatch(text)
    return found[1].rstrip(".") if found else None


def jump_of(text: str) -> Jump | None:
    """Return the jump that a line announces, such as `Continued on page 12` or `(Continued from First Page.)`."""
    if len(text) > _MAX_JUMP_CHARACTERS or not (found := _JUMP.fullmatch(text)):
        return None
    words = [regex.sub(r"\W|(?<=\d)(?:st|nd|rd|th)", "", found[name] or "").lower() for name in ("after", "before")]
    numbers = (int(word) if word.isdecimal() else _NUMBERS.get(word) for word in words)
    return Jump("from" if found["back"] else "to", next(filter(None, numbers), None))
