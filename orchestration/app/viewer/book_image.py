"""Finds the image of a book's page, and where its lines and a search's hits lie on it."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ib_assets.intake.entry import entry_stamp, load_shard
from ib_assets.intake.page_images import PageImage, volume_images
from ib_assets.intake.tables import PAGES
from ib_assets.review.citations import lines_of
from orchestration.app.viewer import parameters
from typecase.errors import BadInput
from typecase.formats.word_boxes import boxed_words
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.settings_file import load_settings
from typecase.home.snapshots import version_of
from typecase.home.storage import partition_path
from typecase.search.library import Holding
from typecase.search.query import Query, Span, spans_by_line

decoding = threading.Lock()
"""Is held while a scan is read. PDFium cannot work in two threads, and a large page takes hundreds of megabytes."""
_VOLUMES_CACHED = 4

Edges = tuple[float, float, float, float]


@dataclass(frozen=True)
class Drawing:
    """A page image's size, and the boxes to draw on it, in its pixels."""

    width: int
    height: int
    lines: dict[int, Edges]
    hits: list[Edges]


class Shown(NamedTuple):
    """What a book's page shows of its image. A book without images has neither part."""

    drawing: Drawing | None = None
    note: str = ""
    """Why there is no image, or why its lines are not lit."""


class _NoImages(Exception):
    """Keeps a volume that has no images out of the cache, so that they are found once they are put beside it."""


def shown_image(volume: Holding, page: int, query: Query) -> Shown:
    """Return the page's image with its lines and hits, or the reason why it cannot be shown."""
    library = parameters.library()
    limits = load_settings(library.home.settings_file).limits
    with decoding:
        try:
            images = images_of_volume(volume)
        except BadInput as error:
            return Shown(note=f"No page image can be shown. {error}")
        if page >= len(images) or not (image := images[page]):
            return Shown(note="No image in the source is known to be this page's." if images else "")
        try:
            placement = image.placement(limits)
        except BadInput as error:
            return Shown(note=f"The page image cannot be shown. {image.file.name}: {error}.")
    row = PAGES.filled(library.rows(PAGES, volume, page, 1)).row(0, named=True)
    texts = lines_of(row["text"])
    boxes, words = (own if len(own := row[name] or ()) == len(texts) else () for name in ("line_boxes", "word_boxes"))
    lines = {line: box for line, edges in enumerate(boxes) if edges and (box := placement.box(edges))}
    hits = [
        box
        for line, spans in enumerate(spans_by_line(texts, query))
        if spans and line in lines
        for edges in _word_boxes(texts[line], words[line] if words else None, spans) or [boxes[line]]
        if (box := placement.box(edges))
    ]
    note = ""
    if texts and not lines:
        cause = "its boxes do not fit this image" if any(boxes) else "the source does not say where they are"
        note = f"Lines are not lit, as {cause}."
    return Shown(Drawing(placement.width, placement.height, lines, hits), note)


def images_of_volume(volume: Holding) -> list[PageImage | None]:
    """Return each page's image, or nothing if no page has one. The caller holds `decoding`."""
    home = parameters.library().home
    entries = [entry for entry in load_shard(home.registry("books"), volume.shard) if entry.volume_id == volume.item]
    version = version_of(partition_path(home, PAGES, volume.shard)), *entries, *map(entry_stamp, entries)
    try:
        return _cached(home, volume.shard, volume.item, load_settings(home.settings_file), version)
    except _NoImages:
        return []


@lru_cache(_VOLUMES_CACHED)
def _cached(home: Home, shard: str, volume_id: str, settings: Settings, version: object) -> list[PageImage | None]:
    """Return each page's image. Finding them may open every file. `version` only keys the cache."""
    if not any(images := volume_images(home, shard, volume_id, settings)):
        raise _NoImages
    return images


def _word_boxes(text: str, edges: Sequence[int | None] | None, spans: Sequence[Span]) -> list[Sequence[int]]:
    """Return the known boxes of a line's words that some span reaches into."""
    return [
        word.box
        for word, found in zip(boxed_words(text, edges), re.finditer(r"\S+", text), strict=True)
        if word.box and any(start < found.end() and found.start() < stop for start, stop in spans)
    ]
