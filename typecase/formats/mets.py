"""Reads METS, for the order and labels of pages, and the MODS record inside it or alone."""

import re
from dataclasses import dataclass, replace
from urllib.parse import unquote

from typecase.formats.fields import joined, year_of
from typecase.formats.layout import number
from typecase.formats.markup import Element, local_name, parse, text_of
from typecase.formats.records import Metadata
from typecase.text.language import stated_language

OWN_AUTHORITY = "typecase"
"""The `authority` of a MODS genre that is one of Typecase's own types."""
_PAGE = re.compile(r"page(?!s|[-_ ]?(?:area|seq))", re.IGNORECASE)
_AUTHOR_ROLES = {"aut", "author", "cre", "creator"}


@dataclass(frozen=True, slots=True)
class MetsPage:
    """One page that a METS file lists."""

    files: tuple[str, ...]
    """The names, without folders, of this page's images and texts."""
    label: str | None


@dataclass(frozen=True, slots=True)
class Mets:
    """What a book's METS file says."""

    metadata: Metadata
    pages: list[MetsPage]
    warnings: list[str]


def read_mets(data: bytes) -> Mets:
    root, warnings = parse(data)
    metadata = _mods(next(root.iter("{*}mods"), None))
    if root.find(".//{*}datafield") is not None:
        from typecase.formats.marc import embedded_marc

        metadata = metadata.over(embedded_marc(root))
    if "hathitrust" in root.get("PROFILE", "") and root.get("OBJID"):
        metadata = replace(metadata, identifiers=metadata.identifiers | {"hathitrust": root.get("OBJID")})
    return Mets(metadata, _pages(root), warnings)


def _pages(root: Element) -> list[MetsPage]:
    names = {
        place.getparent().get("ID"): re.split(r"[/\\]", unquote(address))[-1]
        for place in root.iterdescendants("{*}FLocat")
        for key, address in place.items()
        if key.endswith("href")
    }
    return [
        MetsPage(
            tuple(names[file] for file in file_ids(page) if file in names), _label(page.get("ORDERLABEL", "").strip())
        )
        for page in page_divisions(root)
    ]


def page_divisions(root: Element, *, without_files: bool = False) -> list[Element]:
    """Return the pages of the physical map, in order. `without_files` keeps those that were not scanned."""
    maps = list(root.iter("{*}structMap"))
    physical = next((m for m in maps if m.get("TYPE", "").lower() == "physical"), maps[0] if maps else root)
    filed = [d for d in physical.iter("{*}div") if d.find("{*}fptr") is not None]
    # A `pagearea` is a part of a page.
    pages = [
        d for d in (physical.iter("{*}div") if without_files else filed) if _PAGE.search(d.get("TYPE", ""))
    ] or filed
    if all(number(page.get("ORDER")) is not None for page in pages):
        pages.sort(key=lambda page: number(page.get("ORDER")) or 0)
    return pages


def is_own(root: Element) -> bool:
    """Tell whether Typecase wrote a METS file."""
    return (text_of(root.find("{*}metsHdr/{*}agent/{*}name")) or "").startswith("Typecase ")


def file_ids(page: Element) -> list[str]:
    """Return the ids of the files that a page's division points to."""
    return [
        e.get("FILEID") for pointer in page.iterchildren("{*}fptr") for e in pointer.iter("{*}*") if e.get("FILEID")
    ]


def origins(mods: Element) -> list[Element]:
    """Return the `originInfo` elements of a MODS record that describe the original, and not its scanning."""
    return [origin for origin in mods.iterfind("{*}originInfo") if origin.get("eventType") != "digitization"]


def _label(label: str) -> str | None:
    # Cataloguers bracket a number that is not printed.
    return label if any(map(str.isalnum, label)) and not label.startswith("[") else None


def _mods(mods: Element | None) -> Metadata:
    if mods is None:
        return Metadata()
    titles = sorted(mods.iterfind("{*}titleInfo"), key=lambda info: info.get("type") is not None)
    title = [text_of(part) for part in (titles[0] if titles else ()) if local_name(part) in ("nonSort", "title")]
    names = mods.findall("{*}name")
    authors = [name for name in names if _roles(name) & _AUTHOR_ROLES] or [n for n in names if not _roles(n)][:1]
    dates = [
        text_of(date)
        for origin in origins(mods)
        for date in origin.iterchildren("{*}dateIssued", "{*}dateCreated", "{*}copyrightDate")
    ]
    identifiers = {e.get("type", "local").lower(): text_of(e) for e in mods.iterfind("{*}identifier")}
    identifiers["record"] = text_of(mods.find("{*}recordInfo/{*}recordIdentifier"))
    return Metadata(
        title=" ".join(filter(None, title)) or None,
        author=joined([_name(author) for author in authors]),
        year=next(filter(None, map(year_of, dates)), None),
        language=stated_language(text_of(mods.find("{*}language/{*}languageTerm"))),
        rights=text_of(mods.find("{*}accessCondition")),
        identifiers={scheme: value for scheme, value in identifiers.items() if value},
    )


def _roles(name: Element) -> set[str]:
    return {(text_of(role) or "").lower() for role in name.iter("{*}roleTerm")}


def _name(name: Element) -> str:
    parts = [part for part in name.iterfind("{*}namePart") if part.get("type") != "date"]
    parts.sort(key=lambda part: part.get("type") != "family")
    return text_of(name.find("{*}displayForm")) or ", ".join(filter(None, map(text_of, parts)))
