"""Saving, listing and undoing corrections."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import polars as pl
from flask import Blueprint, abort, redirect, render_template, request
from werkzeug.wrappers import Response

from ib_assets import tables as books
from ib_assets.review.anchors import line_anchor, lines_of, page_anchor
from ib_assets.review.tables import CORRECTIONS as BOOK_CORRECTIONS
from newspaper_assets import tables as papers
from newspaper_assets.crop_types.tables import TYPES
from newspaper_assets.review import corrections as of_scans
from newspaper_assets.review.tables import CORRECTIONS as SCAN_CORRECTIONS
from newspaper_assets.scan_tables import SCANS
from orchestration.library import KINDS, Holding, Rows
from orchestration.viewer import asked
from typecase.corrections import Correction, corrected_items, load_corrections, save_corrections, undo_corrections
from typecase.errors import BadSetting
from typecase.text.normalise import soft

routes = Blueprint("corrections", __name__)

_ABOUT, _PAGE_SIZE = 60, 25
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
    return found[::-1]


def present_order(scan: Holding, crops: Rows, corrections: Rows) -> list[int]:
    stored = asked.library().rows(papers.READING_ORDER, scan).sort("position")["crop"].to_list()
    return of_scans.corrected_order(corrections) or (
        stored if set(stored) == set(crops["crop"]) else list(crops["crop"])
    )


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
        "corrections.html", groups=groups, gone=[item for item, each in shown if not each], paging=paging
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


@routes.post("/scan/<any(type, text, order):kind>")
def correct_crop(kind: str) -> Response:
    scan, library = asked.holding("newspapers"), asked.library()
    checksum, crops = library.rows(SCANS, scan)["checksum"][0], library.rows(papers.CROPS, scan)
    boxes, crop = of_scans.boxes_of(crops), asked.number("crop")
    if request.form.get("anchor") != checksum or request.form.get("at") != "-".join(map(str, boxes.get(crop, ()))):
        abort(409, _CHANGED)
    text = next(iter(library.rows(papers.BEST_TEXT, scan).filter(pl.col("crop") == crop)["text"]), "")
    stated: dict[str, Any] = {"kind": kind, "anchor": checksum, "about": " ".join(text[:_ABOUT].split())}
    if kind == "order":
        order = [each for each in present_order(scan, crops, library.corrections(scan)) if each != crop]
        if not 1 <= (position := asked.number("position")) <= len(boxes):
            raise BadSetting(f"Give a place from 1 to {len(boxes)}.")
        order.insert(position - 1, crop)
        stated |= {"boxes": [boxes[each] for each in order], "value": f"place {position}"}
    else:
        stated |= {
            "boxes": [boxes[crop]],
            "value": _choice("type", TYPES) if kind == "type" else soft(request.form["text"]),
        }
    _save(scan, [stated])
    return _back("/scan", scan, at=request.form["at"])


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
