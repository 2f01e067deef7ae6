"""What is asked of a partition once it is written. A failed check is a warning, and holds nothing back."""

from collections.abc import Iterator, Mapping
from functools import partial
from statistics import fmean

import polars as pl

from typecase.graph.steps import Check, Finding, Scope
from typecase.graph.tables import Table
from typecase.home.storage import Partition

_WORST_NAMED = 5


def items_of(partition: Partition) -> Iterator[tuple[str, pl.DataFrame]]:
    return ((item.key, partition.rows(item.key)) for item in partition.items.values() if not item.error)


def none_at_fault(faults: Mapping[str, int], what: str) -> Finding:
    worst = sorted((key for key in faults if faults[key]), key=lambda key: -faults[key])
    return Finding(not worst, sum(faults.values()), f"{what}: {sum(faults.values()):,}.", worst[:_WORST_NAMED])


def mean_at_least(figures: Mapping[str, float], least: float, what: str) -> Finding:
    if not figures:
        return Finding(True, 1, "There is nothing to measure.", [])
    mean, low = (
        fmean(figures.values()),
        sorted((key for key in figures if figures[key] < least), key=figures.__getitem__),
    )
    return Finding(mean >= least, mean, f"{what}: {mean:.0%}, where {least:.0%} is asked.", low[:_WORST_NAMED])


def few_rejects(first: Table) -> Check:
    """`first` is the table that has a record of every item."""
    description = "The share of the shard's items that were rejected here or earlier is within `checks.most_rejected`."
    return Check("few_rejects", description, partial(_few_rejects, first))


def _few_rejects(first: Table, scope: Scope, made: Partition) -> Finding:
    every = made.items if made.table is first else scope.input(first).items
    lost = [key for key in every if key not in made.items or made.items[key].error]
    share, most = len(lost) / max(len(every), 1), scope.settings.checks.most_rejected
    return Finding(share <= most, share, f"Rejected: {len(lost)} of {len(every)}.", lost[:_WORST_NAMED])
