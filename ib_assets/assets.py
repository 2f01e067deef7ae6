"""The books graph: what each asset reads, and which function makes its rows."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

from ib_assets import intake, tables
from ib_assets.language_models import language_work
from typecase.models import Job, model_for
from typecase.settings import Limits, Settings
from typecase.steps import LIGHT, Needs, Pipeline, Scope, Step, Work
from typecase.storage import digest_of
from typecase.tables import Table

_LIMITS = tuple(f"limits.{name}" for name in Limits.model_fields)


def _source_work(scope: Scope, *, described: bool) -> list[Work]:
    """Volumes to read from their files. What the user said of one bears on its metadata, not on its pages."""
    readable = None if described else scope.input(tables.VOLUMES).items
    work = []
    for entry in intake.load_shard(scope.home.registry("books"), scope.partition):
        if readable is None or (entry.volume_id in readable and not readable[entry.volume_id].error):
            stamp = intake.stamp(entry)
            made_from = [stamp, intake.description(entry) if described else None] if stamp else None
            reader = intake.PageReader(
                scope.settings.ocr.tessdata, scope.home.page_readings / digest_of(entry.volume_id)
            )
            if made_from and entry.may_need_ocr:
                made_from += [reader.tessdata, entry.language, dict(entry.catalogue).get("language")]
            arguments = partial(tuple, (scope.settings, entry, reader))
            work.append(Work(entry.volume_id, entry.source, made_from, arguments))
    return work


def _volume_work(reads: tuple[Table, ...], scope: Scope) -> list[Work]:
    """Volumes that every input holds. Each depends on its own rows, and on its own language's model alone."""
    inputs = [scope.input(table) for table in reads]
    rows_of_model = cache(lambda language: scope.input(tables.LANGUAGE_MODELS).rows(language))

    def arguments(keys: list[str]) -> tuple[Any, ...]:
        rows = (
            rows_of_model(key) if part.table is tables.LANGUAGE_MODELS else part.rows(key)
            for part, key in zip(inputs, keys, strict=True)
        )
        return scope.settings, *rows

    work = []
    for volume in scope.input(tables.VOLUMES).items.values():
        keys = [(volume.language or "") if table is tables.LANGUAGE_MODELS else volume.key for table in reads]
        records = [part.items.get(key) for part, key in zip(inputs, keys, strict=True)]
        digests = [record.digest for record in records if record and not record.error]
        if not volume.error and len(digests) == len(reads):
            work.append(Work(volume.key, volume.source, digests, partial(arguments, keys)))
    return work


def _per_volume(table: Table, version: int, function: str, *reads: Table) -> Step:
    return Step(table, version, f"ib_assets.rows:{function}", partial(_volume_work, reads), (tables.VOLUMES, *reads))


def _with_model(step: Step, job: Job) -> Step:
    def needs(settings: Settings) -> Needs:
        on_gpu = job == "sentences" and settings.models.profile == "gpu"
        return Needs(cpus=2, memory_gb=8, gpus=1) if on_gpu else LIGHT

    return replace(step, model=lambda settings: model_for(job, settings.models).identity, needs=needs)


BOOKS = Pipeline(
    "books",
    "volume",
    (
        Step(tables.VOLUMES, 1, "ib_assets.rows:volumes", partial(_source_work, described=True), settings=_LIMITS),
        Step(
            tables.PAGES, 1, "ib_assets.rows:pages", partial(_source_work, described=False), (tables.VOLUMES,), _LIMITS
        ),
        _per_volume(tables.PAGE_SIMHASHES, 1, "page_simhashes", tables.PAGES),
        _per_volume(tables.DUPLICATE_PAGES, 1, "duplicate_pages", tables.PAGES, tables.PAGE_SIMHASHES),
        _per_volume(tables.ENDMATTER, 1, "endmatter", tables.PAGES),
        _per_volume(tables.PAGE_NUMBERS, 1, "page_numbers", tables.PAGES, tables.DUPLICATE_PAGES),
        _per_volume(
            tables.LINES, 1, "lines", tables.PAGES, tables.DUPLICATE_PAGES, tables.ENDMATTER, tables.PAGE_NUMBERS
        ),
        Step(
            tables.LANGUAGE_MODELS,
            1,
            "ib_assets.language_models:build_model",
            language_work,
            (tables.VOLUMES, tables.PAGES),
            ("books.model_volumes",),
            sharded=False,
        ),
        _per_volume(tables.BLOCKS, 1, "blocks", tables.PAGES, tables.LINES, tables.ENDMATTER, tables.LANGUAGE_MODELS),
        _with_model(_per_volume(tables.SENTENCES, 1, "sentences", tables.BLOCKS, tables.LANGUAGE_MODELS), "sentences"),
        replace(
            _with_model(
                _per_volume(tables.PARAGRAPHS, 1, "paragraphs", tables.BLOCKS, tables.SENTENCES), "tiling_vectors"
            ),
            settings=("books.chunker", "books.long_block"),
        ),
        _per_volume(tables.PARAGRAPH_SIMHASHES, 1, "paragraph_simhashes", tables.BLOCKS, tables.PARAGRAPHS),
    ),
    intake.shard_keys,
)
