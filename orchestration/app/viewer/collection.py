"""The lists of volumes, issues and rejects, and the two reports."""

import threading
from functools import lru_cache
from http import HTTPStatus
from itertools import islice

import polars as pl
from flask import Blueprint, Response, abort, redirect, render_template, request
from werkzeug.wrappers import Response as Redirect

from newspaper_assets.ocr.tables import TESSERACT_OCR
from orchestration.app.viewer import parameters
from orchestration.execution.freshness import Freshness
from orchestration.pipelines import PIPELINES
from typecase.graph.pipelines import Pipeline
from typecase.home import Home
from typecase.home.settings_file import load_settings
from typecase.home.snapshots import version_of
from typecase.search.library import Rows
from typecase.search.words import folded_texts

routes = Blueprint("collection", __name__)

_PAGE_SIZE = 50
_MAX_FILTER_WORDS = 10
_SORTS = ("title", "author", "date", "language", "pages", "quality")
_GRADES = {"books": (0.95, 0.98), "newspapers": (0.8, 0.9)}
"""The scores at which fair quality and good quality begin, by pipeline."""
_REPORT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
# Matplotlib cannot draw in two threads at once.
_drawing = threading.Lock()


@routes.get("/")
def front() -> Redirect:
    has_only_newspapers = (
        parameters.library().holdings("books").is_empty() and parameters.library().holdings("newspapers").height
    )
    return redirect("/newspapers" if has_only_newspapers else "/books")


@routes.get("/books")
def volumes() -> str:
    return _listing("books", parameters.library().holdings("books"))


@routes.get("/newspapers")
def issues() -> str:
    library = parameters.library()
    scans = library.holdings("newspapers").join(
        library.gathered(_confidences, TESSERACT_OCR).drop("shard"), "item", "left", maintain_order="left"
    )
    described = pl.col("item", "title", "author", "date", "year", "language").first()
    return _listing("newspapers", scans.group_by("issue_id").agg(described, pl.col("quality").mean(), pages=pl.len()))


def _confidences(read: pl.LazyFrame) -> pl.LazyFrame:
    """Return each scan's quality: its mean OCR confidence, weighted by the length of the text."""
    letters = pl.col("text").str.len_chars()
    judged = read.filter(pl.col("confidence").is_not_null(), letters > 0).group_by(item="scan_id")
    return judged.agg(quality=(pl.col("confidence") * letters).sum() / letters.sum())


def _listing(kind: str, every: Rows) -> str:
    """Render a page of the volumes or issues, filtered and sorted as the request asks."""
    given, (fair, good) = request.args, _GRADES[kind]
    grade = pl.when(pl.col("quality") >= good).then(pl.lit("good")).when(pl.col("quality") >= fair).then(pl.lit("fair"))
    every = every.with_columns(grade=grade.when(pl.col("quality") < fair).then(pl.lit("poor")))
    rows = parameters.filters().apply(every)
    if wanted := parameters.choice("quality", ("good", "fair", "poor")):
        rows = rows.filter(grade=wanted)
    described = folded_texts(pl.concat_str("title", "author", "item", separator=" ", ignore_nulls=True))
    for word in pl.select(folded_texts(pl.lit(given.get("title", "")))).item().split()[:_MAX_FILTER_WORDS]:
        rows = rows.filter(described.str.contains(word, literal=True))
    by, descending = parameters.choice("sort", _SORTS) or "title", "down" in given
    key = pl.col(by).str.to_lowercase() if rows.schema[by] == pl.String else pl.col(by)
    rows = rows.sort(key, "date", "item", descending=[descending, False, False], nulls_last=True)
    paging = parameters.Paging(parameters.number("skip", 0), _PAGE_SIZE, rows.height)
    return render_template(
        "listing.html",
        kind=kind,
        rows=rows.slice(paging.skip, paging.size).to_dicts(),
        paging=paging,
        held=every.height,
        languages=every["language"].drop_nulls().unique().to_list(),
        sorted_by=by,
        descending=descending,
    )


@routes.get("/rejects")
def rejects() -> str:
    home = parameters.library().home
    by_pipeline = [Freshness(pipeline, home, load_settings(home.settings_file)) for pipeline in PIPELINES]
    paging = parameters.Paging(
        parameters.number("skip", 0), _PAGE_SIZE, sum(freshness.reject_count() for freshness in by_pipeline)
    )
    every = (reject for freshness in by_pipeline for reject in freshness.rejects())
    return render_template(
        "rejects.html", rows=list(islice(every, paging.skip, paging.skip + paging.size)), paging=paging
    )


@routes.get("/reports/<any(books, newspapers):kind>")
def report(kind: str) -> str:
    return render_template("report.html", kind=kind, is_empty=not _pipeline(kind).shards(parameters.library().home))


@routes.get("/reports/<any(books, newspapers):kind>/plots")
def plots(kind: str) -> Response:
    home, pipeline = parameters.library().home, _pipeline(kind)
    if not pipeline.shards(home):
        abort(HTTPStatus.NOT_FOUND, f"The home has no {kind}.")
    # A folder's time changes whenever a run replaces one of its files.
    versions = tuple(version_of(home.tables / step.name) for step in pipeline.steps)
    with _drawing:
        return Response(_cached_report(home, kind, versions), headers={"Content-Security-Policy": _REPORT_POLICY})


@lru_cache(2)
def _cached_report(home: Home, kind: str, versions: object) -> str:
    """Return the report's HTML. `versions` only keys the cache."""
    from orchestration.app.commands.report import report_page

    return report_page(_pipeline(kind), home, [])


def _pipeline(kind: str) -> Pipeline:
    return next(pipeline for pipeline in PIPELINES if pipeline.name == kind)
