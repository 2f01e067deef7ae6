"""Puts the viewer's pages together, and serves them."""

import logging
import re
import shlex
import sys
from collections.abc import Callable
from functools import cache
from http import HTTPStatus
from typing import Any

import pycountry
from flask import Flask, Response, render_template
from waitress import create_server  # type: ignore[import-untyped]
from werkzeug.exceptions import HTTPException

from orchestration.app.viewer import (
    book,
    collection,
    corrections,
    duplicate,
    images,
    scan,
    search,
    story_corrections,
    volume,
    word_corrections,
)
from orchestration.app.viewer.copies import copies_of
from orchestration.app.viewer.doubts import pages as doubts
from orchestration.app.viewer.guard import LOOPBACK, guard
from orchestration.app.viewer.parameters import LIBRARY, changed_link, mistakes
from typecase.errors import BadSetting, TypecaseError
from typecase.home import Home
from typecase.search.library import Library
from typecase.wording import counted


def create_app(home: Home) -> Flask:
    app = Flask(__name__)
    app.extensions[LIBRARY] = Library(home)
    guard(app)
    pages = (collection, book, doubts, duplicate, scan, images, search)
    for module in (*pages, corrections, story_corrections, word_corrections, volume):
        app.register_blueprint(module.routes)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= FILTERS
    app.jinja_env.globals |= {
        "changed_link": changed_link,
        "copies_of": copies_of,
        "mistakes": mistakes,
        "home": home.path,
        "home_option": f"--home {shlex.quote(str(home.path))}",
    }
    app.after_request(_with_status_of_mistakes)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(TypecaseError, _fault)
    app.register_error_handler(OSError, _fault)
    return app


def serve(home: Home, port: int) -> None:
    """Serve the viewer on this machine alone, until it is stopped."""
    try:
        server = create_server(create_app(home), host=LOOPBACK, port=port, threads=8)
    except OSError as error:
        raise BadSetting(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from error
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    print(f"The viewer is at http://{LOOPBACK}:{port}. Ctrl-C stops it.", file=sys.stderr, flush=True)
    server.run()


def _with_status_of_mistakes(response: Response) -> Response:
    """Give a screen that has passed over a wrong parameter the status of a refusal."""
    if response.status_code == HTTPStatus.OK and mistakes():
        response.status_code = min(mistake.status for mistake in mistakes().values())
    return response


def _refusal(error: HTTPException) -> tuple[str, int]:
    page = render_template("error.html", title=error.name, said=error.description)
    return page, error.code or HTTPStatus.INTERNAL_SERVER_ERROR


def _fault(error: Exception) -> tuple[Any, int]:
    page = render_template("error.html", title="That could not be done", said=str(error))
    return page, HTTPStatus.BAD_REQUEST if isinstance(error, BadSetting) else HTTPStatus.INTERNAL_SERVER_ERROR


@cache
def _language(code: str | None) -> str:
    """Return the English name of a language from its ISO 639-3 code."""
    known = pycountry.languages.get(alpha_3=code) if code and code != "und" else None
    return re.sub(r" \(.*", "", known.name) if known else "Unknown"


FILTERS: dict[str, Callable[..., Any]] = {
    "language": _language,
    "percent": lambda share, digits=0: "" if share is None else f"{share:.{digits}%}",
    "thousands": lambda count: f"{count:,}",
    "spaced": lambda name: str(name).replace("_", " "),
    "counted": counted,
    "short_type": lambda name: re.split(",| or ", name or "Untyped")[0],
}
