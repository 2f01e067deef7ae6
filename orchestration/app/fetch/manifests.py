"""Reads the description and the pages from a IIIF manifest of version 2 or 3."""

import html
import re
from dataclasses import dataclass, field

from newspaper_assets.intake.names import find_date
from orchestration.app.fetch.downloads import Remote
from orchestration.app.fetch.scanned import Description, Page, PageFile
from orchestration.app.fetch.untrusted import Record, as_list, record, records, whole_number
from typecase.formats.detect import IMAGE_EXTENSIONS, extension

_LABELS = {
    "title": ("title", "titel", "titre"),
    "author": ("author", "authors", "author(s)", "creator", "autor", "verfasser", "auteur", "créateur"),
    "date": ("date", "date issued", "publication date", "date of publication", "year", "datum", "erscheinungsjahr"),
    "place": ("place of publication", "publication place", "place", "erscheinungsort"),
    "language": ("language", "languages", "sprache", "langue"),
}
_PAGE_NUMBER = re.compile(r"(?:(?:p|pg|page|s|seite)\b\.?\s*)?(\[?(?:\d{1,5}|[ivxlc]{1,9})\]?)", re.IGNORECASE)


@dataclass
class Canvases:
    """A manifest's pages, with those that the user should be told about."""

    pages: list[Page] = field(default_factory=list)
    widths: dict[str, int] = field(default_factory=dict)
    """The width of each image at full size, by file name, or 0 if unstated. A canvas's own width is not in pixels."""
    unpaged: list[str] = field(default_factory=list)
    """The labels of the canvases that are outside the page order."""
    spreads: list[str] = field(default_factory=list)
    """The names of the images that show two facing pages."""
    layered: list[str] = field(default_factory=list)
    """The names of the pages that are made of several images."""


def kind_of(resource: Record) -> str:
    """Return the resource's type in lower case, without its prefix."""
    return str(resource.get("type") or resource.get("@type") or "").rpartition(":")[2].lower()


def address_of(resource: Record) -> str:
    return str(resource.get("id") or resource.get("@id") or "")


def members_of(collection: Record) -> list[str]:
    """Return the addresses of a collection's members, and of its further pages."""
    groups = ("items", "members", "collections", "manifests")
    members = [address_of(member) for group in groups for member in records(collection.get(group))]
    # Version 2 may give a long collection in pages.
    pages = [collection.get(link) for link in ("first", "next")]
    return list(
        filter(None, [*members, *(page if isinstance(page, str) else address_of(record(page)) for page in pages)])
    )


def description_of(manifest: Record, url: str, *, is_issue: bool) -> Description:
    """Return the title, date and other metadata that the manifest states."""
    stated: dict[str, str] = {}
    for pair in records(manifest.get("metadata")):
        labels = {label.lower().rstrip(": ") for label in _texts(pair.get("label"))}
        for name, spellings in _LABELS.items():
            if labels.intersection(spellings):
                stated.setdefault(name, _text(pair.get("value")))
    label = _text(manifest.get("label"))
    title, dates = label or stated.get("title", ""), [stated.get("date"), str(manifest.get("navDate") or "")[:10]]
    if is_issue:
        # An issue's label is its title and its day, and its `Date` is often the years of the whole run.
        dated = find_date(label)
        dates = [dates[1], dated.date if dated else None, dates[0]]
        if dated:
            title = re.sub(r"\(\s*\)|\[\s*\]", "", label[: dated.start] + label[dated.end :]).strip(" ,:-–") or title
    return Description(
        url,
        title=title,
        author=stated.get("author", ""),
        date=next(filter(None, dates), ""),
        place=stated.get("place", ""),
        languages=re.split(r"\s*[;,]\s*", stated.get("language", "")),
        rights=_text(manifest.get("rights") or manifest.get("license")),
    )


def canvases_of(manifest: Record) -> Canvases:
    """Return the manifest's pages. It lists them in reading order, whichever way they turn."""
    is_version_3 = "sequences" not in manifest
    listed = manifest.get("items") if is_version_3 else record(manifest["sequences"]).get("canvases")
    found = Canvases()
    for position, canvas in enumerate(records(listed), 1):
        hints, label = as_list(canvas.get("behavior") or canvas.get("viewingHint")), _text(canvas.get("label"))
        if "non-paged" in hints:
            found.unpaged.append(label or f"canvas {position}")
            continue
        image, *others = _images(canvas) or [{}]
        service = next(filter(_serves_images, records(image.get("service"))), {})
        addresses = _addresses(service, is_version_3) if service else []
        addresses = list(dict.fromkeys(filter(None, [*addresses, address_of(image)])))
        name = f"{len(found.pages) + 1:04}.{'jpg' if service else _ending(image)}"
        number = _PAGE_NUMBER.fullmatch(label)
        found.pages.append(Page([PageFile(name, [Remote(url) for url in addresses])], number[1] if number else ""))
        found.widths[name] = whole_number(service.get("width") or image.get("width")) or 0
        found.spreads += [name] if "facing-pages" in hints else []
        found.layered += [name] if others else []
    return found


def _images(canvas: Record) -> list[Record]:
    annotations = records(canvas.get("images")) or [
        annotation for page in records(canvas.get("items")) for annotation in records(page.get("items"))
    ]
    images = []
    for annotation in annotations:
        body = record(annotation.get("body") or annotation.get("resource"))
        if kind_of(body) == "choice":
            body = record(body.get("default") or body.get("items") or body.get("item"))
        if kind_of(body) == "specificresource":
            source = body.get("source") or body.get("full")
            body = {"id": source} if isinstance(source, str) else record(source)
        if body and kind_of(body) in ("image", ""):
            images.append(body)
    return images


def _serves_images(service: Record) -> bool:
    """Tell whether a service is of the Image API. An image may also list those for logging in or its physical size."""
    return bool(address_of(service)) and not re.search("auth|physdim|search", _service_signature(service))


def _service_signature(service: Record) -> str:
    """Return the service's type, context and profile as one string, in which its kind and version can be found."""
    return f"{kind_of(service)} {service.get('@context')} {as_list(service.get('profile'))[:1]}".lower()


def _addresses(service: Record, in_version_3: bool) -> list[str]:
    """Return the addresses to try for the image at full size.

    The size `full` became `max` in version 3 of the Image API, which need not be the manifest's version.
    """
    stated = re.search(r"(?:imageservice|api/image/|image-api/)([123])", _service_signature(service))
    version = stated[1] if stated else "3" if in_version_3 else "2"
    base = address_of(service).removesuffix("/info.json").rstrip("/")
    sizes = {"1": ["full"], "2": ["full", "max"], "3": ["max"]}[version]
    return [f"{base}/full/{size}/0/{'native' if version == '1' else 'default'}.jpg" for size in sizes]


def _ending(image: Record) -> str:
    stated = (str(image.get("format")).rpartition("/")[2], extension(address_of(image).partition("?")[0]))
    return next((ending for ending in stated if ending in IMAGE_EXTENSIONS), "jpg")


def _text(value: object) -> str:
    """Return a value's text, in English where there is a choice, and otherwise in its first language."""
    by_language = _by_language(value)
    return "; ".join(by_language.get("en") or next(iter(by_language.values()), []))


def _texts(value: object) -> list[str]:
    return [text for texts in _by_language(value).values() for text in texts]


def _by_language(value: object) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for each in as_list(value):
        if not isinstance(each, dict):
            each = {"none": each}
        elif "@value" in each or "@id" in each:
            each = {str(each.get("@language")): each.get("@value") or each.get("@id")}
        for language, texts in each.items():
            found.setdefault(language.partition("-")[0], []).extend(filter(None, map(_plain, as_list(texts))))
    return found


def _plain(value: object) -> str:
    """Return a value as plain text. IIIF takes one for HTML when it begins and ends with a tag."""
    text = str(value).strip()
    if text.startswith("<") and text.endswith(">"):
        text = html.unescape(re.sub(r"<[^<>]*>", " ", text))
    return " ".join(text.split())
