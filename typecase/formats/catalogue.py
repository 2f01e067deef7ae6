"""A catalogue in CSV, as people and spreadsheets save it."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from typecase.errors import BadSetting
from typecase.formats.decoding import decode
from typecase.text.language import language_code, stated_language
from typecase.wording import listed

_LARGEST_MB = 1024
_NO_VALUE = ("-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none")
NO_DATE = re.compile(r"\[?(n\.? ?d\.?|s\.? ?[ad]\.?|o\.? ?j\.?|unknown|undated|\d{1,3}[-u?x]+\??)\]?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class CatalogueRow:
    line: int
    keys: tuple[str, ...]
    values: dict[str, str]


@dataclass(frozen=True, slots=True)
class Layout:
    """Headings are given in lower case, without spaces or punctuation."""

    keys: tuple[str, ...]
    """Headings of the columns that name an item, surest first."""
    fields: Mapping[str, tuple[str, ...]]
    advice: str
    """The key columns that an error suggests."""
    value: Callable[[str, str, str], str | None] = lambda field, cell, where: cell
    """Checks a cell, given its field, its text and where it stands."""
    weak_keys: tuple[str, ...] = ()
    """Headings of fields that name an item where no key does."""
    no_values: Collection[str] = _NO_VALUE
    """What people write in a cell that they mean to leave empty."""


def read_saved(path: Path) -> tuple[str, list[str]]:
    """The text of a file that an option or a setting names, and what the user should know of how it was read."""
    try:
        if path.stat().st_size > _LARGEST_MB << 20:
            raise BadSetting(f"{path} is over {_LARGEST_MB:,} MB. Check that it is the right file, or split it.")
        text, warnings = decode(path.read_bytes())
    except OSError as error:
        raise BadSetting(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    return unicodedata.normalize("NFC", text), [f"{path.name}: {each}." for each in warnings]


def read_rows(path: Path, layout: Layout) -> tuple[list[CatalogueRow], list[str]]:
    """The rows, and what the user should know of how they were read."""
    text, notes = read_saved(path)
    lines = list(io.StringIO(text, newline=None))
    start, separator, header = _find_header(path, lines, layout)
    keys = [i for key in layout.keys for i, name in enumerate(header) if name == key]
    columns = {}
    for field, names in layout.fields.items():
        if name := next((name for name in names if name in header), None):
            if header.count(name) > 1:
                raise BadSetting(f"{path} has two columns named `{name}`. Remove one.")
            columns[field] = header.index(name)

    rows, blanks = [], {"", *layout.no_values}
    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=separator != "\t")
    try:
        for cells in reader:
            line = start + 1 + reader.line_num
            if any(cell.strip() for cell in cells[len(header) :]):
                raise BadSetting(f"{path}, line {line}: more cells than columns. Quote values that hold {separator!r}.")
            if [heading_key(cell) for cell in cells] == header:
                continue
            cells = [" ".join(cell.replace("\0", "").split()) for cell in cells] + [""] * len(header)
            stated = {field: cells[i] for field, i in columns.items() if cells[i].lower() not in blanks}
            if stated:
                values = {field: layout.value(field, cell, f"{path}, line {line}") for field, cell in stated.items()}
                names_given = tuple(cells[i] for i in keys if cells[i])
                rows.append(CatalogueRow(line, names_given, {f: value for f, value in values.items() if value}))
    except csv.Error as error:
        raise BadSetting(f"{path}, line {start + 1 + reader.line_num}: {error}. Check its quotation marks.") from error
    headings = enumerate(_cells(lines[start], separator))
    unused = [cell.strip() for i, cell in headings if header[i] and i not in (*keys, *columns.values())]
    return rows, notes + listed(f"Columns of {path.name} not used", unused)


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:10_000].replace("\0", "")], delimiter=separator))


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def _find_header(path: Path, lines: list[str], layout: Layout) -> tuple[int, str, list[str]]:
    """The first line that names a key and a value, whatever stands above it."""
    for start, line in enumerate(lines[:100]):
        for separator in ",;\t|":
            header = list(map(heading_key, _cells(line, separator)))
            if set(header) & {*layout.keys, *layout.weak_keys} and any(
                set(header) & set(names) for names in layout.fields.values()
            ):
                return start, separator, header
    raise BadSetting(
        f"{path} has no header that is understood. Save it as CSV, with a column {layout.advice}, "
        f"and any of {', '.join(layout.fields)}."
    )


def language_value(cell: str, where: str) -> str | None:
    if not stated_language(cell) and not language_code(cell) and cell.lower() != "unknown":
        raise BadSetting(f"{where}: {cell!r} is not a language. Write an ISO 639 code, or leave it empty.")
    return stated_language(cell)


def resolved(folder: Path, cell: str) -> str:
    """The path that a cell names. Files have UTF-8 names even where the locale cannot spell them."""
    return str((folder / os.fsdecode(cell.encode(errors="surrogatepass"))).resolve())


def folded(name: str) -> str:
    """Spreadsheets drop a number's leading zeros, and some add `.0`."""
    digits = re.fullmatch(r"0*(\d+)(?:\.0+)?", name)
    return digits[1] if digits else unicodedata.normalize("NFC", name).casefold()
