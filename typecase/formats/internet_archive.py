"""Reads an item's own metadata: `_meta.xml`, its Dublin Core, or the JSON that a metadata service gives."""

from collections.abc import Mapping

from typecase.errors import BadInput
from typecase.formats.decoding import decode
from typecase.formats.fields import joined, load_json, year_of
from typecase.formats.markup import local_name, parse, text_of
from typecase.formats.records import Metadata
from typecase.text.language import stated_language

_SCHEMES = {
    "identifier": "internet_archive",
    "identifier-ark": "ark",
    "lccn": "lccn",
    "oclc-id": "oclc",
    "isbn": "isbn",
}


def read_meta_xml(data: bytes) -> Metadata:
    fields: dict[str, list[str | None]] = {}
    root = parse(data)[0]
    for element in root:
        fields.setdefault(local_name(element), []).append(text_of(element))
    # In plain Dublin Core the identifier is any address or number, and not the Archive's.
    return _metadata(fields if local_name(root) == "metadata" else fields | {"identifier": []})


def read_meta_json(data: bytes) -> Metadata:
    try:
        record = load_json(decode(data)[0])
    except (ValueError, RecursionError) as error:
        raise BadInput(f"it is not valid JSON ({error}). Fetch it again") from error
    if isinstance(record, dict) and isinstance(record.get("records"), dict):
        return _hathitrust_record(record["records"])
    fields = record.get("metadata", record) if isinstance(record, dict) else None
    if not isinstance(fields, dict):
        raise BadInput("it is not an item's metadata record. Fetch it again")
    return _metadata(fields)


def _hathitrust_record(records: Mapping[str, object]) -> Metadata:
    """Read the answer of HathiTrust's bibliographic service, whose full form holds the MARC record."""
    from typecase.formats.marc import embedded_marc

    record = next((each for each in records.values() if isinstance(each, dict)), {})
    brief = _metadata({"title": record.get("titles"), "date": record.get("publishDates")})
    return embedded_marc(parse(str(record["marc-xml"]).encode())[0]).over(brief) if "marc-xml" in record else brief


def _metadata(fields: Mapping[str, object]) -> Metadata:
    def first(*names: str) -> str | None:
        return next(filter(None, (joined(fields.get(name)) for name in names)), None)

    return Metadata(
        title=first("title"),
        author=first("creator", "author"),
        year=year_of(first("date")) or year_of(first("year")),
        language=stated_language(first("language")),
        rights=first("rights", "licenseurl", "possible-copyright-status"),
        identifiers={scheme: value for name, scheme in _SCHEMES.items() if (value := first(name))},
        ocr_engine=first("ocr"),
    )
