"""A step's function that goes wrong in the way that each item asks. Workers import it."""

import errno
import os
import signal

from typecase.errors import BadInput


def rows(fault):
    match fault:
        case "dies":
            os.kill(os.getpid(), signal.SIGKILL)
        case "unreadable":
            raise BadInput("the leaf is torn")
        case "bug":
            raise IndexError("no such line")
        case "invalid":
            return {"word": [None]}
        case "disk full":
            raise OSError(errno.ENOSPC, "No space left on device")
    return {"word": [fault]}
