"""Works out which of a scan's corrections still fit its crops."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from newspaper_assets.crop_types.tables import TYPES
from newspaper_assets.review.printed_lines import ReadScan, join_target
from newspaper_assets.review.tables import STORY_KINDS
from typecase.formats.records import Box
from typecase.graph.tables import Columns
from typecase.home.corrections import CONFIRMED, Correction, Saved, Unreadable

_REMEDY = "Undo it, and correct the page as it is now."
_PLACE_COLUMNS = ("line", "to_scan_id", "to_crop", "to_line")


def corrections(saved: Saved, scan_id: str = "", scans: Mapping[str, Sequence[pl.DataFrame]] | None = None) -> Columns:
    """Return a scan's rows of `newspaper_corrections`: each correction with its crops, or why it does not fit.

    `scans` has the rows of a `ReadScan` for this scan, and for those of its `joined_scans` that have been read.
    """
    read, rows = {key: ReadScan(*own) for key, own in (scans or {}).items()}, []
    for _, each in saved:
        if isinstance(each, Correction) and each.kind in STORY_KINDS:
            rows.append(_fitted_to_lines(each, read))
        else:
            crops, fault = _fitted(each, read[scan_id].record["checksum"][0], read[scan_id].boxes)
            rows.append({"crops": crops, "fault": fault})
    return {
        "correction": [number for number, _ in saved],
        **{name: [getattr(each, name, None) for _, each in saved] for name in ("kind", "value", "saved")},
        **{name: [row.get(name) for row in rows] for name in ("crops", "fault", *_PLACE_COLUMNS)},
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


def _fitted_to_lines(each: Correction, scans: Mapping[str, ReadScan]) -> dict[str, Any]:
    """Return the lines that a split, a join or a headline names now, or why it is not applied."""

    def unfit(fault: str) -> dict[str, Any]:
        return {"crops": [], "fault": f"{fault} {_REMEDY}"}

    own, anchors = scans[each.item], each.anchor.split()
    if not len(each.boxes) == len(anchors) == 1 + (each.kind == "join"):
        return unfit(f"The {each.kind} has the wrong number of boxes or anchors.")
    if not (found := own.find(each.boxes[0], each.line, anchors[0])):
        return unfit("The line, its crop or the scan's image has changed.")
    place = {"crops": [found[0]], "line": found[1]}
    if each.kind != "join":
        return place
    scan_id, line = join_target(each.value)
    if not (other := scans.get(scan_id)) or other.record["issue_id"][0] != own.record["issue_id"][0]:
        return unfit("The page that it was joined to is not in this issue now.")
    if not (target := other.find(each.boxes[1], line, anchors[1])):
        return unfit("The line that it was joined to has changed.")
    return place | {"to_scan_id": scan_id, "to_crop": target[0], "to_line": target[1]}


def _fitted(each: Correction | Unreadable, checksum: str, boxes: Mapping[int, Box]) -> tuple[list[int], str | None]:
    """Return the crops that a correction names now, or why it is not applied."""
    if isinstance(each, Unreadable):
        return [], each.fault
    if each.kind not in ("type", "text", "order", CONFIRMED):
        return [], f"A scan has no {each.kind} to correct. Undo it."
    if each.kind == "type" and each.value not in TYPES:
        return [], f"{each.value!r} is no crop type. Write one of: {'; '.join(TYPES)}."
    if each.anchor != checksum:
        return [], f"The scan's image has changed. {_REMEDY}"
    if each.kind == CONFIRMED:
        return [], None
    at: dict[Box, list[int]] = {}
    for crop, box in boxes.items():
        at.setdefault(box, []).append(crop)
    if each.kind == "order" and sorted(each.boxes) == sorted(boxes.values()):
        return [at[box].pop(0) for box in each.boxes], None
    found = at.get(each.boxes[0], []) if each.kind != "order" and len(each.boxes) == 1 else []
    return (found, None) if len(found) == 1 else ([], f"The scan has been cut into other crops. {_REMEDY}")
