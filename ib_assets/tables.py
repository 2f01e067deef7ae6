"""The tables of the books pipeline."""

import polars as pl

from typecase.tables import BOOLEAN, INTEGER, REAL, TEXT, Column, Table, records

KEPT_ROLES = ("body", "heading", "verse", "table", "caption", "footnote", "marginal_note")
SET_ASIDE_ROLES = (
    *("running_head", "page_number", "signature", "catchword", "watermark"),
    *("figure_marker", "debris", "duplicate_page", "line_number"),
)
MATTERS = ("front", "body", "back")
ENDMATTER_KINDS = ("toc_index", "biblio", "otherendmatter")

VOLUME = Column("volume_id", TEXT, "The volume.", "source", ("book_volumes.volume_id",))
PARAGRAPH = Column("paragraph", INTEGER, "The paragraph.", made_from=("book_paragraphs.paragraph",))
_PAGE = Column("page", INTEGER, "The scanned page, from 0.", made_from=("book_pages.page",))
_PAGE_TEXT = ("book_pages.text",)
_BLOCK_TEXT = ("book_blocks.text",)
_SIMHASH = "128-bit simhash of the character 9-grams, as 32 hexadecimal digits."

VOLUMES = Table(
    "book_volumes",
    "One row for each volume that could be read.",
    ("volume_id",),
    (
        Column("volume_id", TEXT, "The library's identifier, else one made from the name and content.", "source"),
        Column("source", TEXT, "Absolute path of the volume's file or folder.", "source"),
        Column("format", TEXT, "The format that was read.", "source"),
        Column("language", TEXT, "ISO 639-3, or `und`."),
        Column("language_detected", BOOLEAN, "Whether the language comes from the text, none being stated."),
        Column("title", TEXT, "From the catalogue or the source.", "looked up", nullable=True),
        Column("author", TEXT, "From the catalogue or the source.", "looked up", nullable=True),
        Column("year", INTEGER, "Year of publication.", "looked up", nullable=True),
        *(
            Column(f"{name}_guess", kind, said, "experimental", nullable=True, added=True)
            for name, kind, said in (
                ("title", TEXT, "A guess from the title page and the running heads. Null where they give no evidence."),
                ("author", TEXT, "A guess from the title page."),
                ("year", INTEGER, "A guess from the title page. No filter uses it."),
            )
        ),
        Column("rights", TEXT, "Rights statement or code.", "looked up", nullable=True),
        Column("identifiers", records(scheme=TEXT, value=TEXT), "Catalogue ids, such as `lccn`.", "looked up"),
        Column("ocr_engine", TEXT, "The OCR program, where the source names it.", "source", nullable=True),
        Column("page_count", INTEGER, "Scanned pages, blank ones too.", "source"),
        Column("pages_inferred", BOOLEAN, "Whether the source had no page marks, so that pages were worked out."),
        Column("repairs", records(kind=TEXT, count=INTEGER), "Doubly encoded text and entities that were repaired."),
        Column("warnings", pl.List(TEXT), "Damage in the source, and what it cost."),
    ),
)

PAGES = Table(
    "book_pages",
    "The text of every scanned page, before any cleaning.",
    ("volume_id", "page"),
    (
        VOLUME,
        Column("page", INTEGER, "The scanned page, from 0. Blank pages count.", "source"),
        Column("text", TEXT, "Soft-normalised, with the source's line breaks.", "source"),
        Column("label", TEXT, "The page's label in the source.", "source", nullable=True),
        Column("width", INTEGER, "In the source's unit.", "source", nullable=True),
        Column("height", INTEGER, "In the source's unit.", "source", nullable=True),
        Column(
            "line_boxes",
            pl.List(pl.List(INTEGER)),
            "Left, top, right and bottom of each non-blank line, where the source has boxes.",
            "source",
            nullable=True,
        ),
        Column(
            "line_roles",
            pl.List(TEXT),
            "The role of each non-blank line, where the source's markup or layout states it.",
            "source",
            nullable=True,
            added=True,
        ),
        Column(
            "endmatter",
            TEXT,
            "The kind of page, where the source says that it is no part of the work.",
            "source",
            nullable=True,
            choices=ENDMATTER_KINDS,
            added=True,
        ),
        Column(
            "read_by",
            TEXT,
            "Whether the text is a file's own, a PDF's text layer, or Tesseract's reading of the image.",
            nullable=True,
            choices=("source", "text_layer", "ocr"),
            added=True,
        ),
        Column("read_because", TEXT, "Why a PDF's page was read by OCR.", nullable=True, added=True),
        Column("turn", INTEGER, "Degrees clockwise by which it was turned upright.", nullable=True, added=True),
        Column("fault", TEXT, "Why it gave no credible text. Null for a page that did.", nullable=True, added=True),
    ),
)

PAGE_SIMHASHES = Table(
    "book_page_simhashes",
    "A similarity hash of every page.",
    ("volume_id", "page"),
    (VOLUME, _PAGE, Column("simhash", TEXT, _SIMHASH, made_from=_PAGE_TEXT)),
)

DUPLICATE_PAGES = Table(
    "book_duplicate_pages",
    "Pages that were scanned twice. One row for each copy that is set aside.",
    ("volume_id", "page"),
    (
        VOLUME,
        _PAGE,
        Column("duplicate_of", INTEGER, "The copy that is kept.", made_from=("book_page_simhashes.simhash",)),
        Column("similarity", REAL, "How alike the two readings are, from 0 to 1.", made_from=_PAGE_TEXT),
    ),
)

ENDMATTER = Table(
    "book_endmatter",
    "Whether each page is front matter, body or back matter, and of what kind.",
    ("volume_id", "page"),
    (
        VOLUME,
        _PAGE,
        Column("matter", TEXT, "The part of the volume.", made_from=_PAGE_TEXT, choices=MATTERS),
        Column(
            "kind",
            TEXT,
            "What the page holds.",
            made_from=_PAGE_TEXT,
            choices=("body", *ENDMATTER_KINDS, "blank"),
        ),
        Column("confidence", REAL, "From 0 to 1.", made_from=_PAGE_TEXT),
    ),
)

PAGE_NUMBERS = Table(
    "book_page_numbers",
    "The printed number of each page that has one.",
    ("volume_id", "page"),
    (
        VOLUME,
        _PAGE,
        Column("printed", TEXT, "In ASCII digits or lower-case roman numerals.", made_from=_PAGE_TEXT),
        Column(
            "basis",
            TEXT,
            "Read on the page, inferred from the pages around it, or the source's label as it stands.",
            made_from=(*_PAGE_TEXT, "book_pages.label"),
            choices=("read", "inferred", "source"),
        ),
        Column("line", INTEGER, "The line that shows it.", made_from=_PAGE_TEXT, nullable=True),
    ),
)

LINES = Table(
    "book_lines",
    "Every non-blank line of every page, with its role and the reason for it.",
    ("volume_id", "page", "line"),
    (
        VOLUME,
        _PAGE,
        Column("line", INTEGER, "From 0, counting the page's non-blank lines.", made_from=_PAGE_TEXT),
        Column("text", TEXT, "As it stands in the page.", "source", _PAGE_TEXT, stored=False),
        Column("role", TEXT, "What the line is.", made_from=_PAGE_TEXT, choices=KEPT_ROLES + SET_ASIDE_ROLES),
        Column("reason", TEXT, "Why it was given that role.", made_from=_PAGE_TEXT),
        Column("opens_block", BOOLEAN, "Whether a printed block begins here.", made_from=_PAGE_TEXT),
        Column(
            "head_length",
            INTEGER,
            "Characters at its start that are a running head, where the OCR ran one into the text. Mostly 0.",
            made_from=_PAGE_TEXT,
        ),
        Column(
            "box",
            pl.List(INTEGER),
            "Left, top, right and bottom.",
            "source",
            ("book_pages.line_boxes",),
            nullable=True,
            stored=False,
        ),
    ),
    view="""
        select volume_id, page, line, text, role, reason, opens_block, head_length, box
        from (
            select volume_id, page, generate_subscripts(texts, 1)::integer - 1 as line,
                   unnest(texts) as text, unnest(line_boxes) as box
            from (select *, regexp_extract_all(text, '[^\\n]+') as texts from stored.book_pages)
        ) join stored.book_lines using (volume_id, page, line)""",
    view_reads=("book_pages",),
)

LANGUAGE_MODELS = Table(
    "book_language_models",
    "One model for each language, from a sample of its volumes. It is pinned once built.",
    ("language",),
    (
        Column("language", TEXT, "ISO 639-3, or `und`.", made_from=("book_volumes.language",)),
        Column("volumes", pl.List(TEXT), "The volumes sampled.", made_from=("book_volumes.volume_id",)),
        Column("provisional", BOOLEAN, "Whether there were fewer volumes than `books.model_volumes`."),
        Column("words", pl.List(TEXT), "Words and compounds, commonest first.", made_from=_PAGE_TEXT),
        Column("counts", pl.List(INTEGER), "How often each occurs in the sample.", made_from=_PAGE_TEXT),
        Column("abbreviations", pl.List(TEXT), "What Nupunkt learnt.", made_from=_PAGE_TEXT),
    ),
)

BLOCKS = Table(
    "book_blocks",
    "Units as printed, run on across page turns, with their hyphens resolved.",
    ("volume_id", "block"),
    (
        VOLUME,
        Column("block", INTEGER, "From 0, in the order in which blocks open."),
        Column(
            "kind",
            TEXT,
            "Marginal notes count as footnotes.",
            made_from=("book_lines.role",),
            choices=("paragraph", "heading", "verse", "table", "caption", "footnote"),
        ),
        Column("matter", TEXT, "The part of the volume.", made_from=("book_endmatter.matter",), choices=MATTERS),
        Column(
            "text",
            TEXT,
            "Cleaned. Verse and tables keep their line breaks.",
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
            records(start=INTEGER, kind=TEXT, removed=TEXT),
            "Each decision on a broken word, and each mark taken out, with its place in `text`.",
            made_from=("book_lines.text",),
        ),
    ),
)

SENTENCES = Table(
    "book_sentences",
    "The sentences of every block.",
    ("volume_id", "sentence"),
    (
        VOLUME,
        Column("sentence", INTEGER, "From 0, through the volume."),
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
        Column("paragraph", INTEGER, "From 0, through the body. It shifts when settings change."),
        Column("section", INTEGER, "From 0: a run of paragraphs on one topic."),
        Column("text", TEXT, "Its spans, one to a line.", made_from=_BLOCK_TEXT, stored=False),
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

PARAGRAPH_SIMHASHES = Table(
    "book_paragraph_simhashes",
    "A similarity hash of every paragraph.",
    ("volume_id", "paragraph"),
    (
        VOLUME,
        PARAGRAPH,
        Column("simhash", TEXT, _SIMHASH, made_from=("book_paragraphs.text",)),
    ),
)
