"""How a place in a book or a newspaper is cited, and the viewer's address for it."""

from urllib.parse import urlencode

from ib_assets.review.anchors import line_anchor, lines_of
from newspaper_assets.review.anchors import spelt_box
from orchestration.library import Holding
from typecase.formats.records import Box


def book_citation(volume: Holding, page: int, line: int, printed: str | None) -> str:
    """For people, so scans and lines count from 1."""
    work = ", ".join(filter(None, (volume.author, volume.title))) + (f" ({volume.date})" if volume.date else "")
    return f"{work}{f', p. {printed}' if printed else ''}. Volume {volume.item}, scan {page + 1}, line {line + 1}."


def book_link(volume: Holding, page: int, line: int, page_text: str) -> str:
    """Given the page's text, it carries the line's hash, by which the viewer finds a line that has moved."""
    place = {"id": volume.item, "page": page, "line": line}
    if line < len(lines := lines_of(page_text)):
        place["text"] = line_anchor(lines, line)
    return f"/book?{urlencode(place)}"


def crop_citation(scan: Holding, box: Box) -> str:
    issue = ", ".join(filter(None, (scan.title, scan.date)))
    return f"{issue}, p. {scan.page_number}. Scan {scan.item}, at {box[0]},{box[1]} to {box[2]},{box[3]}."


def crop_link(scan: Holding, box: Box) -> str:
    """By its place on the scan, which outlasts its number."""
    return f"/scan?{urlencode({'id': scan.item, 'at': spelt_box(box)})}"
