"""Saves corrections to a book's words: a mending that is rejected, and a line that is typed."""

from http import HTTPStatus
from urllib.parse import unquote

from flask import Blueprint, abort, request
from werkzeug.wrappers import Response

from ib_assets.layout.tables import LINES, SET_ASIDE_ROLES
from ib_assets.review.citations import lines_of
from ib_assets.review.corrections import corrected_roles, rejected_mendings, text_fault, typed_lines
from ib_assets.text.tables import BLOCKS
from orchestration.app.viewer import parameters
from orchestration.app.viewer.clean_page import on_page
from orchestration.app.viewer.corrections import CHANGED, back, line_place, page_seen, save
from orchestration.app.viewer.pending_words import BlockWords
from typecase.errors import BadSetting
from typecase.home.corrections import corrections_lock
from typecase.text.normalise import soft

routes = Blueprint("word_corrections", __name__)


@routes.post("/book/misreading")
def reject_mending() -> Response:
    """Save that a word stays as the OCR read it. The button's value is its line, then the word, percent-encoded."""
    (volume, pages, page), library = page_seen(), parameters.library()
    number, _, quoted = request.form.get("word", "").partition(" ")
    lines, read = lines_of(pages[page]), unquote(quoted)
    if (line := next((each for each in range(len(lines)) if str(each) == number), None)) is None:
        abort(HTTPStatus.CONFLICT, CHANGED)
    with corrections_lock(library.home, volume.kind):
        corrections = library.corrections(volume)
        if (page, line, read) not in rejected_mendings(corrections):
            blocks = library.rows(BLOCKS, volume).filter(on_page(page)).to_dicts()
            words = (word for block in blocks for word in BlockWords(block, page, pages, corrections).mended())
            if not any(word.read == read and word.line_on(page) == line for word in words):
                abort(HTTPStatus.CONFLICT, CHANGED)
            save(volume, [{"kind": "misreading", "page": page, "value": read, **line_place(lines, line)}])
    return back("/book", volume, page=page, line=line)


@routes.post("/book/text")
def type_line() -> Response:
    """Save a line's right text, unless other text has been typed for it since the form was opened."""
    (volume, pages, page), library = page_seen(), parameters.library()
    lines, line, text = lines_of(pages[page]), parameters.number("line"), soft(request.form.get("typed", ""))
    if line >= len(lines):
        abort(HTTPStatus.CONFLICT, CHANGED)
    if fault := text_fault(text):
        raise BadSetting(f"Nothing was saved. {fault}")
    text = " ".join(text.split())
    with corrections_lock(library.home, volume.kind):
        corrections = library.corrections(volume)
        stored_role = next(iter(library.rows(LINES, volume).filter(page=page, line=line)["role"]), None)
        if corrected_roles(corrections).get((page, line), stored_role) in SET_ASIDE_ROLES:
            raise BadSetting("Nothing was saved, as that line is set aside. Give it a role that is kept, then type it.")
        now = typed_lines(corrections).get((page, line), "")
        if now not in (text, request.form.get("shown", "")):
            abort(
                HTTPStatus.CONFLICT,
                f"The line was corrected elsewhere after you opened it, so “{text}” was not saved. "
                f"It now reads “{now or lines[line]}”. Go back, reload the page and try again.",
            )
        if text != now:
            save(volume, [{"kind": "text", "page": page, "value": text, **line_place(lines, line)}])
    return back("/book", volume, page=page, line=line)
