"""Turns items' ids into file names."""

import re

from typecase.home.storage import digest_of

_UNSAFE = re.compile(r"[^\w.,+=-]|^[.-]")
_LONGEST_STEM_BYTES = 150
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def file_stem(item_id: str, taken: set[str]) -> str:
    """Return the id as a file name that is safe on any system and, even ignoring case, not yet in `taken`.

    The name is added to `taken`.
    """
    plain, hashed = possible_stems(item_id)
    stem = hashed if plain.casefold() in taken or _WINDOWS_DEVICE.match(plain) else plain
    taken.add(stem.casefold())
    return stem


def possible_stems(item_id: str) -> tuple[str, str]:
    """Return the two file names that an id may have: the plain one, and one made unique by a hash."""
    stem = _UNSAFE.sub("_", item_id).encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    return stem, f"{stem.replace('.', '_')}-{digest_of(item_id)[:8]}"
