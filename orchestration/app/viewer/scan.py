"""Shows a newspaper page: the scan with its crops, and all that is known of the chosen one."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from itertools import chain, groupby
from typing import Any

import polars as pl
from flask import Blueprint, render_template, request

from newspaper_assets.crop_types.tables import CROP_TYPES, MASTHEAD, SECTION_HEADING, TYPES
from newspaper_assets.crops import tables
from newspaper_assets.enrichment.entities import printed_boxes
from newspaper_assets.enrichment.tables import ENTITIES, IMAGE_EMBEDDINGS, LANGUAGES, TEXT_EMBEDDINGS
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.mending.edits import Edit, EditedText, edited_text, edits_in
from newspaper_assets.ocr.readings import FirstWord, word_owners
from newspaper_assets.ocr.tables import BEST_TEXT, NEURAL_OCR, TESSERACT_OCR
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.review.citations import boxes_of, crop_citation, crop_link, spelt_box
from newspaper_assets.review.tables import CORRECTIONS
from newspaper_assets.stories.tables import ARTICLES, HEADING_ROLES
from orchestration.app.viewer import parameters
from orchestration.app.viewer.corrections import entries
from orchestration.app.viewer.marking import Mark, Piece, hit_marks, pieces
from orchestration.app.viewer.pending import corrected_crops
from orchestration.app.viewer.pending_stories import issue_stories
from orchestration.app.viewer.related import reprints, similar_crops
from orchestration.app.viewer.story import ShownStory, stories_at, subjects_of
from typecase.formats.records import Box
from typecase.graph.tables import Table
from typecase.images.straight import Frame
from typecase.search.library import Holding, Rows, as_holdings
from typecase.search.query import Query, spans_in, spans_of_hit

routes = Blueprint("scan", __name__)

_TABLES_READ = (CORRECTIONS, BEST_TEXT, READING_ORDER, CROP_TYPES, ARTICLES)

Stretches = list[tuple[Edit | None, list[Piece]]]
"""A text as its mended words, each with its edit, and what lies between them."""


@dataclass(frozen=True)
class Crop:
    """A crop as the viewer draws it, with its corrections applied."""

    crop: int
    position: int
    box: Box
    outline: list[list[int]]
    type: str | None
    text: str
    is_waiting: bool
    """Whether its text was corrected, or a correction undone, since the last run."""

    @property
    def at(self) -> str:
        """Return the box as it is written in an address."""
        return spelt_box(self.box)


@routes.get("/scan")
def page() -> str:
    scan, library, query = parameters.holding("newspapers"), parameters.library(), parameters.query()
    record, corrections = library.rows(SCANS, scan).row(0, named=True), library.corrections(scan)
    crops = _crops(scan, record, corrections)
    chosen = _chosen(crops)
    context: dict[str, Any] = {"scan": scan, "record": record, "crops": crops, "chosen": chosen, "types": TYPES}
    context |= {"corrections": entries(scan, corrections)}
    if chosen:
        context |= _panel_context(scan, chosen, crops, query)
    elif request.args.get("at"):
        parameters.pass_over("at", "No crop lies where this link points. Choose one on the scan.", HTTPStatus.NOT_FOUND)
    if "panel" in request.args:
        return render_template("crop.html", **context)
    return render_template(
        "scan.html",
        **context,
        pages=as_holdings(library.holdings("newspapers").filter(issue_id=record["issue_id"])),
        hits=_hit_boxes(scan, crops, query),
        headlines=_headline_boxes(scan, crops),
        is_lagging=bool(parameters.lagging(scan, *_TABLES_READ)) or issue_stories(library, scan).is_waiting,
    )


def _crops(scan: Holding, record: dict[str, Any], corrections: Rows) -> list[Crop]:
    """Return the scan's crops in reading order, with the corrections that no run has taken up yet."""
    library = parameters.library()
    crops = library.rows(tables.CROPS, scan)
    boxes, frames = boxes_of(crops), {crop: rest for crop, *rest in crops["crop", "skew", "straight_box"].rows()}
    now, stored = (
        corrected_crops(library, scan, corrections),
        dict(library.rows(BEST_TEXT, scan)["crop", "text"].rows()),
    )
    texts, types = now.texts, now.types

    def outline(crop: int) -> list[list[int]]:
        skew, box = frames[crop]
        corners: list[list[int]] = (
            Frame(record["width"], record["height"], skew).corners(box).clip(0).astype(int).tolist()
        )
        return corners

    return [
        Crop(
            crop,
            position,
            boxes[crop],
            outline(crop),
            types.get(crop),
            texts.get(crop, ""),
            texts.get(crop) != stored.get(crop),
        )
        for position, crop in enumerate(now.order)
    ]


def _chosen(crops: Sequence[Crop]) -> Crop | None:
    """Return the crop that best overlaps the box in the address, as the scan may have been cut again since."""
    edges = request.args.get("at", "").split("-")
    if len(edges) != 4 or not all(edge.isdecimal() and len(edge) <= parameters.MAX_DIGITS for edge in edges):
        return None
    x0, y0, x1, y1 = map(int, edges)

    def overlap(crop: Crop) -> float:
        left, top, right, bottom = crop.box
        shared = max(min(right, x1) - max(left, x0), 0) * max(min(bottom, y1) - max(top, y0), 0)
        return shared / max((right - left) * (bottom - top) + (x1 - x0) * (y1 - y0) - shared, 1)

    return max(filter(overlap, crops), key=overlap, default=None)


def _panel_context(scan: Holding, chosen: Crop, crops: Sequence[Crop], query: Query) -> dict[str, Any]:
    """Return the template's variables for the panel that describes the chosen crop."""
    library = parameters.library()

    def own(table: Table) -> dict[str, Any]:
        return next(library.rows(table, scan).filter(crop=chosen.crop).iter_rows(named=True), {})

    issue = issue_stories(library, scan)
    held, row = stories_at(issue, scan, chosen.crop, line := parameters.number("line", 0))
    story = ShownStory(library, issue, scan, row) if row else None
    headline = (row and row["headline"]) or ""
    if story:
        numbers, text = list(story.here["crop"]), story.row["text"].removeprefix(f"# {headline}\n")
        weighted = story.crops()
        articles, entities = story.stored_articles(), story.entities()
        sources = _sources(story)
    else:
        numbers, text, articles = _stored_article(scan, chosen, crops)
        weighted, entities = [(scan, chosen.crop, 1)], own(ENTITIES).get("entities")
        sources = list(map(_edited_texts(scan).__getitem__, numbers))
    return {
        "citation": crop_citation(scan, chosen.box, headline),
        "link": crop_link(scan, chosen.box, line if len(held) > 1 else 0),
        "story": story,
        "held": held,
        "headline": _stretches(headline, edits_in(headline, _sources(story, "headline")) if story else [], query),
        "article": [crop for crop in crops if crop.crop in numbers],
        "paragraphs": _paragraphs(EditedText(text, edits_in(text, sources)), query),
        "typed": own(CROP_TYPES),
        "language": own(LANGUAGES).get("language"),
        "first": own(TESSERACT_OCR),
        "second": own(NEURAL_OCR),
        "entities": entities,
        "subjects": subjects_of(library, weighted),
        "reprints": reprints(library, articles),
        "similar_in_text": similar_crops(library, TEXT_EMBEDDINGS, weighted),
        "similar_in_image": similar_crops(library, IMAGE_EMBEDDINGS, [(scan, chosen.crop, 1)]),
    }


def _stored_article(
    scan: Holding, chosen: Crop, crops: Sequence[Crop]
) -> tuple[list[int], str, list[tuple[Holding, int]]]:
    """Return the crops, text and number of a crop's article, in a home whose stories a run has yet to make."""
    articles = parameters.library().rows(ARTICLES, scan).filter(pl.col("crops").list.contains(chosen.crop))
    if articles.is_empty():
        return [chosen.crop], chosen.text, []
    numbers, text, article = articles["crops", "text", "article"].row(0)
    members = [crop for crop in crops if crop.crop in numbers]
    is_waiting = any(crop.is_waiting for crop in members)
    return numbers, "\n".join(crop.text for crop in members) if is_waiting else text, [(scan, article)]


def _edited_texts(scan: Holding) -> defaultdict[int, EditedText]:
    """Return each crop's text with its mended words. A text that has been typed since the last run has none."""
    library = parameters.library()
    rows = corrected_crops(library, scan, library.corrections(scan)).text_rows
    return defaultdict(lambda: EditedText(""), {row["crop"]: edited_text(row) for row in rows.iter_rows(named=True)})


def _sources(story: ShownStory, role: str | None = None) -> list[EditedText]:
    """Return the stretches of crops' texts from which a story was put together, or those that have one role."""
    parts = story.parts.filter(role=role) if role else story.parts
    texts = {item: _edited_texts(story.issue.scans[item]) for item in set(parts["scan_id"])}
    return [texts[item][crop].part(*span) for item, crop, *span in parts["scan_id", "crop", "start", "stop"].rows()]


def _paragraphs(whole: EditedText, query: Query) -> list[Stretches]:
    lines = (whole.part(*line.span()) for line in re.finditer(".+", whole.text) if line[0].strip())
    return [_stretches(line.text, line.edits, query) for line in lines]


def _stretches(text: str, edits: Sequence[Edit], query: Query) -> Stretches:
    by_start = {str(edit.start): edit for edit in edits}
    heading = [Mark(0, len(text), "heading")] if text.startswith("# ") else []
    mended = (Mark(edit.start, edit.stop, "mended", key) for key, edit in by_start.items())
    cut = pieces(text, [*heading, *mended, *hit_marks(spans_in(text, query))], 2 if heading else 0)
    return [(by_start.get(key), list(own)) for key, own in groupby(cut, lambda piece: piece.marks.get("mended", ""))]


def _headline_boxes(scan: Holding, crops: Sequence[Crop]) -> list[Sequence[int]]:
    """Return the boxes that no crop's number may cover."""
    parts = issue_stories(parameters.library(), scan).parts.filter(
        pl.col("role").is_in(HEADING_ROLES), scan_id=scan.item
    )
    return [
        *parts["box"].drop_nulls().to_list(),
        *(crop.box for crop in crops if crop.type in (MASTHEAD, SECTION_HEADING)),
    ]


def _hit_boxes(scan: Holding, crops: Sequence[Crop], query: Query) -> list[Sequence[int]]:
    """Return the boxes of the query's hits. A hit that the first OCR reading lacks is drawn as its whole crop."""
    matched = [(crop, chain(*own)) for crop in crops if (own := spans_of_hit(crop.text, query))]
    first = dict(parameters.library().rows(TESSERACT_OCR, scan)["crop", "words"].rows()) if matched else {}
    boxes: list[Sequence[int]] = []
    for crop, spans in matched:
        words = [FirstWord(**word) for word in first.get(crop.crop, ())]
        owners = word_owners(crop.text, words)
        found = [box for start, stop in spans for box in printed_boxes(owners[start:stop], words)]
        boxes += found or [crop.box]
    return boxes
