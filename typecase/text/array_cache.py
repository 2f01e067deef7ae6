"""Keeps large arrays that are slow to build in the user's cache folder, from where all workers map the same copy."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from typecase.home.files import replacing

Arrays = Sequence[NDArray[Any]]


def cached_arrays(name: str, count: int, sources: Iterable[Path], build: Callable[[], Arrays]) -> Arrays:
    """Return the `count` arrays that `build` makes. They are built again when any of the files in `sources` changes.

    The cache only saves time, so one that is missing, cut short or read-only is no fault.
    """
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "typecase", name)
        digest = xxhash.xxh3_64_hexdigest(b"".join(source.read_bytes() for source in sources))
    except (OSError, RuntimeError):  # A container's user may have no home folder.
        return build()
    files = [folder / f"{digest}-{number}.npy" for number in range(count)]
    with suppress(OSError, ValueError, EOFError):
        # Numba would compile each function again for arrays that are read-only, so these are copied on writing.
        return [np.asarray(np.load(file, mmap_mode="c")) for file in files]
    arrays = build()
    with suppress(OSError):
        for outdated in set(folder.glob("*.npy")).difference(files):
            outdated.unlink(missing_ok=True)
        for file, array in zip(files, arrays, strict=True):
            with replacing(file) as scratch, scratch.open("wb") as stream:
                np.save(stream, array)
    return arrays
