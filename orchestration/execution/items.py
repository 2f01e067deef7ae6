"""Carries out a plan: each item is reused, computed in a worker, or rejected with its reason."""

import errno
import pkgutil
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
import xxhash

from orchestration.execution import checkpoints
from orchestration.execution.workers import Workers
from typecase.errors import BadInput, BadSetting, MachineFault
from typecase.graph.plans import Plan, Task
from typecase.graph.steps import Scope, Step
from typecase.graph.tables import Table, rows_by_item, rows_of
from typecase.home.storage import ItemRecord, Partition, RowsAt, row_hashes, rows_digest
from typecase.plugins import plugin_place
from typecase.wording import storable

Batch = tuple[ItemRecord, pl.DataFrame | None]
"""An item's record with its rows, which are None if there are none to write."""

_MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EROFS)


@dataclass(frozen=True)
class Job:
    """All that a worker needs to compute one item."""

    table: Table
    compute: str
    arguments: tuple[Any, ...]
    record: ItemRecord
    checkpoint: Path | None


def batches(
    step: Step, plan: Plan, stored: Partition, workers: Workers, run: Callable[[Job], Batch] | None = None
) -> Iterator[Batch]:
    """Yield each item's record and rows, in the plan's order. `run` stands in for `compute_item`."""
    jobs = (job_for(step, task, stored) for task in plan.tasks if not task.reuse)
    computed = workers.map(run or compute_item, jobs, _crashed)
    for task in plan.tasks:
        yield (task.reuse, stored.rows(task.reuse.key)) if task.reuse else next(computed)


def joined_batches(step: Step, plan: Plan, scope: Scope) -> Iterator[Batch]:
    """Yield the batches of a step that computes all its items in one call.

    An item may have many batches, and the record that comes with its last one covers them all.
    """
    unchanged = [task.item.key for task in plan.tasks if task.reuse]
    compute, started = pkgutil.resolve_name(step.compute), time.perf_counter()
    made = compute(scope, unchanged)
    pieces = (piece for rows in made for piece in rows_by_item(step.table, rows))
    waiting = next(pieces, None)
    for task in plan.tasks:
        record, digest = ItemRecord(task.item.key, task.item.source, task.fingerprint), xxhash.xxh3_64()
        while waiting and waiting[0] == record.key:
            digest.update(row_hashes(waiting[1]))
            record = replace(record, rows=record.rows + waiting[1].height)
            yield record, waiting[1]
            waiting = next(pieces, None)
        seconds = task.reuse.seconds if task.reuse else _seconds_since(started)
        yield replace(record, digest=digest.hexdigest(), seconds=seconds), None
        started = time.perf_counter()
    if waiting:
        raise MachineFault(f"The inputs of {step.name} changed while it was being made. Run again.")


def job_for(step: Step, task: Task, stored: Partition) -> Job:
    """Return the job for a task, with a checkpoint if the step is costly."""
    record = ItemRecord(task.item.key, storable(task.item.source), task.fingerprint)
    record = replace(record, language=task.item.language, text_from=task.item.text_from)
    checkpoint = checkpoints.checkpoint_path(stored.path, record.key, record.fingerprint) if step.costly else None
    return Job(step.table, step.compute, task.item.arguments(), record, checkpoint)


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
    seconds = _seconds_since(started)
    if job.checkpoint:
        # The worker saves it, as results wait their turn in the parent and a kill would lose them there.
        checkpoints.save(job.checkpoint, rows, seconds)
    return _finished(replace(job.record, seconds=seconds), rows)


def loaded(arguments: tuple[Any, ...]) -> list[Any]:
    """Return the arguments, with each reference to stored rows replaced by those rows."""
    return [each.read() if isinstance(each, RowsAt) else each for each in arguments]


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


def _seconds_since(started: float) -> float:
    return round(time.perf_counter() - started, 4)


def _finished(record: ItemRecord, rows: pl.DataFrame) -> Batch:
    noted = {name: rows[name][0] for name in ("language", "checksum") if name in rows and rows.height == 1}
    return replace(record, digest=rows_digest(rows), rows=rows.height, **noted), rows


def _crashed(job: Job) -> Batch:
    reason = (
        f"{job.record.source}: the worker died twice on this item, most likely for lack of memory. "
        "Free some memory or split the file, and add it again."
    )
    return replace(job.record, error=reason), None
