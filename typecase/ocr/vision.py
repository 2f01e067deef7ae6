"""A vision model behind an OpenAI-compatible server, such as dots.mocr on vLLM."""

import asyncio
import base64
import math
import os
import time
from asyncio import sleep
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import cv2
import httpx
import numpy as np
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from typecase.errors import BadSetting, MachineFault
from typecase.home.settings import Vision
from typecase.images.straight import Grey
from typecase.network import retry_after_seconds
from typecase.wording import printable

KEY_VARIABLE = "TYPECASE_VISION_KEY"

_MAX_SHRINKS = 3
# The dots models were trained on these very words, and on the marks of the image before them.
_PROMPT = "Extract the text content from this image."
_DOTS_IMAGE_MARKS = "<|img|><|imgpad|><|endofimg|>"
_MAX_PAUSE_SECONDS = 120
_BACK_OFF = wait_random_exponential(multiplier=1, max=30)
_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
_MAX_PORT = 65535
_MIN_FAILURES_TO_BLAME_SERVER = 5
FEWEST_PIXELS, MOST_PIXELS = 250_000, 1_000_000
PATCH = 28
_MAX_ASPECT_RATIO = 200


@dataclass(frozen=True, slots=True)
class Reply:
    """The model's reading of one image, or the reason why there is none."""

    text: str | None = None
    finish_reason: str | None = None
    """Why the model stopped writing. Only `stop` means that the text is whole."""
    failure: str | None = None
    """Why there is no reply to this image, from a server that reads others."""


class _Failure(Exception):
    """A request that gave no reply."""


class _Refused(_Failure):
    """The server will not take this request as it is."""


class _Transient(_Failure):
    """The same request may do better later."""

    def __init__(self, cause: str, pause: float | None = None) -> None:
        super().__init__(cause)
        self.pause = pause


class _Unavailable(_Transient):
    """The server is busy or out of reach, so the image is not to blame."""


def read_images(images: Sequence[Callable[[], Grey]], model: str, vision: Vision) -> list[Reply]:
    """Return a reply for each image, in order. An image is made only when its turn comes, which bounds memory."""
    return asyncio.run(_read_all(images, model, vision))


async def _read_all(images: Sequence[Callable[[], Grey]], model: str, vision: Vision) -> list[Reply]:
    key, endpoint = _key(), _endpoint(vision.url)
    slots = asyncio.Semaphore(vision.concurrency)
    async with httpx.AsyncClient(
        headers={"Authorization": f"Bearer {key}"} if key else {},
        limits=httpx.Limits(max_connections=vision.concurrency),
        # A proxy named in the environment cannot reach a server on this machine.
        trust_env=endpoint.host not in ("127.0.0.1", "::1", "localhost"),
        # httpx's timeouts start again with every byte, so `_Server.post` keeps the clock.
        timeout=httpx.Timeout(None, connect=min(10, vision.timeout_seconds / 2)),
    ) as client:
        server = _Server(client, endpoint, model, vision, key)

        async def read(image: Callable[[], Grey]) -> Reply:
            async with slots:
                return await server.read(image())

        try:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(read(image)) for image in images]
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
    replies = [task.result() for task in tasks]
    if len(replies) >= _MIN_FAILURES_TO_BLAME_SERVER and all(reply.failure for reply in replies):
        raise server.fault(f"read none of a page's {len(replies)} crops ({replies[0].failure})", "See its log")
    return replies


@dataclass(frozen=True, repr=False)
class _Server:
    client: httpx.AsyncClient
    endpoint: httpx.URL
    model: str
    vision: Vision
    key: str

    async def read(self, image: Grey) -> Reply:
        """Return the reply for one image. Raise `MachineFault` if the server, and not the image, is at fault."""
        try:
            return await self.ask_shrinking(image)
        except _Unavailable as error:
            raise self.fault(f"is not available ({error})", "Start it or correct vision.url, and run again") from None
        except _Failure as error:
            # A refusal may be of `vision.max_tokens`, so the check asks for as many.
            await self.check(self.vision.max_tokens if isinstance(error, _Refused) else 1)
            return Reply(failure=str(error))

    async def check(self, max_tokens: int) -> None:
        """Raise `MachineFault` unless the server can answer about a small blank image, as any that works can."""
        try:
            await self.ask(self.request(np.full((2 * PATCH, 2 * PATCH), 255, np.uint8), max_tokens))
        except _Failure as error:
            remedy = "Check that it serves a vision model with room for vision.max_tokens"
            raise self.fault(f"cannot read even a small blank image ({error})", remedy) from None

    async def ask_shrinking(self, image: Grey) -> Reply:
        """Send the image, and again at half the pixels each time it is refused as beyond the server's budget."""
        most, tokens = MOST_PIXELS, self.vision.max_tokens
        for _ in range(_MAX_SHRINKS):
            sent = fitted(image, most)
            try:
                return await self.ask(self.request(sent, tokens))
            except _Refused:
                most = sent.size // 2
        return await self.ask(self.request(fitted(image, most), tokens))

    async def ask(self, request: dict[str, Any]) -> Reply:
        """Send a request, and retry it after a transient failure."""
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_Transient),
            stop=stop_after_attempt(self.vision.attempts),
            wait=_pause,
            sleep=sleep,
            reraise=True,
        )
        return await retrying(self.post, request)

    def request(self, image: Grey, max_tokens: int) -> dict[str, Any]:
        png = base64.b64encode(cv2.imencode(".png", image)[1].tobytes()).decode()
        content = [
            {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{png}"}},
            {"type": "text", "text": _DOTS_IMAGE_MARKS + _PROMPT if "dots." in self.model.lower() else _PROMPT},
        ]
        return {
            "model": self.vision.served_as or self.model,
            "messages": [{"role": "user", "content": content}],
            "temperature": 0,
            "max_tokens": max_tokens,
        }

    async def post(self, request: dict[str, Any]) -> Reply:
        try:
            async with asyncio.timeout(self.vision.timeout_seconds):
                response = await self.client.post(self.endpoint, json=request)
        except TimeoutError:
            raise _Transient(f"no reply within {self.vision.timeout_seconds:g} s (vision.timeout_seconds)") from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise _Unavailable(self.quoted(f"{type(error).__name__}: {error}")) from None
        except httpx.RequestError as error:
            raise _Transient(self.quoted(f"the connection broke: {type(error).__name__}: {error}")) from None
        if not response.is_success:
            raise self.error_of(response)
        return _reply(response)

    def error_of(self, response: httpx.Response) -> Exception:
        """Return the exception for an unsuccessful response, whose class says whether to retry."""
        code = response.status_code
        message = f"HTTP {code}: {self.quoted(_message(response))}"
        if code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            # The body is left out, as some servers quote part of the key in it.
            cause = "refuses the key" if self.key else "wants a key"
            return self.fault(f"{cause} (HTTP {code})", f"Set {KEY_VARIABLE} to a key that it accepts")
        if code in _BUSY:
            return _Unavailable(message, retry_after_seconds(response.headers.get("Retry-After", ""), time.time()))
        if code in _REFUSALS:
            return _Refused(message)
        if code >= HTTPStatus.INTERNAL_SERVER_ERROR or code in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT):
            return _Transient(message, retry_after_seconds(response.headers.get("Retry-After", ""), time.time()))
        return self.fault(
            f"does not serve {self.vision.served_as or self.model!r} ({message})",
            "Set vision.served_as to the name that it lists at /v1/models, and check that vision.url ends in /v1",
        )

    def fault(self, cause: str, remedy: str) -> MachineFault:
        address = str(self.endpoint.copy_with(userinfo=b"", query=None)).removesuffix("/chat/completions")
        return MachineFault(
            f"The vision server at {address} {cause}. {remedy}, or set models.second_ocr to 'rapidocr'."
        )

    def quoted(self, text: str) -> str:
        """Return the server's words made fit for a log: short, printable and without the key."""
        return printable(" ".join((text.replace(self.key, "[key]") if self.key else text).split())[:300])


def _key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    # httpx would quote the whole header in its complaint.
    if not (key.isascii() and key.isprintable()):
        raise BadSetting(f"{KEY_VARIABLE} holds a character that no key has. Copy the key again.")
    return key


def _endpoint(address: str) -> httpx.URL:
    wrong = BadSetting("vision.url is not a web address. Set it to one such as http://127.0.0.1:8000/v1.")
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL:
        raise wrong from None
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > _MAX_PORT:
        raise wrong
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions")


def _reply(response: httpx.Response) -> Reply:
    try:
        choice = response.json()["choices"][0]
        text, reason = choice["message"].get("content") or "", choice.get("finish_reason")
        # JSON can hold half a surrogate pair, which no table can.
        text = text.encode("utf-8", "replace").decode()
    except (ValueError, LookupError, TypeError, AttributeError):
        raise _Transient("the reply is no chat completion") from None
    if reason in ("abort", "error"):
        raise _Transient(f"the server gave up on it (finish_reason {reason})")
    return Reply(text, reason if isinstance(reason, str) else None)


def _message(response: httpx.Response) -> str:
    try:
        body = response.json()
        return str(body.get("error", body)["message"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return response.text or response.reason_phrase


def _pause(state: RetryCallState) -> float:
    """Return the seconds to wait before a retry: what the server asked for, or else an exponential back-off."""
    error = state.outcome and state.outcome.exception()
    asked = error.pause if isinstance(error, _Transient) else None
    return _BACK_OFF(state) if asked is None else min(max(asked, 0), _MAX_PAUSE_SECONDS)


def fitted(image: Grey, most: int) -> Grey:
    """Return the image resized to whole patches, with at most `most` pixels."""
    size = fitted_size(image.shape[1], image.shape[0], most)
    method = cv2.INTER_AREA if size[0] < image.shape[1] else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, size, interpolation=method), np.uint8)


def fitted_size(width: int, height: int, most: int = MOST_PIXELS) -> tuple[int, int]:
    """Return the nearest size of whole patches that lies within the bounds on pixels."""
    fewest = min(FEWEST_PIXELS, most // 2)
    across, down = (max(1, round(side / PATCH)) for side in (width, height))
    if (pixels := across * down * PATCH**2) > most:
        scale = math.sqrt(most / (width * height)) / PATCH
        across, down = (max(1, math.floor(side * scale)) for side in (width, height))
    elif pixels < fewest:
        scale = math.sqrt(fewest / (width * height)) / PATCH
        across, down = (math.ceil(side * scale) for side in (width, height))
    return min(across, down * _MAX_ASPECT_RATIO) * PATCH, min(down, across * _MAX_ASPECT_RATIO) * PATCH
