"""Makes the rows of `newspaper_listed_articles`, by placing the articles of a METS file on the upright scans."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import polars as pl

from newspaper_assets.crop_types.tables import ADVERT, CONTENT, MASTHEAD, SECTION_HEADING, TYPES
from newspaper_assets.intake.mets_articles import Area, Kind, read_articles
from newspaper_assets.intake.mets_file import issue_mets
from newspaper_assets.intake.reading import delivered_xml
from newspaper_assets.intake.records import Issue, Scan
from newspaper_assets.stories.tables import LISTED_ARTICLES
from typecase.errors import BadInput
from typecase.formats.layout import enclosing, number
from typecase.formats.markup import Element, local_name, parse, text_of
from typecase.formats.mets import is_own
from typecase.formats.records import Box
from typecase.graph.tables import Columns
from typecase.home.settings import Limits, Settings
from typecase.wording import storable

_TYPES: dict[Kind, str] = {"advert": ADVERT, "masthead": MASTHEAD, "section heading": SECTION_HEADING}
_MAX_DISTORTION_RATIO = 1.03


def listed_articles(settings: Settings, issue: Issue, scans: Sequence[pl.DataFrame]) -> Columns:
    """Return an issue's rows, given each readable scan's row of `newspaper_scans`. No fault rejects the issue."""
    try:
        rows = list(_rows(issue, scans, settings.limits)) if issue.listed else []
    except BadInput as error:
        rows = [{"regions": [], "warning": storable(f"The issue's articles cannot be read: {error}.")}]
    columns: Columns = {name: [row.get(name) for row in rows] for name in LISTED_ARTICLES.schema.names()[2:]}
    return {"article": range(len(rows)), **columns}


def _rows(issue: Issue, scans: Sequence[pl.DataFrame], limits: Limits) -> Iterator[dict[str, Any]]:
    root = issue_mets(issue, limits)
    articles, records = read_articles(root), {each["scan_id"].item(): each for each in scans}
    pages = {scan.page: _Page(scan, records[scan.scan_id], limits) for scan in issue.scans if scan.scan_id in records}
    # A delivery that marks no adverts calls them articles too, as Typecase does a story that has no type.
    usual = CONTENT if any(article.kind == "advert" for article in articles) and not is_own(root) else None
    for article in articles:
        regions, parts, faults = [], [], []
        for block in article.blocks:
            for place, areas in groupby(block.areas, lambda area: area.page):
                if not (page := pages.get(place)):
                    continue
                try:
                    boxes = page.boxes(own := list(areas))
                except BadInput as error:
                    faults.append(f"Its place on page {place + 1} is not known: {str(error).rstrip('.')}.")
                else:
                    shared = {"scan_id": page.scan.scan_id, "is_headline": block.is_headline}
                    regions += [shared | {"box": list(box)} for box in boxes]
                    lines = page.lines(own) if block.role else {}
                    parts += [{"role": block.role, "heading": block.heading, **lines}] * len(boxes)
        if regions or faults:
            # A page that is withdrawn or rejected takes its headlines with it.
            headline = article.headline if article.blocks[0].areas[0].page in pages else None
            warning = storable(faults[0]) if faults else None
            yield {
                "regions": regions,
                "headline": headline,
                "type": article.own_type if article.own_type in TYPES else _TYPES.get(article.kind, usual),
                "warning": warning,
                "parts": parts if any(part["role"] for part in parts) else None,
            }


class _Alto:
    """The size of an ALTO file's page, and the box of each element that has an id."""

    def __init__(self, data: bytes) -> None:
        root, _ = parse(data)
        if local_name(root) != "alto" or (page := root.find(".//{*}Page")) is None:
            raise BadInput("its XML is not ALTO")
        width, height = number(page.get("WIDTH")) or 0, number(page.get("HEIGHT")) or 0
        self.size = (width, height) if width > 0 and height > 0 else None
        self.is_in_pixels = (text_of(root.find(".//{*}MeasurementUnit")) or "").lower() == "pixel"
        # Only boxes are kept, so that an issue's trees are not all held at once.
        self._places: dict[str, int] = {}
        self._boxes: list[tuple[int, Box | None]] = []
        block = 0
        for element in page.iterdescendants("{*}*"):
            block += local_name(element) in ("ComposedBlock", "TextBlock", "Illustration")
            self._places[element.get("ID", "")] = len(self._boxes)
            self._boxes.append((block, _box(element)))
        # A crop of Typecase's own export is a ComposedBlock. Its own id stands for it where it has no lines.
        self.in_crops: dict[str, tuple[Box | None, int | None]] = {}
        for crop in page.iterfind("{*}PrintSpace/{*}ComposedBlock"):
            self.in_crops[crop.get("ID", "")] = (box := _box(crop)), None
            self.in_crops |= {line.get("ID", ""): (box, place) for place, line in enumerate(crop.iter("{*}TextLine"))}

    def boxes(self, begin: str, end: str | None) -> list[Box]:
        """Return the box of an element, or one for each block that a run of elements passes through."""
        if (first := self._places.get(begin)) is None:
            raise BadInput(f"its ALTO has no element {begin}")
        run = self._boxes[first : max(first, self._places.get(end or begin, first)) + 1]
        return list(filter(None, (enclosing(box for _, box in own) for _, own in groupby(run, lambda each: each[0]))))


def _box(element: Element) -> Box | None:
    x, y, width, height = (number(element.get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    return None if x is None or y is None or not width or not height else (x, y, x + width, y + height)


class _Page:
    """Converts the areas of one page to boxes on its upright scan."""

    def __init__(self, scan: Scan, record: pl.DataFrame, limits: Limits) -> None:
        self.scan, self._limits = scan, limits
        width, height, turn = record.select("width", "height", "turn").row(0)
        self._size: tuple[int, int] = width, height
        self._turn: int = turn or 0
        self._size_as_delivered = self._size[::-1] if self._turn % 180 else self._size

    @cached_property
    def _alto(self) -> _Alto | str:
        """The page's ALTO, or why it cannot be had."""
        try:
            data = delivered_xml(self.scan, self._limits)
            return _Alto(data) if data is not None else "the page has no ALTO. Put it back, and add the issue again"
        except BadInput as error:
            return str(error)

    def boxes(self, areas: Sequence[Area]) -> list[Box]:
        """Return a block's boxes, by its coordinates on the image where their scale is known, or else by ALTO."""
        drawn = [(area.box, size) for area in areas if area.box and (size := self._image_size(area))]
        if not drawn:
            if isinstance(alto := self._alto, str):
                raise BadInput(alto)
            if not (size := alto.size or (self._size_as_delivered if alto.is_in_pixels else None)):
                raise BadInput("its ALTO gives no size for the page")
            drawn = [(box, size) for area in areas if area.begin for box in alto.boxes(area.begin, area.end)]
        return [self._upright(box, size) for box, size in drawn]

    def lines(self, areas: Sequence[Area]) -> dict[str, Any]:
        """Return the crop and the lines that a block of Typecase's own export names, or nothing if they are gone."""
        area, alto = next((area for area in areas if area.begin), None), self._alto
        if not area or isinstance(alto, str) or not alto.size:
            return {}
        (box, first), (_, last) = (alto.in_crops.get(name or "", (None, None)) for name in (area.begin, area.end))
        if not box:
            return {}
        count = 0 if first is None else max(first, last or 0) - first + 1
        return {"crop_box": list(self._upright(box, alto.size)), "first_line": first or 0, "lines": count}

    def _image_size(self, area: Area) -> tuple[int, int] | None:
        """Return the size of the image that an area is drawn on, of which the scan may be a smaller copy."""
        if isinstance(self._alto, _Alto) and self._alto.is_in_pixels and self._alto.size:
            return self._alto.size
        return self._size_as_delivered if self.scan.image and self.scan.image.name.lower() == area.file else None

    def _upright(self, box: Box, size: tuple[int, int]) -> Box:
        def fits(other: tuple[int, int]) -> bool:
            ratio = size[0] * other[1] / (size[1] * other[0])
            return max(ratio, 1 / ratio) <= _MAX_DISTORTION_RATIO

        if not fits(self._size_as_delivered) and not fits(self._size):
            width, height = self._size
            raise BadInput(f"its ALTO is {size[0]} by {size[1]}, which is not the image's shape, {width} by {height}")
        left, top, right, bottom = (min(max(edge / size[axis % 2], 0), 1) for axis, edge in enumerate(box))
        # The ALTO of an image that lies on its side may have been made upright.
        for _ in range(self._turn // 90 if fits(self._size_as_delivered) else 0):
            left, top, right, bottom = 1 - bottom, left, 1 - top, right
        width, height = self._size
        return round(left * width), round(top * height), round(right * width), round(bottom * height)
