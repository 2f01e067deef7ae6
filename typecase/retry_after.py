"""How long a busy server asks its clients to wait."""

from email.utils import mktime_tz, parsedate_tz


def seconds_asked(header: str, now: float) -> float | None:
    """`Retry-After` gives seconds, or a date."""
    if header.strip().isdecimal():
        return float(header)
    try:
        return mktime_tz(date) - now if (date := parsedate_tz(header)) else None
    except (ValueError, OverflowError):
        return None
