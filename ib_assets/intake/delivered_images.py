"""Pairs the pages of delivered text with the scans that lie beside it. A page that is in doubt gets none."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from ib_assets.intake.entry import Entry, Route
from ib_assets.intake.names import is_format_folder, is_paperwork, item_stem
from ib_assets.intake.page_files import TypedFile, in_mets_order
from ib_assets.intake.routes import file_at, folder_at, page_files_of
from ib_assets.intake.scans import frames_of, is_page_image, page_images
from typecase.errors import BadInput
from typecase.formats.detect import IMAGE_EXTENSIONS, TEXT_FORMATS, extension, format_of, read_document
from typecase.formats.files import File, Folder, open_zip
from typecase.formats.mets import MetsPage
from typecase.home.settings import Limits
from typecase.intake.names import page_name

_SCAN_FOLDER = re.compile(
    r"(?:(?:ocr-d|page|raw|orig)[-_ ]?)?"
    r"(?:master|tiff?|jp2|png|image|img|scan|jpe?g|original|access|max|default)s?",
    re.IGNORECASE,
)
_STATED_IMAGE = {
    "alto": re.compile(rb"<(?:\w+:)?fileName>([^<]{1,1000})<"),
    "page_xml": re.compile(rb"""\bimageFilename=["']([^"'<]{1,1000})"""),
    "hocr": re.compile(rb"""\bimage (?:"|'|&quot;)([^"'<>&;]{1,1000})"""),
    "djvu_xml": re.compile(rb"""\busemap=["']([^"'<]{1,1000})"""),
}
"""Where each format names the image that a page was read from."""
_MIN_PAGES_PAIRED_BY_COUNT = 20
"""A shorter text has as many pages as there are pictures beside it too often by chance."""


class Frame(NamedTuple):
    """One page of a file of images."""

    file: File
    frame: int = 0
    """The page of a TIFF or a PDF, from 0."""
    is_by_position: bool = False
    """Whether no name ties it to its page, but only its place among as many images as there are pages."""


def beside_page_files(entry: Entry, listed: list[MetsPage], count: int, limits: Limits) -> list[Frame | None]:
    """Return the image of each of the `count` pages of a volume whose pages are files."""
    pages = [formats for formats, _ in in_mets_order(page_files_of(entry, limits), listed)[0]]
    texts = [formats[0][0] for formats in pages if formats]
    sets = [images for folder in _folders_of_pages(entry, limits) if (images := _by_stem(folder))]
    # The fullest set leads, so that a cover beside the text does not stand in for the first page.
    sets.sort(key=lambda images: -len(images))
    numbers = [None if entry.prefix else _by_number(texts, images) for images in sets]
    is_shifted = [_is_shifted(texts, images) for images in sets]
    listed_with = {name.lower(): page.files for page in listed for name in page.files}

    def image_of(formats: Sequence[TypedFile]) -> File | None:
        file, form = formats[0]
        stated = _stated_images(file, form, limits, head_only=True)[:1]
        for images, by_number, shifted in zip(sets, numbers, is_shifted, strict=True):
            in_mets = (name for name in listed_with.get(file.name.lower(), ()) if extension(name) in IMAGE_EXTENSIONS)
            if found := next(filter(None, (images.get(_stem(name)) for name in in_mets)), None):
                return found
            by_name = None if shifted else images.get(_stem(file.name)) or (by_number or {}).get(_number(file))
            by_text = images.get(stated[0]) if stated else None
            if by_name or by_text:
                # Files are often renumbered after OCR, and then there is no telling which name is right.
                return None if by_name and by_text and by_name != by_text else by_name or by_text
        return None

    frames: list[Frame | None] = []
    for formats in pages:
        held = 1 if len(pages) == count else _pages_in(formats, limits)
        pdf = next((file for file, form in formats if form == "pdf"), None)
        image = image_of(formats) if formats and formats[0][1] != "pdf" and held == 1 else None
        file = image or (pdf if held == 1 or formats[0][1] == "pdf" else None)
        frames += [Frame(file, frame) if file else None for frame in range(held)]
    return frames if len(frames) == count else [None] * count


def beside_one_file(entry: Entry, form: str, count: int, limits: Limits, *, has_sizes: bool) -> list[Frame | None]:
    """Return the image of each of the `count` pages of a volume that was read from one file, in the format `form`.

    `has_sizes` says that the text gives its pages' sizes, against which the caller checks images that no name ties.
    """
    parent, stem = folder_at(entry, entry.routes[0][:-1], limits), entry.name.lower()
    namesakes = [file for file in parent.files.values() if item_stem(file.name).lower() == stem]
    is_alone = not any(
        format_of(file) in TEXT_FORMATS and not is_paperwork(file.name) and item_stem(file.name).lower() != stem
        for file in parent.files.values()
    )
    named = _named(parent, stem, limits)
    folders = [*named, *([parent, *_scan_folders(parent, limits)] if is_alone else [])]
    read = (file_at(entry, route, limits) for route in entry.routes if route[-1] in parent.files)
    stated = next((_stated_images(file, form, limits) for file in read if format_of(file) == form), [])

    if len(set(stated)) == len(stated) == count:
        own = {
            name: file for name, file in _by_stem(parent).items() if re.fullmatch(rf"{re.escape(stem)}\W?_?\d+", name)
        }
        for images in (own, *map(_by_stem, folders)):
            if 2 * len(images.keys() & stated) > count:
                return [Frame(images[name]) if name in images else None for name in stated]
    for file in sorted(filter(is_page_image, namesakes), key=_preference):
        if frames_of(file, limits) == count:
            return [Frame(file, frame, is_by_position=True) for frame in range(count)]
    for place, folder in enumerate(folders):
        images = _by_stem(folder)
        is_named = place < len(named) or all(name.startswith(stem) for name in images)
        is_likely = len(images) == count and (is_named or has_sizes or count >= _MIN_PAGES_PAIRED_BY_COUNT)
        if is_likely and len(files := page_images(folder.files.values(), limits)) == count:
            return [Frame(file, is_by_position=True) for file in files]
    return [None] * count


def _folders_of_pages(entry: Entry, limits: Limits) -> Iterator[Folder]:
    """Yield the folders that may hold the scans of a volume whose pages are files."""
    roots: dict[Route, None] = {}
    for route in entry.routes:
        yield folder_at(entry, route, limits)
        roots |= dict.fromkeys([route, route[:-1]] if is_format_folder(route[-1]) else [route])
    for root in roots:
        folder = folder_at(entry, root, limits)
        yield from [] if root in entry.routes else [folder]
        yield from _scan_folders(folder, limits)
        yield from _named(folder, entry.name.lower(), limits)
    # A name such as `text` says nothing of which book a neighbour of that name belongs to.
    if not is_format_folder(entry.name):
        with suppress(BadInput):
            yield from _named(folder_at(entry, (), limits), entry.name.lower(), limits, but=entry.routes[0][0])


def _scan_folders(parent: Folder, limits: Limits) -> list[Folder]:
    """Return the folders and zips that have such names as `images` or `master`."""
    names = [name for name in (*parent.folders, *parent.files) if _SCAN_FOLDER.fullmatch(name.removesuffix(".zip"))]
    return _opened(parent, names, limits)


def _named(parent: Folder, stem: str, limits: Limits, but: str = "") -> list[Folder]:
    """Return the folders and zips that bear an item's name, such as `x` and `x_jp2.zip`."""
    names = [
        name
        for name in (*parent.folders, *parent.files)
        # The Internet Archive's raw scans are not cropped as the pages that it read are.
        if name != but and item_stem(name).lower() == stem and not re.search(r"_(raw|orig)_", name[len(stem) :])
    ]
    return _opened(parent, names, limits)


def _opened(parent: Folder, names: Sequence[str], limits: Limits) -> list[Folder]:
    """Return the listings of those names that are readable folders or zips. A zip may wrap its files in a folder."""
    folders = []
    for name in names:
        with suppress(BadInput):
            if name in parent.folders:
                folders.append(parent.enter(name))
            elif extension(name) == "zip":
                root = open_zip(parent.files[name], limits)
                folders.append(root.enter(*root.folders) if len(root.folders) == 1 and not root.files else root)
    return folders


def _by_stem(folder: Folder) -> dict[str, File]:
    """Return a folder's images by their names without extensions, each in its best format."""
    worst_first = sorted(filter(is_page_image, folder.files.values()), key=_preference, reverse=True)
    return {_stem(file.name): file for file in worst_first}


def _by_number(texts: Sequence[File], images: dict[str, File]) -> dict[int, File] | None:
    """Return the images by the numbers in their names, if those are exactly the numbers of the page files."""
    numbered = {_number(file): file for file in images.values()}
    are_same = len(numbered) == len(images) and sorted(numbered) == sorted(map(_number, texts))
    return numbered if are_same and min(numbered) >= 0 else None


def _is_shifted(texts: Sequence[File], images: dict[str, File]) -> bool:
    """Tell whether one series both starts and ends before the other, as when one counts from 0 and one from 1."""
    shapes = {name.shape for file in texts if (name := page_name(file.name))}
    ours = [number for number in map(_number, texts) if number >= 0]
    theirs = [name.number for file in images.values() if (name := page_name(file.name)) and name.shape in shapes]
    return bool(theirs) and (min(ours) - min(theirs)) * (max(ours) - max(theirs)) > 0


def _stated_images(file: File, form: str, limits: Limits, *, head_only: bool = False) -> list[str]:
    """Return the stems of the images that a file says its pages were read from, in order."""
    if form not in _STATED_IMAGE:
        return []
    try:
        names = _STATED_IMAGE[form].findall(file.head() if head_only else file.read(limits))
    except BadInput:
        return []
    return [
        _stem(re.split(r"[/\\]", unquote(html.unescape(name.decode(errors="replace"))).strip())[-1]) for name in names
    ]


def _pages_in(formats: Sequence[TypedFile], limits: Limits) -> int:
    """Return the number of pages that reading gave a page file, which is one if it was blank or unreadable."""
    for file, form in formats:
        with suppress(BadInput):
            if pages := read_document(file.read(limits), form, limits).pages:
                return len(pages)
    return 1


def _stem(name: str) -> str:
    """Return a file's name in lower case, without its extensions, of which `1.tif.xml` has two."""
    stem = item_stem(name).lower()
    return stem.rpartition(".")[0] if extension(stem) in IMAGE_EXTENSIONS else stem


def _number(file: File) -> int:
    return name.number if (name := page_name(file.name)) else -1


def _preference(image: File) -> int:
    return IMAGE_EXTENSIONS.index(extension(image.name))
