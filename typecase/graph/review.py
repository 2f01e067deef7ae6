"""What both pipelines' review stages share: the step that reads corrections, its columns, and scores of doubts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from typecase.graph.steps import Item, Scope, Step
from typecase.graph.tables import INTEGER, TEXT, Column, Columns, Table
from typecase.home.corrections import Saved, load_corrections


def reading_corrections(step: Step, pipeline: str) -> Step:
    """Return the step with each item's corrections as the first argument of its `compute`.

    An item that has no corrections is given no other argument, and so reads no rows.
    """

    def arguments(saved: Saved, item: Item) -> tuple[Any, ...]:
        return (saved, *item.arguments()) if saved else (saved,)

    def corrected(scope: Scope, item: Item) -> Item:
        saved = load_corrections(scope.home, pipeline, item.key)
        made_from = [item.made_from, repr(saved)] if saved else []
        return replace(item, made_from=made_from, arguments=partial(arguments, saved, item))

    return replace(step, items=lambda scope: [corrected(scope, each) for each in step.items(scope)], reads_sources=True)


def growing(least: float, most: float, count: int, halfway: int) -> float:
    """Return a score that rises from `least` towards `most` with a count, and is midway at the count `halfway`."""
    return least + (most - least) * count / (count + halfway)


def doubt_columns(table: Table, rows: Sequence[Mapping[str, Any]]) -> Columns:
    """Return one item's rows of doubts as columns. They are typed, since one may hold only nulls or empty lists."""
    return {name: pl.Series([row[name] for row in rows], dtype=kind) for name, kind in list(table.schema.items())[1:]}


NUMBER = Column("correction", INTEGER, "The correction's line in the item's file of corrections, from 0.", "source")
VALUE = Column("value", TEXT, "The corrected value.", "source", nullable=True)
FAULT = Column("fault", TEXT, "Why the correction is not applied. Null if it is applied.", nullable=True)
