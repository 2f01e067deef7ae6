"""The functions that make a volume's rows of blocks, sentences and paragraphs."""

import numpy as np
import polars as pl

from ib_assets.intake.tables import is_export
from ib_assets.review.corrections import rejected_mendings, typed_lines
from ib_assets.text import tables
from ib_assets.text.blocks import make_blocks
from ib_assets.text.language_models import abbreviations_of, sample_of
from ib_assets.text.mended_blocks import mend_blocks
from ib_assets.text.paragraphs import BlockText, make_paragraphs
from ib_assets.text.stored_text import with_text
from typecase.graph.tables import INTEGER, Columns, Rows, record_lists
from typecase.home.settings import Settings
from typecase.models import model_for
from typecase.text.numbering import Keys
from typecase.text.sentences import split_sentences


def blocks(settings: Settings, pages: Rows, lines: Rows, endmatter: Rows, model: Rows, corrections: Rows) -> Columns:
    """Return a volume's printed blocks, with their cleaned text."""
    matter, language = endmatter["matter"].to_list(), model["language"][0]
    typed, sample = typed_lines(corrections), sample_of(model)
    made = make_blocks(with_text(lines, pages), matter, language, sample.vocabulary, typed, is_export=is_export(pages))
    # An export has been mended once, and must read back as it was written.
    if settings.books.mend_misreadings and not is_export(pages):
        made = mend_blocks(made, sample.lexicon, rejected_mendings(corrections), typed)
    return made.to_dict()


def sentences(settings: Settings, blocks: Rows, model: Rows) -> Columns:
    """Return where each sentence starts and stops in its block."""
    splitter = model_for("sentences", settings.models)
    split = split_sentences(blocks["text"].to_list(), model["language"][0], abbreviations_of(model), splitter)
    count = len(split.starts)
    return {
        "sentence": pl.int_range(count, dtype=INTEGER, eager=True),
        "block": np.repeat(np.arange(blocks.height), split.counts),
        "start": split.starts,
        "stop": split.stops,
        "splitter": pl.repeat(split.splitter, count, eager=True),
    }


def paragraphs(settings: Settings, blocks: Rows, sentences: Rows) -> Columns:
    """Return the body's paragraphs, each with its section, its spans, and its first and last page and line."""
    body = blocks.filter(pl.col("matter") == "body", pl.col("kind") != "footnote")
    places = list(zip(sentences["start"].to_list(), sentences["stop"].to_list(), strict=True))
    edges = (sentences["block"].search_sorted(body["block"] + later, "left").to_list() for later in (0, 1))
    by_block = [places[first:stop] for first, stop in zip(*edges, strict=True)]
    vectors = model_for("tiling_vectors", settings.models)
    made = make_paragraphs(
        list(map(BlockText, *(body[name].to_list() for name in ("block", "kind", "text")), by_block)),
        settings.books.chunker,
        settings.books.long_block,
        vectors,
    )
    spans = record_lists(tables.PARAGRAPHS.schema["spans"], [paragraph.spans for paragraph in made])
    return {
        "paragraph": range(len(made)),
        "section": [paragraph.section for paragraph in made],
        **_outer_lines(blocks, spans),
        "spans": spans,
        "method": [f"{settings.books.chunker}, {vectors.identity}"] * len(made),
    }


def _outer_lines(blocks: Rows, spans: pl.Series) -> Columns:
    """Return the first and last page and line of each list of spans."""
    page, line, line_start = _fields(blocks["lines"], "page", "line", "start")
    places = np.repeat(np.arange(blocks.height), blocks["lines"].list.len()) << 32 | line_start
    cited = page << 32 | line
    block, start, stop = _fields(spans, "block", "start", "stop")
    opening, closing = (cited[np.searchsorted(places, block << 32 | at, "right") - 1] for at in (start, stop - 1))
    counts = spans.list.len().to_numpy().astype(np.int64)
    heads = counts.cumsum() - counts
    # A caption follows the paragraph that it interrupts, so the last span need not reach furthest.
    first_page, first_line = np.divmod(opening[heads], 1 << 32)
    last_page, last_line = np.divmod(np.maximum.reduceat(closing, heads), 1 << 32)
    return {"first_page": first_page, "first_line": first_line, "last_page": last_page, "last_line": last_line}


def _fields(lists: pl.Series, *names: str) -> list[Keys]:
    """Return the named fields of all the records in a column of lists."""
    records = lists.explode().drop_nulls().struct.unnest()
    return [records[name].to_numpy().astype(np.int64) for name in names]
