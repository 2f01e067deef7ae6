"""Saving, listing and undoing corrections."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request
from werkzeug.wrappers import Response

from ib_assets import tables as books
from ib_assets.review.anchors import line_anchor, lines_of, page_anchor
from ib_assets.review.tables import CORRECTIONS as BOOK_CORRECTIONS
from newspaper_assets import tables as papers
from newspaper_assets.crop_types.tables import TYPES
from newspaper_assets.review.anchors import boxes_of, spelt_box
from newspaper_assets.review.corrections import corrected_order
from newspaper_assets.review.tables import CORRECTIONS as SCAN_CORRECTIONS
from newspaper_assets.scan_tables import SCANS
from orchestration.library import KINDS, Holding, Rows
from orchestration.viewer import asked
from typecase.corrections import (
    Correction,
    corrected_items,
    load_corrections,
    save_corrections,
    stray_files,
    undo_corrections,
)
from typecase.errors import BadSetting
from typecase.text.normalise import soft

routes = Blueprint("corrections", __name__)

_ABOUT, _PAGE_SIZE = 60, 25
_TIGHT_HEADING = re.compile(r"^#(?=[^\W\d])", re.MULTILINE)
_CHANGED = "The page has changed since you opened it, so nothing was saved. Go back, reload it and try again."


@dataclass(frozen=True)
class Entry:
    """The corrections that were saved together."""

    holding: Holding
    first: Correction | None
    """None for a line that cannot be read."""
    count: int
    pages: list[int]
    fault: str | None
    is_replaced: bool = False
    """Each order is saved whole, so only the latest can be undone."""


def entries(holding: Holding, rows: Rows) -> list[Entry]:
    """Latest first."""
    faults, found = dict(rows["correction", "fault"].rows()), []
    saved = load_corrections(asked.library().home, holding.kind, holding.item)
    for _, group in groupby(saved, lambda pair: getattr(pair[1], "saved", pair[0])):
        numbers, together = zip(*group, strict=True)
        read = [each for each in together if isinstance(each, Correction)]
        pages = sorted({each.page for each in read if each.page is not None})
        fault = next(filter(None, map(faults.get, numbers)), None)
        found.append(Entry(holding, next(iter(read), None), len(together), pages, fault))
    orders = [each for each in found if each.first and each.first.kind == "order" and not each.fault]
    return [replace(each, is_replaced=each in orders[:-1]) for each in reversed(found)]


def present_order(scan: Holding, crops: Rows, corrections: Rows) -> list[int]:
    stored = asked.library().rows(papers.READING_ORDER, scan).sort("position")["crop"].to_list()
    return corrected_order(corrections) or (stored if set(stored) == set(crops["crop"]) else list(crops["crop"]))


@routes.get("/corrections")
def listing() -> str:
    library = asked.library()
    items = [(kind, item) for kind in KINDS for item in corrected_items(library.home, kind)]
    paging = asked.Paging(asked.number("skip", 0), _PAGE_SIZE, len(items))
    shown = [(item, library.holding(kind, item)) for kind, item in items[paging.skip : paging.skip + paging.size]]
    groups = [
        (
            each,
            entries(each, library.corrections(each)),
            asked.lagging(each, BOOK_CORRECTIONS if each.kind == "books" else SCAN_CORRECTIONS),
        )
        for _, each in shown
        if each
    ]
    return render_template(
        "corrections.html",
        groups=groups,
        strays=[fault for kind in KINDS for fault in stray_files(library.home, kind)],
        gone=[item for item, each in shown if not each],
        paging=paging,
    )


@routes.post("/book/role")
def correct_roles() -> Response:
    volume, pages, page = _page_seen()
    lines, role = lines_of(pages[page]), _choice("role", books.KEPT_ROLES + books.SET_ASIDE_ROLES)
    if not (chosen := [line for line in range(len(lines)) if str(line) in request.form.getlist("line")]):
        raise BadSetting("No line was ticked. Go back, and tick those whose role is wrong.")
    places = [{"line": line, "anchor": line_anchor(lines, line), "about": lines[line][:_ABOUT]} for line in chosen]
    _save(volume, [{"kind": "role", "page": page, "value": role, **place} for place in places])
    return _back("/book", volume, page=page, line=chosen[0])


@routes.post("/book/matter")
def correct_matter() -> Response:
    volume, pages, page = _page_seen()
    first, last = asked.number("first", page + 1), asked.number("last", page + 1)
    if not 1 <= first <= last <= len(pages):
        raise BadSetting(f"Give scans from 1 to {len(pages):,}, the earlier one first.")
    same = {"kind": "matter", "value": _choice("matter", books.MATTERS)}
    _save(
        volume,
        [
            {**same, "page": each, "anchor": page_anchor(pages, each), "about": " ".join(pages[each][:_ABOUT].split())}
            for each in range(first - 1, last)
        ],
    )
    return _back("/book", volume, page=page)


@routes.post("/scan/crop")
def correct_crop() -> Response:
    """Saves those of its type, text and place that differ from what the form showed."""
    scan, library, form = asked.holding("newspapers"), asked.library(), request.form
    checksum, crops = library.rows(SCANS, scan)["checksum"][0], library.rows(papers.CROPS, scan)
    boxes, crop = boxes_of(crops), asked.number("crop")
    if form.get("anchor") != checksum or form.get("at") != spelt_box(boxes.get(crop, ())):
        abort(409, _CHANGED)
    if not 1 <= (position := asked.number("position")) <= len(boxes):
        raise BadSetting(f"Give a place from 1 to {len(boxes)}.")
    changes: list[dict[str, Any]] = []
    if form["type"] != form["shown_type"]:
        changes.append({"kind": "type", "boxes": [boxes[crop]], "value": _choice("type", TYPES)})
    if (text := soft(form["text"])) != soft(form["shown_text"]):
        changes.append({"kind": "text", "boxes": [boxes[crop]], "value": _TIGHT_HEADING.sub("# ", text)})
    if position != asked.number("shown_position"):
        order = [each for each in present_order(scan, crops, library.corrections(scan)) if each != crop]
        order.insert(position - 1, crop)
        changes.append({"kind": "order", "boxes": [boxes[each] for each in order], "value": f"place {position}"})
    for change in changes:
        _save(scan, [change | {"anchor": checksum, "about": " ".join(form["shown_text"][:_ABOUT].split())}])
    return _back("/scan", scan, at=form["at"], saved=len(changes))


@routes.post("/undo")
def undo() -> Response:
    kind, item = asked.kind() or "books", request.form["id"]
    undo_corrections(asked.library().home, kind, item, request.form["saved"])
    # The guard has let through only a referrer on this site.
    return redirect(request.referrer or "/corrections", 303)


def _page_seen() -> tuple[Holding, list[str], int]:
    volume, page = asked.holding("books"), asked.number("page")
    pages = asked.library().rows(books.PAGES, volume)["text"].to_list()
    if page >= len(pages) or page_anchor(pages, page) != request.form.get("anchor"):
        abort(409, _CHANGED)
    return volume, pages, page


def _choice(name: str, choices: tuple[str, ...]) -> str:
    if (value := request.form.get(name, "")) not in choices:
        raise BadSetting(f"{value!r} is no {name}. Go back, and choose one from the list.")
    return value


def _save(holding: Holding, stated: list[dict[str, Any]]) -> None:
    now = datetime.now(UTC).isoformat()
    new = [Correction(item=holding.item, saved=now, **each) for each in stated]
    save_corrections(asked.library().home, holding.kind, holding.item, new)


def _back(path: str, holding: Holding, **place: object) -> Response:
    return redirect(asked.changed_link(path, id=holding.item, **place), 303)
