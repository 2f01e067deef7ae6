"""A picture of a partition's first item, for the Dagster UI."""

import base64
import pkgutil
from dataclasses import dataclass
from typing import Any

import dagster as dg
import polars as pl

from orchestration.items import Batch
from orchestration.workers import Workers
from typecase.errors import BadInput
from typecase.steps import Plan, Step
from typecase.storage import Partition


@dataclass
class FirstPicture:
    step: Step
    plan: Plan
    workers: Workers
    _first: tuple[str, pl.DataFrame] | None = None

    def consider(self, batch: Batch) -> Batch:
        record, rows = batch
        if self.step.picture and not self._first and rows is not None and rows.height:
            self._first = record.key, rows
        return batch

    def choose_stored(self, stored: Partition) -> None:
        if self.step.picture and (first := next((item for item in stored.items.values() if item.rows), None)):
            self.consider((first, stored.rows(first.key)))

    def metadata(self) -> dict[str, dg.MarkdownMetadataValue]:
        if not self._first or not self.step.picture:
            return {}
        key, rows = self._first
        work = next(task.work for task in self.plan.tasks if task.work.key == key)
        # A worker draws it, as it has the libraries loaded and the memory for a page.
        (shown,) = self.workers.map(_draw, [(self.step.picture, rows, *work.arguments())], lambda _: "Not drawn.")
        return {"picture": dg.MetadataValue.md(f"`{key}`\n\n{shown}")}


def _draw(job: tuple[Any, ...]) -> str:
    function, *arguments = job
    try:
        return f"![](data:image/jpeg;base64,{base64.b64encode(pkgutil.resolve_name(function)(*arguments)).decode()})"
    except BadInput as error:
        return f"Not drawn: {error}"
