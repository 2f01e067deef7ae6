"""Reads the articles that a newspaper's METS file lists, and the parts of its pages that they point to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from typecase.formats.fields import composed
from typecase.formats.layout import box_of
from typecase.formats.markup import Element, local_name, text_of
from typecase.formats.mets import OWN_AUTHORITY, file_ids, is_own, page_divisions
from typecase.formats.records import Box

Kind = Literal["article", "advert", "masthead", "section heading"]

PART_TYPES = {
    "headline": "TITLE",
    "deck": "SUBTITLE",
    "crosshead": "SUBHEADLINE",
    "byline": "AUTHOR",
    "text": "TEXT",
    "jump": "CONTINUATION",
    "ornament": "ORNAMENT",
}
"""The type of division that Typecase's own export gives to each role in a story."""

_ROLES = {name: role for role, name in PART_TYPES.items()}
_ADVERT = re.compile(r"advert|^ad$|publicit|annonce|anzeige|inserat", re.IGNORECASE)
_ARTICLE_TYPES = ("article", "death_notice", "obituary")
_HEADLINE_TYPES = ("title", "headline", "overline")
# An article with no headline is given a stock phrase, or the first words of its text.
_NO_HEADLINE = re.compile(r"^\W*(?:untitled(?: article)?|no title|sans titre|ohne titel)\W*$|(?:\.\.\.|…)$", re.I)


@dataclass(frozen=True, slots=True)
class Area:
    """A part of a page: a box on its image, or a run of elements in its ALTO."""

    page: int
    """The page's place in the METS file, from 0."""
    file: str
    """The name of the file that is pointed to, in lower case."""
    box: Box | None
    begin: str | None
    end: str | None


@dataclass(frozen=True, slots=True)
class Block:
    """One division of an article. It may give its place twice, on the image and in ALTO."""

    areas: list[Area]
    is_headline: bool
    role: str | None = None
    """Its role in its story, where Typecase's own export states one."""
    heading: str | None = None
    """A heading's text, where that export states one."""


@dataclass(frozen=True, slots=True)
class MetsArticle:
    kind: Kind
    headline: str | None
    blocks: list[Block]
    own_type: str | None = None
    """Its type, where Typecase's own export states one."""


def read_articles(root: Element) -> list[MetsArticle]:
    """Return the articles and adverts of the logical map, with its masthead and the headings of its sections."""
    maps = [each for each in root.iter("{*}structMap") if each.get("TYPE", "").lower() == "logical"]
    if not (listed := [division for each in maps[:1] for division in each.iter("{*}div") if _kind(division)]):
        return []
    records = {section.get("ID"): section.find(".//{*}mods") for section in root.iter("{*}dmdSec")}
    physical, articles = _Physical(root), []
    for division in listed:
        own = [records[name] for name in division.get("DMDID", "").split() if records.get(name) is not None]
        kind = _kind(division) or "article"
        genres = [genre for mods in own for genre in mods.iterfind("{*}genre")]
        if any(_ADVERT.search(text_of(genre) or "") for genre in genres):
            kind = "advert"
        own_type = next((text_of(genre) for genre in genres if genre.get("authority") == OWN_AUTHORITY), None)
        # An advert's label only counts it, as in "Publicité 1 Page 4".
        headline = _headline(own, division.get("LABEL", "")) if kind == "article" or is_own(root) else None
        if blocks := list(physical.blocks(division)):
            articles.append(MetsArticle(kind, headline, blocks, own_type))
    return articles if any(each.kind in ("article", "advert") for each in articles) else []


def _type(division: Element) -> str:
    return str(division.get("TYPE", "")).lower()


def _kind(division: Element) -> Kind | None:
    name = _type(division)
    if name == "heading" and _type(division.getparent()) == "section":
        return "section heading"
    if name == "title_section":
        return "masthead"
    return "article" if name in _ARTICLE_TYPES else "advert" if _ADVERT.search(name) else None


def _headline(records: list[Element], label: str) -> str | None:
    infos = (info for mods in records[:1] for info in mods.iterfind("{*}titleInfo") if not info.get("type"))
    title = " ".join(text_of(part) or "" for info in infos for part in info.iterchildren("{*}nonSort", "{*}title"))
    text = composed(" ".join(title.split() or label.split()))
    return text if text and not _NO_HEADLINE.search(text) else None


def _attribute(element: Element, name: str) -> str:
    """Return an attribute of any namespace."""
    return next((str(value) for key, value in element.items() if key.rpartition("}")[2] == name), "")


class _Physical:
    """Leads from a logical division to the pages, by its own pointers or by `structLink`."""

    def __init__(self, root: Element) -> None:
        pages = page_divisions(root, without_files=True)
        self._is_own = is_own(root)
        self._pages = {name: place for place, page in enumerate(pages) for name in file_ids(page)}
        self._names = {
            place.getparent().get("ID"): re.split(r"[/\\]", _attribute(place, "href"))[-1].lower()
            for place in root.iter("{*}FLocat")
        }
        # A link to a whole page does not say where on it the article lies.
        parts = {part.get("ID"): part for page in pages for part in page.iterdescendants("{*}div")}
        self._linked: dict[str, list[Element]] = defaultdict(list)
        groups = [[_attribute(link, "from"), _attribute(link, "to")] for link in root.iter("{*}smLink")]
        for group in root.iter("{*}smLinkGrp"):
            groups.append([_attribute(link, "href") for link in group.iter("{*}smLocatorLink")])
        for names in ([name.removeprefix("#") for name in group] for group in groups):
            for name in (name for name in names if name not in parts):
                self._linked[name] += [parts[other] for other in names if other in parts]

    def blocks(self, division: Element, *, is_headline: bool = False) -> Iterator[Block]:
        """Yield a division's blocks in reading order, without those of any article inside it."""
        for part in (division, *self._linked.get(division.get("ID"), ())):
            if areas := list(self._areas(part)):
                block = Block(areas, is_headline or (part is not division and _is_labelled_headline(part)))
                role = _ROLES.get(part.get("TYPE")) if self._is_own else None
                yield replace(block, role=role, heading=part.get("LABEL")) if role else block
        for child in division:
            if local_name(child) == "div" and not _kind(child):
                # A table or a picture may have a title of its own.
                opens = _type(child) in _HEADLINE_TYPES and (_kind(division) or _type(division) == "heading")
                yield from self.blocks(child, is_headline=is_headline or bool(opens))

    def _areas(self, division: Element) -> Iterator[Area]:
        for area in division.iterfind("{*}fptr//{*}area"):
            if (file := area.get("FILEID")) in self._pages:
                edges = re.split(r"[\s,]+", area.get("COORDS", "").strip())
                box = box_of(edges) if len(edges) == 4 else None
                yield Area(self._pages[file], self._names.get(file, ""), box, area.get("BEGIN"), area.get("END"))


def _is_labelled_headline(part: Element) -> bool:
    return part.get("LABEL", "").lower() in _HEADLINE_TYPES
