"""The steps from lines to paragraphs, and the check that no kept line is lost."""

from dataclasses import replace

import polars as pl

from ib_assets.endmatter.tables import ENDMATTER
from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.intake.volume_steps import per_volume, with_model
from ib_assets.layout.steps import unmatched_lines
from ib_assets.layout.tables import KEPT_ROLES, LINES
from ib_assets.review.tables import CORRECTIONS
from ib_assets.text.language_models import language_items
from ib_assets.text.tables import BLOCKS, LANGUAGE_MODELS, PARAGRAPHS, SENTENCES
from typecase.graph.checks import items_of, none_at_fault
from typecase.graph.pipelines import Stage
from typecase.graph.steps import Check, Finding, Scope, Step
from typecase.home.storage import Partition


def _kept_lines_reach_blocks(scope: Scope, made: Partition) -> Finding:
    faults = {}
    for key, blocks in items_of(made):
        kept = scope.input(LINES).rows(key).filter(pl.col("role").is_in(KEPT_ROLES))
        faults[key] = unmatched_lines(kept, blocks["lines"].explode().drop_nulls().struct.unnest())
    return none_at_fault(faults, "Kept lines that are not in exactly one block")


_LANGUAGE_MODELS = Step(
    LANGUAGE_MODELS,
    3,
    "ib_assets.text.language_models:build_model",
    language_items,
    (VOLUMES, PAGES),
    ("books.model_volumes",),
    partitioned_by="collection",
)
_BLOCKS = per_volume(BLOCKS, 5, "ib_assets.text.rows:blocks", PAGES, LINES, ENDMATTER, LANGUAGE_MODELS, CORRECTIONS)
_SENTENCES = per_volume(SENTENCES, 3, "ib_assets.text.rows:sentences", BLOCKS, LANGUAGE_MODELS)
_PARAGRAPHS = per_volume(PARAGRAPHS, 4, "ib_assets.text.rows:paragraphs", BLOCKS, SENTENCES)
_CHECK = Check("every_kept_line_is_in_a_block", "Every line not set aside is in one block.", _kept_lines_reach_blocks)

STAGE = Stage(
    "text",
    (
        _LANGUAGE_MODELS,
        replace(_BLOCKS, settings=("books.mend_misreadings",), checks=(_CHECK,)),
        with_model(_SENTENCES, "sentences", uses_gpu=True),
        replace(with_model(_PARAGRAPHS, "tiling_vectors"), settings=("books.chunker", "books.long_block")),
    ),
)
