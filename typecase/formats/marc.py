"""Reads MARC 21 records, in ISO 2709 or MARCXML, one at a time."""

import re
from collections.abc import Iterator
from typing import IO

from lxml import etree  # type: ignore[import-untyped]
from pymarc import Field, PymarcException, Record, Subfield

from typecase.errors import BadInput
from typecase.formats.fields import year_of
from typecase.formats.markup import Element, streamed
from typecase.formats.records import LibraryRecord, Metadata
from typecase.text.language import stated_language

_ITEM_IDS = {"852": "p", "876": "p", "945": "i", "949": "i", "955": "b"}
"""The subfield in which each of these fields has a copy's barcode."""
_LINKED_ID = re.compile(r"(?:archive\.org/details/|handle\.net/2027/|/pt\?id=)([^\s?#;&]+)")
_TERMINATOR, _MAX_RECORD_BYTES = b"\x1d", 1 << 20
_CLOSING_MARKS = " /:;,="
_YEAR_IN_008, _LANGUAGE_IN_008 = slice(7, 11), slice(35, 38)


def marc_holdings(stream: IO[bytes], faults: list[str]) -> Iterator[LibraryRecord]:
    """Yield what each record of an ISO 2709 file says. One that is damaged adds its cause to `faults`."""
    for number, data in enumerate(_records_in(stream), 1):
        try:
            record = Record(data, hide_utf8_warnings=True, utf8_handling="replace")
        except (PymarcException, ValueError, IndexError) as error:
            faults.append(f"record {number} ({error})")
        else:
            yield from _holdings(record, f"record {number}")


def _records_in(stream: IO[bytes]) -> Iterator[bytes]:
    """Cut a file at each record's terminator, so that a line end between records or a wrong length loses no other."""
    rest = b""
    while chunk := stream.read(_MAX_RECORD_BYTES):
        *records, rest = (rest[-_MAX_RECORD_BYTES:] + chunk).split(_TERMINATOR)
        yield from (record.lstrip() + _TERMINATOR for record in records)
    yield from filter(None, [rest.strip(b"\x1a\r\n ")])


def marcxml_holdings(stream: IO[bytes]) -> Iterator[LibraryRecord]:
    """Yield what each record of a MARCXML file says, whatever the records are wrapped in."""
    try:
        records = (each for each in streamed(stream, "record") if each.find("{*}datafield") is not None)
        for number, element in enumerate(records, 1):
            yield from _holdings(_record(element), f"record {number}")
    except etree.XMLSyntaxError as error:
        raise BadInput(f"the XML is cut short or damaged ({error.msg}). Fetch it again") from error


def embedded_marc(root: Element) -> Metadata:
    """Return what the first MARC record inside a document says, such as a METS file."""
    field = next(root.iter("{*}datafield"), None)
    return Metadata() if field is None else _metadata(_record(field.getparent()))


def _record(element: Element) -> Record:
    fields = [Field(each.get("tag", "009"), data=each.text or "") for each in element.iterchildren("{*}controlfield")]
    for data in element.iterchildren("{*}datafield"):
        subfields = [Subfield(each.get("code", ""), each.text or "") for each in data.iterchildren("{*}subfield")]
        fields.append(Field(data.get("tag", "999"), subfields=subfields))
    return Record(fields=fields)


def _holdings(record: Record, place: str) -> Iterator[LibraryRecord]:
    """Yield what a record says of each of its volumes, then of the whole work.

    HathiTrust gives each of a work's volumes a field 974, with its own id, numbering, year and rights.
    """
    work = _metadata(record)
    for item in record.get_fields("974"):
        title = " ".join(filter(None, (work.title, item.get("z"))))
        own = Metadata(title, year=year_of(item.get("y")), rights=item.get("r"))
        yield LibraryRecord(place, tuple(item.get_subfields("u")), own.over(work))
    ids = [value for tag, code in _ITEM_IDS.items() for value in _values(record, tag, code)]
    ids += [found for link in _values(record, "856", "u") for found in _LINKED_ID.findall(link)]
    ids += [re.sub(r"^\(\w+\)", "", value) for value in (_control(record, "001"), *_values(record, "035", "a"))]
    yield LibraryRecord(place, tuple(filter(None, (each.strip() for each in ids))), work, is_of_work=True)


def _metadata(record: Record) -> Metadata:
    fixed = _control(record, "008")
    title = " ".join(_values(record, "245", "abnp")).rstrip(_CLOSING_MARKS)
    author = next(
        filter(None, (_values(record, tag, codes) for tag, codes in (("100", "a"), ("110", "ab"), ("111", "a")))), []
    )
    dates = (fixed[_YEAR_IN_008], *_values(record, "260", "c"), *_values(record, "264", "c"))
    numbers = {"lccn": _values(record, "010", "a"), "isbn": _values(record, "020", "a")}
    numbers["oclc"] = [
        value.removeprefix("(OCoLC)") for value in _values(record, "035", "a") if value.startswith("(OCoLC)")
    ]
    language = stated_language(fixed[_LANGUAGE_IN_008].strip(" |"))
    return Metadata(
        title=_without_stop(title) or None,
        author=_without_stop(" ".join(author).rstrip(_CLOSING_MARKS)) or None,
        year=next(filter(None, map(year_of, dates)), None),
        language=language or stated_language("".join(_values(record, "041", "a"))[:3]),
        identifiers={scheme: values[0] for scheme, values in numbers.items() if values},
    )


def _control(record: Record, tag: str) -> str:
    return next((field.data or "" for field in record.get_fields(tag)), "")


def _values(record: Record, tag: str, codes: str) -> list[str]:
    return [" ".join(value.split()) for field in record.get_fields(tag) for value in field.get_subfields(*codes)]


def _without_stop(text: str) -> str:
    """Drop the full stop that closes a field, but not the one after an initial."""
    return re.sub(r"(?<=\w\w)\.$", "", text)
