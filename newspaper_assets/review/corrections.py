"""Works out which of a scan's corrections still fit its crops."""

from collections.abc import Mapping

import polars as pl

from newspaper_assets.crop_types.tables import TYPES
from newspaper_assets.intake.records import Scan
from newspaper_assets.review.citations import boxes_of
from typecase.formats.records import Box
from typecase.graph.tables import Columns
from typecase.home.corrections import Correction, Saved, Unreadable
from typecase.home.settings import Settings

_REMEDY = "Undo it, and correct the page as it is now."


def corrections(
    saved: Saved,
    settings: Settings | None = None,
    scan: Scan | None = None,
    record: pl.DataFrame | None = None,
    crops: pl.DataFrame | None = None,
) -> Columns:
    """Return a scan's rows of `newspaper_corrections`: each correction with its crops, or why it does not fit."""
    checksum, boxes = ("", {}) if record is None or crops is None else (record["checksum"][0], boxes_of(crops))
    fitted = [_fitted(each, checksum, boxes) for _, each in saved]
    return {
        "correction": [number for number, _ in saved],
        **{name: [getattr(each, name, None) for _, each in saved] for name in ("kind", "value")},
        "crops": [numbers for numbers, _ in fitted],
        "fault": [fault for _, fault in fitted],
    }


def corrected_values(rows: pl.DataFrame, kind: str) -> dict[int, str]:
    """Return the corrected types or texts by crop, from a scan's rows in `newspaper_corrections`."""
    return {crops[0]: value for crops, value in _applied(rows, kind)["crops", "value"].rows()}


def corrected_order(rows: pl.DataFrame) -> list[int] | None:
    """Return the crops in their latest corrected order, or None if no such correction fits."""
    orders: list[list[int]] = _applied(rows, "order")["crops"].to_list()
    return orders[-1] if orders else None


def _applied(rows: pl.DataFrame, kind: str) -> pl.DataFrame:
    return rows.filter(pl.col("fault").is_null(), kind=kind)


def _fitted(each: Correction | Unreadable, checksum: str, boxes: Mapping[int, Box]) -> tuple[list[int], str | None]:
    """Return the crops that a correction names now, or why it is not applied."""
    if isinstance(each, Unreadable):
        return [], each.fault
    if each.kind not in ("type", "text", "order"):
        return [], f"A scan has no {each.kind} to correct. Undo it."
    if each.kind == "type" and each.value not in TYPES:
        return [], f"{each.value!r} is no crop type. Write one of: {'; '.join(TYPES)}."
    if each.anchor != checksum:
        return [], f"The scan's image has changed. {_REMEDY}"
    at: dict[Box, list[int]] = {}
    for crop, box in boxes.items():
        at.setdefault(box, []).append(crop)
    if each.kind == "order" and sorted(each.boxes) == sorted(boxes.values()):
        return [at[box].pop(0) for box in each.boxes], None
    found = at.get(each.boxes[0], []) if each.kind != "order" and len(each.boxes) == 1 else []
    return (found, None) if len(found) == 1 else ([], f"The scan has been cut into other crops. {_REMEDY}")
