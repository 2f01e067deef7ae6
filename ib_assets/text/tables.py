"""The tables of language models, blocks, sentences and paragraphs."""

import polars as pl

from ib_assets.endmatter.tables import MATTERS
from ib_assets.intake.tables import PAGE_TEXT, VOLUME
from typecase.graph.tables import BOOLEAN, INTEGER, REAL, TEXT, Column, Table, records

PARAGRAPH = Column("paragraph", INTEGER, "The paragraph's number.", made_from=("book_paragraphs.paragraph",))
EDIT: dict[str, pl.DataType] = {"start": INTEGER, "kind": TEXT, "removed": TEXT, "added": TEXT, "confidence": REAL}
_BLOCK_TEXT = ("book_blocks.text",)


LANGUAGE_MODELS = Table(
    "book_language_models",
    "One model for each language, from a sample of its volumes. It is pinned once built.",
    ("language",),
    (
        Column("language", TEXT, "The language's ISO 639-3 code, or `und`.", made_from=("book_volumes.language",)),
        Column("volumes", pl.List(TEXT), "The volumes sampled.", made_from=("book_volumes.volume_id",)),
        Column("provisional", BOOLEAN, "Whether there were fewer volumes than `books.model_volumes`."),
        Column("words", pl.List(TEXT), "Words and compounds, commonest first.", made_from=PAGE_TEXT),
        Column("counts", pl.List(INTEGER), "How often each occurs in the sample.", made_from=PAGE_TEXT),
        Column("abbreviations", pl.List(TEXT), "The abbreviations that Nupunkt learnt.", made_from=PAGE_TEXT),
    ),
)

BLOCKS = Table(
    "book_blocks",
    "Paragraphs, headings and other printed blocks, joined across page turns, with broken and misread words mended.",
    ("volume_id", "block"),
    (
        VOLUME,
        Column("block", INTEGER, "Its number from 0, in the order in which blocks open."),
        Column(
            "kind",
            TEXT,
            "The kind of block. Marginal notes count as footnotes.",
            made_from=("book_lines.role",),
            choices=("paragraph", "heading", "verse", "table", "caption", "footnote"),
        ),
        Column("matter", TEXT, "The part of the volume.", made_from=("book_endmatter.matter",), choices=MATTERS),
        Column(
            "text",
            TEXT,
            "The cleaned text. Verse and tables keep their line breaks.",
            made_from=("book_lines.text", "book_language_models.words"),
        ),
        Column("first_page", INTEGER, "The scanned page on which it begins.", made_from=("book_lines.page",)),
        Column("last_page", INTEGER, "The scanned page on which it ends.", made_from=("book_lines.page",)),
        Column(
            "lines",
            records(page=INTEGER, line=INTEGER, start=INTEGER),
            "Its source lines, and where each begins in `text`, in characters from 0.",
            made_from=("book_lines.page", "book_lines.line"),
        ),
        Column(
            "edits",
            records(**EDIT),
            "Each change to the source's text: its place in `text`, its kind, and what it removed. A `misreading` or "
            "a `typed_line` also has what was `added`, and a `misreading` the `confidence` that this is right.",
            made_from=("book_lines.text", "book_corrections.value"),
            added=True,
        ),
    ),
)

SENTENCES = Table(
    "book_sentences",
    "The sentences of every block.",
    ("volume_id", "sentence"),
    (
        VOLUME,
        Column("sentence", INTEGER, "Its number in the volume, from 0."),
        Column("block", INTEGER, "The block that holds it.", made_from=("book_blocks.block",)),
        Column("text", TEXT, "The sentence.", made_from=_BLOCK_TEXT, stored=False),
        Column("start", INTEGER, "Where it begins in the block's text, from 0.", made_from=_BLOCK_TEXT),
        Column("stop", INTEGER, "Where it ends, exclusive.", made_from=_BLOCK_TEXT),
        Column("splitter", TEXT, "The method or model that split the volume."),
    ),
    view="""
        select volume_id, sentence, block, substring(text, start + 1, stop - start) as text, start, stop, splitter
        from stored.book_sentences join stored.book_blocks using (volume_id, block)""",
    view_reads=("book_blocks",),
)

PARAGRAPHS = Table(
    "book_paragraphs",
    "Runs of the body's sentences on one topic. Footnotes are left out.",
    ("volume_id", "paragraph"),
    (
        VOLUME,
        Column("paragraph", INTEGER, "Its number in the body, from 0. It shifts when settings change."),
        Column("section", INTEGER, "Its section, from 0. A section is a run of paragraphs on one topic."),
        Column("text", TEXT, "The text of its spans, one to a line.", made_from=_BLOCK_TEXT, stored=False),
        Column("first_page", INTEGER, "The scanned page on which it begins.", made_from=("book_blocks.lines",)),
        Column("first_line", INTEGER, "The line on which it begins.", made_from=("book_blocks.lines",)),
        Column("last_page", INTEGER, "The scanned page on which it ends.", made_from=("book_blocks.lines",)),
        Column("last_line", INTEGER, "The line on which it ends.", made_from=("book_blocks.lines",)),
        Column(
            "spans",
            records(block=INTEGER, start=INTEGER, stop=INTEGER),
            "The part of each block that it holds.",
            made_from=("book_sentences.block", "book_sentences.start", "book_sentences.stop"),
        ),
        Column("method", TEXT, "The chunker, and the model of its vectors."),
    ),
    view="""
        select volume_id, paragraph, section, text, first_page, first_line, last_page, last_line, spans, method
        from stored.book_paragraphs join (
            select volume_id, paragraph,
                   string_agg(substring(text, start + 1, stop - start), chr(10) order by block, start) as text
            from (select volume_id, paragraph, unnest(spans, recursive := true) from stored.book_paragraphs)
            join stored.book_blocks using (volume_id, block)
            group by volume_id, paragraph
        ) using (volume_id, paragraph)""",
    view_reads=("book_blocks",),
)
