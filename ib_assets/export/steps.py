"""The step that makes each volume's row of the dataset."""

from dataclasses import replace

from ib_assets.export.formats import FORMATS
from ib_assets.export.tables import EXPORT
from ib_assets.intake.tables import VOLUMES
from ib_assets.intake.volume_steps import per_volume
from typecase.graph.checks import few_rejects
from typecase.graph.pipelines import Stage

_EXPORT = per_volume(EXPORT, 3, "ib_assets.export.rows:export", *FORMATS["institutional"].reads)
STAGE = Stage("export", (replace(_EXPORT, checks=(few_rejects(VOLUMES),)),))
