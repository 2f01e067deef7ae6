"""The books' asset checks: no line is lost on the way from the page to its block."""

import polars as pl

from ib_assets import tables
from ib_assets.export.tables import EXPORT
from typecase.checks import Check, Finding, few_rejects, items_of, none_at_fault
from typecase.steps import Scope
from typecase.storage import Partition


def _places(lines: pl.DataFrame) -> pl.Series:
    """One number for each page and line, in order."""
    return (lines["page"].cast(pl.Int64) * (1 << 32) + lines["line"]).sort()


def _unmatched(due: pl.DataFrame, found: pl.DataFrame) -> int:
    """Lines that are missing, doubled or unknown."""
    wanted, held = _places(due), _places(found)
    if wanted.equals(held):
        return 0
    return len({*wanted}.symmetric_difference(held).union(held.filter(held.is_duplicated())))


def _lines_have_roles(scope: Scope, made: Partition) -> Finding:
    line = pl.int_ranges(pl.col("text").str.count_matches("[^\n]+"), dtype=pl.Int32)
    faults = {}
    for key, lines in items_of(made):
        printed = scope.input(tables.PAGES).rows(key).select("page", line=line).explode("line").drop_nulls()
        faults[key] = _unmatched(printed, lines)
    return none_at_fault(faults, "Lines without exactly one role")


def _kept_lines_reach_blocks(scope: Scope, made: Partition) -> Finding:
    faults = {}
    for key, blocks in items_of(made):
        kept = scope.input(tables.LINES).rows(key).filter(pl.col("role").is_in(tables.KEPT_ROLES))
        faults[key] = _unmatched(kept, blocks["lines"].explode().drop_nulls().struct.unnest())
    return none_at_fault(faults, "Kept lines that are not in exactly one block")


CHECKS = {
    tables.VOLUMES.name: (few_rejects(tables.VOLUMES),),
    tables.LINES.name: (Check("every_line_has_a_role", "Every non-blank line has one row.", _lines_have_roles),),
    tables.BLOCKS.name: (
        Check("every_kept_line_is_in_a_block", "Every line not set aside is in one block.", _kept_lines_reach_blocks),
    ),
    EXPORT.name: (few_rejects(tables.VOLUMES),),
}
