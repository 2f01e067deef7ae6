"""The functions that make a volume's rows of `book_volumes` and `book_pages`."""

from collections.abc import Sequence, Sized
from itertools import accumulate, chain

import polars as pl

from ib_assets.intake.entry import Entry
from ib_assets.intake.handover import Handover
from ib_assets.intake.identity import Sketches
from ib_assets.intake.reading import read_volume
from ib_assets.intake.scans import PageReader
from ib_assets.intake.tables import PAGES
from ib_assets.intake.title_page import guess_title
from ib_assets.review.volume_corrections import typed_description
from typecase.formats.records import Page
from typecase.graph.tables import BIGINT, INTEGER, Columns, Rows, columns_of
from typecase.home.corrections import Correction
from typecase.home.settings import Settings
from typecase.text.language import volume_language
from typecase.wording import storable


def volumes(
    settings: Settings,
    entry: Entry,
    reader: PageReader,
    handover: Handover | None = None,
    sketches: Sketches | None = None,
    typed: Sequence[Correction] = (),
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
        **typed_description(typed, texts),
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
    columns = {
        "page": range(len(read)),
        "line_boxes": _edges_by_line([page.boxes for page in read]),
        "word_boxes": _edges_by_line([page.word_boxes for page in read]),
        "line_roles": [list(page.roles) if any(page.roles) else None for page in read],
        "read_because": [page.layer_doubt if page.read_by == "ocr" else None for page in read],
        "fault": [page.fault and storable(page.fault) for page in read],
        **columns_of(read, "text", "label", "width", "height", "endmatter", "read_by", "turn", "unit"),
    }
    return pl.DataFrame(columns, {name: PAGES.schema[name] for name in columns})


def _edges_by_line(pages: Sequence[Sequence[Sequence[int | None] | None]]) -> pl.Series:
    """Return a column with a list of edges for each line. A line or a page that has none is null."""
    if not any(map(any, pages)):
        return pl.Series([None] * len(pages), dtype=PAGES.schema["line_boxes"])
    pages = [page if any(page) else () for page in pages]
    lines = [line or () for page in pages for line in page]
    return _in_lists(_in_lists(pl.Series(list(chain.from_iterable(lines)), dtype=INTEGER), lines), pages)


def _in_lists(values: pl.Series, groups: Sequence[Sized]) -> pl.Series:
    """Cut values into lists as long as the groups, with null for an empty one. Polars is far slower at nested lists."""
    import pyarrow as pa  # type: ignore[import-untyped]

    offsets = pl.Series(accumulate(map(len, groups), initial=0), dtype=BIGINT).to_arrow()
    is_null = pl.Series([not len(group) for group in groups]).to_arrow()
    return pl.Series(pa.LargeListArray.from_arrays(offsets, values.to_arrow(), mask=is_null))
