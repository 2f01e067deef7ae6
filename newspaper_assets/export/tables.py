"""The columns of the two newspaper datasets, and the table that holds the first of them in a home."""

from dataclasses import replace

import polars as pl

from newspaper_assets.crop_types.tables import CROP_TYPES, IMAGE_TYPES, TEXT_TYPES, TYPES
from newspaper_assets.crops.tables import CROPS
from newspaper_assets.enrichment import tables as enriched
from newspaper_assets.intake.tables import ISSUES, SCAN, SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, TESSERACT_OCR
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.reprints.tables import REPRINTS
from newspaper_assets.stories.tables import ARTICLES, STORIES
from typecase.graph.tables import BOOLEAN, INTEGER, REAL, TEXT, Column, Table, records

PUBLISHED_READINGS = {"tesseract": "tesseract", "vlm": "best"}
"""Maps the published format's name for each OCR reading to its name in the home's tables."""
FLAGS = ("has_table", "has_markdown")
ENTITY_TYPES = {"PER": "people", "LOC": "places", "ORG": "organisations"}
MODEL_COLUMNS = {
    "crops": (CROPS, "segmenter"),
    "ocr": (BEST_TEXT, "engine"),
    "text_types": (TEXT_TYPES, "model"),
    "image_types": (IMAGE_TYPES, "model"),
    "entities": (enriched.ENTITIES, "model"),
    "subjects": (enriched.SUBJECTS, "model"),
    "thesaurus": (enriched.THESAURUS_MATCHES, "thesaurus"),
    "text_embeddings": (enriched.TEXT_EMBEDDINGS, "model"),
    "image_embeddings": (enriched.IMAGE_EMBEDDINGS, "model"),
}
"""For each job, the column that says which model did it."""
REPRINT_FIELDS = ("cluster_id", "position", "first_article_id", "overlap", "start", "stop", "article_id")
"""The exported fields of a reprint. None describes a later printing, since a cut-off date may withhold that one."""

_TEXTS, _REALS, _BOX = pl.List(TEXT), pl.List(REAL), pl.List(INTEGER)
_WORDS = records(text=TEXT, conf=REAL, bbox_xyxy=_BOX)
_ANALYSIS = pl.Struct(
    {f"{prefix}_{name}": kind for prefix in PUBLISHED_READINGS for name, (kind, _) in enriched.MEASURES.items()}
    | {f"vlm_{flag}": BOOLEAN for flag in FLAGS}
)
_THESAURI = pl.Struct(
    {f"{prefix}_{name}": kind for prefix in PUBLISHED_READINGS for name, (kind, _) in enriched.MATCHES.items()}
)


def _taken(name: str, table: Table, source: str, description: str = "", kind: pl.DataType | None = None) -> Column:
    """Return a column that has the origin of its source, and its type and description unless it is given others."""
    (column,) = (column for column in table.columns if column.name == source)
    return Column(
        name, kind or column.type, description or column.description, column.origin, (f"{table.name}.{source}",), True
    )


def _by_crop(name: str, table: Table, source: str, description: str, kind: pl.DataType | None = None) -> Column:
    """Return a column that lists, for each crop, a value taken from another table."""
    column = _taken(name, table, source, f"For each crop: {description}", kind)
    return replace(column, type=pl.List(column.type))


def _entity_columns(kind: str) -> tuple[Column, Column]:
    name, named = f"crop_ner_{kind.lower()}", ENTITY_TYPES[kind]
    return (
        _by_crop(f"{name}_gen", enriched.ENTITIES, "entities", f"its distinct {named}. Null with no model.", _TEXTS),
        _by_crop(f"{name}_conf_gen", enriched.ENTITIES, "entities", f"a confidence for each of its {named}.", _REALS),
    )


PUBLISHED_COLUMNS = (
    Column(
        "scan_image",
        pl.Struct({"bytes": pl.Binary(), "path": TEXT}),
        "The page as grey, contrast-adjusted WebP, shrunk if a side is over 16,383 pixels. Null if there was no image.",
        nullable=True,
        stored=False,
    ),
    Column("corpus", TEXT, "The name that was given to the collection.", "source", stored=False),
    _taken("issue_id_src", ISSUES, "issue_id"),
    _taken("newspaper_id_src", ISSUES, "title_id"),
    _taken("newspaper_id_type_gen", ISSUES, "title_id", "`lccn` for an id of that form, else `local`."),
    _taken(
        "page_number_gen",
        SCANS,
        "page_number",
        "The stated page number, else its place from 1 among several pages.",
        INTEGER,
    ),
    _taken("scan_filename_src", SCANS, "image", "The file's path within its archive, else its name."),
    _taken("scan_width_src", SCANS, "width"),
    _taken("scan_height_src", SCANS, "height"),
    *(_taken(f"{part}_ext", ISSUES, "date", f"The issue's {part}.", INTEGER) for part in ("year", "month", "day")),
    _taken("edition_ext", ISSUES, "edition"),
    Column(
        "metadata_source_gen",
        TEXT,
        "The first source of the issue's facts.",
        nullable=True,
        choices=("catalogue", "mets", "path"),
    ),
    *(_taken(f"{name}_gen", enriched.PLACES, name) for name in ("city", "state", "country")),
    _taken("language_ext", ISSUES, "language", "The issue's language, where stated: ISO 639-3 in lower case."),
    _by_crop("crop_bbox_gen", CROPS, "x0", "left, top, right and bottom, in pixels of the full-size scan.", _REALS),
    _by_crop("crop_bbox_conf_gen", CROPS, "confidence", "the segmenter's confidence, from 0 to 1."),
    _by_crop("crop_vlm_ocr_gen", BEST_TEXT, "text", "the best reading, cleaned, whatever its engine. Null if empty."),
    _by_crop(
        "crop_tesseract_ocr_gen",
        TESSERACT_OCR,
        "words",
        "the first reading and its words. Their boxes are relative to the crop, and their confidence is 0 to 100.",
        pl.Struct({"text": TEXT, "metadata": _WORDS}),
    ),
    *(
        _by_crop(f"crop_{prefix}_ocr_token_count_gen", enriched.TEXT_STATS, f"{reading}_token_count", description)
        for prefix, reading, description in (
            ("vlm", "best", "`o200k_base` tokens of the best reading, before clean-up."),
            ("tesseract", "tesseract", "`o200k_base` tokens of the first reading."),
        )
    ),
    _by_crop("crop_text_analysis_gen", enriched.TEXT_STATS, "best_word_count", "measures of both readings.", _ANALYSIS),
    replace(_by_crop("crop_classification_gen", CROP_TYPES, "type", "its type."), choices=TYPES),
    _by_crop("crop_classification_image_only_gen", IMAGE_TYPES, "type", "its type, from its image."),
    _by_crop("crop_classification_image_only_conf_gen", IMAGE_TYPES, "confidence", "the confidence in that type."),
    _by_crop("crop_classification_text_only_gen", TEXT_TYPES, "type", "its type, from its text."),
    _by_crop("crop_classification_text_only_conf_gen", TEXT_TYPES, "confidence", "the confidence in that type."),
    _by_crop("crop_language_gen", enriched.LANGUAGES, "language", "its language, as ISO 639-3 in upper case."),
    _by_crop(
        "crop_language_conf_gen",
        enriched.LANGUAGES,
        "confidence",
        "the confidence in its language. Null where another replaced the detected one.",
    ),
    *(column for kind in ENTITY_TYPES for column in _entity_columns(kind)),
    _by_crop("crop_subject_gen", enriched.SUBJECTS, "subjects", "every subject, best first. Empty without text."),
    _by_crop("crop_subject_conf_gen", enriched.SUBJECTS, "scores", "their scores, which add up to 1."),
    _by_crop(
        "crop_chronam_thesauri_matches_exp",
        enriched.THESAURUS_MATCHES,
        "best_matches",
        "the thesaurus's terms in both readings. Null where matching was not run.",
        _THESAURI,
    ),
    _by_crop("crop_text_embeddings", enriched.TEXT_EMBEDDINGS, "embedding", "a vector of its text, if it has any."),
    _by_crop("crop_image_embeddings", enriched.IMAGE_EMBEDDINGS, "embedding", "a vector of its image."),
)

ADDED_COLUMNS = (
    _taken("scan_id_gen", SCANS, "scan_id"),
    _by_crop("crop_id_gen", CROPS, "crop", "the scan's id, `_c` and the crop's number.", TEXT),
    _by_crop("crop_article_id_gen", ARTICLES, "article_id", "the article that holds most of its text."),
    _by_crop("crop_vlm_ocr_engine_gen", BEST_TEXT, "engine", "the engine that read `crop_vlm_ocr_gen`."),
    _taken("title_ext", ISSUES, "title", "The newspaper's title."),
    _by_crop("crop_reprint_clusters_gen", REPRINTS, "cluster_id", "the clusters of reprints of that article.", _TEXTS),
    Column(
        "models_gen",
        pl.Struct(dict.fromkeys(MODEL_COLUMNS, _TEXTS)),
        "The models that did each job on this scan. Vectors can be compared only where theirs is the same.",
        made_from=tuple(f"{table.name}.{column}" for table, column in MODEL_COLUMNS.values()),
    ),
)
SCAN_COLUMNS = PUBLISHED_COLUMNS + ADDED_COLUMNS

EXPORT = Table(
    "newspaper_export",
    "Each scan's row of the dataset that `typecase export newspapers` writes, which adds `scan_image` and `corpus`. "
    "Every `crop_` column is a list in reading order.",
    ("scan_id",),
    # The choices of a list are those of its entries, which their own table has checked.
    (SCAN, *(replace(each, choices=()) if each.type.is_nested() else each for each in SCAN_COLUMNS if each.stored)),
)

EXPORT_READS = (
    *(ISSUES, SCANS, CROPS, TESSERACT_OCR, BEST_TEXT, READING_ORDER, TEXT_TYPES, IMAGE_TYPES, CROP_TYPES, ARTICLES),
    *(enriched.PLACES, enriched.LANGUAGES, enriched.TEXT_STATS, enriched.ENTITIES, enriched.SUBJECTS),
    *(enriched.THESAURUS_MATCHES, enriched.TEXT_EMBEDDINGS, enriched.IMAGE_EMBEDDINGS, REPRINTS),
)

ARTICLE_COLUMNS = (
    _taken("article_id", ARTICLES, "article_id", "The story's article on its first page. It equals `story_id`."),
    _taken("scan_id", SCANS, "scan_id", "The story's first page, which the other columns of a scan describe too."),
    _taken("issue_id", ISSUES, "issue_id"),
    PUBLISHED_COLUMNS[1],
    *(_taken(name, ISSUES, name) for name in ("title", "title_id", "date", "year", "edition", "place")),
    *(_taken(name, enriched.PLACES, name) for name in ("city", "state", "country")),
    _taken("page", SCANS, "page", "The scan's place in the issue, from 0."),
    _taken("page_number", SCANS, "page_number", "The page's number, where one is stated."),
    _taken("scan_filename", SCANS, "image", "The scan's path within its archive, else its file's name."),
    _taken("scan_width", SCANS, "width"),
    _taken("scan_height", SCANS, "height"),
    _taken("article", ARTICLES, "article", "Its place on its first page, from 0, in reading order."),
    replace(_taken("type", STORIES, "type"), choices=TYPES),
    _taken("headline", STORIES, "headline"),
    _taken("text", STORIES, "text"),
    _taken(
        "crops",
        ARTICLES,
        "crops",
        "In reading order: each crop's id, its left, top, right and bottom on the scan, the engine that read it, and "
        "its scan. Where stories share a crop, the box is of this one's lines.",
        records(crop_id=TEXT, box=_BOX, engine=TEXT, scan_id=TEXT),
    ),
    _taken("language", enriched.LANGUAGES, "language", "The language of most of its text: ISO 639-3 in lower case."),
    _taken(
        "entities",
        enriched.ENTITIES,
        "entities",
        "Each distinct name: `PER`, `LOC` or `ORG`, its best confidence, how often it is mentioned, and a box on the "
        "scan for each printed line of each mention, with each box's scan. Null for a language with no model.",
        records(type=TEXT, text=TEXT, confidence=REAL, mentions=INTEGER, boxes=pl.List(_BOX), box_scan_ids=_TEXTS),
    ),
    _taken(
        "subjects",
        enriched.SUBJECTS,
        "subjects",
        "Every subject, best first, with its crops' mean score, weighted by length. Empty without text.",
        records(subject=TEXT, score=REAL),
    ),
    _taken(
        "reprints",
        REPRINTS,
        "cluster_id",
        "Each cluster of reprints that one of its articles is in: its place there from 0, the earliest article, the "
        "share of `text` that is reprinted, the characters of `text` where that starts and stops, and its own article.",
        pl.List(pl.Struct({name: REPRINTS.schema[name] for name in REPRINT_FIELDS})),
    ),
    *(_taken(name, STORIES, name) for name in ("story_id", "pages", "scan_ids", "article_ids")),
    *(_taken(name, STORIES, name) for name in ("decks", "byline", "dateline", "joined_by")),
)
