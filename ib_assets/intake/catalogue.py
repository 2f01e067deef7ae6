"""Applies the user's catalogue of titles, authors, years, languages and rights to volumes."""

import re
from collections import defaultdict
from pathlib import Path

from ib_assets.intake.entry import Entry, with_values
from ib_assets.intake.names import file_safe
from typecase.errors import BadSetting
from typecase.formats.fields import year_of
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
from typecase.wording import listed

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
_EXACT_NAMES = 6
"""How many of `_names` are a volume's ids and paths. The rest are only part of a path."""


def read_catalogue(path: Path) -> tuple[list[CatalogueRow], list[str]]:
    """Return the rows of a catalogue of books, and notes for the user on how it was read."""
    return read_rows(path, Layout(_KEYS, _FIELDS, "`volume_id`, `barcode`, `identifier` or `file`", _value))


def _value(field: str, cell: str, where: str) -> str | None:
    """Return a cell's value in the form that is stored. Raise `BadSetting` for a wrong year or language."""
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
    """Return the entries with their values, and what the user should know."""
    index = _Index(entries, path)
    given: dict[str, CatalogueRow] = {}
    unmatched = []
    for row in rows:
        if not (volume_id := index.volume_of(row)):
            unmatched += [f"line {row.line} ({', '.join(row.keys) or 'no key'})"] * bool(row.values)
            continue
        if volume_id in given and row.values and given[volume_id].values not in ({}, row.values):
            lines = f"lines {given[volume_id].line} and {row.line}"
            raise BadSetting(f"{path}, {lines}: they describe {volume_id} differently. Remove one.")
        given[volume_id] = row if row.values else given.get(volume_id, row)
    described = {e.volume_id: (e, given[e.volume_id]) for e in entries if e.volume_id in given}
    cleared = [
        f"{field} of {name}"
        for name, (entry, row) in described.items()
        for field, _ in entry.catalogue
        if field in row.empty
    ]
    updated = {name: with_values(entry, row.values, row.empty) for name, (entry, row) in described.items()}
    notes = listed(f"Rows of {path.name} that match no volume", unmatched)
    notes += listed(f"Cleared, as {path.name} leaves them empty", cleared)
    return [updated.get(entry.volume_id, entry) for entry in entries], notes


class _Index:
    """The volumes under every name that a catalogue may call them by."""

    def __init__(self, entries: list[Entry], path: Path) -> None:
        self._path = path
        self._exact: dict[str, set[str]] = defaultdict(set)
        self._loose: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        for entry in entries:
            for closeness, name in enumerate(_names(entry)):
                if name:
                    self._loose[folded(name)][closeness].add(entry.volume_id)
                if name and closeness < _EXACT_NAMES:
                    self._exact[name].add(entry.volume_id)
        self._ids = {entry.volume_id for entry in entries}

    def volume_of(self, row: CatalogueRow) -> str | None:
        """Return the id of the volume that a row names.

        An exact id or file name wins over one that only resembles it.
        """
        keys = without_row_numbers(row.keys)
        exact = [fit for key in keys if (fit := self._exactly(key))]
        if not (fits := exact or [fit for key in keys if (fit := self._loosely(key))]):
            return None
        if len(agreed := set.intersection(*fits)) == 1:
            return agreed.pop()
        one, other, *_ = sorted(set.union(*fits))
        raise BadSetting(f"{self._path}, line {row.line}: it fits both {one} and {other}. Use the volume's id alone.")

    def _exactly(self, key: str) -> set[str]:
        if key in self._ids:
            return {key}
        path = slashed(key)
        return self._exact.get(resolved(self._path.parent, path)) or self._exact.get(path, set())

    def _loosely(self, key: str) -> set[str]:
        found = next((self._loose[form] for form in _spellings(key, self._path.parent) if form in self._loose), None)
        return found[min(found)] if found else set()


def _names(entry: Entry) -> list[str | None]:
    """Return what a catalogue may call the volume, surest first."""
    source = Path(entry.source)
    inner = entry.routes[0][-1] if entry.routes else None
    tail = f"{source.parent.name}/{source.name}"
    return [entry.volume_id, entry.library_id, entry.source, tail, source.name, inner, entry.name, source.parent.name]


def _spellings(key: str, folder: Path) -> list[str]:
    """Return the folded forms under which a key may be in the index."""
    path = slashed(key)
    # A HathiTrust id begins with its library's code, which the zip's name leaves out.
    item = file_safe(key.partition(".")[2]) if re.match(r"[a-z][a-z0-9]{1,4}\.\S{6}", key) else key
    forms = [key, file_safe(key), resolved(folder, path), path, item, item.replace(".", ",")]
    return list(map(folded, forms))
