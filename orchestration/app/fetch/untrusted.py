"""Makes safe what a service says: its names, its addresses and the shape of its JSON."""

import hashlib
import re
from typing import Any

Record = dict[str, Any]

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff/\\\\]|^[.~]")
_MAX_NAME_BYTES = 180
_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_SECRET = re.compile(r"([?&][\w.-]*(?:token|key|sig|credential|secret|password|auth)[\w.-]*=)[^&#\s]*", re.IGNORECASE)
_SIGNING = re.compile(
    r"x-(?:amz|goog)-.*|awsaccesskeyid|signature|expires|policy|key-pair-id|sig|access_token|api_?key", re.IGNORECASE
)


def safe_name(name: str) -> str:
    """Return the name as one visible file name.

    A name that has to change gains a hash, so that two never become one.
    """
    safe = _UNSAFE.sub("_", name)
    if name and safe == name and len(name.encode()) <= _MAX_NAME_BYTES:
        return name
    return f"{short_hash(name)}_{safe.encode()[-_MAX_NAME_BYTES:].decode(errors='ignore')}"


def short_hash(text: str) -> str:
    # The letter in the middle keeps the intake from reading a run of digits as a date.
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
    return f"{digest[:5]}x{digest[5:10]}"


def without_secrets(text: str) -> str:
    """Return the text without the passwords and signatures in its addresses. Use it on any that is shown or stored."""
    return _SECRET.sub(r"\1hidden", _LOGIN.sub("", text))


def address_key(url: str) -> str:
    """Return a hash of the address that stays the same when it is signed anew.

    It keeps some parameters that `without_secrets` hides, as `?key=7` may name the file.
    """
    route, _, query = _LOGIN.sub("", url).partition("#")[0].partition("?")
    naming = [pair for pair in query.split("&") if pair and not _SIGNING.fullmatch(pair.partition("=")[0])]
    return short_hash("&".join([route, *naming]))


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def records(value: object) -> list[Record]:
    """Return the JSON objects in a value that may be one, a list or anything else."""
    return [each for each in as_list(value) if isinstance(each, dict)]


def record(value: object) -> Record:
    """Return the first JSON object in the value, or an empty one."""
    return next(iter(records(value)), {})


def whole_number(value: object) -> int | None:
    """Return the value as an integer, or None unless it is written in digits alone."""
    return int(str(value)) if re.fullmatch(r"[0-9]{1,18}", str(value)) else None
