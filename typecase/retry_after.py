"""How long a busy server asks its clients to wait."""

import time
from email.utils import mktime_tz, parsedate_tz


def seconds_asked(header: str) -> float | None:
    """`Retry-After` gives seconds, or a date."""
    if header.strip().isdecimal():
        return float(header)
    try:
        return mktime_tz(date) - time.time() if (date := parsedate_tz(header)) else None
    except (ValueError, OverflowError):
        return None
