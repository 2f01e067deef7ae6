"""Builds the steps that make one scan's rows from its pixels, or from its rows in other tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from newspaper_assets.intake.reading import stamp
from newspaper_assets.intake.records import Scan, load_scans, upright
from newspaper_assets.intake.tables import SCANS
from typecase.graph.steps import LIGHT, Item, Needs, Scope, Step
from typecase.graph.tables import Columns, Table
from typecase.home.settings import Settings
from typecase.home.settings_file import setting_value

ONE_PAGE = Needs(cpus=1, memory_gb=3)
"""What a worker needs to hold one decoded page."""


def from_rows(table: Table, version: int, compute: str, *reads: Table) -> Step:
    """Return a step that calls `compute` once for each scan.

    `compute` is given the settings, the scan, then the scan's rows in each of `reads`. From a table that is kept by
    issue it gets its issue's rows, and from one kept by shard, those that name the scan.
    """
    inputs = tuple(dict.fromkeys((SCANS, *reads)))
    return Step(table, version, compute, partial(_scan_items, reads, False), inputs, chained=True)


def from_pixels(
    table: Table,
    version: int,
    compute: str,
    *reads: Table,
    model: Callable[[Settings], str],
    needs: Callable[[Settings], Needs] = lambda _: ONE_PAGE,
) -> Step:
    """Return a step like that of `from_rows`, whose function also runs a model on the scan's image."""
    step = from_rows(table, version, compute, *reads)
    return replace(
        step, items=partial(_scan_items, reads, True), model=model, needs=needs, costly=True, reads_pixels=True
    )


def switched(step: Step, name: str) -> Step:
    """Return a step that the setting `enrichment.NAME` turns on and off.

    With it off, no model is looked for, and the step's function gives `nulls`.
    """
    switch, model, needs = f"enrichment.{name}", step.model, step.needs
    return replace(
        step,
        settings=(switch, *step.settings),
        model=model and (lambda settings: model(settings) if setting_value(settings, switch) else "none"),
        needs=lambda settings: needs(settings) if setting_value(settings, switch) else LIGHT,
    )


def switched_pixels(
    name: str,
    table: Table,
    version: int,
    compute: str,
    *reads: Table,
    model: Callable[[Settings], str],
    needs: Callable[[Settings], Needs],
) -> Step:
    """Return a `from_pixels` step that the setting `enrichment.NAME` turns on and off.

    Switched off, it needs no image, so a scan whose file is gone loses its old answers like any other.
    """

    def items(scope: Scope) -> list[Item]:
        return _scan_items(reads, bool(setting_value(scope.settings, f"enrichment.{name}")), scope)

    return switched(replace(from_pixels(table, version, compute, *reads, model=model, needs=needs), items=items), name)


def has_pixels(scan: Scan) -> bool:
    """Tell whether a scan has an image to read. One that came as XML alone has none, nor has one whose file is gone."""
    return bool(scan.image and stamp(scan))


def nulls(table: Table, keys: pl.DataFrame) -> Columns:
    """Return a row for each of `keys`, with nothing in it but its key."""
    return {name: keys[name] if name in table.key else [None] * keys.height for name in table.schema.names()[1:]}


def model_needs(settings: Settings) -> Needs:
    """Return the cores, memory and GPUs for a step that loads a neural model."""
    return Needs(cpus=2, memory_gb=8, gpus=1) if settings.models.profile == "gpu" else Needs(cpus=1, memory_gb=4)


def _scan_items(reads: tuple[Table, ...], pixels: bool, scope: Scope) -> list[Item]:
    """Return the scans that every input holds.

    None depends on where it lies, so a move or a new title rereads nothing.
    """
    readable, inputs = scope.input(SCANS).items, [scope.input(table) for table in reads]
    shared: dict[str, tuple[str, pl.DataFrame]] = {}

    def key_in(table: Table, scan: Scan) -> str:
        return {"issue_id": scan.issue_id, "shard": scope.partition}.get(table.key[0], scan.scan_id)

    def own_rows(table: Table, scan: Scan) -> pl.DataFrame:
        key = key_in(table, scan)
        if table.name not in shared or shared[table.name][0] != key:
            shared[table.name] = key, scope.input(table).rows(key)
        rows = shared[table.name][1]
        return rows.filter(scan_id=scan.scan_id) if table.key[0] == "shard" else rows

    def arguments(scan: Scan) -> tuple[Any, ...]:
        return scope.settings, upright(scan, scope.input(SCANS)), *(own_rows(table, scan) for table in reads)

    items = []
    for scan in load_scans(scope.home.registry("newspapers"), scope.partition, scope.only):
        found = [readable.get(scan.scan_id), *(part.items.get(key_in(part.table, scan)) for part in inputs)]
        if len(records := [record for record in found if record and not record.error]) == len(found):
            # Only the segmenter, which reads no table, is blind to language.
            made_from = [records[0].checksum, scan.language if reads else None, *(r.digest for r in records[1:])]
            is_gone = pixels and not stamp(scan)
            items.append(Item(scan.scan_id, scan.source, None if is_gone else made_from, partial(arguments, scan)))
    return items
