"""The stages of the books pipeline. Each is a folder beside this file."""

from ib_assets.annotations import steps as annotations
from ib_assets.cells import steps as cells
from ib_assets.duplicates import steps as duplicates
from ib_assets.endmatter import steps as endmatter
from ib_assets.export import steps as export
from ib_assets.intake import steps as intake
from ib_assets.layout import steps as layout
from ib_assets.pages import steps as pages
from ib_assets.review import steps as review
from ib_assets.text import steps as text
from ib_assets.variants import steps as variants
from typecase.graph.pipelines import Pipeline

BOOKS = Pipeline(
    "books",
    "volume",
    (
        intake.STAGE,
        pages.STAGE,
        endmatter.STAGE,
        layout.STAGE,
        text.STAGE,
        cells.STAGE,
        annotations.STAGE,
        duplicates.STAGE,
        variants.STAGE,
        review.STAGE,
        export.STAGE,
    ),
)
