"""Runs a command as a user would, and says what it cost."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    memory_mb: float
    """The peak of its largest process."""


def cost_of(*command: object) -> Cost:
    with TemporaryFile() as log:
        started = time.monotonic()
        process = subprocess.Popen(
            list(map(str, command)), stdout=log, stderr=log, env=os.environ | {"OMP_THREAD_LIMIT": "1"}
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        # Some samples list issues that they lack, which are rejected.
        if process.returncode not in (0, 3):
            log.seek(0)
            sys.exit(log.read().decode())
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss / 1024)


def typecase(home: Path, *arguments: object) -> Cost:
    return cost_of(sys.executable, "-c", "from orchestration.app.cli import main; main()", *arguments, "--home", home)
