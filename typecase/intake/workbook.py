"""The sheets of an Excel workbook, as rows of text."""

import warnings
import zipfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

from typecase.errors import BadSetting

_LARGEST_MB, _MOST_COLUMNS = 1024, 200


def sheets_of(path: Path) -> list[list[list[str]]]:
    """Return each visible sheet's rows. A formula gives the value that the workbook last showed."""
    from openpyxl import load_workbook  # type: ignore[import-untyped]

    try:
        with zipfile.ZipFile(path) as packed:
            if sum(member.file_size for member in packed.infolist()) > _LARGEST_MB << 20:
                raise BadSetting(f"{path} expands to over {_LARGEST_MB:,} MB. Split it, or save it as CSV.")
        # The library warns of styles and extensions that it does not read.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = []
            with closing(load_workbook(file, read_only=True, data_only=True)) as book:
                for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                    sheet.reset_dimensions()  # Other programs state them wrongly.
                    sheets.append([list(map(_text, row[:_MOST_COLUMNS])) for row in sheet.iter_rows(values_only=True)])
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError, AttributeError) as error:
        raise BadSetting(f"{path} is no workbook that can be read ({error}). Save it again as .xlsx or CSV.") from error
    return sheets


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat()
    return "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
