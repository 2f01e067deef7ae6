"""The steps that find rescanned pages and printed page numbers."""

from ib_assets.intake.tables import PAGES
from ib_assets.intake.volume_steps import per_volume
from ib_assets.pages.tables import DUPLICATE_PAGES, PAGE_NUMBERS, PAGE_SIMHASHES
from typecase.graph.pipelines import Stage

STAGE = Stage(
    "pages",
    (
        per_volume(PAGE_SIMHASHES, 1, "ib_assets.pages.rows:page_simhashes", PAGES),
        per_volume(DUPLICATE_PAGES, 1, "ib_assets.pages.rows:duplicate_pages", PAGES, PAGE_SIMHASHES),
        per_volume(PAGE_NUMBERS, 1, "ib_assets.pages.rows:page_numbers", PAGES, DUPLICATE_PAGES),
    ),
)
