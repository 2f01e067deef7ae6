"""The step that lists where scans of one edition differ. It reads across shards, so it has one partition."""

from ib_assets.duplicates.tables import RELATED_VOLUMES
from ib_assets.intake.tables import VOLUMES
from ib_assets.review.tables import CORRECTIONS
from ib_assets.text.tables import BLOCKS, PARAGRAPHS
from ib_assets.variants.copies import variant_items
from ib_assets.variants.tables import VARIANTS
from typecase.graph.pipelines import Stage
from typecase.graph.steps import Step

_INPUTS = (VOLUMES, BLOCKS, PARAGRAPHS, CORRECTIONS, RELATED_VOLUMES)
_VARIANTS = Step(VARIANTS, 2, "ib_assets.variants.rows:variants", variant_items, _INPUTS, partitioned_by="collection")
STAGE = Stage("variants", (_VARIANTS,))
