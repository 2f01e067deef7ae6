"""The files that discovery meets, and the scans that they stand for."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import xxhash

from newspaper_assets.intake.names import is_page_folder, stem_of
from newspaper_assets.intake.records import Issue, Scan
from typecase.errors import BadInput
from typecase.formats.decoding import ascii_of
from typecase.formats.detect import IMAGE_EXTENSIONS, extension, format_of
from typecase.formats.files import File
from typecase.formats.markup import root_name
from typecase.home.settings import Limits
from typecase.intake.locations import ARCHIVE_ENDING, Location

Kind = Literal["image", "ocr", "mets", "batch", "archive", "damaged", "other"]

_SAMPLED_BYTES = 1 << 16
_KINDS: dict[str, Kind] = {"alto": "ocr", "page_xml": "ocr", "mets": "mets", "damaged": "damaged"}
_HEAD_BYTES = 4096


@dataclass(frozen=True, slots=True, eq=False)
class Member:
    """One file of a delivery."""

    location: Location
    file: File
    kind: Kind
    trail: tuple[str, ...] = ()
    """The subfolders, such as `ALTO`, between its issue's folder and it."""

    @property
    def stem(self) -> str:
        """Return the name that a page's files share. In a folder of their own (`seq-3/ocr.xml`), it is the folder's."""
        return self.trail[-1].lower() if self.trail and is_page_folder(self.trail[-1]) else stem_of(self.file.name)

    @property
    def route(self) -> str:
        """Return its path from its issue's folder, in lower case."""
        return "/".join((*self.trail, self.file.name)).lower()


def kind_of(file: File) -> Kind:
    if ARCHIVE_ENDING.search(file.name):
        return "archive"
    if extension(file.name) in IMAGE_EXTENSIONS:
        return "image"
    if extension(file.name) not in ("xml", "alto", "mets"):
        return "other"
    form = format_of(file)
    if form == "unknown" and root_name(ascii_of(file.head(_HEAD_BYTES))) == "batch":
        return "batch"
    return _KINDS.get(form, "other")


def format_rank(name: str) -> int:
    """Return the place of a file's extension in `IMAGE_EXTENSIONS`. The best format has the lowest."""
    ending = extension(name)
    return IMAGE_EXTENSIONS.index(ending) if ending in IMAGE_EXTENSIONS else len(IMAGE_EXTENSIONS)


def best_image(members: Iterable[Member]) -> Member | None:
    """Return the image in the best format, and of those the largest. An empty file comes last."""
    images = (member for member in members if member.kind == "image")
    return min(images, key=lambda m: (not m.file.size, format_rank(m.file.name), -m.file.size), default=None)


def best_xml(members: Iterable[Member]) -> Member | None:
    """Return a page's OCR file. A damaged one is returned where there is no other, so that using it gives the cause."""
    texts = (member for member in members if member.kind in ("ocr", "damaged"))
    return min(texts, key=lambda member: (member.kind != "ocr", member.route), default=None)


def page_count(member: Member, limits: Limits) -> int:
    from typecase.images.decode import count_pages, may_hold_pages

    try:
        return max(1, count_pages(member.file, limits)) if may_hold_pages(member.file) else 1
    except BadInput:
        return 1  # Reading that page will give the cause.


def scan_of(image: Member | None, xml: Member | None, frame: int = 0, page_number: str | None = None) -> Scan:
    """Return the scan that the files stand for. Its ids and position are given when it is registered."""
    member = image or xml
    assert member
    return Scan(
        "",
        "",
        member.location.path,
        image=image.location if image else None,
        frame=frame,
        xml=xml.location if xml else None,
        page_number=page_number,
        name=member.stem,
        sample=_sample(member.file, frame),
    )


def faulty(location: Location, cause: object) -> Issue:
    """Return an issue with no pages that stands for a file or folder that cannot be read, and gives the cause."""
    name = stem_of(ARCHIVE_ENDING.sub("", Path(location.name).name))
    return Issue("", location.path, location.address, "fault", name, (), fault=f"{location.short}: {cause}")


def _sample(file: File, frame: int) -> str:
    """Return a hash of a file's size and its start, or an empty string if it cannot be read."""
    try:
        return xxhash.xxh3_64_hexdigest(f"{file.size} {frame} ".encode() + file.head(_SAMPLED_BYTES))
    except BadInput:
        return ""
