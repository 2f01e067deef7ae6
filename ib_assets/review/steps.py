"""Their places in the books graph."""

from ib_assets import tables as books
from ib_assets.annotations.tables import BPB
from ib_assets.review import tables
from ib_assets.work import per_volume
from typecase.corrections import reading_corrections

CORRECTIONS_STEP = reading_corrections(
    per_volume(tables.CORRECTIONS, 2, "ib_assets.review.corrections:corrections", books.PAGES), "books"
)

REVIEW_STEPS = (
    per_volume(tables.SEARCH_INDEX, 1, "ib_assets.review.index:search_index", books.BLOCKS),
    per_volume(
        tables.DOUBTS,
        1,
        "ib_assets.review.doubts:doubtful_pages",
        *(books.PAGES, books.DUPLICATE_PAGES, books.ENDMATTER, books.LINES, books.BLOCKS, books.PARAGRAPHS),
        *(BPB, tables.CORRECTIONS),
    ),
)
