"""Reads a catalogue in CSV or Excel, as people and spreadsheets save it."""

import csv
import io
import os
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from typecase.errors import BadSetting
from typecase.formats.decoding import decode
from typecase.formats.files import MB
from typecase.text.language import language_code, stated_language
from typecase.wording import listed

_Rows = tuple[list[str], Iterable[tuple[int, list[str]]], list[str]]
"""A table's headings, its rows with their line numbers, and notes for the user."""

_MAX_FILE_MB = 1024
_MAX_LINES_BEFORE_HEADER = 100
_MAX_HEADER_CHARS = 10_000
_MAX_WORKBOOK_COLUMNS = 200
_NO_VALUE = ("-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none")
_QUOTED_CELL, _PLAIN_CELL = re.compile(r' *"(?:[^"]|"")*+"(?:[\t\n]|\Z)'), re.compile(r"([^\t\n]*)([\t\n]?)")
_ROW_NUMBER = re.compile(r"[1-9]\d{0,4}(?:\.0)?")
NO_DATE = re.compile(r"\[?(n\.? ?d\.?|s\.? ?[ad]\.?|o\.? ?j\.?|unknown|undated|\d{1,3}[-u?x]+\??)\]?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class CatalogueRow:
    """One row of a catalogue: the cells that name an item, and its values by field."""

    line: int
    keys: tuple[str, ...]
    values: dict[str, str]
    empty: frozenset[str] = frozenset()
    """The fields that have a column, and no value in this row. Whatever an earlier catalogue gave them is cleared."""


@dataclass(frozen=True, slots=True)
class Layout:
    """The columns that a kind of catalogue may have. Headings are in lower case, without spaces or punctuation."""

    keys: tuple[str, ...]
    """The headings of the columns that name an item, surest first."""
    fields: Mapping[str, tuple[str, ...]]
    """The headings under which each field may stand, best first."""
    advice: str
    """The key columns that an error suggests."""
    value: Callable[[str, str, str], str | None] = lambda field, cell, where: cell
    """Checks a cell and returns its value, given its field, its text and where it stands."""
    weak_keys: tuple[str, ...] = ()
    """The headings of fields that name an item where no key does."""
    no_values: Collection[str] = _NO_VALUE
    """What people write in a cell that they mean to leave empty."""


def read_saved(path: Path) -> tuple[str, list[str]]:
    """Return the text of a file that an option or a setting names, and notes for the user on how it was read."""
    try:
        if path.stat().st_size > _MAX_FILE_MB * MB:
            raise BadSetting(f"{path} is over {_MAX_FILE_MB:,} MB. Check that it is the right file, or split it.")
        text, problems = decode(path.read_bytes())
    except OSError as error:
        raise BadSetting(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    return unicodedata.normalize("NFC", text), [f"{path.name}: {each}." for each in problems]


def read_rows(path: Path, layout: Layout) -> tuple[list[CatalogueRow], list[str]]:
    """Return the rows of a CSV or a workbook, and what the user should know of how they were read."""
    headings, numbered, notes = (_workbook_rows if _is_workbook(path) else _text_rows)(path, layout)
    header = list(map(heading_key, headings))
    keys = [i for key in layout.keys for i, name in enumerate(header) if name == key]
    columns = {}
    for field, names in layout.fields.items():
        if name := next((name for name in names if name in header), None):
            if header.count(name) > 1:
                raise BadSetting(f"{path} has two columns named `{name}`. Remove one.")
            columns[field] = header.index(name)

    rows, blanks = [], {"", *layout.no_values}
    for line, cells in numbered:
        if [heading_key(cell) for cell in cells] == header:
            continue
        cells = [" ".join(cell.replace("\0", "").split()) for cell in cells] + [""] * len(header)
        stated = {field: cells[i] for field, i in columns.items() if cells[i].lower() not in blanks}
        names_given = tuple(cells[i] for i in keys if cells[i])
        if stated or names_given:
            checked = {field: layout.value(field, cell, f"{path}, line {line}") for field, cell in stated.items()}
            values = {field: value for field, value in checked.items() if value}
            rows.append(CatalogueRow(line, names_given, values, frozenset(columns.keys() - values.keys())))
    unused = [cell.strip() for i, cell in enumerate(headings) if header[i] and i not in (*keys, *columns.values())]
    return rows, notes + listed(f"Columns of {path.name} not used", unused)


def _is_workbook(path: Path) -> bool:
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise BadSetting(f"{path} is a kind of spreadsheet that is not read. Save it as .xlsx or CSV.")
    return path.suffix.lower() in (".xlsx", ".xlsm")


def _workbook_rows(path: Path, layout: Layout) -> _Rows:
    """Read the first sheet that has a header."""
    headed = [(start, sheet) for sheet in _sheets_of(path) if (start := _header_row(sheet, layout)) is not None]
    if not headed:
        raise _no_header(path, layout)
    start, sheet = headed[0]
    notes = [f"Only the first of the {len(headed)} tables in {path.name} was read."] if len(headed) > 1 else []
    composed = ([unicodedata.normalize("NFC", cell) for cell in row] for row in sheet[start + 1 :])
    return sheet[start], enumerate(composed, start + 2), notes


def _header_row(sheet: list[list[str]], layout: Layout) -> int | None:
    return next((i for i, row in enumerate(sheet[:_MAX_LINES_BEFORE_HEADER]) if _is_header(row, layout)), None)


def _sheets_of(path: Path) -> list[list[list[str]]]:
    """Return each visible sheet's rows. A formula gives the value that the workbook last showed."""
    from openpyxl import load_workbook  # type: ignore[import-untyped]

    try:
        with zipfile.ZipFile(path) as packed:
            if sum(member.file_size for member in packed.infolist()) > _MAX_FILE_MB * MB:
                raise BadSetting(f"{path} expands to over {_MAX_FILE_MB:,} MB. Split it, or save it as CSV.")
        # The library warns of styles and extensions that it does not read.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = []
            with closing(load_workbook(file, read_only=True, data_only=True)) as book:
                for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                    sheet.reset_dimensions()  # Other programs state them wrongly.
                    rows = sheet.iter_rows(values_only=True)
                    sheets.append([list(map(_cell_text, row[:_MAX_WORKBOOK_COLUMNS])) for row in rows])
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError, AttributeError) as error:
        raise BadSetting(f"{path} is no workbook that can be read ({error}). Save it again as .xlsx or CSV.") from error
    return sheets


def _cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat()
    return "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _text_rows(path: Path, layout: Layout) -> _Rows:
    """Read from the first line that is a header, whatever stands above it."""
    text, notes = read_saved(path)
    lines = list(io.StringIO(text, newline=None))
    for start, line in enumerate(lines[:_MAX_LINES_BEFORE_HEADER]):
        for separator in ",;\t|":
            headings = next(csv.reader([line[:_MAX_HEADER_CHARS].replace("\0", "")], delimiter=separator))
            if _is_header(headings, layout):
                return headings, _rows_of_lines(path, lines, start + 1, separator, len(headings)), notes
    raise _no_header(path, layout)


def _rows_of_lines(
    path: Path, lines: list[str], start: int, separator: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and cells of each row from `start` on. Raise `BadSetting` where quoting is broken."""
    body = _quoted_for_csv(lines[start:], width) if separator == "\t" else lines[start:]
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        line = start
        for cells in reader:
            spanned, line = lines[line : start + reader.line_num], start + reader.line_num
            if len(spanned) > 1 and all(each.count(separator) >= width - 1 for each in spanned):
                raise BadSetting(
                    f"{path}, line {line - len(spanned) + 1}: a quotation mark there runs on into the next row. "
                    "Close it, or double it inside a quoted cell."
                )
            if any(cell.strip() for cell in cells[width:]):
                raise BadSetting(f"{path}, line {line}: more cells than columns. Quote values that hold {separator!r}.")
            yield line, cells
    except csv.Error as error:
        raise BadSetting(f"{path}, line {start + reader.line_num}: {error}. Check its quotation marks.") from error


def _quoted_for_csv(lines: list[str], width: int) -> Iterator[str]:
    """Yield the lines of a TSV with every cell quoted, as `csv` needs them.

    In a TSV, a quotation mark is text unless a spreadsheet has quoted the whole cell, which may have line ends.
    """
    text, at = "".join(lines), 0
    while at < len(text):
        row = ""
        while not row.endswith("\n") and at < len(text):
            quoted = _QUOTED_CELL.match(text, at)
            # Two stray marks in different rows would enclose the cells between them.
            if quoted and "\n" in quoted[0] and (quoted[0].count("\t") >= width - 1):
                quoted = None
            cell = quoted or _PLAIN_CELL.match(text, at)
            assert cell
            row += cell[0] if quoted else '"' + cell[1].replace('"', '""') + '"' + cell[2]
            at = cell.end()
        yield from io.StringIO(row)


def heading_key(heading: str) -> str:
    """Return a heading in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]", "", heading.lower())


def _is_header(cells: list[str], layout: Layout) -> bool:
    """Tell whether a row names a key and a value."""
    header = set(map(heading_key, cells))
    return bool(header & {*layout.keys, *layout.weak_keys}) and any(header & set(n) for n in layout.fields.values())


def _no_header(path: Path, layout: Layout) -> BadSetting:
    return BadSetting(
        f"{path} has no header that is understood. Save it as CSV or .xlsx, with a column {layout.advice}, "
        f"and any of {', '.join(layout.fields)}."
    )


def language_value(cell: str, where: str) -> str | None:
    """Return the language code that a cell states, if any. Raise `BadSetting` if the cell names no language."""
    if not stated_language(cell) and not language_code(cell) and cell.lower() != "unknown":
        raise BadSetting(f"{where}: {cell!r} is not a language. Write an ISO 639 code, or leave it empty.")
    return stated_language(cell)


def without_row_numbers(keys: Sequence[str]) -> Sequence[str]:
    """Return a row's keys without short numbers, unless it has no others.

    A short number beside any other name only counts the rows, though it may be some file's name too.
    """
    return [key for key in keys if not _ROW_NUMBER.fullmatch(key)] or keys


def slashed(cell: str) -> str:
    """Return a path as a cell gives it, with forward slashes and none at its end."""
    return cell.replace("\\", "/").rstrip("/")


def resolved(folder: Path, cell: str) -> str:
    """Return the absolute path that a cell names. Files have UTF-8 names even where the locale cannot spell them."""
    return str((folder / os.fsdecode(cell.encode(errors="surrogatepass"))).resolve())


def folded(name: str) -> str:
    """Return a name in the form in which it is compared. Spreadsheets drop leading zeros, and some add `.0`."""
    digits = re.fullmatch(r"0*(\d+)(?:\.0+)?", name)
    return digits[1] if digits else unicodedata.normalize("NFC", name).casefold()
