"""Finds the issues in files, folders and archives."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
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
from typecase.home import HOME_MARKER
from typecase.home.settings import Limits
from typecase.intake.locations import Location
from typecase.intake.ordering import natural_key

_DEEPEST_FOLDER = 100


@dataclass(frozen=True, slots=True)
class _Spot:
    location: Location
    depth: int = 0
    """The number of archives entered."""

    def child(self, name: str) -> "_Spot":
        path, inside = self.location.path, self.location.inside
        return _Spot(Location(path, (*inside, name)) if self.depth else Location(str(Path(path, name))), self.depth)


@dataclass
class _Contents:
    """A folder together with the subfolders that only sort its files by format or page."""

    members: list[Member] = field(default_factory=list)
    listings: list[tuple[Member, Listing]] = field(default_factory=list)
    below: list[tuple[_Spot, Folder | Path]] = field(default_factory=list)
    unread: list[Issue] = field(default_factory=list)
    """METS files that could not be used."""
    foreign: list[Issue] = field(default_factory=list)
    """Images and archives in formats that are not read."""


@dataclass
class Discovery:
    limits: Limits
    exports: Collection[Path] = ()
    """Folders that this home was exported to, which are searched only when named."""
    notes: list[str] = field(default_factory=list)
    doubles: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    _entered: set[Path] = field(default_factory=set)

    def issues(self, paths: Sequence[Path]) -> Iterator[Issue]:
        named: dict[Path, list[Path]] = defaultdict(list)
        given = set(paths)
        for path in paths:
            if not given.isdisjoint(path.parents):
                continue
            if not path.is_dir():
                named[path.parent].append(path)
            elif (path / HOME_MARKER).exists():
                self.notes.append(f"{path} is a Typecase home, and was skipped.")
            elif path.resolve() not in self._entered:
                found = list(self._enter(_Spot(Location(str(path))), path))
                yield from found or [faulty(Location(str(path)), "the folder holds no scans. Check the path")]
        for parent, files in named.items():
            yield from self._named_files(parent, files)

    def _named_files(self, parent: Path, paths: list[Path]) -> Iterator[Issue]:
        spot, names = _Spot(Location(str(parent))), {path.name for path in paths}
        named = [Member(Location(str(path)), file := disk_file(path), kind_of(file)) for path in paths]
        if any(member.kind == "batch" for member in named):
            yield from self._enter(spot, parent)
            return
        contents = _Contents()
        try:
            folder = list_folder(parent)
        except BadInput:
            folder = Folder()
        if any(member.kind == "mets" for member in named):
            self._gather(spot, folder, (), contents)
            delivery = Delivery(spot.location, contents.members, self.limits, self.notes)
            stems = {member.stem.removesuffix("_1") for member in named if member.kind == "mets"}
            found = [i for i in delivery.issues(contents.listings) if i.series in ("", *stems)]
            unread = [issue for issue in contents.unread if Path(issue.source).name in names]
            yield from found or unread or [faulty(named[0].location, "it lists no pages. Name an issue's METS file")]
            left = {member.location for member in delivery.left()}
            named = [member for member in named if member.kind != "mets" and member.location in left]

        # A page's image and its XML go together, whichever is named.
        stems = {member.stem for member in named}
        shown = {member.stem for member in named if member.kind == "image"}
        for name, file in folder.files.items():
            if name not in names and stem_of(name) in stems:
                beside = Member(spot.child(name).location, file, kind_of(file))
                if beside.kind in ("ocr", "damaged") or (beside.kind == "image" and beside.stem not in shown):
                    named.append(beside)
        shown = {member.stem for member in named if member.kind == "image"}
        # Content tells an image's format, so a file with an odd name is tried as one.
        named = [
            replace(m, kind="image") if m.kind in ("other", "damaged") and m.stem not in shown else m for m in named
        ]
        yield from loose_issues(spot.location, named, self.limits, self.doubles)
        yield from self._archives(spot, named)

    def _enter(self, spot: _Spot, folder: Folder | Path) -> Iterator[Issue]:
        contents = _Contents()
        try:
            self._gather(spot, self._listed(spot, folder), (), contents)
        except BadInput as error:
            yield faulty(spot.location, error)
            return
        delivery = Delivery(spot.location, contents.members, self.limits, self.notes)
        found = list(delivery.issues(contents.listings))
        if contents.unread and not found:
            self.notes += [f"{issue.fault}. Its pages are read without it." for issue in contents.unread]
        found += loose_issues(spot.location, delivery.left(), self.limits, self.doubles)
        if found or contents.unread:
            self.skipped += [issue.folder for issue in contents.foreign]
        found = found or contents.unread[:1] or contents.foreign
        found += self._archives(spot, contents.members)
        for child, inner in contents.below:
            found += self._enter(child, inner)
        yield from found
        yield from self._absent(spot, contents.members, found)

    def _listed(self, spot: _Spot, folder: Folder | Path) -> Folder:
        if len(spot.location.inside) > _DEEPEST_FOLDER:
            raise BadInput(f"folders are nested over {_DEEPEST_FOLDER} deep. Unpack it")
        if not isinstance(folder, Path):
            return folder
        if folder in self.exports:
            self.notes.append(f"{folder} holds an export, and was skipped. To add it, name it.")
        if folder in self.exports or folder.resolve() in self._entered:
            return Folder()
        self._entered.add(folder.resolve())
        return list_folder(folder)

    def _gather(self, spot: _Spot, folder: Folder, trail: tuple[str, ...], contents: _Contents) -> None:
        for name, file in folder.files.items():
            member = Member(spot.child(name).location, file, kind_of(file), trail)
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
            child, inner = spot.child(name), folder.folders[name]
            if is_thumbnail(name):
                self.skipped.append(child.location.address)
            elif is_format_folder(name) or name.lower() in named or _is_one_page(name, folder):
                try:
                    self._gather(child, self._listed(child, inner), (*trail, name), contents)
                except BadInput:
                    self._entered.discard(Path(child.location.path).resolve())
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

    def _archives(self, spot: _Spot, members: Sequence[Member]) -> Iterator[Issue]:
        for member in members:
            if member.kind != "archive":
                continue
            try:
                folder = open_archive(member.file, self.limits, spot.depth + 1)
            except BadInput as error:
                yield faulty(member.location, error)
                continue
            found = list(self._enter(_Spot(member.location, spot.depth + 1), folder))
            if folder.damage or not found:
                found.append(faulty(member.location, folder.damage or "it holds no scans. Check what was packed"))
            yield from found

    def _absent(self, spot: _Spot, members: Sequence[Member], found: Sequence[Issue]) -> Iterator[Issue]:
        """The issues that a batch file lists, and the delivery lacks."""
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
            address = posixpath.normpath(f"{spot.location.address}/{route}")
            if address.lower() not in present:
                cause = f"it lists the issue {route}, whose pages are not there. Fetch it, and add the batch again"
                yield replace(faulty(batch.location, cause), folder=address, name=posixpath.basename(route))


def _is_one_page(name: str, parent: Folder) -> bool:
    """`p1` may as well be a first part, with many pages in it."""
    if not is_page_folder(name):
        return False
    try:
        folder = parent.enter(name)
    except BadInput:
        return False
    return not folder.folders and len({stem_of(f.name) for f in folder.files.values() if kind_of(f) == "image"}) <= 1


def _folders(route: str) -> list[str]:
    return route.lower().split("/")[:-1]
