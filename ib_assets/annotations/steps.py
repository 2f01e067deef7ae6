"""The annotations' place in the books graph."""

from dataclasses import replace

from ib_assets import tables as books
from ib_assets.annotations import tables
from ib_assets.annotations.byte_models import byte_model_work
from ib_assets.work import per_volume, with_model
from typecase.models import BUILT_IN, model_name
from typecase.settings import Settings
from typecase.steps import LIGHT, Needs, Scope, Step, Work
from typecase.tables import Table


def _per_volume(table: Table, version: int, function: str, *reads: Table) -> Step:
    return per_volume(table, version, f"ib_assets.annotations.{function}", *reads)


_CAUSAL_BPB = _per_volume(tables.BPB, 1, "rows:bpb", books.BLOCKS, books.PARAGRAPHS)
_NGRAM_BPB = _per_volume(tables.BPB, 4, "rows:bpb", books.BLOCKS, books.PARAGRAPHS, tables.BYTE_MODELS)


def _uses_ngrams(settings: Settings) -> bool:
    return model_name("bpb", settings.models) == BUILT_IN["bpb"]


def _bpb_work(scope: Scope) -> list[Work]:
    """Rebuilding the byte models must not cost a neural model's scores."""
    return list((_NGRAM_BPB if _uses_ngrams(scope.settings) else _CAUSAL_BPB).work(scope))


def _bpb_needs(settings: Settings) -> Needs:
    return LIGHT if _uses_ngrams(settings) else Needs(cpus=2, memory_gb=8, gpus=int(settings.models.profile == "gpu"))


MODEL_STEPS: tuple[Step, ...] = (
    Step(
        tables.BYTE_MODELS,
        2,
        "ib_assets.annotations.byte_models:build_byte_model",
        byte_model_work,
        (books.LANGUAGE_MODELS, books.PAGES, books.LINES),
        partitioned_by="collection",
    ),
)
"""Those of the whole collection, which follow `book_language_models`."""

VOLUME_STEPS: tuple[Step, ...] = (
    _per_volume(tables.READING_QUALITY, 3, "rows:reading_quality", books.BLOCKS, books.LANGUAGE_MODELS),
    _per_volume(
        tables.PARAGRAPH_LANGUAGES, 2, "rows:paragraph_languages", books.VOLUMES, books.BLOCKS, books.PARAGRAPHS
    ),
    replace(with_model(_NGRAM_BPB, "bpb"), work=_bpb_work, needs=_bpb_needs, costly=True),
    _per_volume(
        tables.STATS,
        1,
        "stats:stats",
        *(books.BLOCKS, books.SENTENCES, books.PARAGRAPHS, tables.PARAGRAPH_LANGUAGES, tables.BPB),
    ),
    _per_volume(
        tables.NOTES,
        4,
        "notes:notes",
        *(books.VOLUMES, books.DUPLICATE_PAGES, books.ENDMATTER, books.LINES, books.BLOCKS, tables.READING_QUALITY),
    ),
)
"""Those of each shard, which follow `book_paragraphs`."""
