"""Makes an issue's rows of the dataset of articles, which has one for each story."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from newspaper_assets.enrichment.tables import ENTITIES
from newspaper_assets.export.scan_row import crop_id
from newspaper_assets.export.shares import Share, shared_crops
from newspaper_assets.export.stored_scans import ReadPage, Row
from newspaper_assets.export.tables import EXPORT, REPRINT_FIELDS
from newspaper_assets.intake.tables import ISSUES, SCANS
from newspaper_assets.reprints.tables import REPRINTS
from newspaper_assets.stories.tables import ARTICLES, STORIES

ARTICLE_READS = (ISSUES, SCANS, ARTICLES, STORIES, ENTITIES, REPRINTS, EXPORT)

_CROP_COLUMNS = (
    *("crop_id_gen", "crop_bbox_gen", "crop_vlm_ocr_gen", "crop_vlm_ocr_engine_gen", "crop_language_gen"),
    *("crop_subject_gen", "crop_subject_conf_gen", "crop_reprint_clusters_gen"),
)
_WORD = re.compile(r"\S+")
_MIN_MATCHING_WORDS = 8
"""A shorter run that an article has in common with its story may be chance, or a repeated headline."""


class _Article(NamedTuple):
    """What one page holds of a story."""

    citation: Row
    text: str
    crops: list[Row]
    """Each crop's values in the dataset of scans, with its `scan_id` and `entities`, cut to the article's share."""
    reprints: list[Row]


def story_rows(pages: Iterable[ReadPage]) -> Iterator[Row]:
    """Yield a row for each story that begins on these pages, which are of one issue."""
    articles: dict[str, _Article] = {}
    stories: dict[str, Row] = {}
    for page in pages:
        articles.update(_articles(page))
        stories = stories or {story["story_id"]: story for story in page.rows[STORIES.name].to_dicts()}
    for story in filter(None, map(stories.get, articles)):
        own = [articles[name] for name in story["article_ids"] if name in articles]
        crops = [crop for article in own for crop in article.crops]
        reprints = [reprint_in_story(reprint, each.text, story["text"]) for each in own for reprint in each.reprints]
        yield {
            **story,
            **own[0].citation,
            "crops": [_crop(crop) for crop in crops],
            "language": _language(crops),
            "entities": article_entities(crops, [crop["entities"] for crop in crops]),
            "subjects": _subjects(crops),
            "reprints": None if crops[0]["crop_reprint_clusters_gen"] is None else reprints,
        }


def _articles(page: ReadPage) -> Iterator[tuple[str, _Article]]:
    exported, entities = page.rows[EXPORT.name], page.by_crop(ENTITIES)
    lists = exported.select(_CROP_COLUMNS).row(0, named=True)
    by_id = {id_: {name: lists[name][place] for name in lists} for place, id_ in enumerate(lists["crop_id_gen"])}
    citation, shared = _citation(page), shared_crops(articles := page.articles)
    for article in articles:
        crops = []
        for number in article["crops"]:
            crop = by_id[crop_id(page.scan, number)] | {
                name: entities[number][name] for name in ("scan_id", "entities")
            }
            crops.append(_cut_to(shared[number][article["article"]], crop) if number in shared else crop)
        reprints = page.rows[REPRINTS.name].filter(article=article["article"]).select(REPRINT_FIELDS).sort("cluster_id")
        ids = {name: article[name] for name in ("article_id", "scan_id", "article")}
        yield article["article_id"], _Article(citation | ids, article["text"], crops, reprints.to_dicts())


def _cut_to(share: Share, crop: Row) -> Row:
    """Return a shared crop with only the text, the box and the names that are in one article's parts."""
    entities = crop["entities"] and [
        entity | {"mentions": mentions}
        for entity in crop["entities"]
        if (mentions := [mention for mention in entity["mentions"] if share.holds(mention["start"])])
    ]
    text = share.text_of(crop["crop_vlm_ocr_gen"] or "")
    return crop | {"crop_bbox_gen": share.box, "crop_vlm_ocr_gen": text, "entities": entities}


def reprint_in_story(reprint: Row, article: str, story: str) -> Row:
    """Return an article's reprint with the offsets and the overlap that it has in the story's text.

    The story has other pages' text, and lacks the notes and headlines that lead from page to page.
    """
    if article == story:
        return reprint
    own = [word for word in _WORD.finditer(article) if reprint["start"] < word.end() and word.start() < reprint["stop"]]
    told = list(_WORD.finditer(story))
    matcher = SequenceMatcher(None, [word[0] for word in own], [word[0] for word in told], autojunk=False)
    blocks = [block for block in matcher.get_matching_blocks() if block.size]
    if not (runs := [run for run in blocks if run.size >= _MIN_MATCHING_WORDS] or blocks):
        return reprint | {"overlap": 0.0, "start": 0, "stop": 0}
    return reprint | {
        "overlap": min(1.0, reprint["overlap"] * sum(map(str.isalnum, article)) / max(1, sum(map(str.isalnum, story)))),
        "start": told[runs[0].b].start(),
        "stop": told[runs[-1].b + runs[-1].size - 1].end(),
    }


def _citation(page: ReadPage) -> Row:
    issue, exported = page.rows[ISSUES.name].row(0, named=True), page.rows[EXPORT.name]
    return {
        **{name: issue[name] for name in ("issue_id", "title", "title_id", "date", "year", "edition", "place")},
        **{name: exported[f"{name}_gen"].item() for name in ("city", "state", "country")},
        **{name: page.record[name] for name in ("page", "page_number")},
        **{name: exported[f"{name}_src"].item() for name in ("scan_filename", "scan_width", "scan_height")},
    }


def _crop(crop: Row) -> Row:
    box = [int(edge) for edge in crop["crop_bbox_gen"]]
    return {
        "crop_id": crop["crop_id_gen"],
        "box": box,
        "engine": crop["crop_vlm_ocr_engine_gen"],
        "scan_id": crop["scan_id"],
    }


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
    for crop, entities in zip(crops, by_crop, strict=True):
        for entity in entities or ():
            boxes = [box for mention in entity["mentions"] for box in mention["boxes"] or ()]
            placed = {"boxes": boxes, "box_scan_ids": [crop.get("scan_id")] * len(boxes)}
            names[entity["type"], entity["text"].casefold()].append(entity | placed)
    return [
        max(same, key=lambda entity: entity["confidence"])
        | {
            "mentions": sum(len(entity["mentions"]) for entity in same),
            **{name: [each for entity in same for each in entity[name]] for name in ("boxes", "box_scan_ids")},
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
