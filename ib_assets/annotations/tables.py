"""The tables that annotate volumes and paragraphs."""

from ib_assets.tables import PARAGRAPH, VOLUME
from typecase.tables import BIGINT, DOUBLE, INTEGER, REAL, TEXT, Column, Table, records

_TEXT = ("book_paragraphs.text",)
_LINES = ("book_lines.text",)

READING_QUALITY = Table(
    "book_reading_quality",
    "How well each volume was read. Copies are ranked by it.",
    ("volume_id",),
    (
        VOLUME,
        Column("words", INTEGER, "Words that were judged.", made_from=_LINES),
        Column("misread", REAL, "Share of them that seem misread.", made_from=_LINES),
        Column("cut_off", REAL, "Share of them that seem cut off at a line's start or end.", made_from=_LINES),
    ),
)

PARAGRAPH_LANGUAGES = Table(
    "book_paragraph_languages",
    "The language of every paragraph.",
    ("volume_id", "paragraph"),
    (VOLUME, PARAGRAPH, Column("language", TEXT, "ISO 639-3, or `und`.", made_from=_TEXT)),
)

BPB = Table(
    "book_bpb",
    "How surprising each paragraph is to a language model. Noise scores high, and repetition low.",
    ("volume_id", "paragraph"),
    (
        VOLUME,
        PARAGRAPH,
        Column("bpb", DOUBLE, "Bits per byte. Null if it is too short to score.", made_from=_TEXT, nullable=True),
        Column("model", TEXT, "The model and its revision."),
    ),
)

STATS = Table(
    "book_stats",
    "The counts and percentiles of each volume's body.",
    ("volume_id",),
    (
        VOLUME,
        Column("language_distribution", records(language=TEXT, proportion=DOUBLE), "Share of paragraphs by language."),
        *(
            Column(name, BIGINT, "A count.", made_from=_TEXT)
            for name in (
                *("token_count", "char_count", "word_count", "sentence_count", "paragraph_count", "section_count"),
                *("bigram_count", "bigram_count_unique", "trigram_count", "trigram_count_unique"),
            )
        ),
        Column("tokenizability_ratio", DOUBLE, "From 0 to 100.", made_from=_TEXT),
        *(
            Column(f"bpb_{name}", DOUBLE, "Of the paragraphs.", made_from=("book_bpb.bpb",), nullable=True)
            for name in ("min", "max", "median", "avg", "p10", "p30", "p70", "p90")
        ),
    ),
)

NOTES = Table(
    "book_notes",
    "What was done to each volume, and what was not.",
    ("volume_id",),
    (VOLUME, Column("text", TEXT, "The notes in plain words, one to a line.")),
)
