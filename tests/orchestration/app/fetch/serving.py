"""An HTTP server on loopback, and the replies that stand in for outside services."""

import hashlib
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass(frozen=True)
class Request:
    path: str
    query: dict
    headers: Message
    at: float


@dataclass(frozen=True)
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    cut: int | None = None
    """The connection is dropped after this many bytes."""


def as_json(value, **headers):
    return Reply(200, json.dumps(value).encode(), headers)


def redirect(url):
    return Reply(302, headers={"Location": url})


def etag(content):
    return f'"{hashlib.md5(content).hexdigest()}"'


def file(content, *, cut=None, tagged=True, heeds_if_range=True):
    """Served whole or in ranges."""

    def answer(request):
        headers = {"ETag": etag(content)} if tagged else {}
        span = re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("Range", ""))
        if not span or (heeds_if_range and request.headers.get("If-Range", etag(content)) != etag(content)):
            return Reply(200, content, headers, cut)
        start, last = int(span[1]), min(int(span[2] or len(content)), len(content) - 1)
        if start > last:
            return Reply(416)
        headers["Content-Range"] = f"bytes {start}-{last}/{len(content)}"
        return Reply(206, content[start : last + 1], headers, cut)

    return answer


def in_turn(*answers):
    """The last is repeated."""
    waiting = list(answers)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class Site:
    """A route is a path, and gives a reply, a file's bytes, or a function from the request to one of these."""

    def __init__(self, clock):
        self.routes, self.requests, self.otherwise, self._clock = {}, [], Reply(404), clock
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def put(self, path, answer):
        self.routes[path] = answer
        return self.url + path

    def asked(self, part=""):
        return [request for request in self.requests if part in request.path]

    def answer(self, target, headers):
        address = urlsplit(target)
        request = Request(unquote(address.path), dict(parse_qsl(address.query)), headers, self._clock.now)
        self.requests.append(request)
        answer = self.routes.get(request.path, self.otherwise)
        while not isinstance(answer, Reply):
            answer = file(answer) if isinstance(answer, bytes) else answer(request)
        return replace(answer, headers={"Content-Length": len(answer.body), **answer.headers})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.site.answer(self.path, self.headers)
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(reply.body[: reply.cut])

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
