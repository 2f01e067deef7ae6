"""Makes a scan's rows of the dataset of articles."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from newspaper_assets.enrichment.tables import ENTITIES
from newspaper_assets.export.scan_row import crop_id
from newspaper_assets.export.stored_scans import ReadPage, Row
from newspaper_assets.export.tables import EXPORT, REPRINT_FIELDS
from newspaper_assets.intake.tables import ISSUES, SCANS
from newspaper_assets.reprints.tables import REPRINTS
from newspaper_assets.stories.tables import ARTICLES

ARTICLE_READS = (ISSUES, SCANS, ARTICLES, ENTITIES, REPRINTS, EXPORT)


def article_rows(page: ReadPage, exported: Row) -> Iterator[Row]:
    """Yield a row for each of a scan's articles. `exported` is the scan's row of `newspaper_export`."""
    citation, entities = _citation(page, exported), page.by_crop(ENTITIES)
    lists = {name: values for name, values in exported.items() if name.startswith("crop_")}
    by_id = {id_: {name: lists[name][place] for name in lists} for place, id_ in enumerate(exported["crop_id_gen"])}
    for article in page.articles:
        crops = [by_id[crop_id(page.scan, crop)] for crop in article["crops"]]
        reprints = page.rows[REPRINTS.name].filter(article=article["article"]).select(REPRINT_FIELDS)
        with_reprints = crops[0]["crop_reprint_clusters_gen"] is not None
        yield {
            **citation,
            **article,
            "crops": [_crop(crop) for crop in crops],
            "language": _language(crops),
            "entities": article_entities(crops, [entities[crop]["entities"] for crop in article["crops"]]),
            "subjects": _subjects(crops),
            "reprints": reprints.sort("cluster_id").to_dicts() if with_reprints else None,
        }


def _citation(page: ReadPage, exported: Row) -> Row:
    issue = page.rows[ISSUES.name].row(0, named=True)
    return {
        **{name: issue[name] for name in ("issue_id", "title", "title_id", "date", "year", "edition", "place")},
        **{name: exported[f"{name}_gen"] for name in ("city", "state", "country")},
        **{name: page.record[name] for name in ("page", "page_number")},
        **{name: exported[f"{name}_src"] for name in ("scan_filename", "scan_width", "scan_height")},
    }


def _crop(crop: Row) -> Row:
    box = [int(edge) for edge in crop["crop_bbox_gen"]]
    return {"crop_id": crop["crop_id_gen"], "box": box, "engine": crop["crop_vlm_ocr_engine_gen"]}


def _length(crop: Row) -> int:
    return len(crop["crop_vlm_ocr_gen"] or "")


def _language(crops: Sequence[Row]) -> str | None:
    """Return the language of most of an article's text."""
    lengths: Counter[str] = Counter()
    for crop in crops:
        if language := crop["crop_language_gen"]:
            lengths[language.lower()] += _length(crop)
    return lengths.most_common(1)[0][0] if lengths else None


def article_entities(crops: Sequence[Row], by_crop: Sequence[list[Row] | None]) -> list[Row] | None:
    """Return one entry for each name, whatever its case, or None if no model read the article's own language."""
    # A headline or a picture takes its issue's language, so a model may have read it and not the article.
    language, pairs = _language(crops), zip(crops, by_crop, strict=True)
    if all(
        found is None for crop, found in pairs if not language or (crop["crop_language_gen"] or "").lower() == language
    ):
        return None
    names: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for entity in (entity for entities in by_crop for entity in entities or ()):
        names[entity["type"], entity["text"].casefold()].append(entity)
    return [
        max(same, key=lambda entity: entity["confidence"])
        | {
            "mentions": sum(len(entity["mentions"]) for entity in same),
            "boxes": [box for entity in same for mention in entity["mentions"] for box in mention["boxes"] or ()],
        }
        for same in names.values()
    ]


def _subjects(crops: Sequence[Row]) -> list[Row] | None:
    """Return an article's subjects, best first, each with its crops' mean score weighted by length."""
    if all(crop["crop_subject_gen"] is None for crop in crops):
        return None
    ranked = [crop for crop in crops if crop["crop_subject_gen"] and _length(crop)]
    total = sum(map(_length, ranked))
    scores: dict[str, float] = defaultdict(float)
    for crop in ranked:
        for subject, score in zip(crop["crop_subject_gen"], crop["crop_subject_conf_gen"], strict=True):
            scores[subject] += score * _length(crop) / total
    return [{"subject": name, "score": scores[name]} for name in sorted(scores, key=scores.__getitem__, reverse=True)]
