"""Whether two files are the same, and whether a changed file is still the book that a catalogue described."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import xxhash

from ib_assets.intake.entry import Entry, stamp
from typecase.errors import BadInput
from typecase.files import write_text
from typecase.formats.files import MB
from typecase.settings import Limits

_SKETCH_SIZE = 128
_LEAST_RESEMBLANCE = 0.3
"""The Jaccard index of the runs of letters in two readings of one book. Two books have under 0.05."""


def with_content(found: Entry, known: Entry | None, limits: Limits) -> Entry:
    """Return the entry with a hash of all its content. Files that have not changed since `known` are not read."""
    from ib_assets.intake.reading import content_files

    if found.kind == "row" or not found.digest:
        return replace(found, content=found.digest)
    now = stamp(found) or ""
    if known and known.content and (known.hashed_at, known.digest) == (now, found.digest):
        return replace(found, content=known.content, hashed_at=now)
    digest = xxhash.xxh3_128()
    with suppress(BadInput):
        for file in content_files(found, limits):
            with file.open() as stream:
                # A gzip may expand without end, and reading it will refuse it.
                for _ in range(limits.expanded_mb if file.is_gzip else file.size // MB + 1):
                    if not (chunk := stream.read(MB)):
                        break
                    digest.update(chunk)
        return replace(found, content=digest.hexdigest(), hashed_at=now)
    return found


def has_same_content(known: Entry, found: Entry, limits: Limits) -> bool:
    """The sample finds candidates, and the whole hash confirms them."""
    if not known.digest or known.digest != found.digest:
        return False
    if content := known.content or with_content(known, None, limits).content:
        return content == found.content
    # Format 1 kept only the sample. That tells texts apart, but all uncompressed scans begin with a blank margin.
    return known.kind != "scans" or known.name == found.name


def values_that_hold(entry: Entry, pages: Sequence[str], file: Path) -> tuple[tuple[str, str], ...]:
    """Return those of the catalogue's values that were given for this book, and not for one that it has replaced.

    The first reading after a value is given leaves a sketch of the text in `file`, which later ones are compared with.
    """
    if not entry.catalogue or not (sketch := _sketch(pages)):
        return entry.catalogue
    given_for = {field: dict(entry.described).get(field, "") for field, _ in entry.catalogue}
    stored = json.loads(file.read_bytes()) if file.exists() else {}
    if (sketches := {version: stored.get(version, sketch) for version in given_for.values()}) != stored:
        write_text(file, json.dumps(sketches))
    return tuple(each for each in entry.catalogue if _resemble(sketches[given_for[each[0]]], sketch))


def _sketch(pages: Sequence[str]) -> list[int]:
    """Return the lowest hashes of the text's runs of letters."""
    import polars as pl

    from typecase.duplicates.runs import letters_of, run_hashes

    return pl.Series(run_hashes(letters_of(pages).str.join().item())).unique().bottom_k(_SKETCH_SIZE).sort().to_list()


def _resemble(one: Sequence[int], other: Sequence[int]) -> bool:
    lowest = sorted({*one, *other})[:_SKETCH_SIZE]
    return len(set(lowest).intersection(one, other)) >= _LEAST_RESEMBLANCE * len(lowest)
