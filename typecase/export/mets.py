"""Writes METS 1.12: a MODS description, the files with their checksums, and the physical and logical structure."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import count
from urllib.parse import quote

import pycountry
from lxml import etree  # type: ignore[import-untyped]

from typecase.export.xml import legal
from typecase.formats.markup import Element
from typecase.formats.mets import OWN_AUTHORITY
from typecase.formats.records import Box

_NAMESPACES = {
    "mets": "http://www.loc.gov/METS/",
    "mods": "http://www.loc.gov/mods/v3",
    "xlink": "http://www.w3.org/1999/xlink",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
}
_SCHEMAS = {
    "mets": "http://www.loc.gov/standards/mets/version1121/mets.xsd",
    "mods": "http://www.loc.gov/standards/mods/v3/mods-3-4.xsd",
}
FULL_TEXT, MASTER = "FULLTEXT", "MASTER"
"""The uses of a page's ALTO and of its image."""


@dataclass(frozen=True, slots=True)
class Description:
    """What the MODS record says of a volume or an issue."""

    title: str | None = None
    author: str | None = None
    date: str | None = None
    """`YYYY-MM-DD`, or as much of it as is known."""
    place: str | None = None
    language: str | None = None
    """An ISO 639-3 code."""
    rights: str | None = None
    identifiers: Mapping[str, str] = field(default_factory=dict)
    """Its own ids by scheme, such as `oclc`."""
    serial_identifiers: Mapping[str, str] = field(default_factory=dict)
    """The ids of the newspaper that an issue belongs to."""
    edition: int | None = None
    """An issue's place among the day's editions."""
    genre: str | None = None
    """What it is in Typecase's own terms, such as a story's type."""


@dataclass(frozen=True, slots=True)
class PageFile:
    """A file that holds one page."""

    use: str
    path: str
    """Its path from the METS file's folder, with forward slashes."""
    media_type: str
    size: int
    sha256: str

    @classmethod
    def of(cls, path: str, content: bytes, use: str = FULL_TEXT, media_type: str = "text/xml") -> "PageFile":
        """Return the entry for a file with this content, which by default is the page's ALTO."""
        return cls(use, path, media_type, len(content), hashlib.sha256(content).hexdigest())


@dataclass(frozen=True, slots=True)
class PhysicalPage:
    """One page, with at most one file for each use."""

    files: Sequence[PageFile]
    label: str | None = None
    """Its printed number."""


@dataclass(frozen=True, slots=True)
class Area:
    """A page, or a part of one: a box in the pixels of its ALTO, a run of that file's elements, or both."""

    page: int
    """The page's place in the list of pages, from 0."""
    box: Box | None = None
    begin: str | None = None
    """The id of the run's first element."""
    end: str | None = None


@dataclass(frozen=True, slots=True)
class Division:
    """A part of the logical structure, such as a chapter, an article or a headline."""

    type: str
    label: str | None = None
    areas: Sequence[Area] = ()
    children: Sequence["Division"] = ()
    identifier: str | None = None
    """What Typecase's tables call it."""
    description: Description | None = None
    """A record of its own, for one that has an `identifier`."""


def as_mets(item_id: str, description: Description, pages: Sequence[PhysicalPage], whole: Division) -> bytes:
    """Return the METS file of a volume or an issue. `whole` is the root of its logical structure."""
    root = etree.Element(_qualified("mets:mets"), nsmap=_NAMESPACES)
    locations = " ".join(f"{_NAMESPACES[prefix]} {schema}" for prefix, schema in _SCHEMAS.items())
    _set(root, {"OBJID": item_id, "TYPE": whole.type, "LABEL": whole.label, "xsi:schemaLocation": locations})
    agent = _add(_add(root, "mets:metsHdr"), "mets:agent", ROLE="CREATOR", TYPE="OTHER", OTHERTYPE="SOFTWARE")
    _add(agent, "mets:name", f"Typecase {version('typecase')}")
    _describe(root, "description", item_id, description)
    for number, division in enumerate(_divisions(whole)):
        if division.description and division.identifier:
            _describe(root, f"division{number}_description", division.identifier, division.description)
    _list_files(root, pages)
    _list_pages(root, pages)
    links: list[tuple[str, int]] = []
    _add_division(_add(root, "mets:structMap", TYPE="LOGICAL"), whole, pages, count(), links).set(
        "DMDID", "description"
    )
    section = _add(root, "mets:structLink")
    for source, target in (("division0", "pages"), *((name, _page_id(page)) for name, page in links)):
        _set(_add(section, "mets:smLink"), {"xlink:from": source, "xlink:to": target})
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))


def _describe(root: Element, name: str, item_id: str, described: Description) -> None:
    wrap = _add(_add(root, "mets:dmdSec", ID=name), "mets:mdWrap", MDTYPE="MODS")
    mods = _add(_add(wrap, "mets:xmlData"), "mods:mods", version="3.4")
    if described.title:
        _add(_add(mods, "mods:titleInfo"), "mods:title", described.title)
    if described.author:
        author = _add(mods, "mods:name")
        _add(author, "mods:namePart", described.author)
        _add(_add(author, "mods:role"), "mods:roleTerm", "aut", type="code", authority="marcrelator")
    _add(mods, "mods:typeOfResource", "text")
    if described.genre:
        _add(mods, "mods:genre", described.genre, authority=OWN_AUTHORITY)
    if described.place or described.date:
        origin = _add(mods, "mods:originInfo")
        if described.place:
            _add(_add(origin, "mods:place"), "mods:placeTerm", described.place, type="text")
        if described.date:
            _add(origin, "mods:dateIssued", described.date, encoding="w3cdtf", keyDate="yes")
    if described.language and pycountry.languages.get(alpha_3=described.language):
        _add(_add(mods, "mods:language"), "mods:languageTerm", described.language, type="code", authority="iso639-3")
    _identify(mods, described.identifiers)
    if described.serial_identifiers:
        _identify(_add(mods, "mods:relatedItem", type="host"), described.serial_identifiers)
    if described.edition:
        _add(_add(_add(mods, "mods:part"), "mods:detail", type="edition"), "mods:number", str(described.edition))
    if described.rights:
        _add(mods, "mods:accessCondition", described.rights, type="use and reproduction")
    _add(_add(mods, "mods:recordInfo"), "mods:recordIdentifier", described.identifiers.get("record", item_id))


def _identify(record: Element, identifiers: Mapping[str, str]) -> None:
    for scheme, value in identifiers.items():
        if scheme != "record":
            _add(record, "mods:identifier", value, type=scheme)


def _list_files(root: Element, pages: Sequence[PhysicalPage]) -> None:
    uses = dict.fromkeys(file.use for page in pages for file in page.files)
    if not uses:
        return
    section = _add(root, "mets:fileSec")
    groups = {use: _add(section, "mets:fileGrp", USE=use) for use in uses}
    for place, page in enumerate(pages):
        for file in page.files:
            stated = {"ID": _file_id(file, place), "MIMETYPE": file.media_type, "SIZE": file.size}
            entry = _add(groups[file.use], "mets:file")
            _set(entry, stated | {"CHECKSUM": file.sha256, "CHECKSUMTYPE": "SHA-256"})
            _set(_add(entry, "mets:FLocat", LOCTYPE="URL"), {"xlink:href": quote(file.path)})


def _list_pages(root: Element, pages: Sequence[PhysicalPage]) -> None:
    sequence = _add(_add(root, "mets:structMap", TYPE="PHYSICAL"), "mets:div", ID="pages", TYPE="physSequence")
    for place, page in enumerate(pages):
        division = _add(sequence, "mets:div", ID=_page_id(place), TYPE="page", ORDER=place + 1, ORDERLABEL=page.label)
        for file in page.files:
            _add(division, "mets:fptr", FILEID=_file_id(file, place))


def _add_division(
    parent: Element,
    division: Division,
    pages: Sequence[PhysicalPage],
    numbers: Iterator[int],
    links: list[tuple[str, int]],
) -> Element:
    """Append a division and all within it. One that has an id, or holds whole pages, adds its pages to `links`."""
    name = f"division{next(numbers)}"
    identifier = division.identifier and quote(division.identifier)
    element = _add(parent, "mets:div", ID=name, TYPE=division.type, LABEL=division.label, CONTENTIDS=identifier)
    if division.description and identifier:
        element.set("DMDID", f"{name}_description")
    for area in division.areas:
        if area.box or area.begin:
            _add_area(element, area, pages[area.page])
    if division.identifier or any(not (area.box or area.begin) for area in division.areas):
        links += [
            (name, page) for page in dict.fromkeys(area.page for each in _divisions(division) for area in each.areas)
        ]
    for child in division.children:
        _add_division(element, child, pages, numbers, links)
    return element


def _divisions(division: Division) -> Iterator[Division]:
    """Yield a division and all within it, in the order in which they are numbered."""
    yield division
    for child in division.children:
        yield from _divisions(child)


def _add_area(division: Element, area: Area, page: PhysicalPage) -> None:
    files = {file.use: _file_id(file, area.page) for file in page.files}
    if not (text := files.get(FULL_TEXT)):
        return
    pointer = _add(division, "mets:fptr")
    outline = {"SHAPE": "RECT", "COORDS": ",".join(map(str, area.box))} if area.box else {}
    if outline and MASTER in files:
        if area.begin:
            pointer = _add(pointer, "mets:par")
        _set(_add(pointer, "mets:area", FILEID=files[MASTER]), outline)
        outline = {}
    run = {"BETYPE": "IDREF", "BEGIN": area.begin, "END": area.end} if area.begin else {}
    if run or outline:
        _set(_add(pointer, "mets:area", FILEID=text), run | outline)


def _page_id(place: int) -> str:
    return f"page{place + 1}"


def _file_id(file: PageFile, place: int) -> str:
    return f"{file.use.lower()}{place + 1}"


def _qualified(name: str) -> str:
    prefix, _, local = name.rpartition(":")
    return f"{{{_NAMESPACES[prefix]}}}{local}" if prefix else local


def _add(parent: Element, name: str, text: str | None = None, /, **attributes: object) -> Element:
    element = etree.SubElement(parent, _qualified(name))
    element.text = text and legal(text)
    _set(element, attributes)
    return element


def _set(element: Element, attributes: Mapping[str, object]) -> None:
    """Give an element those attributes that are not None."""
    for name, value in attributes.items():
        if value is not None:
            element.set(_qualified(name), legal(str(value)))
