"""PAGE-XML, with its regions in the stated reading order."""

from collections import defaultdict
from collections.abc import Iterator

from typecase.formats.layout import Line, Mark, NewBlock, assemble, box_of, enclosing, number
from typecase.formats.markup import Element, parse
from typecase.formats.records import Box, Document, Page

_REGIONS = ("{*}TextRegion", "{*}TableCell")


def read_page_xml(data: bytes) -> Document:
    root, warnings = parse(data)
    return Document("page_xml", assemble(_marks(root)), warnings=warnings)


def _marks(root: Element) -> Iterator[Mark]:
    page = root.find(".//{*}Page")
    if page is not None:
        yield Page("", width=number(page.get("imageWidth")), height=number(page.get("imageHeight")))
    # In a damaged file a line may lie deeper in its region than it should, or in none.
    lines: dict[Element, list[Line]] = defaultdict(list)
    for line in root.iter("{*}TextLine"):
        if text := _text(line) or _words(line):
            lines[next(line.iterancestors(*_REGIONS), None)].append(Line(text, _box(line)))
    for region in _in_reading_order(root):
        yield NewBlock()
        if region in lines:
            yield from lines[region]
        elif region.find(".//{*}TextRegion") is None:
            yield from map(Line, _text(region).split("\n"))
    yield NewBlock()
    yield from lines[None]


def _in_reading_order(root: Element) -> list[Element]:
    """Regions that the order leaves out, such as heads and page numbers, go first if above it and last if not."""
    place = {name: i for i, name in enumerate(_references(root.find(".//{*}ReadingOrder")))}
    listed, unlisted = [], []
    for region in root.iter(*_REGIONS):
        places = [place[name] for e in (region, *region.iterancestors()) if (name := e.get("id")) in place]
        if places:
            listed.append((places[0], region))
        else:
            unlisted.append(region)
    ordered = [region for _, region in sorted(listed, key=lambda pair: pair[0])]
    body = enclosing(map(_box, ordered))
    above = [r for r in unlisted if body and (box := _box(r)) and (box[1] + box[3]) / 2 < body[1]]
    moved = set(above)
    return above + ordered + [region for region in unlisted if region not in moved]


def _references(group: Element | None) -> Iterator[str]:
    for child in sorted([] if group is None else group.iterchildren("{*}*"), key=_index):
        if name := child.get("regionRef"):
            yield name
        yield from _references(child)


def _index(element: Element) -> int:
    return number(element.get("index")) or 0


def _text(element: Element) -> str:
    best = min(element.iterchildren("{*}TextEquiv"), key=_index, default=None)
    return "" if best is None else best.findtext("{*}Unicode") or best.findtext("{*}PlainText") or ""


def _words(line: Element) -> str:
    return " ".join(map(_text, line.iterchildren("{*}Word"))).strip()


def _box(element: Element) -> Box | None:
    outline = element.find("{*}Coords")
    if outline is None:
        return None
    points = [point.split(",") for point in outline.get("points", "").split()]
    points += [[point.get("x"), point.get("y")] for point in outline]
    return enclosing(box_of(point * 2) for point in points)
