"""The tables that annotate volumes and paragraphs."""

import polars as pl

from ib_assets.intake.tables import VOLUME
from ib_assets.layout.tables import SET_ASIDE_ROLES
from ib_assets.text.tables import PARAGRAPH
from typecase.graph.tables import BIGINT, BOOLEAN, DOUBLE, INTEGER, REAL, TEXT, Column, Table, records

PERCENTILES = (10, 30, 70, 90)
WORDS_TO_JUDGE = 2000
"""The fewest words by which to judge a reading.

In a shorter text most words stand once, so little tells the misread from the rare.
"""
EDIT_COUNTS = {
    "hyphen_removed": ("hyphens_removed", "Words joined across a line's end, without the hyphen."),
    "hyphen_kept": ("hyphens_kept", "Words joined across a line's end, with the hyphen."),
    "word_rejoined": ("words_rejoined", "Words joined where the OCR lost or misread the hyphen."),
    "soft_hyphen": ("soft_hyphens_removed", "Soft hyphens taken out."),
    "running_head": ("joined_heads_removed", "Running heads taken off a line of text that the OCR ran them into."),
    "line_number": ("line_numbers_removed", "An editor's line numbers taken out."),
    "stray_mark": ("stray_marks_removed", "Specks and rules taken off the edges of lines."),
    "misreading": ("misreadings_mended", "Misread words mended."),
    "typed_line": ("lines_typed", "Lines whose text a reader typed."),
}
"""For each kind in `book_blocks.edits`, its column in `book_notes`."""

_TEXT = ("book_paragraphs.text",)
_SENTENCES = ("book_sentences.text",)
_LINES = ("book_lines.text",)
_JUDGED = ("book_blocks.text", "book_blocks.lines", "book_language_models.words")
_SHARES = {
    "misread": "Share of the words that seem misread.",
    "cut_off": "Share of the words that seem cut off at a line's start or end.",
    "cut_line_starts": "Share of the lines whose start seems cut off, as at the binding.",
    "cut_line_ends": "Share of the lines whose end seems cut off.",
}

READING_QUALITY = Table(
    "book_reading_quality",
    "How well each volume was read. Copies are ranked by `misread + cut_off`, lowest first.",
    ("volume_id",),
    (
        VOLUME,
        Column("words", INTEGER, "Words of the cleaned body. With none, every share is 0.", made_from=_JUDGED),
        *(Column(name, REAL, description, made_from=_JUDGED) for name, description in _SHARES.items()),
    ),
)

PARAGRAPH_LANGUAGES = Table(
    "book_paragraph_languages",
    "The language of every paragraph.",
    ("volume_id", "paragraph"),
    (
        VOLUME,
        PARAGRAPH,
        Column("language", TEXT, "The ISO 639-3 code, or `und`.", made_from=_TEXT),
        Column(
            "basis",
            TEXT,
            "What decided it: its own text, the paragraphs around it, or the volume's language. Null for `und`.",
            made_from=(*_TEXT, "book_volumes.language"),
            nullable=True,
            choices=("text", "neighbours", "volume"),
        ),
    ),
)

PARAGRAPH_QUALITY = Table(
    "book_paragraph_quality",
    "What every paragraph is made of, and how well it was read.",
    ("volume_id", "paragraph"),
    (
        VOLUME,
        PARAGRAPH,
        Column("kinds", pl.List(TEXT), "The kinds of its blocks, in order.", made_from=("book_blocks.kind",)),
        Column(
            "misread",
            DOUBLE,
            "The estimated share of its words that are misread or debris, from 0 to 1.",
            made_from=(*_TEXT, "book_blocks.edits", "book_language_models.words"),
        ),
        Column(
            "prose",
            DOUBLE,
            "The share of it that is running text, from 0 to 1. Rosters, indexes and columns of figures have little.",
            made_from=_TEXT,
        ),
    ),
)

BYTE_MODELS = Table(
    "book_byte_models",
    "Each language's byte n-gram model, kept as the text that it counts. It is pinned with the language model.",
    ("language",),
    (
        Column("language", TEXT, "The ISO 639-3 code, or `und`.", made_from=("book_language_models.language",)),
        Column("volumes", pl.List(TEXT), "The volumes sampled.", made_from=("book_language_models.volumes",)),
        Column("passages", pl.List(pl.List(TEXT)), "For each volume, runs of its lines, joined.", made_from=_LINES),
    ),
)

BPB = Table(
    "book_bpb",
    "How surprising each paragraph is to a language model. Noise scores high, and repetition low.",
    ("volume_id", "paragraph"),
    (
        VOLUME,
        PARAGRAPH,
        Column(
            "bpb",
            DOUBLE,
            "Bits per byte. Null if it is too short to score, or if there is no other text in its language.",
            made_from=(*_TEXT, "book_byte_models.passages"),
            nullable=True,
        ),
        Column("model", TEXT, "The model and its revision."),
        Column(
            "used_own_text",
            BOOLEAN,
            "Whether other volumes held too little text in its language, so that the n-gram model also learnt from "
            "other parts of this one.",
        ),
    ),
)

_COUNTS = {
    "token_count": "`o200k_base` tokens.",
    "char_count": "Unicode code points.",
    "word_count": "Items from ICU's word breaker. Punctuation counts, and spaces do not.",
    "sentence_count": "The number of sentences.",
    "paragraph_count": "The number of paragraphs.",
    "section_count": "The number of sections.",
    "bigram_count": "Pairs of neighbouring words.",
    "bigram_count_unique": "Distinct pairs of words, in lower case.",
    "trigram_count": "Runs of three words.",
    "trigram_count_unique": "Distinct runs of three words, in lower case.",
}
_BPB_SUMMARY = {
    "min": "The lowest bits per byte of a paragraph. Null, like the rest, if none has a score.",
    "max": "The highest bits per byte of a paragraph.",
    "median": "The median of the paragraphs' bits per byte.",
    "avg": "The mean of the paragraphs' bits per byte, not weighted by length.",
    **{
        f"p{percent}": f"The {percent}th percentile of bits per byte, linearly interpolated." for percent in PERCENTILES
    },
}

STATS = Table(
    "book_stats",
    "The published counts and percentiles of each volume's body: its sentences joined by spaces, duplicates included.",
    ("volume_id",),
    (
        VOLUME,
        Column(
            "language_distribution",
            records(language=TEXT, proportion=DOUBLE),
            "Share of the paragraphs of known language, commonest first, for each language with 5 or more.",
            made_from=("book_paragraph_languages.language",),
        ),
        *(Column(name, BIGINT, description, made_from=_SENTENCES) for name, description in _COUNTS.items()),
        Column(
            "tokenizability_ratio",
            DOUBLE,
            "125 × words ÷ tokens, at most 100, with each word in lower case and tokenised alone.",
            made_from=_SENTENCES,
        ),
        *(
            Column(f"bpb_{name}", DOUBLE, description, made_from=("book_bpb.bpb",), nullable=True)
            for name, description in _BPB_SUMMARY.items()
        ),
    ),
)

NOTES = Table(
    "book_notes",
    "What was done to each volume, and what was not.",
    ("volume_id",),
    (
        VOLUME,
        Column(
            "ocr_engine",
            TEXT,
            "The OCR engine, if the source names it.",
            "source",
            ("book_volumes.ocr_engine",),
            nullable=True,
        ),
        Column("encoding_repairs", INTEGER, "Doubly encoded characters repaired.", made_from=("book_volumes.repairs",)),
        Column("entity_repairs", INTEGER, "Entities such as `&quot;` decoded.", made_from=("book_volumes.repairs",)),
        Column("duplicate_pages", INTEGER, "Second scans set aside.", made_from=("book_duplicate_pages.page",)),
        Column("front_pages", INTEGER, "Pages of front matter.", made_from=("book_endmatter.matter",)),
        Column("back_pages", INTEGER, "Pages of back matter.", made_from=("book_endmatter.matter",)),
        Column("lines", INTEGER, "Non-blank lines in the source.", made_from=("book_lines.line",)),
        *(
            Column(
                f"{role}_lines",
                INTEGER,
                f"Lines set aside as `{role}`.",
                made_from=("book_lines.role",),
                nullable=role == "line_number",
                added=role == "line_number",
            )
            for role in SET_ASIDE_ROLES
        ),
        Column("footnotes", INTEGER, "Footnotes and marginal notes kept apart.", made_from=("book_blocks.kind",)),
        *(
            Column(name, INTEGER, what, made_from=("book_blocks.edits",), added=kind in ("misreading", "typed_line"))
            for kind, (name, what) in EDIT_COUNTS.items()
        ),
        *(
            Column(name, REAL, _SHARES[name], made_from=(f"book_reading_quality.{name}",))
            for name in ("misread", "cut_line_starts", "cut_line_ends")
        ),
        Column(
            "not_repaired",
            pl.List(TEXT),
            "Faults that remain, in plain words.",
            made_from=("book_volumes.warnings", "book_reading_quality.misread", "book_blocks.text"),
        ),
        Column("text", TEXT, "All of these notes in plain words, one to a line."),
    ),
)
