"""Builds the steps that make one volume's rows from its rows in other tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import polars as pl

from ib_assets.intake.tables import VOLUMES
from typecase.graph.steps import LIGHT, Item, Needs, Scope, Step
from typecase.graph.tables import Table
from typecase.home.settings import Settings
from typecase.home.storage import ItemRecord
from typecase.models import Job, identity_of


def per_volume(table: Table, version: int, compute: str, *reads: Table) -> Step:
    """Return a step that calls `compute` once for each volume.

    `compute` is given the settings, then the volume's rows in each of `reads`. From a table that is kept by language,
    it gets the rows of the volume's language.
    """
    inputs = tuple(dict.fromkeys((VOLUMES, *reads)))
    return Step(table, version, compute, partial(_volume_items, reads, table.view_reads), inputs, chained=True)


def with_model(step: Step, job: Job, *, uses_gpu: bool = False) -> Step:
    """Return the step with the model that does `job` in its fingerprint, and with what that model needs to run."""

    def needs(settings: Settings) -> Needs:
        return Needs(cpus=2, memory_gb=8, gpus=1) if uses_gpu and settings.models.profile == "gpu" else LIGHT

    return replace(step, model=partial(identity_of, job), needs=needs)


def _volume_items(reads: tuple[Table, ...], view_reads: tuple[str, ...], scope: Scope) -> list[Item]:
    """Return the volumes that every input holds. Each depends only on its own rows and its own language's model."""
    inputs = [scope.input(table) for table in reads]
    shared: Callable[[Table, str], pl.DataFrame] = cache(lambda table, key: scope.input(table).rows(key))

    def key_in(table: Table, volume: ItemRecord) -> str:
        return {"language": volume.language or "", "shard": scope.partition}.get(table.key[0], volume.key)

    def own_rows(table: Table, volume: ItemRecord) -> pl.DataFrame:
        if table.key[0] == "volume_id":
            return scope.input(table).rows(volume.key)
        rows = shared(table, key_in(table, volume))
        return rows.filter(volume_id=volume.key) if "volume_id" in rows else rows

    def arguments(volume: ItemRecord) -> tuple[Any, ...]:
        return scope.settings, *(own_rows(table, volume) for table in reads)

    items = []
    for volume in scope.input(VOLUMES).items.values():
        records = [part.items.get(key_in(part.table, volume)) for part in inputs]
        digests = [record.digest for record in records if record and not record.error]
        if not volume.error and len(digests) == len(reads):
            text_from = "".join(digests[[table.name for table in reads].index(name)] for name in view_reads)
            items.append(Item(volume.key, volume.source, digests, partial(arguments, volume), text_from=text_from))
    return items
