"""The step that gives lines their roles, and its check that none is lost."""

from dataclasses import replace

import polars as pl

from ib_assets.endmatter.tables import ENDMATTER
from ib_assets.intake.tables import PAGES
from ib_assets.intake.volume_steps import per_volume
from ib_assets.layout.tables import LINES
from ib_assets.pages.tables import DUPLICATE_PAGES, PAGE_NUMBERS
from ib_assets.review.tables import CORRECTIONS
from typecase.graph.checks import items_of, none_at_fault
from typecase.graph.pipelines import Stage
from typecase.graph.steps import Check, Finding, Scope
from typecase.home.storage import Partition


def _places(lines: pl.DataFrame) -> pl.Series:
    """Return one number for each page and line, sorted."""
    return (lines["page"].cast(pl.Int64) * (1 << 32) + lines["line"]).sort()


def unmatched_lines(due: pl.DataFrame, found: pl.DataFrame) -> int:
    """Return how many lines are missing from `found`, doubled in it, or not in `due`."""
    wanted, held = _places(due), _places(found)
    if wanted.equals(held):
        return 0
    return len({*wanted}.symmetric_difference(held).union(held.filter(held.is_duplicated())))


def _lines_have_roles(scope: Scope, made: Partition) -> Finding:
    line = pl.int_ranges(pl.col("text").str.count_matches("[^\n]+"), dtype=pl.Int32)
    faults = {}
    for key, lines in items_of(made):
        printed = scope.input(PAGES).rows(key).select("page", line=line).explode("line").drop_nulls()
        faults[key] = unmatched_lines(printed, lines)
    return none_at_fault(faults, "Lines without exactly one role")


_READS = (PAGES, DUPLICATE_PAGES, ENDMATTER, PAGE_NUMBERS, CORRECTIONS)
_CHECK = Check("every_line_has_a_role", "Every non-blank line has one row.", _lines_have_roles)
STAGE = Stage("layout", (replace(per_volume(LINES, 6, "ib_assets.layout.rows:lines", *_READS), checks=(_CHECK,)),))
