"""The list of pages to check."""

import polars as pl
from flask import Blueprint, render_template, request

from ib_assets.review.tables import DOUBTS as BOOK_DOUBTS
from newspaper_assets.review.tables import DOUBTS as SCAN_DOUBTS
from orchestration.app.viewer import parameters
from typecase.search.library import KINDS

routes = Blueprint("doubts", __name__)

_PAGE_SIZE, _MAX_DOUBTS_OF_KIND_IN_SHARD = 50, 200


@routes.get("/check")
def doubts() -> str:
    library, found = parameters.library(), []
    for kind, table in zip(KINDS, (BOOK_DOUBTS, SCAN_DOUBTS), strict=True):
        described = library.holdings(kind).select("kind", "item", "title", "date", "page_number")
        found.append(library.gathered(_worst, table).join(described, "item"))
    every = pl.concat(found)
    rows = every.filter(kind=wanted) if (wanted := parameters.kind()) else every
    rows = rows.filter(doubt=doubt) if (doubt := request.args.get("doubt")) else rows
    rows = rows.sort("score", "item", "page", descending=[True, False, False])
    paging = parameters.Paging(parameters.number("skip", 0), _PAGE_SIZE, rows.height)
    listed = rows.slice(paging.skip, paging.size).to_dicts()
    return render_template("doubts.html", rows=listed, paging=paging, doubts=sorted(set(every["doubt"])))


def _worst(doubts: pl.LazyFrame) -> pl.LazyFrame:
    """Return a shard's worst doubts of each kind, in columns that books and newspapers share."""
    names = doubts.collect_schema().names()
    page = pl.col("page") if "page" in names else pl.lit(None, pl.Int32)
    worst = doubts.filter(pl.col("score").rank("ordinal", descending=True).over("kind") <= _MAX_DOUBTS_OF_KIND_IN_SHARD)
    return worst.select("score", "reason", item=names[0], page=page, doubt="kind")
