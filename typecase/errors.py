"""The faults that Typecase reports. Each message names the cause and the remedy."""

import errno
import re

_DISK_FULL_MESSAGE = re.compile("database or disk is full|No space left on device|Disk quota exceeded")


class TypecaseError(Exception):
    """A fault that is shown to the user as a message, without a traceback."""


class BadInput(TypecaseError):
    """One item cannot be read. It becomes a reject, and the rest of the run goes on."""


class BadSetting(TypecaseError):
    """An option, a setting or a file given as an option is wrong. Nothing is run."""


class MachineFault(TypecaseError):
    """The machine lacks something, such as a model or disk space. The step fails, and no item is blamed."""


def is_disk_full(error: BaseException | None) -> bool:
    """Tell whether a full disk lies behind an error. SQLite and DuckDB say so only in their messages."""
    seen = set()
    while error is not None and id(error) not in seen:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or _DISK_FULL_MESSAGE.search(
            str(error)[:1000]
        ):
            return True
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return False
