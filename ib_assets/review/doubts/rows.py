"""Makes a volume's rows of `book_doubtful_pages`."""

from collections.abc import Iterator, Sequence
from typing import Any

from ib_assets.review.citations import page_anchor
from ib_assets.review.corrections import corrected_matters
from ib_assets.review.doubts import lines as by_line
from ib_assets.review.doubts import pages as by_page
from ib_assets.review.doubts.answers import Answers
from ib_assets.review.doubts.body import Body
from ib_assets.review.doubts.readings import garbled
from ib_assets.review.doubts.records import Doubt
from ib_assets.review.tables import DOUBTS
from typecase.graph.review import doubt_columns
from typecase.graph.tables import Columns, Rows
from typecase.home.settings import Settings


def doubtful_pages(
    _: Settings,
    pages: Rows,
    rescans: Rows,
    numbers: Rows,
    endmatter: Rows,
    lines: Rows,
    paragraphs: Rows,
    quality: Rows,
    corrections: Rows,
) -> Columns:
    """Return a row for each page with a doubt that no correction answers.

    A page shows one doubt at a time. Those about a whole page come first, and the vaguest last.
    """
    body = Body(pages, endmatter, lines)
    texts, heads = body.texts, by_line.Heads(body)
    doubts = [
        *by_page.misplaced(texts, endmatter, corrected_matters(corrections)),
        *by_page.loose_rescans(texts, rescans),
        *by_page.missing_pages(body, numbers),
        *by_line.heads_in_text(body, heads),
        *by_line.notes_in_text(body),
        *by_line.text_set_aside(body, heads),
        *garbled(body, paragraphs, quality),
        *by_line.cut_sentences(body),
    ]
    rows = sorted(_rows(doubts, texts, Answers(corrections)), key=lambda row: row["page"])
    return doubt_columns(DOUBTS, rows)


def _rows(doubts: Sequence[Doubt], texts: Sequence[str], answers: Answers) -> Iterator[dict[str, Any]]:
    taken: set[int] = set()
    for doubt in doubts:
        left = [own for each in doubt.pages if each.page not in taken and (own := answers.left_of(doubt.kind, each))]
        taken.update(each.page for each in left)
        for page, reason, marks in left:
            yield {
                "page": page,
                "kind": doubt.kind,
                "score": round(doubt.score, 3),
                "reason": reason,
                "entry": left[0].page,
                "marks": [mark._asdict() for mark in marks],
                "remedy": doubt.remedy,
                "anchor": page_anchor(texts, page),
            }
