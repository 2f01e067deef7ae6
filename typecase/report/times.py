"""The time that each step took, from the tables' footers."""

import polars as pl

from typecase.graph.pipelines import Pipeline
from typecase.home import Home
from typecase.home.storage import held_items
from typecase.report import Section
from typecase.report.plots import bars

_COLUMNS = {"Step": pl.String, "Seconds": pl.Float64, "Items timed": pl.Int64, "Items": pl.Int64}


def time_section(pipeline: Pipeline, home: Home) -> Section:
    """Return the report's section on the time that each step of a pipeline took."""
    totals = []
    for step in pipeline.steps:
        seconds = [item.seconds for item in held_items(home, step.table, pipeline.partitions(step, home))]
        if timed := [each for each in seconds if each is not None]:
            totals.append((step.name, sum(timed), len(timed), len(seconds)))
    rows = pl.DataFrame(totals, _COLUMNS, orient="row")
    return Section(
        "The time that each step took",
        "What the stored rows took to compute, in whichever run made them, summed over the workers. Loading a model "
        "counts, and writing the files does not.",
        rows.with_columns((pl.col("Seconds") / pl.col("Items timed")).alias("Seconds an item")),
        bars(rows[:, :2]),
    )
