"""The steps that measure each volume and paragraph."""

from dataclasses import replace

from ib_assets.annotations import tables
from ib_assets.annotations.byte_models import byte_model_items
from ib_assets.endmatter.tables import ENDMATTER
from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.intake.volume_steps import per_volume, with_model
from ib_assets.layout.tables import LINES
from ib_assets.pages.tables import DUPLICATE_PAGES
from ib_assets.text import tables as books
from typecase.graph.pipelines import Stage
from typecase.graph.steps import LIGHT, Item, Needs, Scope, Step
from typecase.home.settings import Settings
from typecase.models import BUILT_IN, model_name

_CAUSAL_BPB = per_volume(tables.BPB, 1, "ib_assets.annotations.rows:bpb", books.BLOCKS, books.PARAGRAPHS)
_NGRAM_BPB = per_volume(
    tables.BPB, 4, "ib_assets.annotations.rows:bpb", books.BLOCKS, books.PARAGRAPHS, tables.BYTE_MODELS
)


def _uses_ngrams(settings: Settings) -> bool:
    return model_name("bpb", settings.models) == BUILT_IN["bpb"]


def _bpb_items(scope: Scope) -> list[Item]:
    """Return the chosen model's items, so that rebuilding the byte models does not discard a neural model's scores."""
    return list((_NGRAM_BPB if _uses_ngrams(scope.settings) else _CAUSAL_BPB).items(scope))


def _bpb_needs(settings: Settings) -> Needs:
    return LIGHT if _uses_ngrams(settings) else Needs(cpus=2, memory_gb=8, gpus=int(settings.models.profile == "gpu"))


STAGE = Stage(
    "annotations",
    (
        Step(
            tables.BYTE_MODELS,
            2,
            "ib_assets.annotations.byte_models:build_byte_model",
            byte_model_items,
            (books.LANGUAGE_MODELS, PAGES, LINES),
            partitioned_by="collection",
        ),
        per_volume(
            tables.READING_QUALITY, 3, "ib_assets.annotations.rows:reading_quality", books.BLOCKS, books.LANGUAGE_MODELS
        ),
        per_volume(
            tables.PARAGRAPH_LANGUAGES,
            2,
            "ib_assets.annotations.rows:paragraph_languages",
            VOLUMES,
            books.BLOCKS,
            books.PARAGRAPHS,
        ),
        per_volume(
            tables.PARAGRAPH_QUALITY,
            2,
            "ib_assets.annotations.rows:paragraph_quality",
            *(books.BLOCKS, books.PARAGRAPHS, tables.PARAGRAPH_LANGUAGES, books.LANGUAGE_MODELS),
        ),
        replace(with_model(_NGRAM_BPB, "bpb"), items=_bpb_items, needs=_bpb_needs, costly=True),
        per_volume(
            tables.STATS,
            1,
            "ib_assets.annotations.stats:stats",
            *(books.BLOCKS, books.SENTENCES, books.PARAGRAPHS, tables.PARAGRAPH_LANGUAGES, tables.BPB),
        ),
        per_volume(
            tables.NOTES,
            5,
            "ib_assets.annotations.notes:notes",
            *(VOLUMES, DUPLICATE_PAGES, ENDMATTER, LINES, books.BLOCKS, tables.READING_QUALITY),
        ),
    ),
)
