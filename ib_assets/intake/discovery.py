"""Finds the volumes in files, folders and zips."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ib_assets.intake.describing import Sidecar, faulty, file_item, pages_item, row_items, scans_item
from ib_assets.intake.entry import Entry, FolderMode, Route
from ib_assets.intake.names import is_format_folder, is_paperwork, item_stem, scan_folder_rank
from ib_assets.intake.page_files import MAX_TEXT_PAGE_BYTES, TypedFile, choose_pages, page_shapes, volume_prefixes
from ib_assets.intake.scans import frames_of, is_page_image, page_images
from typecase.errors import BadInput
from typecase.formats.detect import METADATA_FORMATS, RECORD_FORMATS, TEXT_FORMATS, format_of
from typecase.formats.files import MB, File, Folder, disk_file, list_folder, open_zip
from typecase.intake.discovery import Node, Walk
from typecase.intake.names import natural_key, page_name

_UNREAD = {
    "image": "DjVu images are not read. Convert it to PDF or TIFF",
    "other_archive": "of archives, only zip and gzip are read. Unpack it",
    "unknown": "it is no format that is read. Convert it to text, ALTO, hOCR or another listed in docs/inputs.md",
    **dict.fromkeys(METADATA_FORMATS, "it holds only metadata. Put the volume's text beside it"),
}
_MAX_MEAN_PAGE_STEP = 3
"""Files whose numbers lie further apart than this, on average, may be books and not pages."""
_FOLDER_WIDE_STEMS = ("mets", "mods", "meta", "metadata", "marc", "dc")
"""Stems of metadata files that describe the one book in their folder, whatever its name."""


@dataclass
class Discovery(Walk[Entry]):
    """Tells which files are books, which are the pages of one, and which only describe them."""

    mode: FolderMode = "auto"
    """The value of `--folder`, which says whether a folder holds pages or books."""
    chosen_modes: Mapping[Path, FolderMode] = field(default_factory=dict)
    """The mode that the user gave for a folder or zip when adding it before."""
    records: list[TypedFile] = field(default_factory=list)
    """The files of library records that were found."""

    def _named_folder(self, path: Path) -> list[Entry]:
        found = list(self._enter(Node(path), path, []))
        return found or [faulty(Node(path), "the folder holds no volume. Put OCR text or scans in it")]

    def _named_files(self, parent: Path, paths: list[Path]) -> Iterator[Entry]:
        named = {path.name: disk_file(path) for path in paths}
        if all(format_of(file) == "mets" for file in named.values()) and not self._has_entered(parent):
            # A METS file stands for the pages around it.
            found = [entry for entry in self._enter(Node(parent), parent, []) if entry.kind == "pages"]
            if found := [entry for entry in found if any(route[-1] in named for route in entry.sidecars)]:
                yield from found
                return
        stems = {item_stem(name).lower() for name in named}
        try:
            siblings = list_folder(parent).files
        except BadInput:
            siblings = {}
        beside = {name: file for name, file in siblings.items() if item_stem(name).lower() in stems}
        files = {name: file for name, file in beside.items() if format_of(file) in METADATA_FORMATS} | named
        typed = [(file, format_of(file)) for file in files.values()]
        self.records += [(file, form) for file, form in typed if form in RECORD_FORMATS]
        if self.mode == "auto" and page_shapes([t for t in typed if t[1] in TEXT_FORMATS], self.limits):
            self.notes.append(f"Files in {parent} were named one by one, so each is a volume. For one, add the folder.")
        yield from self._books(Node(parent), typed, "auto", named=set(named))

    def _enter(self, node: Node, folder: Folder | Path, outer: list[Sidecar]) -> Iterator[Entry]:
        """Yield the volumes in a folder or zip, or its fault. `outer` are the metadata files that bear its name."""
        try:
            if listing := self._list_once(node, folder):
                yield from self._folder(node, listing, outer)
        except BadInput as error:
            yield faulty(node, error)

    def _folder(self, node: Node, folder: Folder, outer: list[Sidecar]) -> Iterator[Entry]:
        """Yield a folder's volumes: those made of its page files, its books, its scans, then its subfolders'."""
        mode = self.chosen_modes.get(node.path, "auto") if self.mode == "auto" else self.mode
        typed = _with_formats(folder)
        self.records += [(file, form) for file, form in typed if form in RECORD_FORMATS]
        sidecars = [(node.child(file.name), file) for file, form in typed if form in METADATA_FORMATS]
        has_mets = any(form == "mets" for _, form in typed)
        parts: dict[Route, Folder] = {(): folder}
        parts |= {
            (name,): folder.enter(name)
            for name in folder.folders
            if (is_format_folder(name) or (has_mets and len(folder.folders) == 1))
            and node.child(name).path not in self.exports
        }
        shapes = {
            key: found
            for key, part in parts.items()
            if (found := self._shapes(node, _with_formats(part) if key else typed, mode, has_mets)) is not None
        }
        if shapes:
            typed = [(file, form) for file, form in typed if () not in shapes or not _is_page(file, shapes[()])]
            typed = self._besides_pages(node, typed)
            others = {item_stem(file.name) for file, form in typed if form in TEXT_FORMATS}
            left = {file.name for file, _ in typed if item_stem(file.name) not in others}
            own = [(place, file) for place, file in sidecars if file.name in left]
            yield from self._paged_volumes(node, {key: parts[key] for key in shapes}, shapes, own + outer, mode)
        # A zip often wraps its volume in one folder.
        inherited = outer + sidecars if node.depth and len(folder.folders) == 1 and not shapes else []
        books = list(self._books(node, typed, mode, outer=[] if shapes else outer))
        yield from books

        by_stem = _by_stem(typed)
        inner: dict[str, list[Entry]] = {}
        for name in sorted(folder.folders, key=natural_key):
            if not node.depth and self._skips_export(node.child(name).path):
                continue
            if (name,) not in shapes:
                beside = [(node.child(f.name), f) for f, form in by_stem[name.lower()] if form in METADATA_FORMATS]
                if scan_folder_rank(name) is not None and not books:
                    beside = beside or sidecars
                inner[name] = list(self._enter(node.child(name), folder.folders[name], beside or inherited))
        scans = self._scans(node, typed, mode, sidecars + outer) if not shapes and not books else []
        if books and not shapes and sum(is_page_image(file) for file, _ in typed) > 2 * len(books):
            self.notes.append(f"The images in {node.address} lie beside text, and were passed over.")
        yield from scans
        yield from self._without_spare_scans(node, books + scans, inner, bool(shapes))

    def _scans(self, node: Node, typed: list[TypedFile], mode: FolderMode, sidecars: list[Sidecar]) -> list[Entry]:
        """Return the scanned volumes. A folder's single images are one, and a TIFF of many pages is another."""
        images = [file for file, _ in typed if is_page_image(file)]
        pages = page_images(images, self.limits) if mode != "books" or self._is_packed_volume(node) else []
        whole = [file for file in images if not pages or frames_of(file, self.limits) > 1]
        found = [scans_item(node.child(file.name), [file], [], self.limits) for file in whole]
        return [scans_item(node, pages, sidecars, self.limits), *found] if pages else found

    def _without_spare_scans(
        self, node: Node, books: list[Entry], inner: dict[str, list[Entry]], has_pages: bool
    ) -> Iterator[Entry]:
        """Yield the entries of the subfolders, less the scans of a volume that is read in another way."""
        scanned = {name for name, entries in inner.items() if entries and all(map(_lacks_text, entries))}
        others = [*books, *(entry for name, entries in inner.items() if name not in scanned for entry in entries)]
        is_one_volume = has_pages or (
            len(books) == len(others) == 1 and not books[0].fault and not _lacks_text(books[0])
        )
        stems = {entry.name.lower() for entry in others if not entry.fault}
        ranks = {name: rank for name in scanned if (rank := scan_folder_rank(name)) is not None}
        best = None if stems else min(ranks, key=lambda name: (ranks[name], name), default=None)
        for name, entries in inner.items():
            if name in scanned and (
                is_one_volume or item_stem(name).lower() in stems or (name in ranks and name != best)
            ):
                self.skipped.append(node.child(name).address)
            else:
                yield from entries

    def _shapes(self, node: Node, typed: list[TypedFile], mode: FolderMode, has_mets: bool) -> set[str] | None:
        """Return the shapes of the page files' names: None if no file is a page, and an empty set if all are."""
        texts = [(file, form) for file, form in typed if form in TEXT_FORMATS]
        if not texts or (mode == "books" and not self._is_packed_volume(node)):
            return None
        if mode == "pages":
            return set()
        if len(texts) == 1 and (name := page_name(texts[0][0].name)) and name.shape == "#" and (has_mets or node.depth):
            return {"#"} if name.number <= 1 else None
        return page_shapes(texts, self.limits) or None

    def _is_packed_volume(self, node: Node) -> bool:
        """Tell whether this lies in a zip inside an added folder. In a folder of books, a zip of pages is one book."""
        return bool(node.depth) and self._has_entered(node.path.parent)

    def _paged_volumes(
        self,
        node: Node,
        parts: Mapping[Route, Folder],
        shapes: Mapping[Route, set[str]],
        sidecars: list[Sidecar],
        mode: FolderMode,
    ) -> Iterator[Entry]:
        """Yield the volumes whose pages are files. `parts` are the folders of their formats."""
        known = sorted(set().union(*shapes.values()))
        listings = [list(part.files.values()) for part in parts.values()]
        names = [name for file in max(listings, key=len) if (name := page_name(file.name)) and name.shape in known]
        prefixes, numbers = volume_prefixes(names), [name.number for name in names]
        if len(prefixes) > 1:
            self.notes.append(
                f"{node.address} holds the pages of {len(prefixes)} volumes. For one, use --folder pages."
            )
        elif mode == "auto" and numbers and max(numbers) - min(numbers) > _MAX_MEAN_PAGE_STEP * len(numbers):
            self.notes.append(
                f"The files of {node.address} were read as one volume's pages, though their numbers lie far apart. "
                "If each is a book, use --folder books."
            )
        routes = tuple((*node.route(node.path), *key) for key in parts)
        for prefix in prefixes:
            entry = Entry("", str(node.path), folder_mode=mode, routes=routes, shapes=tuple(known), prefix=prefix)
            own = [(s, file) for s, file in sidecars if file.name.lower().startswith(prefix.strip(" ._-"))]
            if pages := choose_pages(listings, known, prefix):
                yield pages_item(entry, node, pages, own, self.limits)

    def _besides_pages(self, node: Node, typed: list[TypedFile]) -> list[TypedFile]:
        """Return the other files of a folder of pages, less notes and any copy of the same volume in one file."""
        books = []
        for file, form in typed:
            is_note = form == "text" and file.size < MAX_TEXT_PAGE_BYTES and "_djvu" not in file.name
            if form in TEXT_FORMATS and (is_note or item_stem(file.name).lower() == item_stem(node.name).lower()):
                self.skipped.append(node.child(file.name).address)
            else:
                books.append((file, form))
        return books

    def _books(
        self,
        node: Node,
        typed: list[TypedFile],
        mode: FolderMode,
        named: set[str] | None = None,
        outer: Sequence[Sidecar] = (),
    ) -> Iterator[Entry]:
        """Yield the items that are whole files of a folder. Files that share a stem are one item."""
        stems = _by_stem(typed)
        readable = [stem for stem, files in stems.items() if any(form in (*TEXT_FORMATS, "zip") for _, form in files)]
        loose = [
            (node.child(file.name), file)
            for stem, files in stems.items()
            for file, form in files
            if form in METADATA_FORMATS and stem in (*_FOLDER_WIDE_STEMS, item_stem(node.name).lower())
        ]
        for stem in sorted(stems, key=natural_key):
            files = stems[stem]
            sidecars = [(node.child(file.name), file) for file, form in files if form in METADATA_FORMATS]
            sidecars += [s for s in (*loose, *outer) if s not in sidecars] if len(readable) == 1 else []
            texts, namesakes = _without_namesakes(sorted((t for t in files if t[1] in TEXT_FORMATS), key=_preference))
            for namesake in namesakes:
                entry = file_item(node, [namesake], [], mode, self.limits)
                yield replace(entry, place=node.child(namesake[0].name).address + "#")
            found = [file_item(node, texts, sidecars, mode, self.limits)] if texts else []
            for file, form in files:
                if form in ("jsonl", "parquet"):
                    found += row_items(node.child(file.name), file, form, self.limits)
                elif form == "zip":
                    found = _with_zip(found, self._zip(node.child(file.name), file, sidecars))
            if named and any(file.name in named and is_page_image(file) for file, _ in files):
                files = [(file, form) for file, form in files if form not in METADATA_FORMATS]
            for file, form in files if not found else ():
                if file.name in (named or ()) and is_page_image(file):
                    found.append(scans_item(node.child(file.name), [file], sidecars, self.limits))
                elif file.name in (named or ()) or form == "other_archive":
                    found.append(faulty(node.child(file.name), _UNREAD[form]))
                elif form == "unknown":
                    self.skipped.append(node.child(file.name).address)
            yield from found

    def _zip(self, node: Node, file: File, sidecars: list[Sidecar]) -> list[Entry]:
        try:
            folder = open_zip(file, self.limits, node.depth + 1)
        except BadInput as error:
            return [faulty(node, error)]
        found = list(self._enter(replace(node, depth=node.depth + 1), folder, sidecars))
        return found or [faulty(node, "the zip holds no OCR text or scans. Check what was packed")]


def _with_formats(folder: Folder) -> list[TypedFile]:
    return [(file, format_of(file)) for file in folder.files.values() if not is_paperwork(file.name)]


def _by_stem(typed: list[TypedFile]) -> dict[str, list[TypedFile]]:
    stems: dict[str, list[TypedFile]] = defaultdict(list)
    for file, form in typed:
        stems[item_stem(file.name).lower()].append((file, form))
    return stems


def _without_namesakes(texts: list[TypedFile]) -> tuple[list[TypedFile], list[TypedFile]]:
    """Return one item's files, and those only named like them. `Poems.txt` and `poems.text` may be two books."""
    first: dict[tuple[str, str], File] = {}
    own: list[TypedFile] = []
    namesakes: list[TypedFile] = []
    for file, form in texts:
        like = first.setdefault((file.name.lower().removesuffix(".gz").rpartition(".")[0], form), file)
        (own if like is file or _begin_alike(like, file) else namesakes).append((file, form))
    return own, namesakes


def _begin_alike(one: File, other: File) -> bool:
    try:
        return one.head(MB) == other.head(MB)
    except BadInput:
        return False


def _is_page(file: File, shapes: set[str]) -> bool:
    if not shapes:
        return format_of(file) in TEXT_FORMATS
    name = page_name(file.name)
    return name is not None and name.shape in shapes and format_of(file) != "mets"


def _lacks_text(entry: Entry) -> bool:
    return entry.kind == "scans"


def _preference(typed: TypedFile) -> tuple[float, bool, str]:
    """Return a sort key that puts the best format of a book first."""
    file, form = typed
    name = file.name.lower()
    # These texts have no page marks, so a PDF's text layer is the better source. `_chocr` is a far larger `_hocr`.
    rank = TEXT_FORMATS.index("pdf") + 0.5 if "_djvu.txt" in name or "_searchtext" in name else TEXT_FORMATS.index(form)
    return rank, "_chocr" in name or "_searchtext" in name, name


def _with_zip(found: list[Entry], zipped: list[Entry]) -> list[Entry]:
    """Return the entries to keep where a zip shares its stem with other files, as the same item or its scans."""
    if found and all(map(_lacks_text, zipped)):
        return found
    if not found or len(zipped) > 1 or zipped[0].fault:
        return found + zipped
    return zipped if found[0].fault or (zipped[0].kind == "pages" and found[0].format in ("text", "pdf")) else found
