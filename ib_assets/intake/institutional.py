"""Reads Institutional Books rows, in JSON Lines or Parquet. One row is read without reading those before it."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import xxhash

from typecase.errors import BadInput
from typecase.formats.decoding import decode, decode_lines
from typecase.formats.fields import joined, load_json, year_of
from typecase.formats.files import MB, File, over_limit, reading, version_of
from typecase.formats.records import Document, Metadata, Page
from typecase.home.settings import Limits
from typecase.text.language import stated_language

Row = dict[str, Any]
PAGES, BARCODE = "text_by_page_src", "barcode_src"
_MAX_FIRST_LINE_BYTES = 32 * MB
_METADATA_COLUMNS = ("language_gen", "language_src", "title_src", "author_src", "date1_src")
_COLUMNS = (BARCODE, PAGES, *_METADATA_COLUMNS, "identifiers_src", "hathitrust_data_ext")


@dataclass(frozen=True, slots=True)
class RowPlace:
    """Where a row lies in its file, and what it is known by if it moves."""

    row: int
    offset: int = 0
    barcode: str | None = None
    digest: str = ""
    fault: str | None = None


def list_rows(file: File, form: str, limits: Limits) -> list[RowPlace]:
    """Return the place of every row, bad ones too. Raise `BadInput` if the file as a whole is not a dataset."""
    places: list[RowPlace] = []
    try:
        places.extend(_parquet_places(file, limits) if form == "parquet" else _jsonl_places(file, limits))
    except BadInput as error:
        if not places:
            raise
        places.append(RowPlace(places[-1].row + 1, fault=f"after row {places[-1].row}, {error}"))
    if not places:
        raise BadInput("the file is empty. Fetch it again")
    if not any(place.barcode or place.digest for place in places):
        raise BadInput(f"no row can be read; {places[0].fault}")
    return places


def read_row(file: File, form: str, place: RowPlace, limits: Limits) -> Document:
    """Return the volume in one row, which is sought again if it is no longer at `place`."""
    try:
        row, warnings = _row_at(file, form, place, limits)
    except BadInput:
        row = None
    if row is None or _barcode(row) != place.barcode:
        row, warnings = _row_at(file, form, _find_again(file, form, place, limits), limits)
    identifiers = row.get("identifiers_src")
    schemes = {"barcode": place.barcode} | (identifiers if isinstance(identifiers, dict) else {})
    hathitrust = row.get("hathitrust_data_ext")
    metadata = Metadata(
        title=joined(row.get("title_src")),
        author=joined(row.get("author_src")),
        year=year_of(row.get("date1_src")),
        language=stated_language(joined(row.get("language_gen"))) or stated_language(joined(row.get("language_src"))),
        rights=joined(hathitrust.get("rights_code")) if isinstance(hathitrust, dict) else None,
        identifiers={key.replace("ocolc", "oclc"): value for key, ids in schemes.items() if (value := joined(ids))},
    )
    return Document(form, [Page(text) for text in _pages(row)], metadata, warnings)


def _find_again(file: File, form: str, place: RowPlace, limits: Limits) -> RowPlace:
    """Return the new place of a row whose file was edited after it was added."""
    with reading():
        version = version_of(file.place) if isinstance(file.place, Path) else ()
    places = _index(file, form, version, limits).get(place.barcode or place.digest, [])
    if not places:
        raise BadInput(f"row {place.row} is no longer in the file. Add the file again")
    return min(places, key=lambda other: (other.digest != place.digest, abs(other.row - place.row)))


@lru_cache(maxsize=1)
def _index(file: File, form: str, version: tuple[int, ...], limits: Limits) -> dict[str, list[RowPlace]]:
    index: dict[str, list[RowPlace]] = {}
    for place in list_rows(file, form, limits):
        index.setdefault(place.barcode or place.digest, []).append(place)
    return index


def _barcode(row: Row) -> str | None:
    return joined(row.get(BARCODE))


def _pages(row: Row) -> list[str]:
    pages = row.get(PAGES)
    if not pages:
        raise BadInput(f"`{PAGES}` is missing or empty. Give it the text of each page")
    if not isinstance(pages, list) or not all(page is None or isinstance(page, str) for page in pages):
        raise BadInput(f"`{PAGES}` is not a list of strings. Give it one string for each page")
    return [page or "" for page in pages]


def _place(row: Row, number: int, offset: int, label: str) -> RowPlace:
    try:
        return RowPlace(number, offset, _barcode(row), xxhash.xxh3_64_hexdigest("\f".join(_pages(row)).encode()))
    except BadInput as error:
        return RowPlace(number, offset, _barcode(row), fault=f"{label} {number}: {error}")


def _jsonl_places(file: File, limits: Limits) -> Iterator[RowPlace]:
    most, offset, number = limits.file_mb * MB, 0, 0
    with _recoded(file, limits) or file.open() as stream:
        while line := stream.readline(most + 1):
            number += 1
            if number == 1 and line.lstrip(b"\xef\xbb\xbf \t").startswith(b"["):
                raise BadInput("it is one JSON array, not JSON Lines. Write each row on a line of its own")
            try:
                if line.strip(b"\xef\xbb\xbf\x1a \t\r\n"):
                    yield _place(_parse(line, limits)[0], number, offset, "line")
            except BadInput as error:
                yield RowPlace(number, offset, fault=f"line {number}: {error}")
            offset += len(line)
            if len(line) > most and file.is_gzip:
                raise over_limit("a row expands too far to look past", "file_mb", limits)
            while line and not line.endswith(b"\n"):
                offset += len(line := stream.readline(MB))


def _recoded(file: File, limits: Limits) -> IO[bytes] | None:
    """Return the whole file as UTF-8 if its bytes cannot be cut at line feeds, and otherwise None.

    That is the case for UTF-16, and for an old Mac's line ends.
    """
    with file.open() as stream:
        first = stream.readline(min(_MAX_FIRST_LINE_BYTES, limits.file_mb * MB))
    if first.startswith((b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")) or b"}\r{" in first:
        return io.BytesIO(decode_lines(file.read(limits)).encode())
    return None


def _parse(line: bytes, limits: Limits) -> tuple[Row, list[str]]:
    if len(line) > limits.file_mb * MB:
        raise over_limit("the row is too long", "file_mb", limits)
    text, warnings = decode(line)
    try:
        row = load_json(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"it is not valid JSON ({error}). Write each row whole, on a line of its own") from error
    if not isinstance(row, dict):
        raise BadInput("it is not a JSON object. Write each row as an object, on a line of its own")
    return row, warnings


def _row_at(file: File, form: str, place: RowPlace, limits: Limits) -> tuple[Row, list[str]]:
    with reading():
        version = version_of(file.place) if isinstance(file.place, Path) else ()
        if form == "parquet":
            return _cached_parquet(file, version, limits).row(place.row - 1), []
        stream = _cached_stream(file, version, limits)
        stream.seek(place.offset)
        return _parse(stream.readline(limits.file_mb * MB + 1), limits)


@lru_cache(maxsize=1)
def _cached_stream(file: File, version: tuple[int, ...], limits: Limits) -> IO[bytes]:
    """Return a seekable stream of the file's lines. `version` is only the cache's key."""
    if recoded := _recoded(file, limits):
        return recoded
    if not isinstance(file.place, Path):
        return io.BytesIO(file.read(limits))
    if not file.is_gzip:
        return file.place.open("rb")
    from indexed_gzip import IndexedGzipFile  # type: ignore[import-untyped]

    # It notes seek points of 32 kB as it goes, so a process unpacks the file once however many rows it reads.
    stream: IO[bytes] = IndexedGzipFile(str(file.place), spacing=max(MB // 4, file.size // 500), buffer_size=MB // 4)
    return stream


class _Parquet:
    """Reads forward through a row group, a row at a time, as a group may hold hundreds of volumes."""

    def __init__(self, file: File, limits: Limits) -> None:
        import pyarrow.parquet  # type: ignore[import-untyped]

        direct = isinstance(file.place, Path) and not file.is_gzip
        source = file.place if direct else io.BytesIO(file.read(limits))
        try:
            self.table = pyarrow.parquet.ParquetFile(source, buffer_size=MB, pre_buffer=False)
        except (pyarrow.ArrowException, OSError) as error:
            raise BadInput(f"the Parquet file is cut short or damaged ({error}). Fetch it again") from error
        self.columns = [name for name in _COLUMNS if name in self.table.schema_arrow.names]
        if PAGES not in self.columns:
            raise BadInput(f"it has no column `{PAGES}`. Give it one, with the text of each page")
        self.limits = limits
        self.batches: Iterator[Any] = iter(())
        self.next = self.group_end = 0

    def row(self, index: int) -> Row:
        import pyarrow

        try:
            if not self.next <= index < self.group_end:
                self._start_group(index)
            while self.next <= index:
                batch = next(self.batches)
                self.next += 1
        except (pyarrow.ArrowException, OSError, StopIteration) as error:
            self.group_end = 0
            raise BadInput(f"the Parquet file is damaged or was changed ({error}). Fetch it again") from error
        if batch.nbytes > self.limits.file_mb * MB:
            raise over_limit("the row is too long", "file_mb", self.limits)
        with reading():
            row: Row = batch.to_pylist()[0]
        return row

    def _start_group(self, index: int) -> None:
        self.group_end, self.batches = 0, iter(())
        for group in range(self.table.num_row_groups):
            self.next, self.group_end = self.group_end, self.group_end + self.table.metadata.row_group(group).num_rows
            if index < self.group_end:
                self.batches = self.table.iter_batches(1, [group], self.columns, use_threads=False)
                return


@lru_cache(maxsize=1)
def _cached_parquet(file: File, version: tuple[int, ...], limits: Limits) -> _Parquet:
    return _Parquet(file, limits)


def _parquet_places(file: File, limits: Limits) -> Iterator[RowPlace]:
    parquet = _Parquet(file, limits)
    for number in range(1, parquet.table.metadata.num_rows + 1):
        try:
            yield _place(parquet.row(number - 1), number, 0, "row")
        except BadInput as error:
            yield RowPlace(number, fault=f"row {number}: {error}")
