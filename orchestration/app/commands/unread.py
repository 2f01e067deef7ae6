"""Finds the pages that gave no credible text, for `typecase status` and for the summary of a run."""

from collections.abc import Iterable, Mapping, Sequence

from ib_assets.intake.tables import PAGES
from newspaper_assets.ocr.tables import TESSERACT_OCR
from typecase.home import Home
from typecase.home.database import scratch_database
from typecase.home.storage import held_items, partition_path
from typecase.home.views import quoted_file, table_views
from typecase.ocr.tesseract import LEGIBLE

BOOK_FAULTS = "select volume_id, page, fault from book_pages where fault is not null"
_CONFIDENCES = """
    select scan_id, sum(confidence * length(text)) filter (engine = 'tesseract') / sum(length(text))
    from newspaper_tesseract_ocr where text <> '' group by scan_id"""


def unread_pages(home: Home, shards: Mapping[str, Iterable[str]]) -> list[str]:
    """Describe each page that gave no credible text. `shards` gives the shards to check, by table name."""
    chosen = {
        table: [key for key in shards.get(table.name, ()) if partition_path(home, table, key).exists()]
        for table in (PAGES, TESSERACT_OCR)
    }
    files = {
        table.name: f"[{', '.join(quoted_file(partition_path(home, table, key)) for key in keys)}]"
        for table, keys in chosen.items()
        if keys
    }
    if not files:
        return []
    with scratch_database() as connection:
        connection.execute(table_views(chosen, files))
        faults = connection.execute(
            f"select volume_id, fault, list(page + 1 order by page) from ({BOOK_FAULTS}) group by all order by 1, 3"
        ).fetchall()
        confidences = dict(connection.execute(_CONFIDENCES).fetchall())
    lines = [f"{volume}, {_page_ranges(pages)}: {fault}." for volume, fault, pages in faults]
    # A scan with no crops has no rows, so only the footers show that it was read.
    for scan in held_items(home, TESSERACT_OCR, chosen[TESSERACT_OCR]):
        if scan.key not in confidences:
            lines.append(f"{scan.key} in {scan.source}: no text was found. It is blank, or too small or faint to read.")
        elif confidences[scan.key] is not None and confidences[scan.key] < LEGIBLE:
            lines.append(
                f"{scan.key} in {scan.source}: it is hardly legible. Check the image, and give its --language."
            )
    return lines


def _page_ranges(pages: Sequence[int]) -> str:
    """Write page numbers as in "scans 3-5, 9"."""
    runs: list[list[int]] = []
    for page in pages:
        if runs and runs[-1][-1] == page - 1:
            runs[-1][1:] = [page]
        else:
            runs.append([page])
    return f"scan{'s' * (len(pages) > 1)} " + ", ".join("-".join(map(str, run)) for run in runs)
