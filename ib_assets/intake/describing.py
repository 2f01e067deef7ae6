"""Makes the entry of each item that discovery finds, without reading the item through."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import xxhash

from ib_assets.intake.entry import Entry, FolderMode
from ib_assets.intake.institutional import list_rows
from ib_assets.intake.names import file_safe, is_from_internet_archive, item_stem
from ib_assets.intake.page_files import TypedFile
from ib_assets.intake.sidecars import read_sidecars
from typecase.errors import BadInput
from typecase.formats.files import File
from typecase.home.settings import Limits
from typecase.intake.discovery import Node
from typecase.wording import storable

_SAMPLED_BYTES = 1 << 18


Sidecar = tuple[Node, File]
"""A metadata file, and where it lies."""


def faulty(node: Node, cause: object) -> Entry:
    """Return an entry that stands for a file or folder that cannot be read, and gives the cause."""
    fault = f"{'/'.join(node.route(node.path))}: {cause}, then add it again"
    return Entry("", str(node.path), place=node.address, name=item_stem(node.name), fault=storable(fault))


def row_items(node: Node, file: File, form: str, limits: Limits) -> Iterator[Entry]:
    """Yield an entry for each row of a JSON Lines or Parquet file."""
    try:
        places = list_rows(file, form, limits)
    except BadInput as error:
        yield faulty(node, error)
        return
    seen: Counter[str] = Counter()
    for place in places:
        key = place.barcode or place.digest or f"row {place.row}"
        seen[key] += 1
        yield Entry(
            "",
            str(node.path),
            kind="row",
            format=form,
            routes=(node.route(node.path),),
            row=place.row,
            offset=place.offset,
            place=f"{node.address}#{key}#{seen[key]}",
            name=item_stem(node.name),
            library_id=place.barcode,
            digest=place.digest,
            fault=place.fault and faulty(node, place.fault).fault,
        )


def file_item(
    folder: Node, texts: Sequence[TypedFile], sidecars: Sequence[Sidecar], mode: FolderMode, limits: Limits
) -> Entry:
    """Return the entry of a book that is one file. `texts` are its formats, best first."""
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
        sidecars=tuple(node.route(source) for node, _ in sidecars),
        place=folder.child(stem.lower()).address + "#",
        name=stem,
        library_id=library_id,
        digest=_sample_digest([best]),
    )


def pages_item(
    entry: Entry, folder: Node, pages: Sequence[list[TypedFile]], sidecars: Sequence[Sidecar], limits: Limits
) -> Entry:
    """Complete the entry of a volume whose pages are files."""
    files = [page[0][0] for page in pages]
    name = entry.prefix.strip(" ._-") or (folder.name if folder.inside or not folder.depth else item_stem(folder.name))
    # HathiTrust names a volume's folder by its identifier, and its pages by eight digits.
    from_hathitrust = re.fullmatch(r"\d{8}\.txt", files[0].name) and re.fullmatch(r"\S*\d{4}\S*|\S*ark\+=\S+", name)
    stated = None if entry.prefix else _library_id(sidecars, limits)
    return replace(
        entry,
        kind="pages",
        format=pages[0][0][1],
        sidecars=tuple(node.route(folder.path) for node, _ in sidecars),
        place=f"{folder.address}#pages#{entry.prefix}",
        name=name,
        library_id=stated or (storable(name) if from_hathitrust else None),
        digest=_sample_digest(files),
    )


def scans_item(node: Node, images: Sequence[File], sidecars: Sequence[Sidecar], limits: Limits) -> Entry:
    """Return the entry of a folder of page images, or of one file of them."""
    is_folder = node.name != images[0].name and not node.name.lower().endswith(".zip")
    return Entry(
        "",
        str(node.path),
        kind="scans",
        format="images",
        routes=(node.route(node.path),),
        sidecars=tuple(place.route(node.path) for place, _ in sidecars if place.path.is_relative_to(node.path.parent)),
        place=f"{node.address}#scans",
        name=node.name if is_folder else item_stem(node.name),
        library_id=_library_id(sidecars, limits),
        digest=_sample_digest(images),
    )


def _library_id(sidecars: Sequence[Sidecar], limits: Limits) -> str | None:
    """Return the library's identifier that the metadata files state, in a form that can be a file's name."""
    identifiers = read_sidecars((file for _, file in sidecars), limits).metadata.identifiers
    stated = (identifiers[scheme] for scheme in ("hathitrust", "internet_archive", "urn") if scheme in identifiers)
    return next(map(file_safe, stated), None)


def _sample_digest(files: Sequence[File]) -> str:
    """Return a hash of every file's size and the start of three of them. It is empty if all the files are."""
    digest = xxhash.xxh3_64(str([file.size for file in files]).encode())
    if not any(file.size for file in files):
        return ""
    for index in sorted({len(files) * quarter // 4 for quarter in (1, 2, 3)}):
        try:
            digest.update(files[index].head(_SAMPLED_BYTES))
        except BadInput:
            digest.update(files[index].name.encode("utf-8", "replace"))
    return digest.hexdigest()
