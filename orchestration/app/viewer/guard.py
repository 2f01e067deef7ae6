"""Keeps other sites' pages from reading or changing the collection through the user's browser."""

from http import HTTPStatus
from urllib.parse import urlsplit

from flask import Flask, Response, render_template, request

LOOPBACK = "127.0.0.1"

_OWN_HOSTS = (LOOPBACK, "localhost")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask) -> None:
    """Make the app refuse requests from other sites, and send its security headers."""
    app.before_request(_refuse_other_sites)
    app.after_request(_add_headers)


def _refuse_other_sites() -> Response | None:
    # Another site's name can be made to point at this machine.
    if request.host.partition(":")[0] not in _OWN_HOSTS:
        return Response(f"Open the viewer as {LOOPBACK} or localhost.", HTTPStatus.FORBIDDEN, mimetype="text/plain")
    senders = (request.headers.get(name) for name in ("Origin", "Referer"))
    is_foreign = any(sender and not f"{sender}/".startswith(request.host_url) for sender in senders)
    if is_foreign or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        onward = urlsplit(request.url)._replace(scheme="http", netloc=request.host).geturl()
        page = render_template("foreign.html", onward=request.method == "GET" and onward)
        return Response(page, HTTPStatus.FORBIDDEN)
    return None


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
