"""Makes a scan's row of `newspaper_export`, in the conventions of Institutional Newspapers."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import polars as pl

from newspaper_assets.crop_types.tables import CROP_TYPES, IMAGE_TYPES, TEXT_TYPES
from newspaper_assets.crops import tables
from newspaper_assets.enrichment import tables as enriched
from newspaper_assets.export.shares import shared_crops
from newspaper_assets.export.tables import ENTITY_TYPES, EXPORT, EXPORT_READS, FLAGS, MODEL_COLUMNS, PUBLISHED_READINGS
from newspaper_assets.intake.records import Scan
from newspaper_assets.intake.tables import ISSUES, SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, TESSERACT_OCR
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.reprints.tables import REPRINTS
from newspaper_assets.stories.tables import ARTICLES
from typecase.export.parquet import Row, nested_series
from typecase.graph.tables import Columns, Table
from typecase.home.settings import Settings
from typecase.wording import storable

_LCCN = re.compile(r"[a-z]{0,3}\d{8}|[a-z]{0,2}\d{10}")
_NUMBER = re.compile(r"(?<![0-9])[0-9]{1,9}(?![0-9])")

_Rows = dict[Table, pl.DataFrame]


def export(metadata_source: str | None, settings: Settings, scan: Scan, *read: pl.DataFrame) -> Columns:
    """Return the scan's one row. `read` holds its rows of each table in `EXPORT_READS`."""
    rows = dict(zip(EXPORT_READS, read, strict=True))
    order = rows[READING_ORDER].sort("position")["crop"].to_list()
    values = {
        **_facts(scan, rows),
        "metadata_source_gen": metadata_source,
        **_crop_lists(order, rows),
        **_ids(scan, order, rows, with_reprints=settings.enrichment.reprints),
        "models_gen": {job: _model_names(rows[table][column]) for job, (table, column) in MODEL_COLUMNS.items()},
    }
    return {name: nested_series([values[name]], kind) for name, kind in EXPORT.schema.items() if name != "scan_id"}


def id_type(title_id: str) -> str:
    """Return the scheme of a newspaper's id."""
    return "lccn" if _LCCN.fullmatch(title_id) else "local"


def file_name(scan: Scan) -> str:
    """Return a scan's path within its archive, or else its file's name, with none of the library's folders."""
    return storable("/".join(scan.file.inside) or scan.file.name) if scan.file else ""


def _model_names(names: pl.Series) -> list[str]:
    """Return the distinct names of models.

    A dataset is for others, so a model that was named by its path keeps only the end of that.
    """
    return sorted({PurePath(name).name if name.startswith(("/", "~")) else name for name in names.drop_nulls()})


def _facts(scan: Scan, rows: _Rows) -> Row:
    issue, record, place = (rows[table].row(0, named=True) for table in (ISSUES, SCANS, enriched.PLACES))
    date = [int(part) for part in issue["date"].split("-")] if issue["date"] else []
    return {
        "issue_id_src": scan.issue_id,
        "newspaper_id_src": issue["title_id"],
        "newspaper_id_type_gen": issue["title_id"] and id_type(issue["title_id"]),
        "page_number_gen": _page_number(record, issue["page_count"]),
        "scan_filename_src": file_name(scan),
        "scan_width_src": record["width"],
        "scan_height_src": record["height"],
        **dict(zip(("year_ext", "month_ext", "day_ext"), [*date, None, None, None], strict=False)),
        "edition_ext": issue["edition"],
        **{f"{name}_gen": place[name] for name in ("city", "state", "country")},
        "language_ext": issue["language"],
        "title_ext": issue["title"],
    }


def _page_number(record: Row, page_count: int) -> int | None:
    """Return the page's stated number, or else its place among several pages.

    The published rule takes the first digits of a file's name, but those are often a date or a frame of microfilm.
    """
    if stated := _NUMBER.search(record["page_number"] or ""):
        return int(stated[0])
    return int(record["page"]) + 1 if page_count > 1 else None


def _crop_lists(order: list[int], rows: _Rows) -> Row:
    """Return the columns that hold a value for each crop, in reading order."""
    numbered = {
        table: {row["crop"]: row for row in own.iter_rows(named=True)} for table, own in rows.items() if "crop" in own
    }

    def made(table: Table, make: Callable[[Row], Any]) -> list[Any]:
        return [make(row) if (row := numbered[table].get(crop)) else None for crop in order]

    def copied(table: Table, column: str, change: Callable[[Any], Any] = lambda value: value) -> list[Any]:
        return made(table, lambda row: None if row[column] is None else change(row[column]))

    def named(kind: str, field: str) -> list[Any]:
        return copied(enriched.ENTITIES, "entities", lambda all_: [one[field] for one in all_ if one["type"] == kind])

    crops = numbered[tables.CROPS]
    return {
        "crop_bbox_gen": made(tables.CROPS, _box),
        "crop_bbox_conf_gen": copied(tables.CROPS, "confidence"),
        "crop_vlm_ocr_gen": copied(BEST_TEXT, "text", lambda text: text or None),
        "crop_vlm_ocr_engine_gen": copied(BEST_TEXT, "engine"),
        "crop_tesseract_ocr_gen": made(TESSERACT_OCR, lambda row: _first_reading(row, crops[row["crop"]])),
        "crop_vlm_ocr_token_count_gen": copied(enriched.TEXT_STATS, "best_token_count"),
        "crop_tesseract_ocr_token_count_gen": copied(enriched.TEXT_STATS, "tesseract_token_count"),
        "crop_text_analysis_gen": made(enriched.TEXT_STATS, _analysis),
        "crop_classification_gen": copied(CROP_TYPES, "type"),
        "crop_classification_image_only_gen": copied(IMAGE_TYPES, "type"),
        "crop_classification_image_only_conf_gen": copied(IMAGE_TYPES, "confidence"),
        "crop_classification_text_only_gen": copied(TEXT_TYPES, "type"),
        "crop_classification_text_only_conf_gen": copied(TEXT_TYPES, "confidence"),
        "crop_language_gen": copied(enriched.LANGUAGES, "language", str.upper),
        "crop_language_conf_gen": copied(enriched.LANGUAGES, "confidence", lambda value: round(value, 4)),
        **{f"crop_ner_{kind.lower()}_gen": named(kind, "text") for kind in ENTITY_TYPES},
        **{f"crop_ner_{kind.lower()}_conf_gen": named(kind, "confidence") for kind in ENTITY_TYPES},
        "crop_subject_gen": copied(enriched.SUBJECTS, "subjects"),
        "crop_subject_conf_gen": copied(enriched.SUBJECTS, "scores"),
        "crop_chronam_thesauri_matches_exp": made(enriched.THESAURUS_MATCHES, _matches),
        "crop_text_embeddings": copied(enriched.TEXT_EMBEDDINGS, "embedding"),
        "crop_image_embeddings": copied(enriched.IMAGE_EMBEDDINGS, "embedding"),
    }


def _ids(scan: Scan, order: list[int], rows: _Rows, *, with_reprints: bool) -> Row:
    clusters = defaultdict(list)
    for article, cluster in rows[REPRINTS].select("article", "cluster_id").sort("cluster_id").iter_rows():
        clusters[article].append(cluster)
    held_by = {crop: row for row in rows[ARTICLES].iter_rows(named=True) for crop in row["crops"]}
    for crop, shares in shared_crops(rows[ARTICLES].sort("article").iter_rows(named=True)).items():
        held_by[crop] = max(shares.values(), key=lambda share: share.length).article
    articles = [held_by.get(crop, {}) for crop in order]
    return {
        "scan_id_gen": scan.scan_id,
        "crop_id_gen": [crop_id(scan, crop) for crop in order],
        "crop_article_id_gen": [article.get("article_id") for article in articles],
        "crop_reprint_clusters_gen": [
            clusters[article.get("article")] if with_reprints else None for article in articles
        ],
    }


def crop_id(scan: Scan, crop: int) -> str:
    return f"{scan.scan_id}_c{crop}"


def _box(row: Row, left: int = 0, top: int = 0) -> list[int]:
    return [row["x0"] - left, row["y0"] - top, row["x1"] - left, row["y1"] - top]


def _first_reading(reading: Row, crop: Row) -> Row:
    words = [
        {
            "text": word["text"],
            "conf": None if word["confidence"] is None else round(100 * word["confidence"], 2),
            "bbox_xyxy": _box(word, crop["x0"], crop["y0"]),
        }
        for word in reading["words"]
    ]
    return {"text": reading["text"], "metadata": words}


def _both_readings(row: Row, names: Row) -> Row:
    return {f"{prefix}_{name}": row[f"{own}_{name}"] for prefix, own in PUBLISHED_READINGS.items() for name in names}


def _analysis(row: Row) -> Row | None:
    measures = _both_readings(row, enriched.MEASURES) | {f"vlm_{flag}": row[f"best_{flag}"] for flag in FLAGS}
    return measures if any(value is not None for value in measures.values()) else None


def _matches(row: Row) -> Row | None:
    return _both_readings(row, enriched.MATCHES) if row["thesaurus"] else None
