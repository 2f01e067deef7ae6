"""Reads files that list volumes or clusters, as people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from typecase.errors import BadInput, BadSetting
from typecase.formats.decoding import read_string
from typecase.intake.catalogue import folded, heading_key

VOLUME_HEADINGS = ("volumeid", "barcodesrc", "barcode", "htid", "identifier", "id", "volume")
CLUSTER_HEADINGS = ("clusterid", "stableclusterid", "cluster", "id")

_SEPARATORS = "\t;,|"
_MAX_LINES_ABOVE_HEADER = 100


def read_list(path: Path, headings: Sequence[str], known: Container[str] = ()) -> list[str]:
    """Return the column under one of `headings`, or else every cell. A line that is a `known` name is never split."""
    try:
        text, _ = read_string(path.read_bytes())
    except OSError as error:
        raise BadSetting(f"{path} cannot be read ({error.strerror}). Give a file with one id on each line.") from error
    except BadInput as error:
        raise BadSetting(f"{path} is not text. Save it as CSV, or as text with one id on each line.") from error
    lines = [line for line in io.StringIO(text.replace("\0", ""), newline=None) if not line.lstrip().startswith("#")]
    try:
        cells = _column(lines, headings, known)
        if cells is None:
            cells = [cell for line in lines for cell in _cells(line, known)]
    except csv.Error as error:
        raise BadSetting(f"{path}: {error}. Check its quotation marks, or put one id on each line.") from error
    return list(dict.fromkeys(filter(None, map(_plain, cells))))


class Names:
    """Finds a volume by its id, or by what a spreadsheet made of it where that fits only one."""

    def __init__(self, volume_ids: Iterable[str]) -> None:
        self.exact = set(volume_ids)
        self._loose: dict[str, list[str]] = defaultdict(list)
        for volume_id in self.exact:
            self._loose[folded(volume_id)].append(volume_id)

    def find(self, name: str) -> str | None:
        """Return the id of the one volume that the name fits, or None."""
        fits = [name] if name in self.exact else self._loose.get(folded(name), [])
        return fits[0] if len(fits) == 1 else None


def _column(lines: list[str], headings: Sequence[str], known: Container[str]) -> list[str] | None:
    """Return the cells under the first of `headings` that the file has, or None if it has no such header."""
    for start, line in enumerate(lines[:_MAX_LINES_ABOVE_HEADER]):
        if line.strip() in known:
            return None
        separator = _separator(line)
        header = [_heading(cell) for cell in next(csv.reader([line], delimiter=separator), [])]
        if heading := next((name for name in headings if name in header), None):
            if len(header) == 1:
                cells = [cell for line in lines[start:] for cell in _cells(line, known)]
            else:
                place, rows = (
                    header.index(heading),
                    csv.reader(lines[start:], delimiter=separator, skipinitialspace=True),
                )
                cells = [row[place] for row in rows if place < len(row)]
            return [cell for cell in cells if _heading(cell) != heading]
    return None


def _cells(line: str, known: Container[str]) -> list[str]:
    if line.strip() in known:
        return [line]
    return next(csv.reader([line], delimiter=_separator(line), skipinitialspace=True), [])


def _separator(line: str) -> str:
    return max(_SEPARATORS, key=line.count)


def _heading(cell: str) -> str:
    return heading_key(cell).removesuffix("s")


def _plain(cell: str) -> str:
    """Return a cell without the marks that make a spreadsheet keep it as text, or that copying leaves unseen."""
    cell = unicodedata.normalize("NFC", re.sub("[\ufeff\u200b\x1a]", "", cell)).strip()
    return re.sub(r'^="(.*)"$', r"\1", cell).removeprefix("'")
