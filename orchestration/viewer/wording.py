"""How the templates spell codes and figures."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import pycountry

from typecase.wording import counted


@cache
def _language(code: str | None) -> str:
    known = pycountry.languages.get(alpha_3=code) if code and code != "und" else None
    return re.sub(r" \(.*", "", known.name) if known else "Unknown"


FILTERS: dict[str, Callable[..., Any]] = {
    "language": _language,
    "percent": lambda share, digits=0: "" if share is None else f"{share:.{digits}%}",
    "thousands": lambda count: f"{count:,}",
    "spaced": lambda name: str(name).replace("_", " "),
    "counted": counted,
    "short_type": lambda name: re.split(",| or ", name or "Untyped")[0],
}
