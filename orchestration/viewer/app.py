"""Puts the viewer's pages together, and serves them."""

import logging
import shlex
import sys
from typing import Any

from flask import Flask, render_template
from waitress import create_server  # type: ignore[import-untyped]
from werkzeug.exceptions import HTTPException

from orchestration.library import Library
from orchestration.viewer import book, collection, corrections, duplicate, images, scan, search, wording
from orchestration.viewer.asked import LIBRARY, changed_link
from orchestration.viewer.guard import LOOPBACK, guard
from typecase.errors import BadSetting, TypecaseError
from typecase.home import Home


def create_app(home: Home) -> Flask:
    app = Flask(__name__)
    app.extensions[LIBRARY] = Library(home)
    guard(app)
    for module in (collection, book, duplicate, scan, images, search, corrections):
        app.register_blueprint(module.routes)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= wording.FILTERS
    app.jinja_env.globals |= {
        "changed_link": changed_link,
        "home": home.path,
        "home_option": f"--home {shlex.quote(str(home.path))}",
    }
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(TypecaseError, _fault)
    app.register_error_handler(OSError, _fault)
    return app


def serve(home: Home, port: int) -> None:
    try:
        server = create_server(create_app(home), host=LOOPBACK, port=port, threads=8)
    except OSError as error:
        raise BadSetting(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from error
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    print(f"The viewer is at http://{LOOPBACK}:{port}. Ctrl-C stops it.", file=sys.stderr, flush=True)
    server.run()


def _refusal(error: HTTPException) -> tuple[str, int]:
    return render_template("error.html", title=error.name, said=error.description), error.code or 500


def _fault(error: Exception) -> tuple[Any, int]:
    page = render_template("error.html", title="That could not be done", said=str(error))
    return page, 400 if isinstance(error, BadSetting) else 500
