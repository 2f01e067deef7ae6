"""Reads what a newspaper's METS file says of its issue and pages, and what an NDNP batch file lists."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from newspaper_assets.intake.names import find_date, is_thumbnail
from newspaper_assets.intake.records import Facts
from typecase.formats.decoding import decode
from typecase.formats.fields import composed, year_of
from typecase.formats.layout import number
from typecase.formats.markup import Element, local_name, parse, text_of
from typecase.formats.mets import file_ids, origins, page_divisions
from typecase.text.language import stated_language

_LISTED_ISSUE = re.compile(r"<(?:\w+:)?issue\b[^<>]*>([^<>]+)(?=<)")
_LABEL = re.compile(r"(?P<title>.+?)(?: \((?P<place>[^()]+)\))?,? +\d{4}-\d\d-\d\d.*")
_WHOLE_ISSUE_TYPES = ("newspaper", "volume", "issue", "np:issue", "physsequence")
_MAX_EDITION = 99


@dataclass(frozen=True, slots=True)
class ListedPage:
    routes: tuple[str, ...]
    """The paths of its files from the METS file's folder, without thumbnails."""
    number: str | None


@dataclass(frozen=True, slots=True)
class Listing:
    """What one METS file says."""

    facts: Facts
    pages: list[ListedPage]
    routes: frozenset[str]
    """Every file that is named, a page's or not."""
    is_reel: bool
    """Whether it describes a reel of microfilm, whose images are test targets."""
    warnings: list[str]


def listed_issues(batch: bytes) -> list[str]:
    """Return the routes of a batch's METS files.

    No parser is used, as batch files are edited by hand and often malformed.
    """
    text = re.sub(r"<!--.*?-->", "", decode(batch)[0], flags=re.DOTALL)
    return [_route(found) for found in _LISTED_ISSUE.findall(text) if found.strip()]


def read_listing(data: bytes) -> Listing:
    root, warnings = parse(data)
    routes, thumbnails = {}, set()
    for place in root.iterdescendants("{*}FLocat"):
        file = place.getparent()
        if address := next((value for key, value in place.items() if key.endswith("href")), None):
            routes[file.get("ID")] = _route(address)
        if any(is_thumbnail(each.get("USE", "")) for each in (file, *file.iterancestors("{*}fileGrp"))):
            thumbnails.add(file.get("ID"))
    records = {section.get("ID"): section.find(".//{*}mods") for section in root.iter("{*}dmdSec")}

    def described(division: Element) -> list[Element]:
        return [records[name] for name in division.get("DMDID", "").split() if records.get(name) is not None]

    pages = [
        ListedPage(
            tuple(dict.fromkeys(routes[name] for name in file_ids(page) if name in routes and name not in thumbnails)),
            _page_number(page, described(page)),
        )
        for page in page_divisions(root, without_files=True)
    ]
    # Articles have MODS records too, and their titles are headlines.
    wholes = [
        d
        for d in root.iterdescendants("{*}div")
        if d.get("TYPE", "").lower() in _WHOLE_ISSUE_TYPES or local_name(d.getparent()) != "div"
    ]
    own = [mods for division in wholes for mods in described(division)]
    facts = Facts()
    for mods in own or [mods for mods in records.values() if mods is not None and _date(mods)][:1]:
        facts = facts.over(_facts(mods))
    for element in (root, *wholes):
        facts = facts.over(_label_facts(element.get("LABEL", "")))
    is_reel = "reel" in root.get("TYPE", "").lower()
    return Listing(facts, pages, frozenset(routes.values()), is_reel, warnings)


def _route(address: str) -> str:
    return posixpath.normpath(re.sub(r"^file:/*", "", unquote(address.strip()).replace("\\", "/")))


def _page_number(page: Element, records: list[Element]) -> str | None:
    printed = (text_of(mods.find("{*}part/{*}detail[@type='page number']/{*}number")) for mods in records)
    counted = (text_of(mods.find("{*}part/{*}extent/{*}start")) for mods in records)
    label = page.get("ORDERLABEL", "").strip(" -[]")
    return _first((*printed, label, *counted))


def _facts(mods: Element) -> Facts:
    hosts = mods.findall("{*}relatedItem[@type='host']")
    titles = (info for record in (*hosts, mods) for info in record.iterfind("{*}titleInfo") if not info.get("type"))
    ids = [each for record in (*hosts, mods) for each in record.iterfind("{*}identifier")]
    of_title = [each for each in ids if each.get("type", "").lower() in ("lccn", "zdb", "issn")]
    of_title += [each for host in hosts for each in host.iterfind("{*}identifier")]
    places = (term for origin in origins(mods) for term in origin.iter("{*}placeTerm") if term.get("type") != "code")
    edition = number(text_of(mods.find(".//{*}detail[@type='edition']/{*}number")))
    languages = {stated_language(text_of(term)) for term in mods.iterfind("{*}language/{*}languageTerm")} - {None}
    return Facts(
        title=_first(
            " ".join(text_of(part) or "" for part in info.iterchildren("{*}nonSort", "{*}title")) for info in titles
        ),
        title_id=_first((text_of(each) or "").replace(" ", "") for each in of_title),
        date=_date(mods),
        edition=edition if edition and 0 < edition <= _MAX_EDITION else None,
        # Of several languages, each page's own is found from its text.
        language=languages.pop() if len(languages) == 1 else None,
        place=_first(map(text_of, places)),
    )


def _date(mods: Element) -> str | None:
    # NDNP gives a misprinted date too, marked as questionable.
    stated = [date for origin in origins(mods) for date in origin.iterfind("{*}dateIssued")]
    texts = [text_of(date) or "" for date in sorted(stated, key=lambda date: date.get("qualifier") is not None)]
    days = (find_date(re.sub(r"^(\d\d)\.(\d\d)\.(\d{4})$", r"\3-\2-\1", text)) for text in texts)
    return _first((*(day.date for day in days if day), *(str(year) for text in texts if (year := year_of(text)))))


def _label_facts(label: str) -> Facts:
    """Return what a label such as `The Star (Reno, Nev.), 1900-01-31` says. NDNP names the title only there."""
    found, dated = _LABEL.fullmatch(composed(" ".join(label.split()))), find_date(label)
    return Facts(title=found["title"], place=found["place"], date=dated and dated.date) if found else Facts()


def _first(values: Iterable[str | None]) -> str | None:
    return next(map(composed, filter(None, values)), None)
