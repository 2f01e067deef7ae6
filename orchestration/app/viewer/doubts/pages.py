"""Shows the list of pages to check, and saves the answers to its entries."""

from datetime import UTC, datetime
from http import HTTPStatus
from itertools import groupby
from urllib.parse import urlencode

from flask import Blueprint, abort, redirect, render_template, request
from flask.blueprints import BlueprintSetupState
from werkzeug.wrappers import Response

from orchestration.app.viewer import parameters
from orchestration.app.viewer.corrections import CHANGED, save
from orchestration.app.viewer.doubts import advice
from orchestration.app.viewer.doubts.entries import MAX_LISTED, Entry, Key, Standing, entry_at, ranked
from orchestration.app.viewer.doubts.spots import Spot, confirmations, remedies
from typecase.errors import BadSetting
from typecase.home.corrections import corrections_lock, undo_corrections
from typecase.search.library import KINDS, Holding

routes = Blueprint("doubts", __name__)

_PAGE_SIZE = 20


@routes.record_once
def _for_templates(state: BlueprintSetupState) -> None:
    named = {"advice": advice, "doubt_on": _doubt_on, "spot_link": _link, "check_link": _check_link}
    state.app.jinja_env.globals |= named


def _doubt_on(holding: Holding, page: int | None = None) -> tuple[Entry | None, Spot | None]:
    return entry_at(parameters.library(), holding, page) or (None, None)


@routes.get("/check")
def listing() -> str:
    library, every = parameters.library(), _ranked()
    standing = Standing(library, every)
    keys = standing.keys()
    # The last entry of the last page may just have been answered.
    skip = min(parameters.number("skip", 0), max(len(keys) - 1, 0) // _PAGE_SIZE * _PAGE_SIZE)
    return render_template(
        "doubts.html",
        entries=list(filter(None, map(standing.entry, keys[skip : skip + _PAGE_SIZE]))),
        paging=parameters.Paging(skip, _PAGE_SIZE, len(keys)),
        is_cut=len(every) == MAX_LISTED,
    )


@routes.get("/check/next")
def following() -> Response:
    """Go to the next entry that is not answered, or to the list if there is none.

    With `past`, the reader is passing over the entry named. Without it, any pages that are left of it come first.
    """
    keys, last = _ranked(), _key()
    later = keys[keys.index(last) + ("past" in request.args) :] if last in keys else keys
    entry = next(iter(Standing(parameters.library(), later)), None)
    return redirect(_link(entry, entry.spots[0]) if entry else _check_link("/check", ended=1))


@routes.post("/check/answer")
def answer() -> Response:
    """Mend an entry's pages or confirm that they are right: all of them, or the one that `only` names."""
    library, key, form = parameters.library(), _key(), request.form
    action, _, only = form.get("answer", "").partition(" ")
    if action not in ("mend", "confirm"):
        raise BadSetting("No answer was chosen. Go back, and press one of the entry's buttons.")
    now = None
    with corrections_lock(library.home, key.kind):
        entry = Standing(library, [key]).entry(key)
        # A second click, or another reader, may have answered it already.
        if spots := [each for each in (entry.spots if entry else ()) if only in ("", each.name)]:
            assert entry
            if entry.state != form.get("state") or (action == "mend" and not spots[0].remedy):
                abort(HTTPStatus.CONFLICT, CHANGED)
            now = datetime.now(UTC).isoformat()
            for holding, group in groupby(spots, lambda each: each.holding):
                own = list(group)
                save(holding, remedies(library, own) if action == "mend" else confirmations(own), now)
    return _back(key, answered=now)


@routes.post("/check/undo")
def undo() -> Response:
    """Undo an answer, on all the scans of an issue that it covered."""
    library, key = parameters.library(), _key()
    for holding in Standing(library, [key]).holdings(key):
        undo_corrections(library.home, key.kind, holding.item, request.form["answered"])
    return _back(key)


def _back(key: Key, **more: object) -> Response:
    """Send the browser back to the page or the list that the form was on."""
    if "id" in request.form:
        path, place = _path(key), {name: request.form.get(name) for name in ("id", "page", "at")}
    else:
        path, place = "/check", {"skip": request.form.get("skip")}
    return redirect(_check_link(path, **place, entry=key, **more), HTTPStatus.SEE_OTHER)


def _ranked() -> list[Key]:
    return ranked(parameters.library(), parameters.kind(), parameters.choice("doubt", advice.NAMES))


def _key() -> Key:
    match request.values.get("entry", "").split(" ", 3):
        case [name, doubt, number, owner] if number.isdecimal() and len(number) <= parameters.MAX_DIGITS:
            for kind in KINDS:
                if kind == name:
                    return Key(kind, doubt, int(number), owner)
    raise BadSetting("That is no entry of the pages to check. Open the list, and choose one.")


def _path(key: Key) -> str:
    return "/book" if key.kind == "books" else "/scan"


def _link(entry: Entry, spot: Spot, **more: object) -> str:
    """Return the address of one of an entry's pages."""
    return _check_link(_path(entry.key), id=spot.holding.item, **spot.place, entry=entry.key, **more)


def _check_link(path: str, **values: object) -> str:
    """Return an address that keeps the list's filters, so that "Next" keeps to them too."""
    every = values | {"in": parameters.kind(), "doubt": parameters.choice("doubt", advice.NAMES)}
    return f"{path}?{urlencode({name: value for name, value in every.items() if value not in (None, '')})}"
