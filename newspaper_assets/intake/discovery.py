"""Finds the issues in files, folders and archives."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from newspaper_assets.intake.loose_pages import loose_issues
from newspaper_assets.intake.members import Member, faulty, kind_of
from newspaper_assets.intake.mets import Listing, listed_issues, read_listing
from newspaper_assets.intake.mets_issues import Delivery
from newspaper_assets.intake.names import is_format_folder, is_page_folder, is_thumbnail, stem_of
from newspaper_assets.intake.records import Issue
from typecase.errors import BadInput
from typecase.formats.archives import open_archive
from typecase.formats.detect import format_of
from typecase.formats.files import Folder, disk_file, list_folder
from typecase.intake.discovery import Node, Walk
from typecase.intake.locations import Location
from typecase.intake.names import natural_key


@dataclass
class _Contents:
    """A folder together with the subfolders that only sort its files by format or page."""

    members: list[Member] = field(default_factory=list)
    listings: list[tuple[Member, Listing]] = field(default_factory=list)
    below: list[tuple[Node, Folder | Path]] = field(default_factory=list)
    """The other subfolders, which are entered in their turn."""
    unread: list[Issue] = field(default_factory=list)
    """The faults of METS files that could not be used."""
    foreign: list[Issue] = field(default_factory=list)
    """The faults of images and archives in formats that are not read."""


@dataclass
class Discovery(Walk[Issue]):
    """Gathers each folder's files into issues, by their METS files or else by their names."""

    doubles: list[str] = field(default_factory=list)
    """The addresses of images that were passed over for a better one of the same page."""

    def _named_folder(self, path: Path) -> list[Issue]:
        found = list(self._enter(Node(path), path))
        return found or [faulty(Location(str(path)), "the folder holds no scans. Check the path")]

    def _named_files(self, parent: Path, paths: list[Path]) -> Iterator[Issue]:
        node, names = Node(parent), {path.name for path in paths}
        named = [Member(Location(str(path)), file := disk_file(path), kind_of(file)) for path in paths]
        if any(member.kind == "batch" for member in named):
            yield from self._enter(node, parent)
            return
        contents = _Contents()
        try:
            folder = list_folder(parent)
        except BadInput:
            folder = Folder()
        if any(member.kind == "mets" for member in named):
            self._gather(node, folder, (), contents)
            delivery = Delivery(node.location, contents.members, self.limits, self.notes)
            stems = {member.stem.removesuffix("_1") for member in named if member.kind == "mets"}
            found = [i for i in delivery.issues(contents.listings) if i.series in ("", *stems)]
            unread = [issue for issue in contents.unread if Path(issue.source).name in names]
            yield from found or unread or [faulty(named[0].location, "it lists no pages. Name an issue's METS file")]
            left = {member.location for member in delivery.left()}
            named = [member for member in named if member.kind != "mets" and member.location in left]

        # A page's image and its XML go together, whichever is named.
        stems = {member.stem for member in named}
        with_image = {member.stem for member in named if member.kind == "image"}
        for name, file in folder.files.items():
            if name not in names and stem_of(name) in stems:
                beside = Member(node.child(name).location, file, kind_of(file))
                if beside.kind in ("ocr", "damaged") or (beside.kind == "image" and beside.stem not in with_image):
                    named.append(beside)
        with_image = {member.stem for member in named if member.kind == "image"}
        # Content tells an image's format, so a file with an odd name is tried as one.
        named = [
            replace(m, kind="image") if m.kind in ("other", "damaged") and m.stem not in with_image else m
            for m in named
        ]
        yield from loose_issues(node.location, named, self.limits, self.doubles)
        yield from self._archives(node, named)

    def _enter(self, node: Node, folder: Folder | Path) -> Iterator[Issue]:
        """Yield the issues in a folder or archive and in all that lies under it."""
        contents = _Contents()
        try:
            self._gather(node, self._listing_of(node, folder), (), contents)
        except BadInput as error:
            yield faulty(node.location, error)
            return
        delivery = Delivery(node.location, contents.members, self.limits, self.notes)
        found = list(delivery.issues(contents.listings))
        if contents.unread and not found:
            self.notes += [f"{issue.fault}. Its pages are read without it." for issue in contents.unread]
        found += loose_issues(node.location, delivery.left(), self.limits, self.doubles)
        if found or contents.unread:
            self.skipped += [issue.folder for issue in contents.foreign]
        found = found or contents.unread[:1] or contents.foreign
        found += self._archives(node, contents.members)
        for child, inner in contents.below:
            found += self._enter(child, inner)
        yield from found
        yield from self._absent(node, contents.members, found)

    def _listing_of(self, node: Node, folder: Folder | Path) -> Folder:
        """Return a folder's listing, which is empty if the folder is an export or has been entered before."""
        if isinstance(folder, Path) and self._skips_export(folder):
            return Folder()
        return self._list_once(node, folder) or Folder()

    def _gather(self, node: Node, folder: Folder, trail: tuple[str, ...], contents: _Contents) -> None:
        """Add a folder's files to `contents`, with those of the subfolders that only sort them by format or page."""
        for name, file in folder.files.items():
            member = Member(node.child(name).location, file, kind_of(file), trail)
            if member.kind == "image" and is_thumbnail(name):
                self.skipped.append(member.location.address)
                continue
            contents.members.append(member)
            if member.kind == "mets":
                self._read_mets(member, contents)
            elif member.kind == "other" and format_of(file) in ("other_archive", "image"):
                contents.foreign.append(faulty(member.location, "this format is not read. Unpack or convert it"))
        named = {name for _, listing in contents.listings for route in listing.routes for name in _folders(route)}
        for name in sorted(folder.folders, key=natural_key):
            child, inner = node.child(name), folder.folders[name]
            if is_thumbnail(name):
                self.skipped.append(child.address)
            elif is_format_folder(name) or name.lower() in named or _is_one_page(name, folder):
                try:
                    self._gather(child, self._listing_of(child, inner), (*trail, name), contents)
                except BadInput:
                    self._entered.discard(child.path.resolve())
                    contents.below.append((child, inner))  # Entering it will give the cause.
            else:
                contents.below.append((child, inner))

    def _read_mets(self, member: Member, contents: _Contents) -> None:
        try:
            listing = read_listing(member.file.read(self.limits))
        except BadInput as error:
            contents.unread.append(faulty(member.location, error))
        else:
            if listing.pages or listing.is_reel:
                contents.listings.append((member, listing))

    def _archives(self, node: Node, members: Sequence[Member]) -> Iterator[Issue]:
        """Yield the issues in those of a folder's files that are archives."""
        for member in members:
            if member.kind != "archive":
                continue
            try:
                folder = open_archive(member.file, self.limits, node.depth + 1)
            except BadInput as error:
                yield faulty(member.location, error)
                continue
            root = Node(Path(member.location.path), member.location.inside, node.depth + 1)
            found = list(self._enter(root, folder))
            if folder.damage or not found:
                found.append(faulty(member.location, folder.damage or "it holds no scans. Check what was packed"))
            yield from found

    def _absent(self, node: Node, members: Sequence[Member], found: Sequence[Issue]) -> Iterator[Issue]:
        """Yield a fault for each issue that a batch file lists and the delivery lacks."""
        listed: dict[str, Member] = {}
        for batch in (member for member in members if member.kind == "batch"):
            try:
                routes = listed_issues(batch.file.read(self.limits))
            except BadInput as error:
                yield faulty(batch.location, error)
            else:
                listed = {posixpath.dirname(posixpath.join(*batch.trail, route)): batch for route in routes} | listed
        present = {issue.folder.lower() for issue in found}
        present |= {posixpath.dirname(address) for address in present}
        for route, batch in listed.items():
            address = posixpath.normpath(f"{node.address}/{route}")
            if address.lower() not in present:
                cause = f"it lists the issue {route}, whose pages are not there. Fetch it, and add the batch again"
                yield replace(faulty(batch.location, cause), folder=address, name=posixpath.basename(route))


def _is_one_page(name: str, parent: Folder) -> bool:
    """Tell whether a subfolder holds one page's files. `p1` may as well be a first part, with many pages in it."""
    if not is_page_folder(name):
        return False
    try:
        folder = parent.enter(name)
    except BadInput:
        return False
    return not folder.folders and len({stem_of(f.name) for f in folder.files.values() if kind_of(f) == "image"}) <= 1


def _folders(route: str) -> list[str]:
    return route.lower().split("/")[:-1]
