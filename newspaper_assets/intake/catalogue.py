"""Applies the user's catalogue of titles, dates, editions, page numbers, languages and places to issues."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from newspaper_assets.enrichment.places import place_text
from newspaper_assets.intake.names import stem_of
from newspaper_assets.intake.records import Facts, Issue, Scan
from typecase.errors import BadSetting
from typecase.intake.catalogue import (
    NO_DATE,
    CatalogueRow,
    Layout,
    folded,
    language_value,
    read_rows,
    resolved,
    slashed,
    without_row_numbers,
)
from typecase.intake.locations import ARCHIVE_ENDING

_TITLE_IDS = ("lccn", "titleid", "newspaperid")
_DATE_FORMS = (
    *("%Y %m %d", "%Y %B %d", "%Y %b %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"),
    *("%A %d %B %Y", "%A %B %d %Y", "%a %d %b %Y", "%a %b %d %Y"),
)
_EARLIEST_YEAR, _END_YEAR = "1600", "2100"


class _Given(NamedTuple):
    """A value that a row of the catalogue gives to a scan."""

    value: str
    reach: int
    """How many scans the row names. It is 0 for a row that names only a title."""
    line: int


def _value(field: str, cell: str, where: str) -> str | None:
    """Return a cell's value in the form that is stored. Raise `BadSetting` for a wrong date, language or edition."""
    match field:
        case "date":
            return None if NO_DATE.fullmatch(cell) else _date(cell, where)
        case "language":
            return language_value(cell, where)
        case "edition":
            if not (number := re.fullmatch(r"(?:ed[-. ]*)?0*([1-9]\d?)(?:[.,]0+)?", cell.lower())):
                raise BadSetting(f"{where}: {cell!r} is not an edition. Write its number in the day, from 1.")
            return number[1]
        case "page":
            return re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", cell)
    return cell


_LAYOUT = Layout(
    keys=("scanid", "issueid", "source", "path", "file", "filename", "image", "folder", "identifier", "id"),
    weak_keys=_TITLE_IDS,
    fields={
        "title": ("title", "newspaper", "newspapertitle"),
        "title_id": _TITLE_IDS,
        "date": ("date", "issuedate", "dateissued", "dateofissue", "publicationdate", "dateofpublication", "year"),
        "month": ("month",),
        "day": ("day",),
        "edition": ("edition", "editionorder", "editionnumber", "editionno"),
        "page": ("page", "pagenumber", "pageno", "pagenr", "pagenum"),
        "language": ("language", "lang"),
        "place": ("place", "placeofpublication"),
        "city": ("city",),
        "state": ("state", "province"),
        "country": ("country",),
    },
    advice="`file`, `folder`, `issue_id` or `lccn`",
    value=_value,
)


def read_catalogue(path: Path) -> tuple[list[CatalogueRow], list[str]]:
    """Return the rows of a catalogue of newspapers, each with one place and one date, and notes for the user."""
    rows, notes = read_rows(path, _LAYOUT)
    for row in rows:
        if place := place_text(*(row.values.pop(field, None) for field in ("place", "city", "state", "country"))):
            row.values["place"] = place
        parts = [re.sub(r"[.,]0+$", "", row.values.pop(field)) for field in ("month", "day") if field in row.values]
        if parts and len(year := row.values.get("date", "")) == len("YYYY"):
            row.values["date"] = _date("-".join((year, *(part.zfill(2) for part in parts))), f"{path}, line {row.line}")
    return rows, notes


def _date(cell: str, where: str) -> str:
    """Return a cell's date as `YYYY-MM-DD`, or as much of it as is given. Raise `BadSetting` if it is ambiguous."""
    text = re.sub(r"[T ]\d\d?:\d\d.*$", "", cell.strip("[]"))
    if partial := re.fullmatch(r"(1[6-9]\d\d|20\d\d)(?:[.,]0+|(-(?:0[1-9]|1[0-2])))?", text):
        return partial[1] + (partial[2] or "")
    forms: tuple[str, ...] = _DATE_FORMS
    if re.fullmatch(r"\d\d?\. ?\d\d?\. ?\d{4}", text):
        forms = ("%d %m %Y",)
    elif re.fullmatch(r"\d\d?[-/]\d\d?[-/]\d{4}", text):
        forms = ("%d %m %Y", "%m %d %Y")
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)(?:\.0)?$", r"\1 \2 \3", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text))
    days = set()
    for form in forms:
        with suppress(ValueError):
            days.add(datetime.strptime(re.sub(r"[-/.,\s]+", " ", text).strip(), form).date().isoformat())
    if len(days) > 1:
        raise BadSetting(f"{where}: {cell!r} may be {' or '.join(sorted(days))}. Write dates as YYYY-MM-DD.")
    if not days or not _EARLIEST_YEAR <= min(days) < _END_YEAR:
        raise BadSetting(f"{where}: {cell!r} is not a date. Write it as YYYY-MM-DD, or leave it empty.")
    return days.pop()


def apply_catalogue(path: Path, rows: list[CatalogueRow], issues: list[Issue]) -> tuple[list[list[Issue]], list[str]]:
    """Return each described issue, in as many pieces as the rows make of it, and the rows that match nothing."""
    spellings = [_spellings(row, path.parent) for row in rows]
    wanted = {form for keys in spellings for forms in keys for form in forms}
    index: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for issue in issues:
        for scan in issue.scans:
            for name, holder in _names(issue, scan):
                if name in wanted:
                    index[name][holder].append(scan.scan_id)

    fitted, unmatched = [], []
    for row, forms in zip(rows, spellings, strict=True):
        if not (holders := _scans_named(path, row, forms, index)):
            name = ", ".join(row.keys) or row.values.get("title_id", "no key")
            unmatched += [f"line {row.line} ({name})"] * bool(row.values)
            continue
        covered = [set(scan_ids) for scan_ids in holders.values()]
        if any(other != covered[0] for other in covered):
            first, second = list(holders)[:2]
            raise BadSetting(f"{path}, line {row.line}: it fits both {first} and {second}. Give more of the path.")
        if "page" in row.values and len(covered[0]) > 1:
            raise BadSetting(
                f"{path}, line {row.line}: it gives one page number to several scans. Name the page's file."
            )
        fitted.append((covered[0], row))

    # What is said of a page overrides what is said of its folder or title.
    given: dict[str, dict[str, _Given]] = defaultdict(dict)
    empty: dict[str, set[str]] = defaultdict(set)
    for scan_ids, row in sorted(fitted, key=lambda pair: (-len(pair[0]), bool(pair[1].keys))):
        reach = len(scan_ids) if row.keys else 0
        for scan_id in scan_ids:
            # A row for a whole title leaves its issues' own cells empty, and says nothing by that.
            empty[scan_id] |= row.empty if row.keys else set()
            for field, value in row.values.items():
                old, old_reach, line = given[scan_id].get(field, (value, reach, row.line))
                if old != value and old_reach == reach:
                    raise _disagreement(path, line, row.line, field, scan_id)
                given[scan_id][field] = _Given(value, reach, row.line)
    described = (_cleared(issue, empty) for issue in issues if any(scan.scan_id in empty for scan in issue.scans))
    return [_described(path, issue, given) for issue in described], unmatched


def _scans_named(
    path: Path, row: CatalogueRow, keys: list[list[str]], index: dict[str, dict[str, list[str]]]
) -> dict[str, list[str]] | None:
    """Return the scans that a row names, by the file, folder, issue or title that holds them."""
    fits = [fit for forms in keys if (fit := next((index[each] for each in forms if each in index), None))]
    scans = [{scan_id for held in fit.values() for scan_id in held} for fit in fits]
    if not fits:
        return None
    if not (agreed := set.intersection(*scans)):
        one, other = (next(iter(fit)) for fit in (fits[0], fits[-1]))
        raise BadSetting(f"{path}, line {row.line}: it fits both {one} and {other}. Mend or remove one of its names.")
    narrowed = ({holder: [each for each in held if each in agreed] for holder, held in fit.items()} for fit in fits)
    return min(({holder: held for holder, held in fit.items() if held} for fit in narrowed), key=len)


def _cleared(issue: Issue, empty: dict[str, set[str]]) -> Issue:
    """Forget what earlier catalogues gave for the cells that this one leaves empty for every page of the issue."""
    fields = set.intersection(*(empty.get(scan.scan_id, set()) for scan in issue.scans))
    fields |= {"place"} if fields & {"city", "state", "country"} else set()
    facts = Facts(**{name: value for name, value in asdict(issue.catalogue).items() if name not in fields})
    scans = (replace(s, given_number=None) if "page" in empty.get(s.scan_id, ()) else s for s in issue.scans)
    return replace(issue, catalogue=facts, scans=tuple(scans))


def _described(path: Path, issue: Issue, given: dict[str, dict[str, _Given]]) -> list[Issue]:
    """Return an issue with its given values, as one issue or several.

    Undated loose pages were put together by their names alone, so rows that differ part them again.
    """
    is_whole = issue.listed or issue.delivered.date or any(scan.frame for scan in issue.scans)
    parts: dict[Facts, list[Scan]] = defaultdict(list)
    agreed: dict[str, _Given] = {}
    for scan in issue.scans:
        own = dict(given.get(scan.scan_id, {}))
        if number := own.pop("page", None):
            scan = replace(scan, given_number=number.value)
        for field, entry in own.items():
            if is_whole and agreed.setdefault(field, entry).value != entry.value:
                raise _disagreement(path, agreed[field].line, entry.line, field, issue.issue_id)
        parts[Facts() if is_whole else _facts(own).over(issue.catalogue)].append(scan)
    if len(parts) == 1:
        ((facts, scans),) = parts.items()
        return [replace(issue, scans=tuple(scans), catalogue=_facts(agreed).over(facts).over(issue.catalogue))]
    return [
        replace(issue, scans=tuple(scans), catalogue=facts, part=str(list(asdict(facts).values())))
        for facts, scans in parts.items()
    ]


def _facts(given: dict[str, _Given]) -> Facts:
    values = {field: entry.value for field, entry in given.items()}
    edition = values.pop("edition", None)
    return replace(Facts(edition=int(edition) if edition else None), **values)  # type: ignore[arg-type]


def _disagreement(path: Path, one: int, other: int, field: str, item: str) -> BadSetting:
    lines = " and ".join(map(str, sorted((one, other))))
    return BadSetting(f"{path}, lines {lines}: they differ on the {field} of {item}. Mend or remove one.")


def _spellings(row: CatalogueRow, folder: Path) -> list[list[str]]:
    """Return the forms in which each of the row's names is looked for."""
    if not row.keys:
        title_id, date, edition = (row.values.get(field) for field in ("title_id", "date", "edition"))
        # Beside a title's id alone, a date picks out an issue.
        return [[folded("#".join(["title", title_id or "", *filter(None, (date, date and edition))]).replace(" ", ""))]]
    paths = (slashed(key) for key in without_row_numbers(row.keys))
    return [[folded(resolved(folder, path)), folded(path.removeprefix("./"))] for path in paths]


def _names(issue: Issue, scan: Scan) -> Iterator[tuple[str, str]]:
    """Yield each name by which a row may reach the scan, with the file, folder, issue or title that has this name."""
    yield from ((folded(name), name) for name in (scan.scan_id, issue.issue_id))
    if title_id := issue.facts.title_id:
        title = f"title#{title_id}"
        day = f"{title}#{issue.facts.date}"
        yield from ((folded(name), name) for name in (title, day, f"{day}#{issue.facts.edition or 1}"))
    parts = (scan.file.address if scan.file else scan.source).split("/")
    for end in range(len(parts), 1, -1):
        holder, last = "/".join(parts[:end]), parts[end - 1]
        tails = {"/".join(parts[start:end]) for start in range(end)}
        tails.add(stem_of(last) if end == len(parts) else ARCHIVE_ENDING.sub("", last))
        yield from ((name, holder) for name in set(map(folded, tails)))
