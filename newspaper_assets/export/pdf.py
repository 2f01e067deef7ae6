"""Gathers an issue's PDF: its scans, its text story by story, and a bookmark for each page and headline."""

from collections.abc import Sequence
from itertools import groupby

from newspaper_assets.crop_types.tables import ADVERT, EMPTY, MASTHEAD
from newspaper_assets.export.stored_scans import ReadPage
from newspaper_assets.export.story_lines import Part, placed_stories
from newspaper_assets.intake.reading import unchanged_image
from typecase.errors import BadInput
from typecase.export.pdf import NO_SCAN, Bookmark, PdfDocument, PdfPage
from typecase.export.pdf.pictures import ScanFile
from typecase.formats.regions import TextLine

_NOT_BOOKMARKED = (ADVERT, MASTHEAD, EMPTY)


def issue_pdf(pages: Sequence[ReadPage], *, is_partial: bool) -> PdfDocument:
    """Return the document of an issue, given its exported pages in order."""
    parts: list[list[Part]] = [[] for _ in pages]
    headlines: list[list[Bookmark]] = [[] for _ in pages]
    for row, own in placed_stories(pages):
        for part in own:
            parts[part.page].append(part)
        if row["headline"] and row["type"] not in _NOT_BOOKMARKED and own[0].row["scan_id"] == row["scan_ids"][0]:
            first = next((part for part in own if part.row["role"] == "headline"), own[0])
            headlines[first.page].append(Bookmark(row["headline"], first.page, first.box))
    return PdfDocument(
        [
            PdfPage(_scan(page), _blocks(own), (page.record["width"], page.record["height"]), page.number)
            for page, own in zip(pages, parts, strict=True)
        ],
        [Bookmark(f"Page {page.number}", place, children=headlines[place]) for place, page in enumerate(pages)],
        title=pages[0].facts.caption or pages[0].scan.issue_id,
        language=pages[0].facts.language,
        is_partial=is_partial,
    )


def _scan(page: ReadPage) -> ScanFile | BadInput | str:
    if not page.scan.image:
        return NO_SCAN
    try:
        file = unchanged_image(page.scan, page.record["checksum"], page.limits)
    except BadInput as error:
        return error
    return ScanFile(file, page.scan.frame, page.scan.turn)


def _blocks(parts: Sequence[Part]) -> list[list[TextLine]]:
    """Return a page's paragraphs in the order of its articles."""
    return [
        [each.line for each in lines]
        for part in sorted(parts, key=lambda part: (part.row["article"], part.row["part"]))
        for _, lines in groupby(part.lines, lambda each: each.paragraph)
    ]
