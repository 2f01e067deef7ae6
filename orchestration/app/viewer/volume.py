"""Shows a volume's description and its other copies, and saves corrections to both."""

from http import HTTPStatus
from pathlib import Path
from typing import Any

import polars as pl
from flask import Blueprint, abort, render_template, request
from werkzeug.wrappers import Response

from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.review.tables import CORRECTIONS
from ib_assets.review.volume_corrections import (
    DESCRIBING,
    DISTINCT,
    MAX_DESCRIPTION_CHARACTERS,
    is_about_volume,
    value_fault,
    volume_anchor,
)
from orchestration.app.viewer import parameters
from orchestration.app.viewer.copies import copies_of
from orchestration.app.viewer.corrections import CHANGED, EXCERPT_CHARACTERS, back, entries, save
from typecase.home.corrections import corrections_lock
from typecase.search.library import Holding, Rows
from typecase.text.normalise import soft

routes = Blueprint("volume", __name__)

_SOURCE_IS_GONE = "Its source is gone from {}, so no run can describe it anew. Put it back, or add it where it is now."


@routes.get("/volume")
def about() -> str:
    return _page(parameters.holding("books"))


@routes.post("/volume/description")
def describe() -> Response | tuple[str, int]:
    """Save the title, author and year where the user changed them, unless they have changed elsewhere since."""
    volume, anchor = _volume_seen()
    typed = {name: " ".join(soft(request.form.get(name, "")).split()) for name in DESCRIBING}
    shown = {name: request.form.get(f"shown_{name}", "") for name in DESCRIBING}
    library, record = parameters.library(), _record(volume)
    with corrections_lock(library.home, volume.kind):
        now = _description(record, library.corrections(volume))
        changed = {name: value for name, value in typed.items() if value not in (shown[name], now[name])}
        for name, value in changed.items():
            if fault := value_fault(name, value):
                return _page(volume, fault, changed), HTTPStatus.BAD_REQUEST
            if now[name] != shown[name]:
                fault = f"The {name} was changed elsewhere to “{now[name]}”. Save again to replace that."
                return _page(volume, fault, changed), HTTPStatus.CONFLICT
        if changed and not Path(source := record["source"]).exists():
            return _page(volume, _SOURCE_IS_GONE.format(source), changed), HTTPStatus.CONFLICT
        for name, value in changed.items():
            save(volume, [{"kind": name, "value": value, "anchor": anchor}])
    return back("/volume", volume)


@routes.post("/volume/distinct")
def distinguish() -> Response:
    """Save that the volume is not a duplicate of another."""
    volume, anchor = _volume_seen()
    if not (other := parameters.library().holding("books", request.form.get("other", ""))):
        abort(HTTPStatus.CONFLICT, CHANGED)
    save(volume, [{"kind": DISTINCT, "value": other.item, "anchor": anchor, "about": other.title[:EXCERPT_CHARACTERS]}])
    return back("/volume", volume)


def _page(volume: Holding, fault: str = "", typed: dict[str, str] | None = None) -> str:
    record, corrections = _record(volume), parameters.library().corrections(volume)
    now, saved = _description(record, corrections), entries(volume, corrections)
    return render_template(
        "volume.html",
        volume=volume,
        anchor=_anchor(volume),
        now=now,
        typed=now | (typed or {}),
        guesses={name: record[f"{name}_guess"] for name in DESCRIBING},
        is_waiting=bool(parameters.lagging(volume, CORRECTIONS)),
        longest=MAX_DESCRIPTION_CHARACTERS,
        fault=fault,
        copies=copies_of(volume.item),
        corrections=[each for each in saved if each.first and is_about_volume(each.first)],
    )


def _record(volume: Holding) -> dict[str, Any]:
    return VOLUMES.filled(parameters.library().rows(VOLUMES, volume)).row(0, named=True)


def _description(record: dict[str, Any], corrections: Rows) -> dict[str, str]:
    """Return the title, author and year as the next run will have them."""
    stored = {name: " ".join(str(record[name] or "").split()) for name in DESCRIBING}
    typed = corrections.filter(pl.col("fault").is_null(), pl.col("kind").is_in(DESCRIBING))
    return stored | dict(typed["kind", "value"].rows())


def _anchor(volume: Holding) -> str:
    return volume_anchor(parameters.library().rows(PAGES, volume)["text"].to_list())


def _volume_seen() -> tuple[Holding, str]:
    """Return the form's volume and its anchor, or abort if its text has changed since the form was opened."""
    volume = parameters.holding("books")
    if not (anchor := _anchor(volume)) or anchor != request.form.get("anchor"):
        abort(HTTPStatus.CONFLICT, CHANGED)
    return volume, anchor
