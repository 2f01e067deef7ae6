"""The books dataset's columns, and the tables that hold it in a home."""

from dataclasses import replace

import polars as pl

from ib_assets.annotations.tables import STATS
from ib_assets.intake.tables import VOLUME, VOLUMES
from typecase.graph.tables import DOUBLE, INTEGER, TEXT, Column, Table, records

STATS_COLUMNS = (
    *("language_distribution", "token_count", "char_count", "word_count", "sentence_count", "paragraph_count"),
    *("section_count", "bigram_count", "bigram_count_unique", "trigram_count", "trigram_count_unique"),
    "tokenizability_ratio",
    *(f"bpb_{name}" for name in ("min", "max", "median", "avg", "p10", "p30", "p70", "p90")),
)
"""Columns of `book_stats` in their published order. The dataset adds `_gen` to each."""

RECORD_COLUMNS = {
    "title_src": "title",
    "author_src": "author",
    "year_ext": "year",
    "rights_ext": "rights",
    "identifiers_ext": "identifiers",
    "page_count_src": "page_count",
    **{f"{name}_guess_gen": f"{name}_guess" for name in ("title", "author", "year")},
}
"""The columns that Typecase adds to the published ones, each with its name in `book_volumes`."""

QUALITY_COLUMN = "paragraph_quality_gen"

_BODY = ("book_paragraphs.text", "book_bpb.bpb", "book_duplicates.of_paragraph")
_ENDMATTER = ("book_pages.text", "book_endmatter.kind")


def _copied(table: Table, name: str, new_name: str) -> Column:
    """Return another table's column under a new name."""
    (column,) = (column for column in table.columns if column.name == name)
    return replace(column, name=new_name, made_from=(f"{table.name}.{name}",))


_TEXT_COLUMNS = tuple(
    Column(name, TEXT, description, made_from=made_from, stored=False)
    for name, description, made_from in (
        (
            "processed_middlematter_gen",
            "Plain text of the paragraphs that are not duplicates and lie between `bpb_p10_gen` and `bpb_p90_gen`.",
            _BODY,
        ),
        ("frontmatter_gen", "The front matter's pages, as markup. Empty if there are none.", _ENDMATTER),
        (
            "middlematter_gen",
            "The body's sections, paragraphs and footnotes, as markup.",
            (*_BODY, "book_blocks.text", "book_paragraph_languages.language", "book_representatives.paragraph"),
        ),
        ("backmatter_gen", "The back matter's pages, as markup. Empty if there are none.", _ENDMATTER),
    )
)

PUBLISHED_COLUMNS = (
    _copied(VOLUMES, "volume_id", "barcode_src"),
    _copied(VOLUMES, "language", "primary_language_gen"),
    *(_copied(STATS, name, f"{name}_gen") for name in STATS_COLUMNS),
    *_TEXT_COLUMNS,
)
ADDED_COLUMNS = (
    *(_copied(VOLUMES, name, new_name) for new_name, name in RECORD_COLUMNS.items()),
    Column("notes_gen", TEXT, "What was done to the volume, and what was not.", made_from=("book_notes.text",)),
    Column(
        QUALITY_COLUMN,
        records(paragraph=INTEGER, kinds=pl.List(TEXT), misread=DOUBLE, prose=DOUBLE),
        "For each `p` of the body: its `data-paragraph`, its kinds of block, its estimated share of misread words, "
        "and the share of it that is running prose.",
        made_from=tuple(f"book_paragraph_quality.{name}" for name in ("kinds", "misread", "prose")),
        nullable=True,
        added=True,
    ),
)
DATASET_COLUMNS = PUBLISHED_COLUMNS + ADDED_COLUMNS


PIECES: pl.DataType = records(target=TEXT, before=TEXT, source=TEXT, number=INTEGER)

_SELECTED = ", ".join(
    column.name if column.stored else f"coalesce({column.name}, '') as {column.name}" for column in DATASET_COLUMNS
)
_JOINED = ", ".join(
    f"string_agg(piece, '' order by place) filter (target = '{column.name}') as {column.name}"
    for column in _TEXT_COLUMNS
)

EXPORT = Table(
    "book_export",
    "Each volume's row of the dataset that `typecase export books` writes, with no filter. Only the markup is stored.",
    ("volume_id",),
    (
        VOLUME,
        *DATASET_COLUMNS,
        Column(
            "pieces",
            PIECES,
            "How the four text columns are put together: each piece's column, its markup, and the page, block or "
            "paragraph whose text follows that.",
        ),
    ),
    view=f"""
        select volume_id, {_SELECTED}, pieces
        from stored.book_export left join (
            select volume_id, {_JOINED} from (
                select volume_id, target, place, concat("before", if(
                    target = 'processed_middlematter_gen', text,
                    replace(replace(replace(text, '&', '&amp;'), '<', '&lt;'), '>', '&gt;')
                )) as piece
                from (
                    select volume_id, generate_subscripts(pieces, 1) as place, unnest(pieces, recursive := true)
                    from stored.book_export
                ) left join (
                    select volume_id, 'page' as source, page as number, text from stored.book_pages
                    union all select volume_id, 'block', block, text from stored.book_blocks where kind = 'footnote'
                    union all select volume_id, 'paragraph', paragraph, text from book_paragraphs
                ) using (volume_id, source, number)
            ) group by volume_id
        ) using (volume_id)""",
    view_reads=("book_pages", "book_blocks", "book_paragraphs"),
)
