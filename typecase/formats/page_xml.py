"""PAGE-XML, with its regions in the stated reading order."""

from collections import defaultdict
from collections.abc import Iterator

from typecase.formats.layout import Line, Mark, NewBlock, assemble, box_of, enclosing, number
from typecase.formats.markup import Element, local_name, parse, text_of
from typecase.formats.records import Box, Document, Page
from typecase.formats.regions import Kind, PageLayout, Region, TextLine, Word, confidence, matched_words, only_page

_REGIONS = ("{*}TextRegion", "{*}TableCell")
_READ_WHOLE: dict[str, Kind] = {
    "AdvertRegion": "boxed",
    "TableRegion": "text",
    **dict.fromkeys(("ImageRegion", "GraphicRegion", "LineDrawingRegion", "ChartRegion", "MapRegion"), "picture"),
}
_WHOLE_TAGS = tuple(f"{{*}}{name}" for name in _READ_WHOLE)


def read_page_xml(data: bytes) -> Document:
    root, warnings = parse(data)
    return Document("page_xml", assemble(_marks(root)), warnings=warnings)


def page_xml_layout(root: Element) -> PageLayout:
    page = only_page(root)
    lines: dict[Element, list[TextLine]] = defaultdict(list)
    for line in page.iter("{*}TextLine"):
        if (read := _text_line(line)).words:
            lines[next(line.iterancestors(*_REGIONS), None)].append(read)
    paragraphs: dict[Element, list[tuple[TextLine, ...]]] = defaultdict(list)
    for region in _in_reading_order(root, (*_REGIONS, *_WHOLE_TAGS)):
        own = lines.get(region, [])
        if not own and not any(_holds_text(inner) for inner in region.iterdescendants(*_REGIONS)):
            own = [TextLine(matched_words(text, ())) for text in _text(region).split("\n") if text.strip()]
        owner = [region, *region.iterancestors(*_WHOLE_TAGS)][-1]
        paragraphs[owner] += [tuple(own)] if own else []
    regions = [Region(_box(owner), tuple(own), _kind(owner)) for owner, own in paragraphs.items()]
    regions += [Region(None, (tuple(lines[None]),))] if lines[None] else []
    rules = [box for rule in page.iter("{*}SeparatorRegion") if (box := _box(rule))]
    width, height = number(page.get("imageWidth")), number(page.get("imageHeight"))
    return PageLayout("PAGE-XML", width, height, "pixel", regions, rules, text_of(root.find("{*}Metadata/{*}Creator")))


def _holds_text(region: Element) -> bool:
    return any(_text(element).strip() for element in region.iter(*_REGIONS, "{*}TextLine", "{*}Word"))


def _kind(region: Element) -> Kind | None:
    # Transkribus keeps the type in `custom`.
    heading = region.get("type") == "heading" or "type:heading;" in region.get("custom", "")
    return "heading" if heading else _READ_WHOLE.get(local_name(region))


def _text_line(line: Element) -> TextLine:
    """A corrected line often keeps its uncorrected words, so they give only the boxes."""
    known = [Word(_text(word).strip(), _box(word), _confidence(word)) for word in line.iterchildren("{*}Word")]
    text = _text(line).strip() or _words(line)
    words = matched_words(text, known) if known else (Word(word, None, _confidence(line)) for word in text.split())
    return TextLine(tuple(words), _box(line) or enclosing(word.box for word in known))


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


def _in_reading_order(root: Element, tags: tuple[str, ...] = _REGIONS) -> list[Element]:
    """Regions that the order leaves out, such as heads and page numbers, go first if above it and last if not."""
    place = {name: i for i, name in enumerate(_references(root.find(".//{*}ReadingOrder")))}
    listed, unlisted = [], []
    for region in root.iter(*tags):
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
    # Not by recursion, as tags that damage left open can nest deeper than Python's stack.
    waiting = [] if group is None else [group]
    while waiting:
        if name := (element := waiting.pop()).get("regionRef"):
            yield name
        waiting += reversed(sorted(element.iterchildren("{*}*"), key=_index))  # noqa: C413  Ties keep their order.


def _index(element: Element) -> int:
    return number(element.get("index")) or 0


def _best_reading(element: Element) -> Element | None:
    return min(element.iterchildren("{*}TextEquiv"), key=_index, default=None)


def _confidence(element: Element) -> float | None:
    best = _best_reading(element)
    return None if best is None else confidence(best.get("conf"))


def _text(element: Element) -> str:
    best = _best_reading(element)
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
