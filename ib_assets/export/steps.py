"""The export's place in the books graph."""

from ib_assets.duplicates.tables import CLUSTERS
from ib_assets.export.formats import FORMATS
from ib_assets.export.tables import EXPORT, REPRESENTATIVES
from ib_assets.work import per_volume

EXPORT_STEPS = (
    # Clusters are stored by shard. With its own marks kept apart, a volume's export outlasts changes to its neighbours.
    per_volume(REPRESENTATIVES, 1, "ib_assets.export.rows:representatives", CLUSTERS),
    per_volume(EXPORT, 2, "ib_assets.export.rows:export", *FORMATS["institutional"].reads),
)
