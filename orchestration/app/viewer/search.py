"""The search page, and its hits as CSV."""

from http import HTTPStatus
from urllib.parse import urlencode

from flask import Blueprint, Response, render_template, request

from orchestration.app.viewer import parameters
from orchestration.app.viewer.marking import hit_marks, pieces
from orchestration.app.viewer.year_plot import bars_of
from typecase.errors import BadSetting
from typecase.search.finding import Filters, Order, find, read_filters
from typecase.search.hits import concordance, hits_of
from typecase.search.library import KINDS
from typecase.search.output import as_csv, in_context, summary
from typecase.search.query import parse_query

routes = Blueprint("search", __name__)

_PAGE_SIZE = 20
_ORDERS: dict[Order, str] = {"oldest": "Oldest first", "newest": "Newest first", "relevance": "Most relevant"}


@routes.get("/search")
def results() -> tuple[str, int]:
    library = parameters.library()
    languages = {code for kind in KINDS for code in library.holdings(kind)["language"].drop_nulls().unique()}
    try:
        query, filters, skip = parameters.query(), _filters(), parameters.number("skip", 0)
    except BadSetting as error:
        return render_template("search.html", languages=languages, fault=str(error)), HTTPStatus.BAD_REQUEST
    if not query:
        return render_template("search.html", languages=languages), HTTPStatus.OK
    found = find(library, query, filters, order=_order(), skip=skip, limit=_PAGE_SIZE)
    is_concordance = "context" in request.args
    hits = () if is_concordance else hits_of(library, query, found)
    page = render_template(
        "search.html",
        languages=languages,
        found=found,
        summary=summary(found),
        hits=[(hit, pieces(hit.snippet, hit_marks(hit.spans))) for hit in hits],
        occurrences=concordance(library, query, found).to_dicts() if is_concordance else [],
        bars=bars_of(found.years),
        orders=_ORDERS,
        order=_order(),
        paging=parameters.Paging(skip, _PAGE_SIZE, found.total),
        marking=urlencode({name: request.args[name] for name in ("q", "f_for_s") if name in request.args}),
    )
    return page, HTTPStatus.OK


@routes.get("/search.csv")
def download() -> Response:
    library, query = parameters.library(), parameters.query() or parse_query("")
    found, viewer = find(library, query, _filters(), order=_order()), request.host_url.rstrip("/")
    if "context" in request.args:
        lines = in_context(concordance(library, query, found, cited=True), "csv", viewer)
    else:
        lines = as_csv(hits_of(library, query, found, cited=True), viewer)
    attached = {"Content-Disposition": 'attachment; filename="typecase-hits.csv"'}
    return Response(lines, mimetype="text/csv", headers=attached)


def _filters() -> Filters:
    return read_filters(parameters.kind(), *map(request.args.get, ("language", "years", "item")))


def _order() -> Order:
    return next((order for order in _ORDERS if order == request.args.get("sort")), "oldest")
