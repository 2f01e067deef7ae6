"""Reads PAGE-XML, with its regions in the stated reading order."""

import re
from collections import defaultdict
from collections.abc import Iterator

from typecase.formats.layout import assemble, box_of, enclosing, number
from typecase.formats.markup import Element, local_name, parse, text_of
from typecase.formats.records import Box, Document
from typecase.formats.regions import (
    Kind,
    PageLayout,
    Paragraph,
    Region,
    TextLine,
    confidence,
    marks_of,
    matched_words,
    role_named,
)
from typecase.formats.table_rows import as_row, rows_across
from typecase.formats.words import Word, in_reading_direction, line_text

_REGIONS = ("{*}TextRegion", "{*}TableCell")
_READ_WHOLE: dict[str, Kind] = {
    "AdvertRegion": "boxed",
    "TableRegion": "text",
    **dict.fromkeys(("ImageRegion", "GraphicRegion", "LineDrawingRegion", "ChartRegion", "MapRegion"), "picture"),
}
"""The kind of each element that is read as one region, with all the regions inside it."""
_WHOLE_TAGS = tuple(f"{{*}}{name}" for name in _READ_WHOLE)
# Transkribus keeps a region's type and a line's place in the attribute `custom`.
_CUSTOM_TYPE, _CUSTOM_INDEX = re.compile(r"\btype:([^;}]+)"), re.compile(r"readingOrder ?\{index:(\d{1,6})")


def read_page_xml(data: bytes) -> Document:
    root, warnings = parse(data)
    return Document("page_xml", assemble(marks_of(page_xml_layouts(root))), warnings=warnings)


def page_xml_layouts(root: Element) -> Iterator[PageLayout]:
    """Yield the layout of the file's page. In a damaged file a line may lie deeper than it should, or in no region."""
    lines: dict[Element, list[Element]] = defaultdict(list)
    for line in root.iter("{*}TextLine"):
        lines[next(line.iterancestors(*_REGIONS), None)].append(line)
    parts: dict[Element, dict[Element, Paragraph]] = defaultdict(dict)
    for region in _in_reading_order(root):
        own = _paragraph(lines.get(region, []))
        if not own and not any(_holds_text(inner) for inner in region.iterdescendants(*_REGIONS)):
            texts = [text for text in _text(region).split("\n") if text.strip()]
            own = tuple(TextLine(matched_words(text, ()), _box(region) if len(texts) == 1 else None) for text in texts)
        parts[[region, *region.iterancestors(*_WHOLE_TAGS)][-1]] |= {region: own} if own else {}
    regions = [_region(owner, own) for owner, own in parts.items()]
    regions += [Region(None, (strays,))] if (strays := _paragraph(lines[None])) else []
    if (page := root.find(".//{*}Page")) is not None or regions:
        width, height = (None if page is None else number(page.get(name)) for name in ("imageWidth", "imageHeight"))
        rules = [box for rule in root.iter("{*}SeparatorRegion") if (box := _box(rule))]
        software = text_of(root.find("{*}Metadata/{*}Creator"))
        yield PageLayout("PAGE-XML", width, height, "pixel", regions, rules, software)


def _region(owner: Element, parts: dict[Element, Paragraph]) -> Region:
    name = local_name(owner)
    if name == "TableRegion":
        return Region(_box(owner), _table_rows(parts), _READ_WHOLE[name], role="table")
    role = role_named(owner.get("type"), *_CUSTOM_TYPE.findall(owner.get("custom", "")))
    kind = "heading" if role == "heading" else _READ_WHOLE.get(name)
    return Region(_box(owner), tuple(parts.values()), kind, role=role)


def _table_rows(cells: dict[Element, Paragraph]) -> tuple[Paragraph, ...]:
    """Read a table by its cells' row and column numbers where all have them, and else by their boxes."""
    rows: dict[int, list[tuple[int, Paragraph]]] = defaultdict(list)
    for cell, lines in cells.items():
        stated = next(cell.iterfind("{*}Roles/{*}TableCellRole"), cell)
        row, column = stated.get("rowIndex") or cell.get("row"), stated.get("columnIndex") or cell.get("col")
        if (place := number(row)) is None:
            return rows_across(list(cells.values()))
        rows[place].append((number(column) or 0, lines))
    read = tuple(as_row(lines for _, lines in sorted(rows[row], key=lambda cell: cell[0])) for row in sorted(rows))
    return (read,) if read else ()


def _paragraph(lines: list[Element]) -> Paragraph:
    places = [number(line.get("index") or "".join(_CUSTOM_INDEX.findall(line.get("custom", "")))) for line in lines]
    if None not in places:
        lines = [line for _, line in sorted(zip(places, lines, strict=True), key=lambda pair: pair[0] or 0)]
    return tuple(line for line in map(_text_line, lines) if line.words)


def _holds_text(region: Element) -> bool:
    return any(_text(element).strip() for element in region.iter(*_REGIONS, "{*}TextLine", "{*}Word"))


def _text_line(line: Element) -> TextLine:
    """Read a line. A corrected line often keeps its uncorrected words, so they give only the boxes."""
    listed = [Word(_word_text(word), _box(word), _confidence(word)) for word in line.iterchildren("{*}Word")]
    known = in_reading_direction([word for word in listed if word.text])
    text = _text(line).strip() or line_text(known)
    words = matched_words(text, known) if known else (Word(word, None, _confidence(line)) for word in text.split())
    return TextLine(tuple(words), _box(line) or enclosing(word.box for word in listed))


def _in_reading_order(root: Element) -> list[Element]:
    """Return the regions in the stated order.

    One that the order leaves out goes first if it lies above the rest, before its text if it is a heading, and
    otherwise last.
    """
    place = {name: i for i, name in enumerate(_references(root.find(".//{*}ReadingOrder")))}
    listed, unlisted = [], []
    for region in root.iter(*_REGIONS, *_WHOLE_TAGS):
        places = [place[name] for e in (region, *region.iterancestors()) if (name := e.get("id")) in place]
        if places:
            listed.append((places[0], region))
        else:
            unlisted.append(region)
    ordered = [region for _, region in sorted(listed, key=lambda pair: pair[0])]
    body = enclosing(map(_box, ordered))
    above = [r for r in unlisted if body and (box := _box(r)) and (box[1] + box[3]) / 2 < body[1]]
    moved = set(above)
    for heading in (region for region in unlisted if region not in moved and region.get("type") == "heading"):
        if (
            under := next((i for i, region in enumerate(ordered) if _opens(_box(heading), _box(region))), None)
        ) is not None:
            ordered.insert(under, heading)
            moved.add(heading)
    return above + ordered + [region for region in unlisted if region not in moved]


def _opens(heading: Box | None, region: Box | None) -> bool:
    """Tell whether a region begins under a heading, in its column."""
    return bool(heading and region and region[1] >= heading[1] and region[0] < heading[2] and region[2] > heading[0])


def _references(group: Element | None) -> Iterator[str]:
    """Yield the ids of the regions that a ReadingOrder names, in order."""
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


def _word_text(word: Element) -> str:
    return (_text(word) or "".join(map(_text, word.iterchildren("{*}Glyph")))).strip()


def _box(element: Element) -> Box | None:
    outline = element.find("{*}Coords")
    if outline is None:
        return None
    points = [point.split(",") for point in outline.get("points", "").split()]
    points += [[point.get("x"), point.get("y")] for point in outline]
    return enclosing(box_of(point * 2) for point in points)
