"""The exports that give each scan a file of its own: text, JSON Lines, ALTO, or a picture of its crops."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from newspaper_assets import tables
from newspaper_assets.export.alto import as_alto
from newspaper_assets.export.overlay import as_overlay
from newspaper_assets.export.page import ReadPage
from newspaper_assets.export.plain import as_jsonl, as_text
from newspaper_assets.export.shelf import Shelf
from newspaper_assets.scan_tables import SCANS
from typecase.errors import BadInput
from typecase.file_names import file_stem
from typecase.files import replacing
from typecase.tables import Table
from typecase.wording import counted


@dataclass(frozen=True)
class Format:
    suffix: str
    render: Callable[[ReadPage], bytes]
    reads: tuple[Table, ...]
    """In the order of the graph."""


_ORDERED = (tables.READING_ORDER, tables.ARTICLES)
FILE_FORMATS = {
    "text": Format(".txt", as_text, (tables.ARTICLES,)),
    "jsonl": Format(".jsonl", as_jsonl, (SCANS, tables.CROPS, tables.BEST_TEXT, *_ORDERED)),
    "alto": Format(
        ".xml", as_alto, (SCANS, tables.CROPS, tables.TESSERACT_OCR, tables.NEURAL_OCR, tables.BEST_TEXT, *_ORDERED)
    ),
    "overlay": Format(".overlay.jpg", as_overlay, (SCANS, tables.CROPS, tables.READING_ORDER)),
}


def write_files(out: Path, chosen: Format, shelf: Shelf, pages: Iterable[ReadPage]) -> None:
    """Images that can no longer be read are an error at the end."""
    stems, faults = _stems(shelf), []
    for page in pages:
        try:
            content = chosen.render(page)
        except BadInput as error:
            faults.append(str(error))
            continue
        with replacing(out / (stems[page.scan.scan_id] + chosen.suffix)) as scratch:
            scratch.write_bytes(content)
    if faults:
        raise BadInput(f"Left out {counted(len(faults), 'scan')} and wrote the rest to {out}. The first: {faults[0]}")


def file_names(out: Path, chosen: Format, shelf: Shelf) -> dict[str, Path]:
    """Of the scans that are exported."""
    stems, scans = _stems(shelf), (scan.scan_id for issue in shelf.exported() for scan in issue.scans)
    return {scan: out / (stems[scan] + chosen.suffix) for scan in scans}


def withheld_files(out: Path, shelf: Shelf) -> Iterator[Path]:
    """The files in `out`, of any format, that are named for a scan that is withheld."""
    stems = _stems(shelf)
    named = (out / (stems[scan] + each.suffix) for scan in sorted(shelf.withheld()) for each in FILE_FORMATS.values())
    return filter(Path.is_file, named)


def _stems(shelf: Shelf) -> dict[str, str]:
    # Scans that are left out take their names too, so that no cut-off renames a file.
    taken: set[str] = set()
    return {scan.scan_id: file_stem(scan.scan_id, taken) for scan in shelf.every_scan()}
