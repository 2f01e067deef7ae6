"""The step that tells front and back matter from the body."""

from ib_assets.endmatter.tables import ENDMATTER
from ib_assets.intake.tables import PAGES
from ib_assets.intake.volume_steps import per_volume, with_model
from ib_assets.review.tables import CORRECTIONS
from typecase.graph.pipelines import Stage

STAGE = Stage(
    "endmatter",
    (with_model(per_volume(ENDMATTER, 2, "ib_assets.endmatter.rows:endmatter", PAGES, CORRECTIONS), "endmatter"),),
)
