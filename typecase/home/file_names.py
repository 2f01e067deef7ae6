"""Names the files that stand for items."""

import re

from typecase.home.storage import digest_of

_UNSAFE = re.compile(r"[^\w.,+=-]|^[.-]")
_LONGEST_STEM_BYTES = 150
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def file_stem(item_id: str, taken: set[str]) -> str:
    """The id, made safe as a file's name on any system, and different from every other even where case is ignored."""
    plain, marked = possible_stems(item_id)
    stem = marked if plain.casefold() in taken or _DEVICE.match(plain) else plain
    taken.add(stem.casefold())
    return stem


def possible_stems(item_id: str) -> tuple[str, str]:
    stem = _UNSAFE.sub("_", item_id).encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    return stem, f"{stem.replace('.', '_')}-{digest_of(item_id)[:8]}"
