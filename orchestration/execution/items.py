"""Computes one item in a worker, or rejects it with its reason."""

import errno
import pkgutil
import time
import traceback
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from orchestration.execution import checkpoints
from orchestration.execution.writing import Batch
from typecase.errors import BadInput, BadSetting, MachineFault
from typecase.graph.steps import Deferred, Item, Step
from typecase.graph.tables import Table, rows_of
from typecase.home.storage import ItemRecord, RowsAt, rows_digest
from typecase.plugins import plugin_place
from typecase.wording import storable

_MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EROFS)


@dataclass(frozen=True)
class Job:
    """All that a worker needs to compute one item."""

    table: Table
    compute: str
    arguments: tuple[Any, ...]
    record: ItemRecord
    checkpoint: Path | None


def job_for(step: Step, item: Item, fingerprint: str, partition: Path) -> Job:
    """Return the job for an item of the partition at this path, with a checkpoint if the step is costly."""
    record = ItemRecord(item.key, storable(item.source), fingerprint, language=item.language, text_from=item.text_from)
    checkpoint = checkpoints.checkpoint_path(partition, item.key, fingerprint) if step.costly else None
    return Job(step.table, step.compute, item.arguments(), record, checkpoint)


def compute_item(job: Job) -> Batch:
    """Return the item's record and rows. Bad input or a bug rejects the item, and a fault of the machine is raised."""
    if job.checkpoint and (saved := checkpoints.restore(job.checkpoint)):
        return _finished(replace(job.record, seconds=saved.seconds), saved.rows)
    compute, started = pkgutil.resolve_name(job.compute), time.perf_counter()
    arguments = loaded(job.arguments)
    try:
        rows = rows_of(job.table, job.record.key, compute(*arguments))
    except BadInput as error:
        return replace(job.record, error=storable(str(error))), None
    except (BadSetting, MachineFault, ImportError):
        raise
    except Exception as error:
        # Whatever one item does to the code, its shard has to finish.
        if isinstance(error, OSError) and error.errno in _MACHINE_ERRORS:
            raise
        return replace(job.record, error=storable(f"{job.record.source}: {_bug_report(job, error)}")), None
    seconds = seconds_since(started)
    if job.checkpoint:
        checkpoints.save(job.checkpoint, rows, seconds)
    return _finished(replace(job.record, seconds=seconds), rows)


def loaded(arguments: tuple[Any, ...]) -> list[Any]:
    """Return the arguments, with each that was left for the worker to read replaced by what it reads."""
    return [each.read() if isinstance(each, RowsAt | Deferred) else each for each in arguments]


def _bug_report(job: Job, error: Exception) -> str:
    """Return whose code failed and where, and whom to tell."""
    cause = f"{type(error).__name__}: {error}"
    if in_plugin := plugin_place(error, job.compute):
        return f"A plugin failed on this item ({cause}, in {in_plugin}). Mend it, or report it to its author."
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"Typecase failed on this item ({cause}, in {Path(place.filename).name} line {place.lineno}). "
        "Please report it with the file."
    )


def seconds_since(started: float) -> float:
    return round(time.perf_counter() - started, 4)


def _finished(record: ItemRecord, rows: pl.DataFrame) -> Batch:
    noted = {name: rows[name][0] for name in ("language", "checksum") if name in rows and rows.height == 1}
    return replace(record, digest=rows_digest(rows), rows=rows.height, **noted), rows


def crashed(job: Job) -> ItemRecord:
    """Return the record of an item that kills its worker."""
    reason = (
        f"{job.record.source}: the worker died twice on this item, most likely for lack of memory. "
        "Free some memory or split the file, and add it again."
    )
    return replace(job.record, error=reason)
