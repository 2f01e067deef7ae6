"""The user's CSV of titles, authors, years, languages and rights."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from ib_assets.intake.entry import Entry
from ib_assets.intake.names import file_safe
from typecase.errors import BadSetting
from typecase.formats.catalogue import NO_DATE, CatalogueRow, Layout, folded, language_value, read_rows, resolved
from typecase.formats.fields import year_of

_KEYS = (
    "volumeid",
    "barcode",
    "barcodesrc",
    "htid",
    "identifier",
    "id",
    "source",
    "path",
    "file",
    "filename",
    "folder",
)
_FIELDS = {
    "title": ("title", "titlesrc"),
    "author": ("author", "authors", "authorsrc", "creator"),
    "year": ("year", "publicationyear", "date", "date1src", "publicationdate"),
    "language": ("language", "lang", "languagegen", "languagesrc"),
    "rights": ("rights", "rightscode", "licence", "license"),
}


def read_catalogue(path: Path) -> tuple[list[CatalogueRow], list[str]]:
    return read_rows(path, Layout(_KEYS, _FIELDS, "`volume_id`, `barcode`, `identifier` or `file`", _value))


def _value(field: str, cell: str, where: str) -> str | None:
    if field == "year" and not NO_DATE.fullmatch(cell):
        # A spreadsheet may have grouped the year's digits.
        year = year_of(re.sub(r"^([12])[,.' ](\d{3})\b", r"\1\2", cell))
        if not year:
            raise BadSetting(f"{where}: {cell!r} is not a year. Write all four digits, or leave it empty.")
        return str(year)
    if field == "language":
        return language_value(cell, where)
    return None if field == "year" else cell


def apply_catalogue(path: Path, rows: list[CatalogueRow], entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """The entries with their values, and the rows that name no volume."""
    by_name: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        for closeness, name in enumerate(_names(entry)):
            if name:
                by_name[name if closeness == 0 else folded(name)][closeness].append(entry.volume_id)

    given: dict[str, CatalogueRow] = {}
    unmatched = []
    for row in rows:
        spellings = (form for key in row.keys for form in _spellings(key, path.parent))
        key = next((form for form in spellings if form in by_name), None)
        if key is None:
            unmatched.append(f"line {row.line} ({', '.join(row.keys) or 'no key'})")
            continue
        volume_id, *others = by_name[key][min(by_name[key])]
        if others:
            raise BadSetting(f"{path}, line {row.line}: it fits both {volume_id} and {others[0]}. Use the volume's id.")
        if volume_id in given and given[volume_id].values != row.values:
            lines = f"lines {given[volume_id].line} and {row.line}"
            raise BadSetting(f"{path}, {lines}: they describe {volume_id} differently. Remove one.")
        given[volume_id] = row
    return [_with_values(entry, given.get(entry.volume_id)) for entry in entries], unmatched


def _with_values(entry: Entry, row: CatalogueRow | None) -> Entry:
    return replace(entry, catalogue=tuple(sorted((dict(entry.catalogue) | row.values).items()))) if row else entry


def _names(entry: Entry) -> list[str | None]:
    """What a catalogue may call the volume, surest first."""
    source = Path(entry.source)
    inner = entry.routes[0][-1] if entry.routes else None
    tail = f"{source.parent.name}/{source.name}"
    return [entry.volume_id, entry.library_id, entry.source, tail, source.name, inner, entry.name, source.parent.name]


def _spellings(key: str, folder: Path) -> list[str]:
    path = key.replace("\\", "/").rstrip("/")
    # A HathiTrust id begins with its library's code, which the zip's name leaves out.
    item = file_safe(key.partition(".")[2]) if re.match(r"[a-z][a-z0-9]{1,4}\.\S{6}", key) else key
    forms = [key, file_safe(key), resolved(folder, path), path, item, item.replace(".", ",")]
    return [key, *map(folded, forms)]
