"""Shows a duplicate paragraph beside the copy that is kept, with their differences marked."""

import re
from http import HTTPStatus
from itertools import accumulate
from typing import Any

import polars as pl
from flask import Blueprint, abort, render_template, request
from rapidfuzz.distance import Indel
from werkzeug.wrappers import Response

from ib_assets.duplicates.tables import DUPLICATES
from ib_assets.intake.tables import PAGES
from ib_assets.pages.tables import PAGE_NUMBERS
from ib_assets.review.citations import book_citation, book_link, lines_of, page_anchor
from ib_assets.review.volume_corrections import DISTINCT
from ib_assets.text import tables
from ib_assets.text.stored_text import paragraph_texts
from orchestration.app.viewer import parameters
from orchestration.app.viewer.corrections import CHANGED, back, line_place, page_seen, save
from orchestration.app.viewer.marking import Mark, Piece, pieces
from typecase.search.library import Holding

routes = Blueprint("duplicate", __name__)

_NEIGHBOUR_PARAGRAPHS, _MIN_WORDS_IN_SURE_RUN, _CONTEXT_CHARACTERS = 3, 3, 160


@routes.get("/duplicate")
def compare() -> str:
    volume, number = parameters.holding("books"), parameters.number("paragraph")
    marked = parameters.library().rows(DUPLICATES, volume).filter(paragraph=number).to_dicts()
    if not marked or not (kept := parameters.library().holding("books", marked[0]["of_volume_id"])):
        abort(
            HTTPStatus.NOT_FOUND,
            f"That paragraph of {volume.title} is not a duplicate. Its number may have changed in a run.",
        )
    own, (text,), _ = _side(volume, number, 0)
    # The two copies need not be cut into paragraphs at the same places.
    other, around, place = _side(
        kept, marked[0]["of_paragraph"], _NEIGHBOUR_PARAGRAPHS, without=number if kept == volume else None
    )
    edges = list(accumulate((len(each) + 1 for each in around), initial=0))
    own["pieces"], other["pieces"] = differences(text, "\n".join(around), edges[place], edges[place + 1] - 1)
    anchor = page_anchor(parameters.library().rows(PAGES, volume)["text"].to_list(), own["page"])
    return render_template("duplicate.html", sides=(own, other), overlap=marked[0]["overlap"], anchor=anchor)


@routes.post("/duplicate/distinct")
def distinguish() -> Response:
    """Save that the paragraph which begins on this line is not a duplicate of the other volume's text."""
    (volume, pages, page), line = page_seen(), parameters.number("line")
    lines, other = lines_of(pages[page]), request.form.get("other", "")
    if line >= len(lines) or not parameters.library().holding("books", other):
        abort(HTTPStatus.CONFLICT, CHANGED)
    save(volume, [{"kind": DISTINCT, "page": page, "value": other, **line_place(lines, line)}])
    return back("/book", volume, page=page, line=line)


def differences(text: str, other: str, start: int, stop: int) -> tuple[list[Piece], list[Piece]]:
    """Return all of `text` and the stretch of `other` that matches it, with the words that differ marked.

    If no stretch matches, that from `start` to `stop` is taken.
    """
    mine, theirs = (list(re.finditer(r"\S+", each)) for each in (text, other))
    runs = Indel.opcodes(*([word[0] for word in words] for words in (mine, theirs))).as_matching_blocks()
    if sure := [run for run in runs if run.size >= _MIN_WORDS_IN_SURE_RUN]:
        first = max(sure[0].b - sure[0].a, 0)
        theirs = theirs[first : sure[-1].b + len(mine) - sure[-1].a]
    else:
        theirs = [word for word in theirs if start <= word.start() < stop]
    marks: tuple[list[Mark], list[Mark]] = [], []
    for step in Indel.opcodes(*([word[0] for word in words] for words in (mine, theirs))):
        sides = mine[step.src_start : step.src_end], theirs[step.dest_start : step.dest_end]
        for own, words in zip(marks, sides, strict=True):
            if step.tag != "equal" and words:
                own.append(Mark(words[0].start(), words[-1].end(), "differs"))
    start, stop = (theirs[0].start(), theirs[-1].end()) if theirs else (start, stop)
    outside = Mark(0, start, "elsewhere"), Mark(stop, len(other), "elsewhere")
    excerpt = (
        other.rfind(" ", 0, max(start - _CONTEXT_CHARACTERS, 0)) + 1,
        f"{other} ".find(" ", min(stop + _CONTEXT_CHARACTERS, len(other))),
    )
    return pieces(text, marks[0]), pieces(other, [*marks[1], *outside], *excerpt)


def _side(
    volume: Holding, number: int, neighbours: int, without: int | None = None
) -> tuple[dict[str, Any], list[str], int]:
    """Return the paragraph's citation, the texts of it and its neighbours, and its position among those."""
    library = parameters.library()
    near = pl.col("paragraph").is_between(number - neighbours, number + neighbours)
    paragraphs = library.rows(tables.PARAGRAPHS, volume).filter(near, pl.col("paragraph").ne_missing(without))
    if parameters.lagging(volume, tables.PARAGRAPHS) or number not in paragraphs["paragraph"]:
        abort(HTTPStatus.CONFLICT, f"{volume.title} is being cleaned again. Try once the run has ended.")
    place = paragraphs["paragraph"].to_list().index(number)
    page, line = paragraphs["first_page", "first_line"].row(place)
    printed = dict(library.rows(PAGE_NUMBERS, volume)["page", "printed"].rows()).get(page)
    link = book_link(volume, page, line, "".join(library.rows(PAGES, volume, page, 1)["text"]))
    cited = {"citation": book_citation(volume, page, line, printed), "link": link, "page": page, "line": line}
    return {"volume": volume, **cited}, paragraph_texts(library.rows(tables.BLOCKS, volume), paragraphs), place
