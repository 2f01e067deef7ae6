"""The user's CSV of titles, authors, years, languages and rights."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from ib_assets.intake.entry import Entry
from ib_assets.intake.names import file_safe
from typecase.errors import BadSetting
from typecase.formats.fields import year_of
from typecase.formats.plain import decode
from typecase.text.language import language_code, stated_language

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
_NO_VALUE = {"", "-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none"}
_NO_YEAR = re.compile(r"\[?(n\.? ?d\.?|s\.? ?[ad]\.?|o\.? ?j\.?|unknown|undated|\d{1,3}[-u?x]+\??)\]?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class CatalogueRow:
    line: int
    keys: tuple[str, ...]
    values: dict[str, str]


def read_catalogue(path: Path) -> tuple[list[CatalogueRow], list[str]]:
    """The rows, and what the user should know of how they were read."""
    try:
        text, warnings = decode(path.read_bytes())
    except OSError as error:
        raise BadSetting(f"The catalogue {path} cannot be read ({error.strerror}). Check the path.") from error
    lines = list(io.StringIO(unicodedata.normalize("NFC", text), newline=None))
    start, separator, header = _find_header(path, lines)
    keys = [i for key in _KEYS for i, name in enumerate(header) if name == key]
    columns = {}
    for field, names in _FIELDS.items():
        if name := next((name for name in names if name in header), None):
            if header.count(name) > 1:
                raise BadSetting(f"{path} has two columns named `{name}`. Remove one.")
            columns[field] = header.index(name)

    rows = []
    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=separator != "\t")
    try:
        for cells in reader:
            line = start + 1 + reader.line_num
            if any(cell.strip() for cell in cells[len(header) :]):
                raise BadSetting(f"{path}, line {line}: more cells than columns. Quote values that hold {separator!r}.")
            if [_column(cell) for cell in cells] == header:
                continue
            cells = [" ".join(cell.split()) for cell in cells] + [""] * len(header)
            stated = {field: cells[i] for field, i in columns.items() if cells[i].lower() not in _NO_VALUE}
            if stated:
                values = {field: _value(field, cell, f"{path}, line {line}") for field, cell in stated.items()}
                names_given = tuple(cells[i] for i in keys if cells[i])
                rows.append(CatalogueRow(line, names_given, {f: value for f, value in values.items() if value}))
    except csv.Error as error:
        raise BadSetting(f"{path}, line {start + 1 + reader.line_num}: {error}. Check its quotation marks.") from error
    return rows, [f"{path.name}: {warning}." for warning in warnings]


def _column(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The first line that names a key and a value, whatever stands above it."""
    for start, line in enumerate(lines[:100]):
        for separator in ",;\t|":
            header = [
                _column(cell) for cell in next(csv.reader([line[:10_000].replace("\0", "")], delimiter=separator))
            ]
            if set(header) & set(_KEYS) and any(set(header) & set(names) for names in _FIELDS.values()):
                return start, separator, header
    raise BadSetting(
        f"{path} has no header that is understood. Save it as CSV, with a column `volume_id`, `barcode`, `identifier` "
        f"or `file`, and any of {', '.join(_FIELDS)}."
    )


def _value(field: str, cell: str, where: str) -> str | None:
    if field == "year" and not _NO_YEAR.fullmatch(cell):
        # A spreadsheet may have grouped the year's digits.
        year = year_of(re.sub(r"^([12])[,.' ](\d{3})\b", r"\1\2", cell))
        if not year:
            raise BadSetting(f"{where}: {cell!r} is not a year. Write all four digits, or leave it empty.")
        return str(year)
    if field == "language":
        if not stated_language(cell) and not language_code(cell) and cell.lower() != "unknown":
            raise BadSetting(f"{where}: {cell!r} is not a language. Write an ISO 639 code, or leave it empty.")
        return stated_language(cell)
    return None if field == "year" else cell


def apply_catalogue(path: Path, rows: list[CatalogueRow], entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """The entries with their values, and the rows that name no volume."""
    by_name: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        for closeness, name in enumerate(_names(entry)):
            if name:
                by_name[name if closeness == 0 else _folded(name)][closeness].append(entry.volume_id)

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
    forms = [key, file_safe(key), str((folder / path.replace("\0", "")).resolve()), path, item, item.replace(".", ",")]
    return [key, *map(_folded, forms)]


def _folded(name: str) -> str:
    """Spreadsheets drop a number's leading zeros, and some add `.0`."""
    digits = re.fullmatch(r"0*(\d+)(?:\.0+)?", name)
    return digits[1] if digits else unicodedata.normalize("NFC", name).casefold()
