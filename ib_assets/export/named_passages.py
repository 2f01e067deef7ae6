"""What each entry of a list to withhold has ever named, since paragraphs are renumbered and clusters come and go.

A passage is kept as the hashes of its runs of letters, so that a withdrawn volume's text is not stored.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from typecase.duplicates.runs import letters_of, run_hashes
from typecase.files import write_text
from typecase.home import Home
from typecase.storage import digest_of

Passage = list[int]


def ever_named(home: Home, entries: Iterable[str], texts: Mapping[str, Sequence[str]]) -> dict[str, list[Passage]]:
    """Add the texts that the entries name now to those that they have named, and return them all."""
    named = {}
    for entry in entries:
        earlier = json.loads(file.read_bytes()) if (file := _file(home, entry)).exists() else []
        present = [run_hashes(letters).tolist() for letters in letters_of(texts.get(entry, []))]
        if new := [passage for passage in present if passage not in earlier]:
            with suppress(OSError):  # A home can be read without the right to write it.
                write_text(file, json.dumps(earlier + new))
        if earlier or new:
            named[entry] = earlier + new
    return named


def _file(home: Home, entry: str) -> Path:
    return home.registry("books") / "withheld" / f"{digest_of(entry)}.json"
