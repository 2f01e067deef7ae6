"""Joins a library's own records, MARC or Hathifiles, to volumes by the library's id."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from ib_assets.intake.entry import Entry, with_record, with_values
from ib_assets.intake.names import file_safe
from typecase.errors import BadInput
from typecase.formats.files import File
from typecase.formats.records import LibraryRecord
from typecase.wording import counted, listed

_FIELDS = ("title", "author", "year", "language", "rights")
_HATHITRUST_ID = re.compile(r"[a-z][a-z0-9]{1,4}\.(\S{6,})")
_MIN_NUMBER_DIGITS = 6
"""A record's number is compared with a file's name only from this length, since both may simply count from 1."""


def holdings_in(
    file: File, form: str, faults: list[str], is_wanted: Callable[[str], bool] = bool
) -> Iterator[LibraryRecord]:
    """Yield what a file of records says, a record at a time."""
    from typecase.formats.hathifiles import hathifile_holdings
    from typecase.formats.marc import marc_holdings, marcxml_holdings

    with file.open() as stream:
        if form == "hathifile":
            yield from hathifile_holdings(stream, is_wanted, faults)
        else:
            yield from marc_holdings(stream, faults) if form == "marc" else marcxml_holdings(stream)


def apply_records(file: File, form: str, entries: Sequence[Entry], *, given: bool) -> tuple[list[Entry], list[str]]:
    """Return the entries with the values of their records, and notes for the user.

    Records that were `given` replace a volume's values. Those that only lie beside it fill its gaps.
    """
    by_id: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        is_distinct = len(entry.name) >= _MIN_NUMBER_DIGITS or not entry.name.isdigit()
        for name in filter(None, (entry.library_id, entry.volume_id, entry.name if is_distinct else None)):
            by_id[_folded(name)].add(entry.volume_id)

    def volumes_named(identifier: str) -> set[str]:
        # A HathiTrust id begins with its library's code, which the zip's name leaves out.
        name = _folded(identifier)
        return (
            by_id.get(name) or ((item := _HATHITRUST_ID.fullmatch(identifier)) and by_id.get(_folded(item[1]))) or set()
        )

    found: dict[str, LibraryRecord] = {}
    faults: list[str] = []
    for holding in holdings_in(file, form, faults, lambda identifier: bool(volumes_named(identifier))):
        for volume_id in {volume_id for identifier in holding.ids for volume_id in volumes_named(identifier)}:
            known = found.get(volume_id)
            if known and known.is_of_work == holding.is_of_work and _values(known) != _values(holding):
                raise BadInput(f"{known.place} and {holding.place} describe {volume_id} differently. Remove one")
            found[volume_id] = known if known and holding.is_of_work else holding
    notes = listed(f"Damaged records of {file.name}, which were not used", faults)
    if given or found:
        notes.append(f"{file.name} describes {len(found):,} of {counted(len(entries), 'volume')}.")
    return [_described(entry, found.get(entry.volume_id), given) for entry in entries], notes


def _folded(identifier: str) -> str:
    return file_safe(identifier).replace(",", ".").casefold()


def _values(holding: LibraryRecord) -> dict[str, str]:
    return {name: str(value) for name in _FIELDS if (value := getattr(holding.metadata, name))}


def _described(entry: Entry, holding: LibraryRecord | None, given: bool) -> Entry:
    if not holding:
        return entry
    values = _values(holding)
    return with_values(entry, values) if given else with_record(entry, values)
