"""The steps that read volumes from their files."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from ib_assets.intake.entry import Entry, description, entry_stamp, load_shard
from ib_assets.intake.handover import Handover
from ib_assets.intake.identity import Sketches
from ib_assets.intake.scans import PageReader
from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.review.volume_corrections import describing
from typecase.graph.checks import few_rejects
from typecase.graph.pipelines import Stage
from typecase.graph.plans import fingerprint_of
from typecase.graph.steps import Item, Scope, Step
from typecase.graph.tables import Table
from typecase.home.corrections import Correction, load_corrections
from typecase.home.settings import LIMIT_NAMES, Settings
from typecase.home.storage import Manifest, Partition, digest_of
from typecase.ocr.tessdata import languages

_PAGES_VERSION = 9


def _made_from(
    entry: Entry, stamp: str | None, tessdata: str, installed: Callable[[], Iterable[str]], *, described: bool
) -> list[str | None] | None:
    """Return all that a volume's reading depends on, or None if its source is gone."""
    if not stamp:
        return None
    made_from = [stamp, description(entry) if described else None]
    if entry.may_need_ocr:
        made_from += [tessdata, entry.language, dict(entry.record + entry.catalogue).get("language"), *installed()]
    return made_from


def is_as_read(entry: Entry, pages: Manifest, settings: Settings) -> bool:
    """Tell whether a volume's files are still those from which its rows of `book_pages` were made."""
    tessdata, stored = settings.ocr.tessdata, pages.items.get(entry.volume_id)
    made_from = _made_from(entry, entry_stamp(entry), tessdata, partial(languages, tessdata), described=False)
    now = fingerprint_of(pages.recipe, Item(entry.volume_id, entry.source, made_from, tuple))
    return stored is not None and stored.fingerprint == now


def _source_items(scope: Scope, *, described: bool) -> list[Item]:
    """Return the volumes to read from their files.

    `described` is true for `book_volumes`: what the user said of a volume bears on its metadata, not on its pages.
    """
    tessdata = scope.settings.ocr.tessdata
    readable = None if described else scope.input(VOLUMES).items
    stored = cache(lambda: Partition(scope.home, PAGES, scope.partition).items)
    # Pages that lacked their language's data are read once it is installed.
    installed = cache(partial(languages, tessdata))

    def arguments(entry: Entry, folder: Path, stamp: str | None, typed: list[Correction]) -> tuple[Any, ...]:
        reader = PageReader(tessdata, folder)
        # A volume that has pages already may not be asked for them again, and they would be left lying.
        wanted = not described or entry.volume_id not in stored()
        made_from = [_PAGES_VERSION, stamp, ascii([entry, scope.settings.limits, reader.tessdata])]
        is_of_format_1 = (
            described and (old := stored().get(entry.volume_id)) and old.text_from is None and not old.error
        )
        earlier = Partition(scope.home, PAGES, scope.partition) if is_of_format_1 and entry.catalogue else None
        file = scope.home.registry("books") / "described" / f"{digest_of(entry.volume_id)}.json"
        sketches = Sketches(file, earlier.rows(entry.volume_id)["text"].to_list() if earlier else ())
        handover = Handover(folder, digest_of(made_from)) if wanted else None
        return scope.settings, entry, reader, handover, *[sketches, typed] * described

    items = []
    for entry in load_shard(scope.home.registry("books"), scope.partition, scope.only):
        if readable is None or (entry.volume_id in readable and not readable[entry.volume_id].error):
            stamp = entry_stamp(entry)
            typed = describing(load_corrections(scope.home, "books", entry.volume_id)) if described else []
            folder = scope.home.page_readings / digest_of(entry.volume_id)
            made_from = _made_from(entry, stamp, tessdata, installed, described=described)
            made_from = made_from and [*made_from, *map(repr, typed)]
            items.append(
                Item(entry.volume_id, entry.source, made_from, partial(arguments, entry, folder, stamp, typed))
            )
    return items


def _from_source(table: Table, version: int, compute: str, *inputs: Table) -> Step:
    items = partial(_source_items, described=table is VOLUMES)
    return Step(
        table, version, compute, items, inputs, LIMIT_NAMES, reads_sources=True, chained=True, tools=("tesseract",)
    )


STAGE = Stage(
    "intake",
    (
        replace(_from_source(VOLUMES, 4, "ib_assets.intake.rows:volumes"), checks=(few_rejects(VOLUMES),)),
        _from_source(PAGES, _PAGES_VERSION, "ib_assets.intake.rows:pages", VOLUMES),
    ),
)
