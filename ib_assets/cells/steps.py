"""The step that finds the cells of tables."""

from ib_assets.cells.tables import CELLS
from ib_assets.intake.tables import PAGES
from ib_assets.intake.volume_steps import per_volume
from ib_assets.text.tables import BLOCKS
from typecase.graph.pipelines import Stage

STAGE = Stage("cells", (per_volume(CELLS, 2, "ib_assets.cells.rows:cells", PAGES, BLOCKS),))
