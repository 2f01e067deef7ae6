"""The search page, and its hits as CSV."""

from http import HTTPStatus
from urllib.parse import urlencode

from flask import Blueprint, Response, render_template, request

from orchestration.app.viewer import parameters
from orchestration.app.viewer.marking import hit_marks, pieces
from typecase.errors import BadSetting
from typecase.search.finding import Filters, find, read_filters
from typecase.search.hits import hits_of
from typecase.search.library import KINDS
from typecase.search.output import as_csv, summary
from typecase.search.query import parse_query

routes = Blueprint("search", __name__)

_PAGE_SIZE = 20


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
    found = find(library, query, filters, skip=skip, limit=_PAGE_SIZE)
    page = render_template(
        "search.html",
        languages=languages,
        found=found,
        summary=summary(found),
        hits=[(hit, pieces(hit.snippet, hit_marks(hit.spans))) for hit in hits_of(library, query, found)],
        paging=parameters.Paging(skip, _PAGE_SIZE, found.total),
        marking=urlencode({name: request.args[name] for name in ("q", "f_for_s") if name in request.args}),
    )
    return page, HTTPStatus.OK


@routes.get("/search.csv")
def download() -> Response:
    library, query = parameters.library(), parameters.query() or parse_query("")
    hits = hits_of(library, query, find(library, query, _filters()), cited=True)
    attached = {"Content-Disposition": 'attachment; filename="typecase-hits.csv"'}
    return Response(as_csv(hits, request.host_url.rstrip("/")), mimetype="text/csv", headers=attached)


def _filters() -> Filters:
    return read_filters(parameters.kind(), *map(request.args.get, ("language", "years", "item")))
