"""The ALTO export: a file for each page, with the cleaned words in their boxes, and a METS for the volume."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from ib_assets.export.boxed_pages import BoxedLine, BoxedPage, boxed_pages
from ib_assets.export.outline import Section, outline
from ib_assets.export.volume import CleanVolume
from typecase.export.alto import add, add_line, mark_first_part, mark_second_part, new_alto, serialised
from typecase.export.folders import METS_FILE, page_file
from typecase.export.mets import Area, Description, Division, PageFile, PhysicalPage, as_mets
from typecase.export.xml import language_tag, legal
from typecase.formats.alto import LINE_ROLE
from typecase.formats.layout import enclosing
from typecase.formats.markup import Element
from typecase.formats.records import CONTINUED, Box
from typecase.formats.regions import TextLine
from typecase.text.normalise import HYPHENS

_INCH1200_PER_POINT = 1200 / 72


def as_alto(volume: CleanVolume) -> Iterator[tuple[str, bytes]]:
    """Yield each file of a volume's folder after its path. The METS comes last, so only a whole folder has one."""
    record, listed = volume.record, {}
    for page in boxed_pages(volume):
        number = page.record["page"]
        path, content = page_file(number), _page(page, volume)
        listed[number] = PhysicalPage([PageFile.of(path, content)], volume.printed.get(number))
        yield path, content
    description = Description(
        **{name: record[name] for name in ("title", "author", "language", "rights")},
        date=record["year"] and f"{record['year']:04d}",
        identifiers={each["scheme"]: each["value"] for each in record["identifiers"]},
    )
    places = {page: place for place, page in enumerate(listed)}
    whole = Division("monograph", record["title"], children=[_division(each, places) for each in outline(volume)])
    yield METS_FILE, as_mets(record["volume_id"], description, list(listed.values()), whole)


def _division(section: Section, places: Mapping[int, int]) -> Division:
    areas = [Area(places[page]) for page in range(section.first_page, section.last_page + 1) if page in places]
    children = [_division(each, places) for each in section.sections]
    return Division("chapter" if section.is_chapter else "section", section.title, areas, children)


def _page(page: BoxedPage, volume: CleanVolume) -> bytes:
    if page.record["unit"] == "point":
        page = _in_inches(page)
    record, number = volume.record, page.record["page"]
    engines = list(filter(None, [record["ocr_engine"]]))
    root = new_alto(record["source"], f"{record['volume_id']}/{number}", engines, page.record["unit"] or "pixel")
    blocks = [list(own) for _, own in groupby(page.lines, lambda line: (line.role, line.block))]
    labels = [lines[0].role + CONTINUED * (not lines[0].opens_block) for lines in blocks]
    ids = {label: label.replace(" ", "_") for label in labels}
    if ids:
        tags = add(root, "Tags")
        for label, name in ids.items():
            add(tags, "StructureTag", ID=name, TYPE=LINE_ROLE, LABEL=label)
    size = {"WIDTH": page.record["width"], "HEIGHT": page.record["height"]}
    numbers = {"PHYSICAL_IMG_NR": number + 1, "PRINTED_IMG_NR": volume.printed.get(number)}
    element = add(add(root, "Layout"), "Page", ID="page", **size, **numbers)
    space = add(element, "PrintSpace", enclosing(line.box for line in page.lines))
    language = language_tag(record["language"])
    for place, (label, lines) in enumerate(zip(labels, blocks, strict=True)):
        name, box = f"block{place}", enclosing(line.box for line in lines)
        block = add(space, "TextBlock", box, ID=name, TAGREFS=ids[label], LANG=language)
        for line in lines:
            _add_line(block, f"{name}_line{line.line}", line)
    return serialised(root)


def _in_inches(page: BoxedPage) -> BoxedPage:
    """Return a page that is measured in points in 1200ths of an inch, since ALTO has no points."""

    def scaled(box: Box | None) -> Box | None:
        if not box:
            return None
        left, top, right, bottom = (round(edge * _INCH1200_PER_POINT) for edge in box)
        return left, top, right, bottom

    lines = [
        replace(line, box=scaled(line.box), words=[word._replace(box=scaled(word.box)) for word in line.words])
        for line in page.lines
    ]
    size = {name: round(page.record[name] * _INCH1200_PER_POINT) for name in ("width", "height")}
    return BoxedPage(page.record | size | {"unit": "inch1200"}, lines)


def _add_line(block: Element, name: str, line: BoxedLine) -> None:
    element = add_line(block, name, TextLine(tuple(line.words), line.box))
    strings = element.findall("{*}String")
    for place, read in line.read_as.items():
        is_first_part = line.begins and place == len(strings) - 1
        if (text := read.rstrip(HYPHENS) if is_first_part else read) != line.words[place].text:
            add(strings[place], "ALTERNATIVE", PURPOSE="OCR").text = legal(text)
    if line.finishes:
        mark_second_part(element, line.finishes)
    if line.begins:
        last = line.words[-1].text
        mark_first_part(element, line.begins, last[-1] if len(last) > 1 and last[-1] in HYPHENS else "-")
