"""When a request may be sent, and which faults are worth another."""

import re
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_fixed

from orchestration.execution.progress import say
from typecase.errors import BadInput
from typecase.network import seconds_asked

Result = TypeVar("Result")

# The Internet Archive's own client tries this often, and this far apart.
RECORD_RETRIES, FILE_RETRIES, _RETRY_SECONDS = 3, 2, 3
_LONGEST_WAIT = 3600
_WAIT_WORTH_SAYING = 10
TOO_MANY_REQUESTS = 429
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
    block_seconds: int = 10
    """How long the service shuts out a client after a 429 that does not say."""
    _next: float = 0
    _refusals: Counter[str] = field(default_factory=Counter)
    _closed_until: dict[str, float] = field(default_factory=dict)

    def wait(self, host: str) -> None:
        closed = self._closed_until.get(host, 0) - time.monotonic()
        if closed > _LONGEST_WAIT:
            raise BadInput(f"{host} asks for no requests in the next {closed / 60:,.0f} minutes. Fetch it after that")
        if closed > _WAIT_WORTH_SAYING:
            say(f"Waiting {closed:.0f} s, as {host} is busy.")
        time.sleep(max(0, closed, self._next - time.monotonic()))
        self._next = time.monotonic() + 60 / self.per_minute

    def back_off(self, host: str, status: int, headers: Mapping[str, str]) -> None:
        """Wait as long as the host asks. After a 429 that does not say, wait twice as long as after the last."""
        seconds = seconds_asked(headers.get("Retry-After", ""), time.time())
        if seconds is None and status == TOO_MANY_REQUESTS:
            self._refusals[host] += 1
            reset = _RATE_LIMIT_RESET.search(headers.get("RateLimit", ""))
            seconds = (
                int(reset[1]) if reset else min(self.block_seconds * 2 ** (self._refusals[host] - 1), _LONGEST_WAIT)
            )
        self._closed_until[host] = time.monotonic() + (seconds or 0)

    def note_success(self, host: str, headers: Mapping[str, str]) -> None:
        """The Hub says in `RateLimit` when a client has used up its requests, and when it may go on."""
        self._refusals[host] = 0
        limit = headers.get("RateLimit", "")
        if _NONE_REMAINING.search(limit) and (reset := _RATE_LIMIT_RESET.search(limit)):
            self._closed_until[host] = time.monotonic() + int(reset[1])
