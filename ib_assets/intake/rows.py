"""The functions that make a volume's rows of `book_volumes` and `book_pages`."""

from collections.abc import Sequence

import polars as pl

from ib_assets.intake.entry import Entry
from ib_assets.intake.handover import Handover
from ib_assets.intake.identity import Sketches
from ib_assets.intake.reading import read_volume
from ib_assets.intake.scans import PageReader
from ib_assets.intake.tables import PAGES
from ib_assets.intake.title_page import guess_title
from typecase.formats.records import Page
from typecase.graph.tables import Columns, Rows, columns_of
from typecase.home.settings import Settings
from typecase.text.language import volume_language
from typecase.wording import storable


def volumes(
    settings: Settings,
    entry: Entry,
    reader: PageReader,
    handover: Handover | None = None,
    sketches: Sketches | None = None,
) -> Columns:
    """Return a volume's row of `book_volumes`, and leave its pages with `handover`."""
    volume = read_volume(entry, settings.limits, reader, sketches)
    stated, texts = volume.metadata, [page.text for page in volume.pages]
    row = {
        "source": storable(entry.source),
        "format": volume.format,
        "language": stated.language or volume_language(texts),
        "language_detected": not stated.language,
        **{name: getattr(stated, name) for name in ("title", "author", "year", "rights", "ocr_engine")},
        **{f"{name}_guess": value for name, value in guess_title(texts)._asdict().items()},
        "identifiers": [{"scheme": scheme, "value": value} for scheme, value in sorted(stated.identifiers.items())],
        "page_count": len(volume.pages),
        "pages_inferred": volume.pages_inferred,
        "repairs": [{"kind": kind, "count": count} for kind, count in sorted(volume.repairs.items()) if count],
        "warnings": list(map(storable, volume.warnings)),
    }
    if handover:
        handover.leave(_page_rows(volume.pages))
    return {name: [value] for name, value in row.items()}


def pages(settings: Settings, entry: Entry, reader: PageReader, handover: Handover | None = None) -> Columns:
    """Return a volume's rows of `book_pages`. Its source is read only if `handover` does not hold them."""
    left = handover.take() if handover else None
    return (_page_rows(read_volume(entry, settings.limits, reader).pages) if left is None else left).to_dict()


def _page_rows(read: Sequence[Page]) -> Rows:
    boxes = [[list(box) if box else None for box in page.boxes] if any(page.boxes) else None for page in read]
    columns = {
        "page": range(len(read)),
        "line_boxes": boxes,
        "line_roles": [list(page.roles) if any(page.roles) else None for page in read],
        "read_because": [page.layer_doubt if page.read_by == "ocr" else None for page in read],
        "fault": [page.fault and storable(page.fault) for page in read],
        **columns_of(read, "text", "label", "width", "height", "endmatter", "read_by", "turn"),
    }
    return pl.DataFrame(columns, {name: PAGES.schema[name] for name in columns})
