"""Reads HathiTrust's Hathifiles: a line of 26 tab-separated fields for each volume, with no header and no quoting."""

from collections.abc import Callable, Iterator
from typing import IO

from typecase.formats.fields import year_of
from typecase.formats.records import LibraryRecord, Metadata
from typecase.text.language import stated_language

_RIGHTS, _DESCRIPTION, _TITLE, _YEAR, _LANGUAGE, _AUTHOR = 2, 4, 11, 16, 18, 25
_MAX_LINE_BYTES = 1 << 20


def hathifile_holdings(
    stream: IO[bytes], is_wanted: Callable[[str], bool], faults: list[str]
) -> Iterator[LibraryRecord]:
    """Yield the lines whose ids are wanted. The full file has some twenty million, so no other is taken apart."""
    for number, line in enumerate(iter(lambda: stream.readline(_MAX_LINE_BYTES), b""), 1):
        htid = line[: line.find(b"\t")].decode("utf-8-sig" if number == 1 else "utf-8", "replace")
        if not is_wanted(htid):
            continue
        fields = line.decode(errors="replace").rstrip("\r\n").split("\t")
        if len(fields) <= _LANGUAGE:
            faults.append(f"line {number} (it is cut short)")
            continue
        # The title ends in the catalogue's statement of responsibility.
        title = fields[_TITLE].partition(" / ")[0].strip(" /:;,.")
        metadata = Metadata(
            title=" ".join(filter(None, (title, fields[_DESCRIPTION]))) or None,
            author="".join(fields[_AUTHOR : _AUTHOR + 1]).strip(" ,") or None,
            year=year_of(fields[_YEAR]),
            language=stated_language(fields[_LANGUAGE]),
            rights=fields[_RIGHTS] or None,
        )
        yield LibraryRecord(f"line {number}", (htid,), metadata)
