"""One function for each table: from a volume's rows in the tables before it, to its own columns."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter

import polars as pl

from ib_assets import tables
from ib_assets.blocks import make_blocks
from ib_assets.endmatter.classifier import classify_pages, load_model
from ib_assets.intake import Entry, PageReader
from ib_assets.intake.handover import Handover
from ib_assets.intake.identity import Sketches
from ib_assets.intake.reading import read_volume
from ib_assets.intake.title_page import guess_title
from ib_assets.language_models import abbreviations_of, vocabulary_of
from ib_assets.layout import assign_roles
from ib_assets.layout.folios import Folio, find_folios
from ib_assets.layout.lines import sheet_of
from ib_assets.paragraph_text import paragraph_texts
from ib_assets.paragraphs import BlockText, make_paragraphs
from ib_assets.printed_lines import with_text
from ib_assets.rescans import find_rescans
from ib_assets.review.corrections import corrected_matters, corrected_roles
from typecase.formats.records import Page
from typecase.models import model_for
from typecase.settings import Settings
from typecase.steps import Columns
from typecase.tables import record_lists
from typecase.text.language import volume_language
from typecase.text.sentences import split_sentences
from typecase.text.simhash import simhashes
from typecase.wording import storable

Rows = pl.DataFrame


def volumes(
    settings: Settings,
    entry: Entry,
    reader: PageReader,
    handover: Handover | None = None,
    sketches: Sketches | None = None,
) -> Columns:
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
    left = handover.take() if handover else None
    return (_page_rows(read_volume(entry, settings.limits, reader).pages) if left is None else left).to_dict()


def page_simhashes(_: Settings, pages: Rows) -> Columns:
    return {"page": pages["page"], "simhash": _hex_simhashes(pages["text"].to_list())}


def duplicate_pages(_: Settings, pages: Rows, hashes: Rows) -> Columns:
    rescans = find_rescans(pages["text"].to_list(), [int(digits, 16) for digits in hashes["simhash"]])
    return _columns(rescans, "page", "duplicate_of", "similarity")


def endmatter(settings: Settings, pages: Rows, corrections: Rows) -> Columns:
    model = load_model(model_for("endmatter", settings.models))
    found = classify_pages(pages["text"].to_list(), model, pages["endmatter"].to_list())
    for page, matter in corrected_matters(corrections).items():
        found[page] = found[page].corrected(matter)
    return {"page": pages["page"], **_columns(found, "matter", "kind", "confidence")}


def page_numbers(_: Settings, pages: Rows, duplicates: Rows) -> Columns:
    kept_copy = dict(duplicates.select("page", "duplicate_of").iter_rows())
    folios = find_folios({page: text for page, text in pages.select("page", "text").rows() if page not in kept_copy})
    for page, label in pages.select("page", "label").drop_nulls().iter_rows():
        folios.setdefault(page, Folio(label, "source"))
    folios |= {page: Folio(folios[kept].printed, "inferred") for page, kept in kept_copy.items() if kept in folios}
    numbered = sorted(folios)
    return {"page": numbered, **_columns([folios[page] for page in numbered], "printed", "basis", "line")}


def lines(_: Settings, pages: Rows, duplicates: Rows, endmatter: Rows, numbers: Rows, corrections: Rows) -> Columns:
    sheets = [sheet_of(*row) for row in pages.select("page", "text", "line_boxes", "line_roles").iter_rows()]
    for sheet, kind in zip(sheets, endmatter["kind"], strict=True):
        sheet.kind = kind
    kept_copy = dict(duplicates.select("page", "duplicate_of").iter_rows())
    for page, kept in kept_copy.items():
        sheets[page].is_rescan = True
        for line in sheets[page].lines:
            line.mark("duplicate_page", f"another scan of page {kept}")
    folios = {page: Folio(*rest) for page, *rest in numbers.select("page", "printed", "basis", "line").iter_rows()}
    assign_roles(sheets, folios, corrected_roles(corrections))
    every = [line for sheet in sheets for line in sheet.lines]
    return {
        "head_length": [len(line.head) for line in every],
        **_columns(every, "page", "line", "role", "reason", "opens_block"),
    }


def blocks(_: Settings, pages: Rows, lines: Rows, endmatter: Rows, model: Rows) -> Columns:
    matter, language = endmatter["matter"].to_list(), model["language"][0]
    return make_blocks(with_text(lines, pages), matter, language, vocabulary_of(model)).to_dict()


def sentences(settings: Settings, blocks: Rows, model: Rows) -> Columns:
    splitter = model_for("sentences", settings.models)
    split = split_sentences(blocks["text"].to_list(), model["language"][0], abbreviations_of(model), splitter)
    spans = [span for own in split.spans for span in own]
    return {
        "sentence": range(len(spans)),
        "block": [block for block, own in enumerate(split.spans) for _ in own],
        "start": [start for start, _ in spans],
        "stop": [stop for _, stop in spans],
        "splitter": [split.splitter] * len(spans),
    }


def paragraphs(settings: Settings, blocks: Rows, sentences: Rows) -> Columns:
    body = blocks.filter(pl.col("matter") == "body", pl.col("kind") != "footnote")
    places = list(zip(sentences["start"].to_list(), sentences["stop"].to_list(), strict=True))
    edges = (sentences["block"].search_sorted(body["block"] + later, "left").to_list() for later in (0, 1))
    spans = [places[first:stop] for first, stop in zip(*edges, strict=True)]
    vectors = model_for("tiling_vectors", settings.models)
    made = make_paragraphs(
        list(map(BlockText, *(body[name].to_list() for name in ("block", "kind", "text")), spans)),
        settings.books.chunker,
        settings.books.long_block,
        vectors,
    )
    placed = blocks["lines"].explode().struct.unnest()
    pages, lines, starts = (placed[name].to_list() for name in ("page", "line", "start"))
    ends = [0, *blocks["lines"].list.len().cum_sum()]

    def line_at(block: int, offset: int) -> tuple[int, int]:
        place = bisect_right(starts, offset, ends[block], ends[block + 1]) - 1
        return pages[place], lines[place]

    firsts = [line_at(*paragraph.spans[0][:2]) for paragraph in made]
    # A caption follows the paragraph that it interrupts, so the last span need not reach furthest.
    lasts = [max(line_at(block, stop - 1) for block, _, stop in paragraph.spans) for paragraph in made]
    return {
        "paragraph": range(len(made)),
        "section": [paragraph.section for paragraph in made],
        "first_page": [page for page, _ in firsts],
        "first_line": [line for _, line in firsts],
        "last_page": [page for page, _ in lasts],
        "last_line": [line for _, line in lasts],
        "spans": record_lists(tables.PARAGRAPHS.schema["spans"], [paragraph.spans for paragraph in made]),
        "method": [f"{settings.books.chunker}, {vectors.identity}"] * len(made),
    }


def paragraph_simhashes(_: Settings, blocks: Rows, paragraphs: Rows) -> Columns:
    return {"paragraph": paragraphs["paragraph"], "simhash": _hex_simhashes(paragraph_texts(blocks, paragraphs))}


def _page_rows(read: Sequence[Page]) -> Rows:
    boxes = [[list(box) if box else None for box in page.boxes] if any(page.boxes) else None for page in read]
    columns = {
        "page": range(len(read)),
        "line_boxes": boxes,
        "line_roles": [list(page.roles) if any(page.roles) else None for page in read],
        "read_because": [page.layer_doubt if page.read_by == "ocr" else None for page in read],
        "fault": [page.fault and storable(page.fault) for page in read],
        **_columns(read, "text", "label", "width", "height", "endmatter", "read_by", "turn"),
    }
    return pl.DataFrame(columns, {name: tables.PAGES.schema[name] for name in columns})


def _hex_simhashes(texts: Sequence[str]) -> list[str]:
    return [f"{simhash:032x}" for simhash in simhashes(texts)]


def _columns(records: Sequence[object], *names: str) -> Columns:
    return {name: list(map(attrgetter(name), records)) for name in names}
