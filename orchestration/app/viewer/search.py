"""The search page, and its hits as CSV."""

from dataclasses import replace
from urllib.parse import urlencode

from flask import Blueprint, Response, render_template, request

from orchestration.app.viewer import parameters
from orchestration.app.viewer.marking import hit_marks, pieces
from orchestration.app.viewer.year_plot import bars_of
from typecase.search.finding import Filters, Order, find, is_held
from typecase.search.hits import concordance, hits_of
from typecase.search.output import as_csv, in_context, summary
from typecase.search.query import parse_query
from typecase.search.summaries import languages_of

routes = Blueprint("search", __name__)

_PAGE_SIZE = 20
_ORDERS: dict[Order, str] = {"oldest": "Oldest first", "newest": "Newest first", "relevance": "Most relevant"}


@routes.get("/search")
def results() -> str:
    library = parameters.library()
    languages = languages_of(library)
    query, filters, skip = parameters.query(), _filters(), parameters.number("skip", 0)
    # Hits that a wrong filter has let through would be taken for the answer.
    if not query or parameters.mistakes().keys() - {"skip"}:
        return render_template("search.html", languages=languages)
    found = find(library, query, filters, order=_order(), skip=skip, limit=_PAGE_SIZE)
    is_concordance = "context" in request.args
    hits = () if is_concordance else hits_of(library, query, found)
    return render_template(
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
    item = request.args.get("item")
    if item and not is_held(parameters.library(), item):
        parameters.pass_over("item", f"No volume or scan has the id {item!r}. Untick it to search them all.")
    return replace(parameters.filters(), kind=parameters.kind(), item=item)


def _order() -> Order:
    return parameters.choice("sort", _ORDERS) or "oldest"
