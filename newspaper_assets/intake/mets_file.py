"""Finds the METS file that an issue was registered from. The registry holds only its folder."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from newspaper_assets.intake.members import kind_of
from newspaper_assets.intake.names import is_format_folder, stem_of
from newspaper_assets.intake.reading import stamp
from newspaper_assets.intake.records import Issue
from typecase.errors import BadInput
from typecase.formats.archives import open_archive
from typecase.formats.detect import extension
from typecase.formats.files import File, Folder, disk_file, list_folder
from typecase.formats.markup import Element, parse
from typecase.formats.mets import page_divisions
from typecase.home.settings import Limits
from typecase.intake.locations import ARCHIVE_ENDING


def mets_stamp(issue: Issue, scan_ids: Collection[str]) -> list[object] | None:
    """Return the sizes and times of all that an issue's articles are read from, or None when a source is gone."""
    scans = [stamp(scan) for scan in issue.scans if scan.scan_id in scan_ids]
    try:
        is_folder = Path(issue.source).is_dir()
        places = [file.place for file in _xml_files(list_folder(Path(issue.source)))] if is_folder else []
        states = [place.stat() for place in (places if is_folder else [Path(issue.source)]) if isinstance(place, Path)]
    except (OSError, BadInput):
        return None
    return None if None in scans else [scans, [(s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in states]]


def issue_mets(issue: Issue, limits: Limits) -> Element:
    """Return the root of an issue's METS file. Raise `BadInput` if none can be read."""
    fault = "no METS file is there. Put it back"
    files = (file for file in _candidates(issue, limits) if issue.series in ("", stem_of(file.name)))
    # A validated twin, `X_1.xml`, stands in for a damaged `X.xml`.
    for file in sorted(files, key=lambda file: len(file.name)):
        try:
            if kind_of(file) == "mets":
                root, warnings = parse(file.read(limits))
                if any("XML damaged" in warning for warning in warnings):
                    raise BadInput(f"{warnings[-1]}. Fetch it again")
                if page_divisions(root, without_files=True) and "reel" not in root.get("TYPE", "").lower():
                    return root
        except BadInput as error:
            fault = f"{file.name}: {error}"
    raise BadInput(fault)


def _candidates(issue: Issue, limits: Limits) -> Iterator[File]:
    source = Path(issue.source)
    if os.path.isdir(source):  # noqa: PTH112  This never raises.
        return _xml_files(list_folder(source))
    if not ARCHIVE_ENDING.search(source.name):
        return iter([disk_file(source)])
    folder, depth = open_archive(disk_file(source), limits), 1
    for name in filter(None, issue.folder.removeprefix(issue.source).split("/")):
        if name in folder.folders:
            folder = folder.enter(name)
        elif name in folder.files:
            folder = open_archive(folder.files[name], limits, depth := depth + 1)
        else:
            raise BadInput("the archive no longer holds the issue. Add the archive again")
    return _xml_files(folder)


def _xml_files(folder: Folder, *, is_top: bool = True) -> Iterator[File]:
    """Yield the files that may be METS, in a folder and in those of its subfolders that are named for a format."""
    yield from (file for file in folder.files.values() if extension(file.name) in ("xml", "mets"))
    for name in filter(is_format_folder, folder.folders if is_top else ()):
        with suppress(BadInput):
            yield from _xml_files(folder.enter(name), is_top=False)
