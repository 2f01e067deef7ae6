"""The steps that read people's corrections, index the text, and pick pages to check."""

from ib_assets.annotations.tables import PARAGRAPH_QUALITY
from ib_assets.endmatter.tables import ENDMATTER
from ib_assets.intake.tables import PAGES
from ib_assets.intake.volume_steps import per_volume
from ib_assets.layout.tables import LINES
from ib_assets.pages.tables import DUPLICATE_PAGES, PAGE_NUMBERS
from ib_assets.review import tables
from ib_assets.text import tables as books
from typecase.graph.pipelines import Stage
from typecase.graph.review import reading_corrections

STAGE = Stage(
    "review",
    (
        reading_corrections(
            per_volume(tables.CORRECTIONS, 2, "ib_assets.review.corrections:corrections", PAGES), "books"
        ),
        per_volume(tables.SEARCH_INDEX, 2, "ib_assets.review.lookup:search_index", books.BLOCKS),
        per_volume(
            tables.DOUBTS,
            3,
            "ib_assets.review.doubts.rows:doubtful_pages",
            *(PAGES, DUPLICATE_PAGES, PAGE_NUMBERS, ENDMATTER, LINES, books.PARAGRAPHS),
            *(PARAGRAPH_QUALITY, tables.CORRECTIONS),
        ),
    ),
)
