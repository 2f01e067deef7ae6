"""When a request may be sent, and which faults are worth another."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_fixed

from orchestration.progress import say
from typecase.errors import BadInput
from typecase.retry_after import seconds_asked

Result = TypeVar("Result")

# The Internet Archive's own client tries this often, and this far apart.
RECORD_RETRIES, FILE_RETRIES, _RETRY_SECONDS = 3, 2, 3
_LONGEST_WAIT = 3600
_WAIT_WORTH_SAYING = 10


class Transient(BadInput):
    """A fault that another try may mend."""


class Refused(BadInput):
    """The service will not give this file, however often it is asked."""

    def __init__(self, message: str, status: int, code: str = "") -> None:
        super().__init__(message)
        self.status, self.code = status, code

    @property
    def is_restricted(self) -> bool:
        return self.status in (401, 403)


def retried(action: Callable[[], Result], retries: int) -> Result:
    return Retrying(
        time.sleep,
        stop=stop_after_attempt(retries + 1),
        wait=wait_fixed(_RETRY_SECONDS),
        retry=retry_if_exception_type(Transient),
        reraise=True,
    )(action)


@dataclass
class Pace:
    """Every request waits here, so that a host's `Retry-After` holds for the items that follow too."""

    per_minute: float = float("inf")
    block_seconds: int = 0
    """How long the service shuts out a client after a 429 that does not say."""
    _next: float = 0
    _closed_until: dict[str, float] = field(default_factory=dict)

    def wait(self, host: str) -> None:
        closed = self._closed_until.get(host, 0) - time.monotonic()
        if closed > _LONGEST_WAIT:
            raise BadInput(f"{host} asks for no requests in the next {closed / 60:,.0f} minutes. Fetch it after that")
        if closed > _WAIT_WORTH_SAYING:
            say(f"Waiting {closed:.0f} s, as {host} is busy.")
        time.sleep(max(0, closed, self._next - time.monotonic()))
        self._next = time.monotonic() + 60 / self.per_minute

    def back_off(self, host: str, status: int, retry_after: str) -> None:
        seconds = seconds_asked(retry_after, time.time())
        if seconds is None:
            seconds = self.block_seconds if status == 429 else 0
        self._closed_until[host] = time.monotonic() + seconds
