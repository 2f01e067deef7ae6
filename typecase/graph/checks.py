"""Checks that run on a partition once it is written. A failed check is a warning, and holds nothing back."""

from collections.abc import Iterator, Mapping
from functools import partial
from statistics import fmean

import polars as pl

from typecase.graph.steps import Check, Finding, Scope
from typecase.graph.tables import Table
from typecase.home.storage import Partition

_MAX_ITEMS_NAMED = 5


def items_of(partition: Partition) -> Iterator[tuple[str, pl.DataFrame]]:
    """Yield the id and the rows of each item that was not rejected."""
    return ((item.key, partition.rows(item.key)) for item in partition.items.values() if not item.error)


def none_at_fault(faults: Mapping[str, int], what: str) -> Finding:
    """Return a finding that passes if no item has a fault. `faults` counts them by item, and `what` names them."""
    worst = sorted((key for key in faults if faults[key]), key=lambda key: -faults[key])
    return Finding(not worst, sum(faults.values()), f"{what}: {sum(faults.values()):,}.", worst[:_MAX_ITEMS_NAMED])


def mean_at_least(figures: Mapping[str, float], least: float, what: str) -> Finding:
    """Return a finding that passes if the mean of the items' shares reaches `least`. `what` names the share."""
    if not figures:
        return Finding(True, 1, "There is nothing to measure.", [])
    mean, low = (
        fmean(figures.values()),
        sorted((key for key in figures if figures[key] < least), key=figures.__getitem__),
    )
    return Finding(mean >= least, mean, f"{what}: {mean:.0%}, where {least:.0%} is asked.", low[:_MAX_ITEMS_NAMED])


def few_rejects(first: Table) -> Check:
    """Return the check that few of a shard's items are rejected. `first` is the table that records every item."""
    description = "The share of the shard's items that were rejected here or earlier is within `checks.most_rejected`."
    return Check("few_rejects", description, partial(_few_rejects, first))


def _few_rejects(first: Table, scope: Scope, partition: Partition) -> Finding:
    every = partition.items if partition.table is first else scope.input(first).items
    rejected = [key for key in every if key not in partition.items or partition.items[key].error]
    share, most = len(rejected) / max(len(every), 1), scope.settings.checks.most_rejected
    return Finding(share <= most, share, f"Rejected: {len(rejected)} of {len(every)}.", rejected[:_MAX_ITEMS_NAMED])
