"""Keeps libraries from calling out, and reads how long a busy server asks its clients to wait."""

import os
from email.utils import mktime_tz, parsedate_tz

_OFFLINE_ENVIRONMENT = {
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "YOLO_OFFLINE": "1",
    "YOLO_AUTOINSTALL": "false",
}


def disable_telemetry() -> None:
    """Set the environment variables that stop libraries from calling out. Call it before importing them."""
    os.environ.update(_OFFLINE_ENVIRONMENT)
    # Without keys, the S3 client asks the cloud's metadata address for a role. A machine that has one can opt in.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")


def retry_after_seconds(header: str, now: float) -> float | None:
    """Return the seconds to wait from a `Retry-After` header, which holds seconds or a date. None if it is neither."""
    if header.strip().isdecimal():
        return float(header)
    try:
        return mktime_tz(date) - now if (date := parsedate_tz(header)) else None
    except (ValueError, OverflowError):
        return None
