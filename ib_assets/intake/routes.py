"""Follows a registered volume's routes to its files, on disk and inside zips."""

from ib_assets.intake.entry import Entry, Route, sidecar_routes
from ib_assets.intake.page_files import TypedFile, choose_pages
from ib_assets.intake.scans import is_page_image, page_images
from typecase.errors import BadInput
from typecase.formats.files import MB, File, Folder, disk_file, list_folder, open_zip, over_limit
from typecase.home.settings import Limits


def follow(entry: Entry, route: Route, limits: Limits) -> File | Folder:
    """Return the file or folder that a route leads to."""
    path, rest = entry.base, list(route)
    while rest and path.is_dir():
        path /= rest.pop(0)
    here: File | Folder = list_folder(path) if path.is_dir() else disk_file(path)
    depth = 0
    for name in rest:
        if isinstance(here, File):
            depth += 1
            here = open_zip(here, limits, depth)
        if name not in here.files and name not in here.folders:
            raise BadInput(f"{name} is no longer in the zip. Add the zip again")
        here = here.files.get(name) or here.enter(name)
    return here


def file_at(entry: Entry, route: Route, limits: Limits) -> File:
    """Return the file that a route leads to. Raise `BadInput` if it is a folder, or would expand too far."""
    file = follow(entry, route, limits)
    if isinstance(file, Folder):
        raise BadInput("it is now a folder. Add it again")
    if isinstance(file.place, tuple) and file.size > limits.expanded_mb * MB:
        raise over_limit(f"it expands to {file.size / MB:,.0f} MB", "expanded_mb", limits)
    return file


def folder_at(entry: Entry, route: Route, limits: Limits) -> Folder:
    """Return the listing of the folder or zip that a route leads to."""
    place = follow(entry, route, limits)
    return open_zip(place, limits) if isinstance(place, File) else place


def page_files_of(entry: Entry, limits: Limits) -> list[list[TypedFile]]:
    """Return the pages of a volume whose pages are files, in the order of their names, each in all its formats."""
    folders = [folder_at(entry, route, limits) for route in entry.routes]
    return choose_pages([folder.files.values() for folder in folders], entry.shapes, entry.prefix)


def sidecar_files(entry: Entry, limits: Limits) -> list[File]:
    """Return those of a volume's metadata files that are still there."""
    routes = [route for route in sidecar_routes(entry) if (entry.base / route[0]).exists()]
    files = []
    for route in routes:
        try:
            files.append(file_at(entry, route, limits))
        except BadInput:
            continue  # It was removed. If its zip is at fault, reading the text will say so.
    return files


def content_files(entry: Entry, limits: Limits) -> list[File]:
    """Return the files that hold the pages of a volume that is not a row, in its best format."""
    place = follow(entry, entry.routes[0], limits)
    if isinstance(place, File) and (entry.kind == "file" or is_page_image(place)):
        return [place]
    files = (open_zip(place, limits) if isinstance(place, File) else place).files.values()
    if entry.kind == "scans":
        return page_images(files, limits)
    return [page[0][0] for page in choose_pages([files], entry.shapes, entry.prefix)]
