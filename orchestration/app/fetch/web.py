"""The HTTP client of every service, which handles redirects, tokens, ranges and the meaning of each status."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path
from typing import Any

import httpx

from orchestration.app.fetch.downloads import Downloads, Remote, Stream
from orchestration.app.fetch.retries import FILE_RETRIES, RECORD_RETRIES, Pace, Refused, Transient, retried
from orchestration.app.fetch.untrusted import whole_number
from typecase.errors import BadInput
from typecase.formats.files import MB

_MOST_REDIRECTS = 10
_LARGEST_RECORD_MB = 64
_MAX_PORT = 65535
_BUSY = (
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.INTERNAL_SERVER_ERROR,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
)
_CONTENT_RANGE = re.compile(r"bytes (\d{1,18})-\d+/(\d+|\*)")
_trusted_certificates = cache(httpx.create_ssl_context)


@dataclass(frozen=True)
class Reply:
    """A whole response, with the address of the next page if its `Link` header gives one."""

    content: bytes
    url: str
    next_page: str | None

    def json(self) -> Any:
        try:
            # JSON can spell half a surrogate pair, which no file or address can hold.
            return json.loads(json.dumps(json.loads(self.content), ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{self.url} did not answer with JSON. Open it in a browser") from error


class Web:
    """An HTTP client that paces and retries its requests, and turns each failure into a fault that gives the remedy."""

    def __init__(
        self, *, timeout: float = 60, pace: Pace | None = None, tokens: Mapping[str, str] = {}, bulk_advice: str = ""
    ) -> None:
        """Open a client. `tokens` are by base address, and go to that scheme, host and port alone.

        `bulk_advice` is for a service that restricts nothing, so that a page with a 403 is its check for robots.
        """
        self._bulk_advice = bulk_advice
        agent = {"User-Agent": f"typecase/{version('typecase')}"}
        self._client = httpx.Client(timeout=timeout, headers=agent, verify=_trusted_certificates())
        self._pace = pace or Pace()
        self._tokens = {_origin(httpx.URL(base)): token for base, token in tokens.items()}

    def close(self) -> None:
        self._client.close()

    def get(self, url: str) -> Reply:
        """Return a record or a listing, which has to be small enough for memory."""

        def attempt() -> Reply:
            content = bytearray()
            with self._open(url, {}) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > _LARGEST_RECORD_MB * MB:
                        raise BadInput(f"{url} is over {_LARGEST_RECORD_MB} MB, too large a listing. Check the address")
                following = response.links.get("next", {}).get("url")
                return Reply(bytes(content), url, following and str(response.url.join(following)))

        return retried(attempt, RECORD_RETRIES)

    def download(self, downloads: Downloads, target: Path, remote: Remote) -> None:
        downloads.fetch(target, remote, partial(self._stream, remote.url))

    def read_range(self, remote: Remote, start: int, length: int) -> bytes:
        """Return `length` bytes of the remote file, from the offset `start`."""
        url = remote.url

        def attempt() -> bytes:
            content = bytearray()
            with self._stream(url, start, "", stop=start + length) as stream:
                if stream.start != start:
                    raise BadInput(f"{url} is not served in parts. Download it, and add it with `typecase books`")
                if stream.size not in (None, remote.size):
                    raise BadInput(f"{url} has changed since it was listed. Fetch it again")
                for chunk in stream.chunks:
                    content += chunk
                    if len(content) > length:
                        break
            if len(content) < length:
                raise Transient(f"{url} is shorter than listed. Fetch it later")
            return bytes(content[:length])

        return retried(attempt, FILE_RETRIES)

    @contextmanager
    def _stream(self, url: str, start: int, validator: str, stop: int | None = None) -> Iterator[Stream]:
        """Yield the file's bytes from `start`, or from its beginning if the server cannot resume it."""
        headers = {"Accept-Encoding": "identity"}
        if start or stop:
            headers["Range"] = f"bytes={start}-{stop - 1 if stop else ''}"
            headers |= {"If-Range": validator} if validator else {}
        with self._open(url, headers) as response:
            span = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
            # Some servers honour `Range` and ignore `If-Range`.
            is_same = not validator or _validator(response) in ("", validator)
            if response.status_code == HTTPStatus.PARTIAL_CONTENT and span and int(span[1]) == start and is_same:
                yield Stream(response.iter_raw(), start, whole_number(span[2]), _validator(response))
                return
            if response.status_code not in (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
                yield _whole(response)
                return
        if not start:
            raise BadInput(f"{url} answered with the wrong part of the file. Fetch it later")
        with self._stream(url, 0, "") as stream:
            yield stream

    @contextmanager
    def _open(self, url: str, headers: Mapping[str, str]) -> Iterator[httpx.Response]:
        try:
            with closing(self._follow(url, headers)) as response:
                if not response.is_success and response.status_code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    raise self._fault(url, response)
                self._pace.note_success(response.url.host, response.headers)
                yield response
        except (httpx.InvalidURL, UnicodeError) as error:
            raise BadInput(f"{url!r} is not a valid address. Check it") from error
        except httpx.RequestError as error:
            cause = str(error) or type(error).__name__
            raise Transient(f"{url} could not be read ({cause}). Check the network, and fetch it again") from error

    def _follow(self, url: str, headers: Mapping[str, str]) -> httpx.Response:
        """Send the request, follow its redirects, and return the last response.

        Each hop is checked, paced and given its own host's token. httpx would also read a redirect's whole body.
        """
        address = httpx.URL(url)
        for _ in range(_MOST_REDIRECTS):
            if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > _MAX_PORT:
                raise BadInput(f"{address} is not an http or https address, and no other is followed")
            token = self._tokens.get(_origin(address))
            own = {**headers, "Authorization": f"Bearer {token}"} if token else headers
            self._pace.wait(address.host)
            response = self._client.send(self._client.build_request("GET", address, headers=own), stream=True)
            if not response.has_redirect_location:
                return response
            if "RateLimit" in response.headers:
                self._pace.note_success(address.host, response.headers)
            response.close()
            address = address.join(response.headers["Location"])
        raise BadInput(f"{url} redirects without end. Open it in a browser")

    def _fault(self, url: str, response: httpx.Response) -> BadInput:
        """Return the fault that a failed response stands for, and back off if the host is busy."""
        status = response.status_code
        if status in _BUSY:
            self._pace.back_off(response.url.host, status, response.headers)
            return Transient(f"{url} is busy or down (HTTP {status}). Fetch it later")
        is_page = response.headers.get("Content-Type", "").startswith("text/html")
        is_challenge = response.headers.get("cf-mitigated") == "challenge"
        if is_challenge or (status == HTTPStatus.FORBIDDEN and is_page and self._bulk_advice):
            advice = self._bulk_advice or "Ask its library for a bulk download"
            return BadInput(f"{url} answered with a check for robots (HTTP {status}), which is not evaded. {advice}")
        code = response.headers.get("X-Error-Code", "")
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return Refused(f"{url} is restricted (HTTP {status}). Ask its library for access", status, code)
        cause = "was not found" if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE) else "was refused"
        return Refused(f"{url} {cause} (HTTP {status}). Check the address", status, code)


def _whole(response: httpx.Response) -> Stream:
    # Some servers label a stored `.gz` as compressed for the journey, and others compress though asked not to.
    if response.headers.get("Content-Encoding", "identity") != "identity" and not response.url.path.endswith(".gz"):
        return Stream(response.iter_bytes())
    return Stream(response.iter_raw(), 0, whole_number(response.headers.get("Content-Length")), _validator(response))


def _validator(response: httpx.Response) -> str:
    """Return the response's strong ETag or else its date, for use in `If-Range`, or an empty string."""
    stated = (response.headers.get(name, "") for name in ("ETag", "Last-Modified"))
    return next((value for value in stated if value and value.isascii() and not value.startswith("W/")), "")


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port
