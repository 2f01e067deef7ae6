"""Describes each item that a search finds, without reading it through."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import xxhash

from ib_assets.intake.entry import Entry, FolderMode, Route
from ib_assets.intake.institutional import list_rows
from ib_assets.intake.names import file_safe, is_from_internet_archive, item_stem
from ib_assets.intake.page_files import Typed
from ib_assets.intake.sidecars import read_sidecars
from typecase.errors import BadInput
from typecase.formats.files import File
from typecase.home.settings import Limits
from typecase.wording import storable

_SAMPLED_BYTES = 1 << 18


@dataclass(frozen=True, slots=True)
class Spot:
    """A file or folder: the last path on disk on the way to it, and the names that lead on through zips."""

    path: Path
    inside: Route = ()
    depth: int = 0
    """The number of archives entered."""

    def child(self, name: str) -> "Spot":
        return replace(self, inside=(*self.inside, name)) if self.depth else Spot(self.path / name)

    @property
    def name(self) -> str:
        return self.inside[-1] if self.inside else self.path.name

    @property
    def address(self) -> str:
        return "/".join((str(self.path), *self.inside))

    def route(self, source: Path) -> Route:
        return (*self.path.relative_to(source.parent).parts, *self.inside)


Sidecar = tuple[Spot, File]


def faulty(spot: Spot, cause: object) -> Entry:
    fault = f"{'/'.join(spot.route(spot.path))}: {cause}, then add it again"
    return Entry("", str(spot.path), place=spot.address, name=item_stem(spot.name), fault=storable(fault))


def row_items(spot: Spot, file: File, form: str, limits: Limits) -> Iterator[Entry]:
    try:
        places = list_rows(file, form, limits)
    except BadInput as error:
        yield faulty(spot, error)
        return
    seen: Counter[str] = Counter()
    for place in places:
        key = place.barcode or place.digest or f"row {place.row}"
        seen[key] += 1
        yield Entry(
            "",
            str(spot.path),
            kind="row",
            format=form,
            routes=(spot.route(spot.path),),
            row=place.row,
            offset=place.offset,
            place=f"{spot.address}#{key}#{seen[key]}",
            name=item_stem(spot.name),
            library_id=place.barcode,
            digest=place.digest,
            fault=place.fault and faulty(spot, place.fault).fault,
        )


def file_item(
    folder: Spot, texts: Sequence[Typed], sidecars: Sequence[Sidecar], mode: FolderMode, limits: Limits
) -> Entry:
    """One book, in one format or several."""
    best, form = texts[0]
    stem, source = item_stem(best.name), folder.child(best.name).path
    library_id = _library_id(sidecars, limits)
    if is_from_internet_archive(best.name):
        library_id = library_id or storable(stem)
    return Entry(
        "",
        str(source),
        folder_mode=mode,
        format=form,
        routes=tuple(folder.child(file.name).route(source) for file, _ in texts),
        sidecars=tuple(spot.route(source) for spot, _ in sidecars),
        place=folder.child(stem.lower()).address + "#",
        name=stem,
        library_id=library_id,
        digest=_digest([best]),
    )


def pages_item(
    entry: Entry, folder: Spot, pages: Sequence[list[Typed]], sidecars: Sequence[Sidecar], limits: Limits
) -> Entry:
    """Completes the entry of a volume whose pages are files."""
    files = [page[0][0] for page in pages]
    name = entry.prefix.strip(" ._-") or (folder.name if folder.inside or not folder.depth else item_stem(folder.name))
    # HathiTrust names a volume's folder by its identifier, and its pages by eight digits.
    from_hathitrust = re.fullmatch(r"\d{8}\.txt", files[0].name) and re.fullmatch(r"\S*\d{4}\S*|\S*ark\+=\S+", name)
    stated = None if entry.prefix else _library_id(sidecars, limits)
    return replace(
        entry,
        kind="pages",
        format=pages[0][0][1],
        sidecars=tuple(spot.route(folder.path) for spot, _ in sidecars),
        place=f"{folder.address}#pages#{entry.prefix}",
        name=name,
        library_id=stated or (storable(name) if from_hathitrust else None),
        digest=_digest(files),
    )


def scans_item(spot: Spot, images: Sequence[File], sidecars: Sequence[Sidecar], limits: Limits) -> Entry:
    """A folder of page images, or one file of them."""
    is_folder = spot.name != images[0].name and not spot.name.lower().endswith(".zip")
    return Entry(
        "",
        str(spot.path),
        kind="scans",
        format="images",
        routes=(spot.route(spot.path),),
        sidecars=tuple(place.route(spot.path) for place, _ in sidecars if place.path.is_relative_to(spot.path.parent)),
        place=f"{spot.address}#scans",
        name=spot.name if is_folder else item_stem(spot.name),
        library_id=_library_id(sidecars, limits),
        digest=_digest(images),
    )


def _library_id(sidecars: Sequence[Sidecar], limits: Limits) -> str | None:
    identifiers = read_sidecars((file for _, file in sidecars), limits).metadata.identifiers
    stated = (identifiers[scheme] for scheme in ("hathitrust", "internet_archive", "urn") if scheme in identifiers)
    return next(map(file_safe, stated), None)


def _digest(files: Sequence[File]) -> str:
    """Of every file's size, and the start of three of them."""
    digest = xxhash.xxh3_64(str([file.size for file in files]).encode())
    if not any(file.size for file in files):
        return ""
    for index in sorted({len(files) * quarter // 4 for quarter in (1, 2, 3)}):
        try:
            digest.update(files[index].head(_SAMPLED_BYTES))
        except BadInput:
            digest.update(files[index].name.encode("utf-8", "replace"))
    return digest.hexdigest()
