"""Paces requests, and retries the faults that another attempt may mend."""

import re
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import TypeVar

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_fixed

from orchestration.execution.progress import say
from typecase.errors import BadInput
from typecase.network import retry_after_seconds

Result = TypeVar("Result")

# The Internet Archive's own client tries this often, and this far apart.
RECORD_RETRIES, FILE_RETRIES, _RETRY_SECONDS = 3, 2, 3
_MAX_WAIT_SECONDS = 3600
_MIN_ANNOUNCED_WAIT_SECONDS = 10
_RATE_LIMIT_RESET, _NONE_REMAINING = re.compile(r"\bt=(\d{1,9})"), re.compile(r"\br=0\b")


class Transient(BadInput):
    """A fault that another try may mend."""


class Refused(BadInput):
    """The service will not give this file, however often it is asked."""

    def __init__(self, message: str, status: int, code: str = "") -> None:
        super().__init__(message)
        self.status, self.code = status, code

    @property
    def is_restricted(self) -> bool:
        return self.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


def retried(action: Callable[[], Result], retries: int) -> Result:
    """Return the action's result, trying it up to `retries` more times after a `Transient` fault."""
    return Retrying(
        time.sleep,
        stop=stop_after_attempt(retries + 1),
        wait=wait_fixed(_RETRY_SECONDS),
        retry=retry_if_exception_type(Transient),
        reraise=True,
    )(action)


@dataclass
class Pace:
    """A rate limiter. Every request waits here, so that a host's `Retry-After` holds for the items that follow too."""

    per_minute: float = float("inf")
    block_seconds: int = 10
    """How long the service shuts out a client after a 429 that does not say."""
    _next: float = 0
    _refusals: Counter[str] = field(default_factory=Counter)
    _closed_until: dict[str, float] = field(default_factory=dict)

    def wait(self, host: str) -> None:
        """Sleep until a request may be sent to the host."""
        closed = self._closed_until.get(host, 0) - time.monotonic()
        if closed > _MAX_WAIT_SECONDS:
            raise BadInput(f"{host} asks for no requests in the next {closed / 60:,.0f} minutes. Fetch it after that")
        if closed > _MIN_ANNOUNCED_WAIT_SECONDS:
            say(f"Waiting {closed:.0f} s, as {host} is busy.")
        time.sleep(max(0, closed, self._next - time.monotonic()))
        self._next = time.monotonic() + 60 / self.per_minute

    def back_off(self, host: str, status: int, headers: Mapping[str, str]) -> None:
        """Hold back requests as long as the host asks. After a 429 that does not say, double the last wait."""
        seconds = retry_after_seconds(headers.get("Retry-After", ""), time.time())
        if seconds is None and status == HTTPStatus.TOO_MANY_REQUESTS:
            self._refusals[host] += 1
            reset = _RATE_LIMIT_RESET.search(headers.get("RateLimit", ""))
            seconds = (
                int(reset[1]) if reset else min(self.block_seconds * 2 ** (self._refusals[host] - 1), _MAX_WAIT_SECONDS)
            )
        self._closed_until[host] = time.monotonic() + (seconds or 0)

    def note_success(self, host: str, headers: Mapping[str, str]) -> None:
        """Reset the host's back-off. The Hub's `RateLimit` says when a client that has run out may go on."""
        self._refusals[host] = 0
        limit = headers.get("RateLimit", "")
        if _NONE_REMAINING.search(limit) and (reset := _RATE_LIMIT_RESET.search(limit)):
            self._closed_until[host] = time.monotonic() + int(reset[1])
