"""Makes the rows of each table of enrichment."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from newspaper_assets.enrichment import tables
from newspaper_assets.enrichment.entities import merged, model_names
from newspaper_assets.enrichment.flatten import flattened, unmarked
from newspaper_assets.enrichment.languages import crop_language
from newspaper_assets.enrichment.measures import markup_flags, measures
from newspaper_assets.enrichment.place_corrections import corrected, read_corrections
from newspaper_assets.enrichment.places import Place
from newspaper_assets.enrichment.subjects import read_subjects, scores_by_inference, scores_by_similarity
from newspaper_assets.enrichment.thesaurus import matches, read_thesaurus
from newspaper_assets.intake.reading import load_image
from newspaper_assets.intake.records import Scan
from newspaper_assets.intake.scan_steps import has_pixels, nulls
from newspaper_assets.ocr.readings import FirstWord
from newspaper_assets.review.tables import CORRECTED
from typecase.graph.tables import Columns, Table
from typecase.home.settings import Settings
from typecase.images.embedding import embed_images
from typecase.images.straight import Frame
from typecase.models import model_for, named_model
from typecase.text.counts import count_tokens
from typecase.text.embedding import Vectors, embed_texts
from typecase.text.entities import find_mentions
from typecase.text.language import UNDETERMINED

Rows = pl.DataFrame


def places(settings: Settings, issue: Rows) -> Columns:
    place = Place()
    if settings.enrichment.places:
        place = corrected(issue.row(0, named=True), read_corrections(settings.enrichment.places_file)[0])
    return {name: [value] for name, value in place._asdict().items()}


def languages(settings: Settings, scan: Scan, text: Rows, first: Rows) -> Columns:
    if not settings.enrichment.languages:
        return nulls(tables.LANGUAGES, text)
    fallback = _page_language(scan, first)
    return _columns(tables.LANGUAGES, text, lambda crop: crop_language(flattened(crop["text"]), fallback)._asdict())


def text_stats(settings: Settings, scan: Scan, text: Rows, first: Rows, second: Rows) -> Columns:
    if not settings.enrichment.text_stats:
        return nulls(tables.TEXT_STATS, text)
    language, firsts, seconds = _page_language(scan, first), _by_crop(first), _by_crop(second.filter(status="ok"))

    def measured(raw: str, cleaned: str) -> dict[str, float]:
        return {"token_count": count_tokens(raw)} | measures(flattened(cleaned), language)

    def row(crop: Mapping[str, Any]) -> dict[str, Any]:
        raw = firsts.get(crop["crop"], "")
        as_read = crop["text"] if crop["engine"] == CORRECTED else seconds.get(crop["crop"], raw)
        best = measured(as_read, crop["text"]) | markup_flags(crop["text"])
        return _of_readings(measured(raw, raw), best)

    return _columns(tables.TEXT_STATS, text, row)


def thesaurus_matches(settings: Settings, scan: Scan, text: Rows, first: Rows, place: Rows) -> Columns:
    if not settings.enrichment.thesauri or (
        settings.enrichment.thesaurus_scope == "published"
        and (_page_language(scan, first), place["country"][0]) != ("eng", "USA")
    ):
        return nulls(tables.THESAURUS_MATCHES, text)
    thesaurus, firsts = read_thesaurus(settings.enrichment.thesaurus_file), _by_crop(first)

    def row(crop: Mapping[str, Any]) -> dict[str, Any]:
        readings = map(flattened, (firsts.get(crop["crop"]), crop["text"]))
        found = (matches(each, thesaurus) if each else {} for each in readings)
        return _of_readings(*found) | {"thesaurus": thesaurus.name}

    return _columns(tables.THESAURUS_MATCHES, text, row)


def entities(settings: Settings, scan: Scan, text: Rows, first: Rows, detected: Rows) -> Columns:
    if not settings.enrichment.entities:
        return nulls(tables.ENTITIES, text)
    names, language_of, words = model_names(settings.models), _by_crop(detected, "language"), _by_crop(first, "words")
    fallback, found = _page_language(scan, first), {}
    for language, name in names.items():
        own = {crop: read for crop, read in _by_crop(text).items() if (language_of.get(crop) or fallback) == language}
        model = named_model("entities", name, "models.entities", settings.models)
        named = find_mentions(list(map(unmarked, own.values())), model)
        for (crop, read), mentions in zip(own.items(), named, strict=True):
            printed = [FirstWord(**word) for word in words.get(crop, ())]
            found[crop] = {"entities": merged(read, mentions, printed), "model": model.identity}
    return _columns(tables.ENTITIES, text, lambda crop: found.get(crop["crop"], {}))


def text_embeddings(settings: Settings, _: Scan, text: Rows) -> Columns:
    if not settings.enrichment.text_embeddings:
        return nulls(tables.TEXT_EMBEDDINGS, text)
    model, texts = model_for("text_embeddings", settings.models), _plain_texts(text)
    vectors = dict(zip(texts, embed_texts(list(texts.values()), model).tolist(), strict=True)) if texts else {}
    return _columns(
        tables.TEXT_EMBEDDINGS, text, lambda crop: {"embedding": vectors.get(crop["crop"]), "model": model.identity}
    )


def subjects(settings: Settings, _: Scan, text: Rows, embeddings: Rows) -> Columns:
    if not settings.enrichment.subjects:
        return nulls(tables.SUBJECTS, text)
    model, texts = model_for("subjects", settings.models), _plain_texts(text)
    listed, name = read_subjects(settings.enrichment.subjects_file)[0], model.identity
    scores: Vectors = np.zeros((0, len(listed)), np.float32)
    if not model.folder:
        embedder, stored = model_for("text_embeddings", settings.models), _by_crop(embeddings, "embedding")
        name = f"{name} in {embedder.identity}"
        if texts:
            is_stored = (embeddings["model"] == embedder.identity).any()
            vectors = [stored[crop] for crop in texts] if is_stored else embed_texts(list(texts.values()), embedder)
            scores = scores_by_similarity(np.asarray(vectors, np.float32), listed, embedder)
    elif texts:
        scores = scores_by_inference(list(texts.values()), listed, model)
    scores_of = dict(zip(texts, scores.tolist(), strict=True))

    def row(crop: Mapping[str, Any]) -> dict[str, Any]:
        ranked = sorted(zip(listed, scores_of.get(crop["crop"], ()), strict=False), key=lambda pair: -pair[1])
        return {"subjects": [each.label for each, _ in ranked], "scores": [score for _, score in ranked], "model": name}

    return _columns(tables.SUBJECTS, text, row)


def image_embeddings(settings: Settings, scan: Scan, crops: Rows) -> Columns:
    if not settings.enrichment.image_embeddings or crops.is_empty():
        return nulls(tables.IMAGE_EMBEDDINGS, crops)
    model = model_for("image_embeddings", settings.models)
    vectors: Sequence[list[float] | None] = [None] * crops.height
    if has_pixels(scan):
        image = load_image(scan, settings.limits)
        (height, width), boxes = image.shape, crops.select("skew", "straight_box").iter_rows()
        vectors = embed_images((Frame(width, height, skew).cut(image, tuple(box)) for skew, box in boxes), model)
    return {"crop": crops["crop"], "embedding": vectors, "model": [model.identity] * crops.height}


def _page_language(scan: Scan, first: Rows) -> str | None:
    """Return the language that is stated for a scan, or else the one found in its first reading."""
    return next((code for code in (scan.language, *first["language"][:1]) if code and code != UNDETERMINED), None)


def _by_crop(rows: Rows, column: str = "text") -> dict[int, Any]:
    return dict(rows.select("crop", column).iter_rows())


def _plain_texts(text: Rows) -> dict[int, str]:
    """Return the plain text of each crop that has any. The long s is replaced, since today's models do not know it."""
    return {crop: plain for crop, read in _by_crop(text).items() if (plain := flattened(read).replace("ſ", "s"))}


def _of_readings(*values: Mapping[str, Any]) -> dict[str, Any]:
    """Merge the values of the two readings into one row, with the reading's name before each column's."""
    both = zip(tables.READINGS, values, strict=True)
    return {f"{reading}_{name}": value for reading, own in both for name, value in own.items()}


def _columns(table: Table, text: Rows, row: Callable[[Mapping[str, Any]], Mapping[str, Any]]) -> Columns:
    """Return a table's columns, with a row made for each crop. What a crop's row leaves out is null."""
    rows = [{"crop": crop["crop"], **row(crop)} for crop in text.iter_rows(named=True)]
    return {name: [each.get(name) for each in rows] for name in table.schema.names()[1:]}
