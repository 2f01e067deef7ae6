"""The tables of enrichment. A step that is switched off leaves its rows, with nulls in them."""

import polars as pl

from newspaper_assets.crops.tables import CROP, PIXELS
from newspaper_assets.intake.tables import SCAN
from typecase.graph.tables import BOOLEAN, INTEGER, REAL, TEXT, Column, Table, records

READINGS = ("tesseract", "best")

_BEST = ("newspaper_text.text",)
_READ_FROM = {"tesseract": ("newspaper_tesseract_ocr.text",), "best": _BEST}
_WHOSE = {"tesseract": "In the first reading", "best": "In the best reading"}
_VECTOR = pl.List(REAL)


def _optional(name: str, kind: pl.DataType, description: str, made_from: tuple[str, ...] = _BEST) -> Column:
    return Column(name, kind, description, made_from=made_from, nullable=True)


def _by_crop(name: str, description: str, *columns: Column) -> Table:
    return Table(name, description, ("scan_id", "crop"), (SCAN, CROP, *columns))


_MODEL = _optional("model", TEXT, "The model's name and revision.", ())

LANGUAGES = _by_crop(
    "newspaper_languages",
    "Each crop's language.",
    _optional("language", TEXT, "ISO 639-3: `detected` where that is sure, else the issue's or the page's."),
    _optional("confidence", REAL, "Lingua's confidence, from 0 to 1. Null where its answer is not used."),
    _optional("detected", TEXT, "Lingua's answer, used or not."),
)

MEASURES = {
    "tokenizability_score": (REAL, "125 times words over tokens, at most 100. Misread text scores low."),
    "char_count": (INTEGER, "characters."),
    "word_count": (INTEGER, "words, as ICU finds them."),
    "word_count_unique": (INTEGER, "distinct words, whatever their case."),
    "word_type_token_ratio": (REAL, "distinct words as a percentage of all."),
    "sentence_count": (INTEGER, "sentences, as ICU finds them."),
    "sentence_count_unique": (INTEGER, "distinct sentences, whatever their case."),
}
_TOKENS = {"token_count": (INTEGER, "`o200k_base` tokens, before clean-up.")}

TEXT_STATS = _by_crop(
    "newspaper_text_stats",
    "Token counts and text measures of both readings of each crop.",
    *(
        _optional(f"{reading}_{name}", kind, f"{_WHOSE[reading]}: {description}", _READ_FROM[reading])
        for reading in READINGS
        for name, (kind, description) in (_TOKENS | MEASURES).items()
    ),
    _optional("best_has_table", BOOLEAN, "Whether the best reading holds an HTML or Markdown table."),
    _optional("best_has_markdown", BOOLEAN, "Whether it holds a heading, bold type, a bullet or a code fence."),
)

MENTIONS = records(start=INTEGER, stop=INTEGER, boxes=pl.List(pl.List(INTEGER)))

ENTITIES = _by_crop(
    "newspaper_entities",
    "The people, places and organisations that each crop names.",
    _optional(
        "entities",
        records(type=TEXT, text=TEXT, confidence=REAL, mentions=MENTIONS),
        "Each distinct name: `PER`, `LOC` or `ORG`, its best confidence, and its mentions. A mention has offsets into "
        "`newspaper_text.text`, and a box on the scan for each printed line. Null for a language with no model.",
        (*_BEST, "newspaper_languages.language", "newspaper_tesseract_ocr.words"),
    ),
    _MODEL,
)

TEXT_EMBEDDINGS = _by_crop(
    "newspaper_text_embeddings",
    "A vector for the whole of each crop's text.",
    _optional("embedding", _VECTOR, "A vector of unit length. Null for a crop with no text."),
    _MODEL,
)

IMAGE_EMBEDDINGS = _by_crop(
    "newspaper_image_embeddings",
    "A vector for the whole of each crop's image.",
    _optional("embedding", _VECTOR, "The model's class token.", PIXELS),
    _MODEL,
)

SUBJECTS = _by_crop(
    "newspaper_subjects",
    "What each crop is about.",
    _optional("subjects", pl.List(TEXT), "Every label, best first. Empty for a crop with no text."),
    _optional("scores", _VECTOR, "A score for each label. They add up to 1."),
    _MODEL,
)

MATCHES = {
    "matches": (
        records(category=TEXT, terms=records(term=TEXT, count=INTEGER)),
        "the terms found, case-folded, by category. Null for a crop with no text.",
    ),
    "match_count": (INTEGER, "all hits."),
    "term_count": (INTEGER, "distinct terms."),
}

THESAURUS_MATCHES = _by_crop(
    "newspaper_thesaurus_matches",
    "The terms of a thesaurus in both readings of each crop.",
    *(
        Column(f"{reading}_{name}", kind, f"{_WHOSE[reading]}: {text}", "experimental", _READ_FROM[reading], True)
        for reading in READINGS
        for name, (kind, text) in MATCHES.items()
    ),
    _optional("thesaurus", TEXT, "The file's name. Null where matching was not run.", ()),
)

_PLACE = ("newspaper_issues.place",)

PLACES = Table(
    "newspaper_places",
    "Where each issue was published.",
    ("issue_id",),
    (
        Column("issue_id", TEXT, "The issue.", "source", ("newspaper_issues.issue_id",)),
        _optional("city", TEXT, "The city, in title case.", _PLACE),
        _optional("state", TEXT, "The part of an ISO 3166-2 code that follows the country, such as `MA`.", _PLACE),
        _optional("country", TEXT, "The country's ISO 3166-1 alpha-3 code.", _PLACE),
        _optional("note", TEXT, "What in the stated place was ambiguous, or not understood.", _PLACE),
    ),
)
