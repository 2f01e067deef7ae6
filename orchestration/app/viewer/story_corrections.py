"""Saves a split, a join or a headline."""

import re
from http import HTTPStatus
from typing import Any, NamedTuple

from flask import Blueprint, abort, request
from werkzeug.wrappers import Response

from newspaper_assets.ocr.tables import LINES
from newspaper_assets.review.citations import issue_of, spelt_box
from newspaper_assets.review.printed_lines import READ_TABLES, ReadScan, join_value
from orchestration.app.viewer import parameters
from orchestration.app.viewer.corrections import CHANGED, EXCERPT_CHARACTERS, back, save
from typecase.errors import BadSetting
from typecase.formats.records import Box
from typecase.search.library import Holding
from typecase.text.normalise import soft

routes = Blueprint("story_corrections", __name__)

_LINE_VALUE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})-(\w+)-(.+)", re.DOTALL)
_MAX_HEADLINE_LINES = 12


class _Seen(NamedTuple):
    """A line that a form names, and that is still as the form showed it."""

    scan: Holding
    box: Box
    line: int
    anchor: str
    text: str

    def stated(self, kind: str) -> dict[str, Any]:
        about = self.text[:EXCERPT_CHARACTERS]
        return {"kind": kind, "boxes": [self.box], "line": self.line, "anchor": self.anchor, "about": about}


@routes.post("/scan/split")
def split() -> Response:
    """Open a new story at each line that was ticked."""
    scan = parameters.holding("newspapers")
    lines = _ticked(scan)
    if request.form.get("opening") in request.form.getlist("ticked"):
        raise BadSetting("The story already begins at that line. Go back, and tick the first line of the next story.")
    return _saved(lines[0], [line.stated("split") for line in lines])


@routes.post("/scan/headline")
def headline() -> Response:
    """Make the ticked lines their story's headline, which reads as typed if anything was."""
    lines = _ticked(parameters.holding("newspapers"))
    if len(lines) > _MAX_HEADLINE_LINES:
        raise BadSetting(f"A headline has at most {_MAX_HEADLINE_LINES} lines. Go back, and tick fewer.")
    typed = " ".join(soft(request.form.get("headline", "")).split())
    return _saved(lines[0], [line.stated("headline") | {"value": typed} for line in lines])


@routes.post("/scan/join")
def join() -> Response:
    """Put the story that holds one line after the story that holds another."""
    scan, library = parameters.holding("newspapers"), parameters.library()
    if not request.form.get("after"):
        raise BadSetting("No story was chosen. Go back, and choose the one that this story goes on from.")
    own, target = _seen(request.form["from"]), _seen(request.form["after"])
    if own.scan != scan or issue_of(library, target.scan).item != issue_of(library, scan).item:
        raise BadSetting("Only stories of one issue can be joined.")
    both = {"boxes": [own.box, target.box], "anchor": f"{own.anchor} {target.anchor}"}
    return _saved(own, [own.stated("join") | both | {"value": join_value(target.scan.item, target.line)}])


def _ticked(scan: Holding) -> list[_Seen]:
    lines = [_seen(value) for value in dict.fromkeys(request.form.getlist("ticked"))]
    if not lines or any(line.scan != scan for line in lines):
        raise BadSetting("No line of this page was ticked. Go back, and tick one.")
    return lines


def _seen(value: str) -> _Seen:
    """Return the line that `line_value` wrote, or abort if it has changed since."""
    library, found = parameters.library(), _LINE_VALUE.fullmatch(value)
    if not found or not (scan := library.holding("newspapers", found[4])):
        abort(HTTPStatus.CONFLICT, CHANGED)
    crop, line, read = int(found[1]), int(found[2]), ReadScan(*(library.rows(table, scan) for table in READ_TABLES))
    if crop not in read.boxes or read.anchors(crop).get(line) != found[3]:
        abort(HTTPStatus.CONFLICT, CHANGED)
    text = next(iter(library.rows(LINES, scan).filter(crop=crop, line=line)["text"]), "")
    return _Seen(scan, read.boxes[crop], line, found[3], text)


def _saved(first: _Seen, stated: list[dict[str, Any]]) -> Response:
    save(first.scan, stated)
    return back("/scan", first.scan, at=spelt_box(first.box), line=first.line, saved=1)
