"""Saves, lists and undoes corrections."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import Blueprint, abort, redirect, render_template, request
from werkzeug.wrappers import Response

from ib_assets.endmatter.tables import MATTERS
from ib_assets.intake.tables import PAGES
from ib_assets.layout.tables import KEPT_ROLES, SET_ASIDE_ROLES
from ib_assets.review.citations import line_anchor, lines_of, page_anchor
from ib_assets.review.tables import CORRECTIONS as BOOK_CORRECTIONS
from newspaper_assets.crop_types.tables import TYPES
from newspaper_assets.crops import tables as papers
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.review.citations import boxes_of, spelt_box
from newspaper_assets.review.tables import CORRECTIONS as SCAN_CORRECTIONS
from orchestration.app.viewer import parameters
from orchestration.app.viewer.pending import corrected_crops
from typecase.errors import BadSetting
from typecase.home.corrections import (
    Correction,
    corrected_items,
    corrections_lock,
    load_corrections,
    save_corrections,
    stray_files,
    undo_corrections,
)
from typecase.search.library import KINDS, Holding, Rows
from typecase.text.normalise import soft

routes = Blueprint("corrections", __name__)

EXCERPT_CHARACTERS, _PAGE_SIZE = 60, 25
_TIGHT_HEADING = re.compile(r"^#(?=[^\W\d])", re.MULTILINE)
CHANGED = "The page has changed since you opened it, so nothing was saved. Go back, reload it and try again."


@dataclass(frozen=True)
class Entry:
    """The corrections that were saved together."""

    holding: Holding
    first: Correction | None
    """The first of the corrections, or None for a line of the file that cannot be read."""
    count: int
    pages: list[int]
    fault: str | None
    is_replaced: bool = False
    """Whether a later reading order has replaced this one. Each is saved whole, so only the latest can be undone."""


def entries(holding: Holding, rows: Rows) -> list[Entry]:
    """Return the item's saved corrections as entries, latest first."""
    faults, found = dict(rows["correction", "fault"].rows()), []
    saved = load_corrections(parameters.library().home, holding.kind, holding.item)
    for _, group in groupby(saved, lambda pair: getattr(pair[1], "saved", pair[0])):
        numbers, together = zip(*group, strict=True)
        read = [each for each in together if isinstance(each, Correction)]
        pages = sorted({each.page for each in read if each.page is not None})
        fault = next(filter(None, map(faults.get, numbers)), None)
        found.append(Entry(holding, next(iter(read), None), len(together), pages, fault))
    orders = [each for each in found if each.first and each.first.kind == "order" and not each.fault]
    return [replace(each, is_replaced=each in orders[:-1]) for each in reversed(found)]


@routes.get("/corrections")
def listing() -> str:
    library = parameters.library()
    items = [(kind, item) for kind in KINDS for item in corrected_items(library.home, kind)]
    paging = parameters.Paging(parameters.number("skip", 0), _PAGE_SIZE, len(items))
    listed = [(item, library.holding(kind, item)) for kind, item in items[paging.skip : paging.skip + paging.size]]
    groups = [
        (
            each,
            entries(each, library.corrections(each)),
            parameters.lagging(each, BOOK_CORRECTIONS if each.kind == "books" else SCAN_CORRECTIONS),
        )
        for _, each in listed
        if each
    ]
    return render_template(
        "corrections.html",
        groups=groups,
        strays=[fault for kind in KINDS for fault in stray_files(library.home, kind)],
        gone=[item for item, each in listed if not each],
        paging=paging,
    )


@routes.post("/book/role")
def correct_roles() -> Response:
    """Save the chosen role for each line that was ticked."""
    volume, pages, page = page_seen()
    lines, role = lines_of(pages[page]), _choice("role", KEPT_ROLES + SET_ASIDE_ROLES)
    if not (chosen := [line for line in range(len(lines)) if str(line) in request.form.getlist("line")]):
        raise BadSetting("No line was ticked. Go back, and tick those whose role is wrong.")
    save(volume, [{"kind": "role", "page": page, "value": role, **line_place(lines, line)} for line in chosen])
    return back("/book", volume, page=page, line=chosen[0])


@routes.post("/book/matter")
def correct_matter() -> Response:
    """Save a range of pages as front matter, body or back matter."""
    volume, pages, page = page_seen()
    first, last = parameters.number("first", page + 1), parameters.number("last", page + 1)
    if not 1 <= first <= last <= len(pages):
        raise BadSetting(f"Give scans from 1 to {len(pages):,}, the earlier one first.")
    same = {"kind": "matter", "value": _choice("matter", MATTERS)}
    save(
        volume,
        [
            {
                **same,
                "page": each,
                "anchor": page_anchor(pages, each),
                "about": " ".join(pages[each][:EXCERPT_CHARACTERS].split()),
            }
            for each in range(first - 1, last)
        ],
    )
    return back("/book", volume, page=page)


class CropValues(NamedTuple):
    type: str
    text: str
    position: int


@routes.post("/scan/crop")
def correct_crop() -> Response | tuple[str, int]:
    """Save the crop's type, text and position where the user changed them, unless they have changed elsewhere since."""
    scan, library, form = parameters.holding("newspapers"), parameters.library(), request.form
    checksum, boxes = library.rows(SCANS, scan)["checksum"][0], boxes_of(library.rows(papers.CROPS, scan))
    crop = parameters.number("crop")
    if crop not in boxes or form.get("anchor") != checksum or form.get("at") != spelt_box(boxes[crop]):
        abort(HTTPStatus.CONFLICT, CHANGED)
    original = CropValues(form["shown_type"], soft(form["shown_text"]), parameters.number("shown_position"))
    text = original.text if soft(form["text"]) == original.text else _TIGHT_HEADING.sub("# ", soft(form["text"]))
    typed = CropValues(form["type"], text, parameters.number("position"))
    if not 1 <= typed.position <= len(boxes):
        raise BadSetting(f"Give a place from 1 to {len(boxes)}.")
    with corrections_lock(library.home, scan.kind):
        crops = corrected_crops(library, scan, library.corrections(scan))
        now = CropValues(crops.types.get(crop) or "", soft(crops.texts.get(crop, "")), crops.order.index(crop) + 1)
        wanted = CropValues._make(
            new if new != old else own for old, new, own in zip(original, typed, now, strict=True)
        )
        if any(own not in (old, new) for old, new, own in zip(original, wanted, now, strict=True)):
            place = {name: form[name] for name in ("id", "crop", "at", "anchor")}
            link = parameters.changed_link("/scan", id=scan.item, at=form["at"])
            page = render_template("conflict.html", now=now, yours=wanted, place=place, types=TYPES, back=link)
            return page, HTTPStatus.CONFLICT
        changes: list[dict[str, Any]] = []
        if wanted.type != now.type:
            changes.append({"kind": "type", "boxes": [boxes[crop]], "value": _choice("type", TYPES)})
        if wanted.text != now.text:
            changes.append({"kind": "text", "boxes": [boxes[crop]], "value": wanted.text})
        if wanted.position != now.position:
            order = [each for each in crops.order if each != crop]
            order.insert(wanted.position - 1, crop)
            changes.append({"kind": "order", "boxes": [boxes[n] for n in order], "value": f"place {wanted.position}"})
        for change in changes:
            save(scan, [change | {"anchor": checksum, "about": " ".join(original.text[:EXCERPT_CHARACTERS].split())}])
    return back("/scan", scan, at=form["at"], saved=int(typed != original))


@routes.post("/undo")
def undo() -> Response:
    """Undo the corrections that were saved together, and go back to the page that asked."""
    kind, item = parameters.kind() or "books", request.form["id"]
    library, saved = parameters.library(), request.form["saved"]
    with corrections_lock(library.home, kind):
        listed = entries(holding, library.corrections(holding)) if (holding := library.holding(kind, item)) else []
        if any(each.is_replaced and each.first and each.first.saved == saved for each in listed):
            abort(
                HTTPStatus.CONFLICT,
                "Another crop has been moved since, so nothing was undone. Reload the page, and undo that first.",
            )
        undo_corrections(library.home, kind, item, saved)
    # The guard has let through only a referrer on this site.
    page = urlsplit(request.referrer or "/corrections")
    query = [(name, value) for name, value in parse_qsl(page.query) if name != "saved"]
    return redirect(page._replace(query=urlencode(query)).geturl(), HTTPStatus.SEE_OTHER)


def page_seen() -> tuple[Holding, list[str], int]:
    """Return the volume, its pages and the form's page, or abort if that page has changed since it was opened."""
    volume, page = parameters.holding("books"), parameters.number("page")
    pages = parameters.library().rows(PAGES, volume)["text"].to_list()
    if page >= len(pages) or page_anchor(pages, page) != request.form.get("anchor"):
        abort(HTTPStatus.CONFLICT, CHANGED)
    return volume, pages, page


def line_place(lines: list[str], line: int) -> dict[str, Any]:
    """Return the fields by which a correction names one of a page's lines."""
    return {"line": line, "anchor": line_anchor(lines, line), "about": lines[line][:EXCERPT_CHARACTERS]}


def _choice(name: str, choices: tuple[str, ...]) -> str:
    if (value := request.form.get(name, "")) not in choices:
        raise BadSetting(f"{value!r} is no {name}. Go back, and choose one from the list.")
    return value


def save(holding: Holding, stated: list[dict[str, Any]], now: str | None = None) -> None:
    """Save corrections together, given the fields of each but its item and time."""
    now = now or datetime.now(UTC).isoformat()
    new = [Correction(item=holding.item, saved=now, **each) for each in stated]
    save_corrections(parameters.library().home, holding.kind, holding.item, new)


def back(path: str, holding: Holding, **place: object) -> Response:
    """Send the browser back to a place in the item."""
    return redirect(parameters.changed_link(path, id=holding.item, **place), HTTPStatus.SEE_OTHER)
