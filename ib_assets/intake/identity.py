"""Tells whether two files are the same, and whether a changed file is still the book that a catalogue described."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import xxhash

from ib_assets.intake.entry import RECORD, Entry, entry_stamp
from typecase.errors import BadInput
from typecase.formats.files import MB
from typecase.home.files import write_text
from typecase.home.settings import Limits

_SKETCH_SIZE = 128
_MIN_RESEMBLANCE = 0.3
"""Two readings of one book share at least this Jaccard index of their runs of letters. Two books have under 0.05."""


Spread = Callable[[Callable[[Entry], Entry], Sequence[Entry]], Iterable[Entry]]
"""A function that works as `map` does, and may share the work among processes."""


def with_content(found: Entry, known: Entry | None, limits: Limits) -> Entry:
    """Return the entry with a hash of all its content. Files that have not changed since `known` are not read."""
    return _without_reading(found, known) or _hashed(limits, found)


def with_contents(found: Sequence[Entry], known: Mapping[str, Entry], limits: Limits, spread: Spread) -> list[Entry]:
    """Return what `with_content` does for each entry. `known` has the registered entries by their places."""
    ready = [_without_reading(entry, known.get(entry.place)) for entry in found]
    unread = [entry for entry, done in zip(found, ready, strict=True) if not done]
    hashed = iter(list(spread(partial(_hashed, limits), unread)))
    return [done or next(hashed) for done in ready]


def _without_reading(found: Entry, known: Entry | None) -> Entry | None:
    if found.kind == "row" or not found.digest:
        return replace(found, content=found.digest)
    if known and known.content and (known.hashed_at, known.digest) == (entry_stamp(found) or "", found.digest):
        return replace(found, content=known.content, hashed_at=known.hashed_at)
    return None


def _hashed(limits: Limits, found: Entry) -> Entry:
    from ib_assets.intake.routes import content_files  # It loads the XML readers, which most commands do not need.

    now, digest = entry_stamp(found) or "", xxhash.xxh3_128()
    with suppress(BadInput):
        for file in content_files(found, limits):
            if file.size > limits.file_mb * MB and found.kind != "scans":
                return found  # Reading it will refuse it.
            with file.open() as stream:
                # A gzip may expand without end, and reading it will refuse it.
                for _ in range(limits.expanded_mb if file.is_gzip else file.size // MB + 1):
                    if not (chunk := stream.read(MB)):
                        break
                    digest.update(chunk)
        return replace(found, content=digest.hexdigest(), hashed_at=now)
    return found


def has_same_content(known: Entry, found: Entry, limits: Limits) -> bool:
    """Tell whether two entries have the same content. The sample finds candidates, and the whole hash confirms them."""
    if not known.digest or known.digest != found.digest:
        return False
    if content := known.content or with_content(known, None, limits).content:
        return content == found.content
    # A home of format 1 kept only the sample.
    # That tells texts apart, but all uncompressed scans begin with a blank margin.
    return known.kind != "scans" or known.name == found.name


@dataclass(frozen=True)
class Sketches:
    """Keeps a MinHash sketch of the text of each version of a volume's file that a catalogue has described."""

    file: Path
    earlier_pages: Sequence[str] = ()
    """The text that a home of format 1 holds, for which its values were given."""

    def lapsed(self, entry: Entry, pages: Sequence[str], limits: Limits) -> list[str]:
        """Return the fields, or `RECORD`, whose values were given for another book than this one."""
        fields = [field for field, _ in entry.catalogue] + [RECORD] * bool(entry.record)
        if not fields or not (sketch := _sketch(pages)):
            return []
        given_for, stored = {field: dict(entry.described).get(field, "") for field in fields}, self._stored()
        sketches = {version: own for version, own in stored.items() if version in given_for.values() and own}
        for version in set(given_for.values()) - sketches.keys():
            # A file that was replaced before it was ever read cannot be compared, unless it was unreadable.
            if not version or version in stored or version == with_content(entry, entry, limits).content:
                sketches[version] = (not version and _sketch(self.earlier_pages)) or sketch
        if sketches != stored:
            write_text(self.file, json.dumps(sketches))
        return [field for field in fields if not _resemble(sketches.get(given_for[field], []), sketch)]

    def note_unreadable(self, entry: Entry) -> None:
        """Record that the described file is unreadable, so that its values pass to the file that replaces it."""
        if entry.described:
            write_text(self.file, json.dumps({version: None for _, version in entry.described} | self._stored()))

    def _stored(self) -> dict[str, list[int]]:
        return dict(json.loads(self.file.read_bytes())) if self.file.exists() else {}


def _sketch(pages: Sequence[str]) -> list[int]:
    """Return the lowest hashes of the text's runs of letters."""
    import polars as pl

    from typecase.duplicates.runs import letters_of, run_hashes

    return (
        pl.Series(run_hashes(letters_of(list(pages)).str.join().item()))
        .unique()
        .bottom_k(_SKETCH_SIZE)
        .sort()
        .to_list()
    )


def _resemble(one: Sequence[int], other: Sequence[int]) -> bool:
    """Tell whether two sketches are of one book."""
    lowest = sorted({*one, *other})[:_SKETCH_SIZE]
    return len(set(lowest).intersection(one, other)) >= _MIN_RESEMBLANCE * len(lowest)
