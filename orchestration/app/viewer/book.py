"""Shows a page of a book: its image, its source lines and its clean text."""

from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus

import polars as pl
from flask import Blueprint, abort, redirect, render_template, request
from werkzeug.wrappers import Response

from ib_assets.annotations.tables import BPB, NOTES, PARAGRAPH_LANGUAGES
from ib_assets.endmatter.tables import ENDMATTER, MATTERS
from ib_assets.intake.tables import PAGES
from ib_assets.layout.given_roles import CORRECTED
from ib_assets.layout.lines import page_layout
from ib_assets.layout.tables import KEPT_ROLES, LINES, SET_ASIDE_ROLES
from ib_assets.pages.tables import DUPLICATE_PAGES, PAGE_NUMBERS
from ib_assets.review.citations import line_anchor, lines_of, page_anchor
from ib_assets.review.corrections import corrected_matters, corrected_roles, typed_lines
from ib_assets.review.tables import CORRECTIONS
from ib_assets.text import tables
from orchestration.app.viewer import parameters
from orchestration.app.viewer.book_image import shown_image
from orchestration.app.viewer.clean_page import contents, on_page, passages
from orchestration.app.viewer.corrections import entries
from orchestration.app.viewer.marking import Mark, Piece, hit_marks, pieces
from orchestration.app.viewer.pending_words import BlockWords
from orchestration.app.viewer.printed_pages import Sought, pages_numbered
from typecase.search.library import Holding, Rows
from typecase.search.query import Query, spans_by_line
from typecase.wording import counted

routes = Blueprint("book", __name__)

_TABLES_READ = (CORRECTIONS, ENDMATTER, LINES, tables.BLOCKS, tables.PARAGRAPHS, PARAGRAPH_LANGUAGES, BPB)


@dataclass(frozen=True)
class SourceLine:
    """A line of the source, with the role that cleaning or a correction gave it."""

    line: int
    pieces: list[Piece]
    gap: bool
    role: str | None
    reason: str
    is_corrected: bool
    typed: str
    """The text that a reader has typed for it, which is mostly empty."""

    @property
    def is_set_aside(self) -> bool:
        return self.role in SET_ASIDE_ROLES


@routes.get("/book")
def page() -> str | Response:
    """Render a page. A citation whose line has moved is redirected to where the line now stands."""
    volume, library = parameters.holding("books"), parameters.library()
    pages = library.rows(PAGES, volume)["text"].to_list()
    printed = dict(library.rows(PAGE_NUMBERS, volume)["page", "printed"].rows())
    matters = library.rows(ENDMATTER, volume)["matter"].to_list()
    if not pages:
        abort(HTTPStatus.NOT_FOUND, f"{volume.title} has not been read yet. `typecase run` reads it.")
    number, sought = _page_asked(pages, printed, matters)
    line, anchor = parameters.number("line", -1), request.args.get("text")
    is_lost = bool(anchor) and not _stands_at(pages, number, line, anchor)
    if is_lost and (place := _moved_to(pages, anchor)):
        return redirect(parameters.changed_link(page=place[0], line=place[1], moved=1))
    if number >= len(pages):
        _no_such_scan("page", number + 1, len(pages))
        number = len(pages) - 1

    lagging, corrections, query = (
        parameters.lagging(volume, *_TABLES_READ),
        library.corrections(volume),
        parameters.query(),
    )
    blocks = library.rows(tables.BLOCKS, volume)
    rescan = library.rows(DUPLICATE_PAGES, volume).filter(page=number)["duplicate_of"]
    lines = _source_lines(volume, number, pages[number], corrections, query)
    edited = next((each for each in lines if str(each.line) == request.args.get("edit")), None)
    # In the middle of a run, the blocks may still be those of the page as it was.
    current_blocks = blocks.clear() if tables.BLOCKS.name in lagging else blocks
    return render_template(
        "book.html",
        volume=volume,
        page=number,
        page_count=len(pages),
        printed=printed,
        sought=sought,
        image=shown_image(volume, number, query),
        anchor=page_anchor(pages, number),
        matter=corrected_matters(corrections).get(number) or next(iter(matters[number:]), None),
        rescan_of=next(iter(rescan), None),
        cited_line=-1 if is_lost or "page" in parameters.mistakes() else line,
        is_lost=is_lost,
        is_lagging=bool(lagging),
        lines=lines,
        edited=edited,
        reading=edited and _best_reading(edited, number, pages, current_blocks, corrections),
        passages=passages(library, volume, number, pages, printed, blocks, corrections, query, lagging),
        contents=contents(blocks),
        notes=next(iter(library.rows(NOTES, volume)["text"]), "").splitlines(),
        corrections=[
            each for each in entries(volume, corrections) if number in each.pages or (not each.pages and each.fault)
        ],
        roles={"Kept": KEPT_ROLES, "Set aside": SET_ASIDE_ROLES},
        matters=MATTERS,
    )


def _page_asked(pages: Sequence[str], printed: dict[int, str], matters: Sequence[str]) -> tuple[int, Sought | None]:
    """Return the page that the request names by printed number, scan from 1 or position, and how a number was found.

    A book opens at the first page of its body. A wrong number or scan leaves the reader at the position.
    """
    body = (page for page, (text, matter) in enumerate(zip(pages, matters, strict=False)) if text and matter == "body")
    position = parameters.number("page", next(body, 0))
    if typed := request.args.get("printed", "").strip():
        if (sought := pages_numbered(typed, printed, pages)).pages:
            return min(sought.pages, key=lambda page: abs(page - position)), sought
        parameters.pass_over("printed", f"No page is known to be numbered {typed!r}. Go by scan.", HTTPStatus.NOT_FOUND)
    elif request.args.get("scan"):
        if 1 <= (scan := parameters.number("scan", position + 1)) <= len(pages):
            return scan - 1, None
        _no_such_scan("scan", scan, len(pages))
    return position, None


def _no_such_scan(parameter: str, scan: int, count: int) -> None:
    said = f"This book has no scan {scan:,}. It has {counted(count, 'scan')}."
    parameters.pass_over(parameter, said, HTTPStatus.NOT_FOUND)


def _stands_at(pages: Sequence[str], page: int, line: int, anchor: str | None) -> bool:
    """Tell whether the line at this place still has this anchor."""
    lines = lines_of(pages[page]) if page < len(pages) else []
    return 0 <= line < len(lines) and line_anchor(lines, line) == anchor


def _moved_to(pages: Sequence[str], anchor: str | None) -> tuple[int, int] | None:
    """Return the page and line that have this anchor, or None unless exactly one line has it."""
    places = [
        (page, line)
        for page, lines in enumerate(map(lines_of, pages))
        for line in range(len(lines))
        if line_anchor(lines, line) == anchor
    ]
    return places[0] if len(places) == 1 else None


def _best_reading(line: SourceLine, page: int, pages: Sequence[str], blocks: Rows, corrections: Rows) -> str:
    """Return what was typed for a line, or else its mended text, or else the source's without any running head."""
    if line.typed:
        return line.typed
    for block in blocks.filter(on_page(page)).to_dicts():
        words = BlockWords(block, page, pages, corrections)
        if span := next((each for each in words.lines if each[:2] == (page, line.line)), None):
            return words.reading(span)
    return "".join(piece.text for piece in line.pieces if "head" not in piece.marks).strip()


def _source_lines(volume: Holding, page: int, text: str, corrections: Rows, query: Query) -> list[SourceLine]:
    lines, corrected, typed = page_layout(page, text).lines, corrected_roles(corrections), typed_lines(corrections)
    roles = (
        parameters.library().rows(LINES, volume).filter(pl.col("page") == page)["role", "reason", "head_length"].rows()
    )
    # In the middle of a run, the roles may still be those of the page as it was.
    roles = roles if len(roles) == len(lines) else [(None, "", 0)] * len(lines)
    hits = spans_by_line([line.text for line in lines], query)
    return [
        SourceLine(
            line.line,
            pieces(line.text, [Mark(0, head, "head"), *hit_marks(spans)]),
            bool(line.gap),
            corrected.get((page, line.line), role),
            CORRECTED if (page, line.line) in corrected else reason,
            (page, line.line) in corrected,
            typed.get((page, line.line), ""),
        )
        for line, (role, reason, head), spans in zip(lines, roles, hits, strict=True)
    ]
