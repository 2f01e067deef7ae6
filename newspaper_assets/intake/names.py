"""What a path says of a page: its title's id, date, edition and number."""

import datetime
import re
from contextlib import suppress
from typing import NamedTuple

from newspaper_assets.intake.records import Facts

_DATE = re.compile(
    r"(?<!\d)(?<!sn)(?P<year>1[6-9]\d\d|20\d\d)[-_./ ]?(?P<month>\d\d)[-_./ ]?(?P<day>\d\d)(?P<edition>[01]\d)?(?!\d)"
)
# In `18400221_02.tif` the number is a page's. It is an edition's in a folder's name, or when a page's follows.
_SPACED_EDITION = re.compile(r"[-_](0[1-9])(?=/|\.(?:zip|tar|tgz)|[-_]\d+)")
_NAMED_EDITION = re.compile(r"(?<![a-z])(?:ed|edition)[-_ ]?(\d\d?)(?!\d)")
_LCCN = re.compile(
    r"(?<![a-z0-9])sn\d{8}(?!\d)|(?<![^/])(?:[a-z]{0,3}\d{8,10}(?=_\d{10}\b)|[a-z]+\d+(?=_\d{10}\.(?:zip|tar|tgz)))"
)
_PAGE = re.compile(r"(?<![a-z])(?:p|pg|page|pagenum|seite|seq)[-_. ]?(\d{1,4})(?!\d)")
_LAST_NUMBER = re.compile(r"(?<!\d)(\d{1,8})\D*$")
_NOT_A_PAGE_NUMBER = re.compile(r"(?<!\d)\d{2,4}[-_ ]?[dp]pi|(?<=\d)[-_ ]*of[-_ ]*\d+")
# "Thumb" may also be a word of a title.
_THUMBNAIL = re.compile(r"(?<![a-z])thumb(?:nails?(?![a-z])|s?[^a-z]*(?:\.\w+)?$)|^thumbs?[-_.]|^(?:previews?|min)$")
_FORMAT_FOLDER = re.compile(
    r"(?:gt[-_]|ocr[-_])?(?:alto|page|text|fulltext|ocr|xml|mets|pdf|tiff?|jp2|jpe?g|png|webp|image|img|scan|master"
    r"|access|service|derivative|original|blackwhiteimage)s?(?:[-_]?xml)?|default|max|ocr-d-.*"
)
_ENDING = re.compile(r"(?:[._](?:alto|ocr)|\.page)?\.\w+(?:\.gz)?$")
# Above this many names, a path tells of the library's disks and not of the newspaper.
_MAX_PATH_PARTS = 7
_FIRST_SCANNING_YEAR = 1990


class Dated(NamedTuple):
    """A date in a path, with the edition that follows it and the span of characters that it takes."""

    date: str
    edition: int | None
    start: int
    end: int


def stem_of(name: str) -> str:
    """Return the part of a name that a page's files share, such as the `0001` of `0001.PDF` and `0001.alto.xml`."""
    return _ENDING.sub("", name.lower()) or name.lower()


def is_format_folder(name: str) -> bool:
    """Tell whether a folder, such as `ALTO` or `jp2`, is a part of the folder above."""
    return bool(_FORMAT_FOLDER.fullmatch(name.lower()))


def is_page_folder(name: str) -> bool:
    return bool(_PAGE.fullmatch(name.lower()))


def is_thumbnail(name: str) -> bool:
    return bool(_THUMBNAIL.search(name.lower()))


def find_date(text: str) -> Dated | None:
    """Return the innermost date of a path.

    That of a scanning or a delivery yields to an older one, and a span of dates is no date.
    """
    dates = []
    for found in _DATE.finditer(text):
        with suppress(ValueError):
            day = datetime.date(*map(int, found.group("year", "month", "day")))
            dates.append(Dated(day.isoformat(), int(found["edition"] or 0) or None, *found.span()))
    dates = [each for each in dates if int(each.date[:4]) < _FIRST_SCANNING_YEAR] or dates
    if not dates:
        return None
    last = dates[-1]
    if any(each.date != last.date and "/" not in text[each.end : last.start] for each in dates):
        return None
    return last


def path_facts(address: str) -> Facts:
    """Return the title's id, the date and the edition that a path gives."""
    text = "/".join(address.lower().split("/")[-_MAX_PATH_PARTS:])
    title_id = next(reversed(_LCCN.findall(text)), None)
    if not (dated := find_date(text)):
        return Facts(title_id=title_id)
    editions = [dated.edition]
    for found in _DATE.finditer(text):
        if "-".join(found.group("year", "month", "day")) == dated.date:
            stated = _SPACED_EDITION.match(text, found.end()) or _NAMED_EDITION.search(text, found.end())
            editions.append(int(found["edition"] or (stated[1] if stated else 0)))
    return Facts(title_id=title_id, date=dated.date, edition=next(filter(None, editions), None))


def dated_folder(address: str) -> str | None:
    """Return a path as far as the name that dates it, or None if it has no date."""
    dated = find_date(address)
    return address[: dated.end] + address[dated.end :].partition("/")[0] if dated else None


def series_of(stem: str, is_dated: bool) -> str:
    """Return what a name shares with the other pages of its issue, in one folder."""
    if dated := find_date(stem):
        # The letters before a date name the title. Digits there are a frame's or a page's.
        return re.sub(r"[\W\d_]+", "_", _PAGE.sub("", stem[: dated.start])).strip("_")
    if is_dated:
        return ""
    stem = _NOT_A_PAGE_NUMBER.sub("", stem)
    number = _PAGE.search(stem) or _LAST_NUMBER.search(stem)
    return f"{stem[: number.start(1)]}#{stem[number.end(1) :]}" if number else stem


def without_page(stem: str) -> str:
    """Return a dated name less its date, its page's number and any letter of a section before that."""
    stem = _NOT_A_PAGE_NUMBER.sub("", stem)
    dated = find_date(stem)
    before, after = (stem[: dated.start], stem[dated.end :]) if dated else ("", "")
    name, named = _PAGE.subn("", f"{before} {after}")
    if not named:
        name = before + " " + re.sub(r"(?:(?<![a-z])[a-z][-_ ]?)?\d+(?=\D*$)", "", after)
    return re.sub(r"[\W_]+", "_", name).strip("_")


def page_number_of(stem: str, is_dated: bool) -> str | None:
    """Return the page number in a name.

    A bare number counts only in a dated issue: elsewhere it is as likely a frame of microfilm.
    """
    stem = _NOT_A_PAGE_NUMBER.sub("", stem)
    if dated := find_date(stem):
        stem = f"{stem[: dated.start]} {stem[dated.end :]}"
        rest = stem[dated.start :]
    else:
        rest = stem
    number = _PAGE.search(stem) or (_LAST_NUMBER.search(rest) if is_dated else None)
    return str(int(number[1])) if number else None


def names_whole_issue(stem: str, folder: str) -> bool:
    """Tell whether a file is named as a whole issue: `issue`, like its folder, or by a date with no word after it."""
    dated = find_date(stem)
    return stem in ("issue", stem_of(folder), folder.lower()) or bool(
        dated and not re.search("[a-z]", stem[dated.end :])
    )
