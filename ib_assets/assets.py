"""The books graph: what each asset reads, and which function makes its rows."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from ib_assets import intake, tables
from ib_assets.annotations import steps as annotations
from ib_assets.checks import CHECKS
from ib_assets.duplicates.steps import DUPLICATE_STEPS
from ib_assets.export.steps import EXPORT_STEPS
from ib_assets.intake.handover import Handover
from ib_assets.intake.identity import Sketches
from ib_assets.language_models import language_work
from ib_assets.review.steps import CORRECTIONS_STEP, REVIEW_STEPS
from ib_assets.review.tables import CORRECTIONS
from ib_assets.work import per_volume, with_model
from typecase.ocr.tessdata import languages
from typecase.settings import LIMIT_NAMES
from typecase.steps import Pipeline, Scope, Step, Work
from typecase.storage import Partition, digest_of
from typecase.tables import Table

_PAGES_VERSION = 5
_STAGES = {
    "intake": ("book_volumes", "book_pages"),
    "pages": ("book_page_simhashes", "book_duplicate_pages", "book_page_numbers"),
    "endmatter": ("book_endmatter",),
    "layout": ("book_lines",),
    "text": ("book_language_models", "book_blocks", "book_sentences", "book_paragraphs"),
    "annotations": (
        "book_byte_models",
        "book_reading_quality",
        "book_paragraph_languages",
        "book_bpb",
        "book_stats",
        "book_notes",
    ),
    "duplicates": (
        "book_paragraph_simhashes",
        "book_paragraph_letters",
        "book_fingerprints",
        "book_duplicate_pairs",
        "book_shared_passages",
        "book_duplicate_clusters",
        "book_related_volumes",
        "book_duplicates",
        "book_representatives",
    ),
    "review": ("book_corrections", "book_search_index", "book_doubtful_pages"),
    "export": ("book_export",),
}


def _source_work(scope: Scope, *, described: bool) -> list[Work]:
    """Volumes to read from their files. What the user said of one bears on its metadata, not on its pages."""
    readable = None if described else scope.input(tables.VOLUMES).items
    stored = cache(lambda: Partition(scope.home, tables.PAGES, scope.partition).items)
    # Pages that lacked their language's data are read once it is installed.
    installed = cache(partial(languages, scope.settings.ocr.tessdata))

    def arguments(entry: intake.Entry, reader: intake.PageReader, folder: Path, stamp: str | None) -> tuple[Any, ...]:
        # A volume that has pages already may not be asked for them again, and they would be left lying.
        wanted = not described or entry.volume_id not in stored()
        made_from = [_PAGES_VERSION, stamp, ascii([entry, scope.settings.limits, reader.tessdata])]
        is_of_format_1 = (
            described and (old := stored().get(entry.volume_id)) and old.text_from is None and not old.error
        )
        earlier = Partition(scope.home, tables.PAGES, scope.partition) if is_of_format_1 and entry.catalogue else None
        file = scope.home.registry("books") / "described" / f"{digest_of(entry.volume_id)}.json"
        sketches = Sketches(file, earlier.rows(entry.volume_id)["text"].to_list() if earlier else ())
        handover = Handover(folder, digest_of(made_from)) if wanted else None
        return scope.settings, entry, reader, handover, *[sketches] * described

    work = []
    for entry in intake.load_shard(scope.home.registry("books"), scope.partition):
        if readable is None or (entry.volume_id in readable and not readable[entry.volume_id].error):
            stamp = intake.stamp(entry)
            made_from = [stamp, intake.description(entry) if described else None] if stamp else None
            folder = scope.home.page_readings / digest_of(entry.volume_id)
            reader = intake.PageReader(scope.settings.ocr.tessdata, folder)
            if made_from and entry.may_need_ocr:
                made_from += [
                    reader.tessdata,
                    entry.language,
                    dict(entry.record + entry.catalogue).get("language"),
                    *installed(),
                ]
            work.append(
                Work(entry.volume_id, entry.source, made_from, partial(arguments, entry, reader, folder, stamp))
            )
    return work


def _from_source(table: Table, version: int, function: str, *inputs: Table) -> Step:
    work = partial(_source_work, described=table is tables.VOLUMES)
    return Step(
        table,
        version,
        f"ib_assets.rows:{function}",
        work,
        inputs,
        LIMIT_NAMES,
        reads_sources=True,
        tools=("tesseract",),
    )


def _per_volume(table: Table, version: int, function: str, *reads: Table) -> Step:
    return per_volume(table, version, f"ib_assets.rows:{function}", *reads)


BOOKS = Pipeline(
    "books",
    "volume",
    (
        _from_source(tables.VOLUMES, 3, "volumes"),
        _from_source(tables.PAGES, _PAGES_VERSION, "pages", tables.VOLUMES),
        _per_volume(tables.PAGE_SIMHASHES, 1, "page_simhashes", tables.PAGES),
        _per_volume(tables.DUPLICATE_PAGES, 1, "duplicate_pages", tables.PAGES, tables.PAGE_SIMHASHES),
        CORRECTIONS_STEP,
        with_model(_per_volume(tables.ENDMATTER, 2, "endmatter", tables.PAGES, CORRECTIONS), "endmatter"),
        _per_volume(tables.PAGE_NUMBERS, 1, "page_numbers", tables.PAGES, tables.DUPLICATE_PAGES),
        _per_volume(
            tables.LINES,
            5,
            "lines",
            *(tables.PAGES, tables.DUPLICATE_PAGES, tables.ENDMATTER, tables.PAGE_NUMBERS, CORRECTIONS),
        ),
        Step(
            tables.LANGUAGE_MODELS,
            3,
            "ib_assets.language_models:build_model",
            language_work,
            (tables.VOLUMES, tables.PAGES),
            ("books.model_volumes",),
            partitioned_by="collection",
        ),
        *annotations.MODEL_STEPS,
        _per_volume(tables.BLOCKS, 4, "blocks", tables.PAGES, tables.LINES, tables.ENDMATTER, tables.LANGUAGE_MODELS),
        with_model(
            _per_volume(tables.SENTENCES, 3, "sentences", tables.BLOCKS, tables.LANGUAGE_MODELS),
            "sentences",
            uses_gpu=True,
        ),
        replace(
            with_model(
                _per_volume(tables.PARAGRAPHS, 3, "paragraphs", tables.BLOCKS, tables.SENTENCES), "tiling_vectors"
            ),
            settings=("books.chunker", "books.long_block"),
        ),
        _per_volume(tables.PARAGRAPH_SIMHASHES, 1, "paragraph_simhashes", tables.BLOCKS, tables.PARAGRAPHS),
        *annotations.VOLUME_STEPS,
        *REVIEW_STEPS,
        *DUPLICATE_STEPS,
        *EXPORT_STEPS,
    ),
    CHECKS,
    _STAGES,
)
