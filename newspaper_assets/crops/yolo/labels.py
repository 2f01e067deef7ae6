"""Reads pages with their true boxes from PAGE-XML, ALTO or COCO."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

from typecase.errors import BadInput
from typecase.formats.alto import alto_layouts
from typecase.formats.decoding import ascii_of, decode
from typecase.formats.detect import IMAGE_EXTENSIONS
from typecase.formats.files import disk_file, is_litter
from typecase.formats.markup import local_name, parse, root_name, text_of
from typecase.formats.page_xml import page_xml_layouts
from typecase.formats.regions import only_page
from typecase.home.settings import Limits

Edges = tuple[float, float, float, float]

_LAYOUTS = {"alto": alto_layouts, "PcGts": page_xml_layouts}
_RULES = ("separator", "separatorregion", "rule")


@dataclass(frozen=True, slots=True)
class LabelledPage:
    """A page's image, its true boxes, and the file of labels that they came from."""

    labels: Path
    image: Path
    size: tuple[float, float] | None
    """The page's width and height in the unit of `boxes`. None means the image's own pixels."""
    boxes: list[Edges]


def labelled_pages(sources: Sequence[Path]) -> list[LabelledPage]:
    """Return the labelled pages in these files and folders. Other files are passed over, and an image counts once."""
    pages: dict[Path, LabelledPage] = {}
    _images_in.cache_clear()
    for source in sources:
        if not source.exists():
            raise BadInput(f"{source}: there is no such file or folder. Check the path.")
        found = [page for path in _candidates(source) for page in _read(path)]
        if not found:
            raise BadInput(f"{source}: it holds no PAGE-XML, ALTO or COCO pages. Name such files, or their folder.")
        for page in found:
            pages.setdefault(page.image.resolve(), page)
    if not any(page.boxes for page in pages.values()):
        raise BadInput(f"{', '.join(map(str, sources))}: no page has a box. Mark out the pages' regions first.")
    return list(pages.values())


def _candidates(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    files = (path for path in source.rglob("*") if path.suffix.lower() in (".xml", ".json") and path.is_file())
    return sorted(path for path in files if not any(map(is_litter, path.relative_to(source).parts)))


def _read(path: Path) -> list[LabelledPage]:
    try:
        file = disk_file(path)
        if path.suffix.lower() == ".json":
            return list(_coco(path, file.read(Limits())))
        if root_name(ascii_of(file.head())) in _LAYOUTS:
            return [_layout(path, file.read(Limits()))]
    except BadInput as error:
        raise BadInput(f"{path}: {error}.") from error
    return []


def _layout(path: Path, data: bytes) -> LabelledPage:
    root, warnings = parse(data)
    if warnings:
        raise BadInput(f"{warnings[0]}. Mend it, or move it away")
    layout = only_page(_LAYOUTS[local_name(root)](root))
    size = (layout.width, layout.height) if layout.width and layout.height else None
    if not size and layout.unit != "pixel":
        raise BadInput(f"it measures in {layout.unit} and gives no size for the page. Add WIDTH and HEIGHT to its Page")
    named = root.find(".//{*}Page").get("imageFilename") or text_of(root.find(".//{*}fileName")) or ""
    # A file's own name goes first: pages are often renamed in pairs, and the name inside is left as it was.
    image = _image(path, [f"{path.stem}.", named, path.name.partition(".")[0] + "."])
    return LabelledPage(path, image, size, [region.box for region in layout.regions if region.box])


def _coco(path: Path, data: bytes) -> Iterator[LabelledPage]:
    try:
        coco = json.loads(decode(data)[0])
    except ValueError as error:
        raise BadInput(f"it is not valid JSON ({error}). Export it again, or move it away") from error
    if not (isinstance(coco, dict) and {"images", "annotations"} <= coco.keys()):
        return
    try:
        rules = {kind["id"] for kind in coco.get("categories", ()) if kind["name"].lower() in _RULES}
        boxes: dict[Any, list[Edges]] = defaultdict(list)
        for note in coco["annotations"]:
            if not note.get("iscrowd") and note.get("category_id") not in rules:
                x, y, width, height = map(_finite, note["bbox"])
                boxes[note["image_id"]].append((x, y, x + width, y + height))
        if unknown := boxes.keys() - {image["id"] for image in coco["images"]}:
            raise BadInput(f"it has boxes on image {unknown.pop()!r}, which it does not list. Export it again")
        for image in coco["images"]:
            size = _finite(image.get("width") or 0), _finite(image.get("height") or 0)
            yield LabelledPage(
                path, _image(path, [image["file_name"]]), size if all(size) else None, boxes[image["id"]]
            )
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise BadInput(
            f"it is not COCO as expected ({type(error).__name__}: {error}). Each image needs an id and a file_name, "
            "and each annotation an image_id and a bbox of four numbers"
        ) from error


def _finite(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{value} is no measure")
    return number


def _image(labels: Path, names: list[str]) -> Path:
    """Return the first of the named images that lies near the labels, as it is named or with another extension."""
    here, above = labels.absolute().parent, labels.absolute().parent.parent
    folders = (here, here / "images", above, above / "images")
    for name in filter(None, names):
        given = PureWindowsPath(name)
        stem = given.name.rpartition(".")[0] or given.name
        exact = (path for folder in folders if _is_image(path := folder / given.as_posix()))
        alike = filter(None, (_images_in(folder).get(stem) for folder in folders))
        if found := next(exact, None) or next(alike, None):
            return found
    wanted = next((name for name in names if name and not name.endswith(".")), labels.stem)
    raise BadInput(
        f"its image, {wanted}, is not found. Put it in the same folder, the one above, or `images` in either"
    )


def _is_image(path: Path) -> bool:
    return path.suffix[1:].lower() in IMAGE_EXTENSIONS and path.is_file()


@lru_cache(maxsize=8)
def _images_in(folder: Path) -> dict[str, Path]:
    """Return a folder's images by stem, in the best format where there are several."""
    images = list(filter(_is_image, folder.glob("*")))
    images.sort(key=lambda path: IMAGE_EXTENSIONS.index(path.suffix[1:].lower()), reverse=True)
    return {path.stem: path for path in images}
