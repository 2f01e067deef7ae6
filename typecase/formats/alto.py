"""ALTO 1 to 4, in any namespace or none."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from typecase.formats.layout import Line, Mark, NewBlock, enclosing, number
from typecase.formats.markup import Element, local_name, parse_pages, text_of
from typecase.formats.records import Box, Document, Metadata, Page
from typecase.formats.regions import Kind, PageLayout, Region, TextLine, Word, confidence, only_page
from typecase.text.normalise import HYPHENS

CROP_TYPES: dict[Kind, str] = {
    "text": "TextCrop",
    "heading": "HeadingCrop",
    "boxed": "BoxedCrop",
    "picture": "Illustration",
}
"""The TYPE of the ComposedBlock that Typecase writes for each kind of crop."""
HEADED = "Headed"
"""The label of the tag on a crop that opens with a heading."""

_READ_WHOLE: dict[str, Kind] = {
    **{name.lower(): kind for kind, name in CROP_TYPES.items()},
    "advertisement": "boxed",
    "table": "text",
    "image": "picture",
}
_HEADING_LABEL = re.compile(r"(sub|section)?[ _-]?(heading|headline|title)")
_BLOCKS = ("{*}ComposedBlock", "{*}TextBlock", "{*}Illustration")


def read_alto(data: bytes) -> Document:
    pages, root, warnings = parse_pages(data, "Page", _marks)
    return Document("alto", pages, Metadata(ocr_engine=_software(root)), warnings)


def alto_layout(root: Element) -> PageLayout:
    page = only_page(root)
    _return_strayed_words(page)
    labels = {tag.get("ID"): tag.get("LABEL", "").lower() for tag in root.iterfind("{*}Tags/{*}*")}
    fonts = {style.get("ID"): style.get("FONTFAMILY", "").lower() for style in root.iter("{*}TextStyle")}
    lines: dict[Element, list[Element]] = {}
    for element in page.iter(*_BLOCKS, "{*}TextLine"):
        if local_name(element) == "TextLine":
            lines.setdefault(_owner(element), []).append(element)
        elif local_name(element) != "ComposedBlock" or _kind(element):
            lines.setdefault(_owner(element), [])
    regions = [_region(block, lines[block], labels, fonts) for block in _in_reading_order(root, list(lines))]
    rules = [box for rule in page.iter("{*}GraphicalElement") if (box := _box(rule))]
    # Tenths of a millimetre were the default while the unit could be left out.
    unit = text_of(root.find(".//{*}MeasurementUnit")) or "mm10"
    width, height = number(page.get("WIDTH")), number(page.get("HEIGHT"))
    return PageLayout("ALTO", width, height, unit, regions, rules, _software(root))


def _software(root: Element) -> str | None:
    return text_of(root.find(".//{*}ocrProcessingStep//{*}softwareName")) or text_of(root.find(".//{*}softwareName"))


def _kind(block: Element) -> Kind | None:
    return "picture" if local_name(block) == "Illustration" else _READ_WHOLE.get(block.get("TYPE", "").lower())


def _owner(element: Element) -> Element:
    """The advert, table or picture that holds an element, else its own block. An article may span many columns."""
    blocks = [*reversed(list(element.iterancestors(*_BLOCKS))), element]
    whole = (block for block in blocks if _kind(block))
    return next(whole, element.getparent() if local_name(element) == "TextLine" else element)


def _in_reading_order(root: Element, blocks: list[Element]) -> list[Element]:
    """Blocks that the order leaves out come last."""
    names = (name for ref in root.iterfind("{*}ReadingOrder//{*}ElementRef") for name in ref.get("REF", "").split())
    place = {name: i for i, name in enumerate(dict.fromkeys(names))}

    def first_named(block: Element) -> int:
        kin = (element.get("ID") for element in (*block.iter("{*}*"), *block.iterancestors()))
        return min((place[name] for name in kin if name in place), default=len(place))

    return sorted(blocks, key=first_named) if place else blocks


def _region(block: Element, lines: list[Element], labels: dict[str, str], fonts: dict[str, str]) -> Region:
    tags = [labels.get(name, "") for name in block.get("TAGREFS", "").split()]
    grouped = groupby(lines, lambda line: line.getparent())
    paragraphs = (tuple(line for line in map(_text_line, own) if line.words) for _, own in grouped)
    return Region(
        _box(block) if local_name(block) in ("ComposedBlock", "TextBlock", "Illustration") else None,
        tuple(filter(None, paragraphs)),
        _kind(block) or ("heading" if any(map(_HEADING_LABEL.fullmatch, tags)) else None),
        headed=HEADED.lower() in tags,
        fraktur=any("fraktur" in fonts.get(name, "") for name in block.get("STYLEREFS", "").split()),
    )


def _text_line(line: Element) -> TextLine:
    strings = list(line.iterchildren("{*}String"))
    words = [
        Word(token, _box(string), confidence(string.get("WC")))
        for string in strings
        for token in string.get("CONTENT", "").split()
    ]
    if words:
        words[-1] = replace(words[-1], text=words[-1].text + _hyphen(line, strings[-1], words[-1].text))
    return TextLine(tuple(words), _box(line) or enclosing(map(_box, strings)))


def _return_strayed_words(tree: Element) -> None:
    """Some converters leave lines empty, and pour their words into a later line, bottom first."""
    for block in tree.iter("{*}TextBlock"):
        if all(line.find("{*}String") is not None for line in block.iterchildren("{*}TextLine")):
            continue
        boxed = [(box[1] + box[3], box, line) for line in block.iterchildren("{*}TextLine") if (box := _box(line))]
        levels = sorted(boxed, key=itemgetter(0))
        for _, own, line in boxed:
            # Backwards, so that each line's words keep their order, whichever way its script runs.
            for string in reversed(line.findall("{*}String")):
                if (box := _box(string)) and not 2 * own[1] <= (level := box[1] + box[3]) <= 2 * own[3]:
                    after = bisect(levels, level, key=itemgetter(0))
                    nearest = min(levels[max(after - 1, 0) : after + 1], key=lambda each: abs(each[0] - level))
                    if nearest[2] is not line:
                        nearest[2].insert(0, string)


def _marks(tree: Element) -> Iterator[Mark]:
    _return_strayed_words(tree)
    for element in tree.iter("{*}Page", "{*}TextBlock", "{*}TextLine"):
        match local_name(element):
            case "TextLine":
                yield _line(element)
            case "TextBlock":
                yield NewBlock()
            case _:
                label = element.get("PRINTED_IMG_NR", "").strip() or None
                yield Page("", width=number(element.get("WIDTH")), height=number(element.get("HEIGHT")), label=label)


def _line(line: Element) -> Line:
    """Reads CONTENT, which is what was printed. SUBS_CONTENT repeats the whole word on both lines."""
    strings = list(line.iterchildren("{*}String"))
    words = [string.get("CONTENT", "") for string in strings]
    text = " ".join(words)
    if strings:
        text += _hyphen(line, strings[-1], text)
    return Line(text, _box(line) or enclosing(map(_box, strings)))


def _hyphen(line: Element, last: Element, text: str) -> str:
    """The mark that ends a line's text, unless the text already has it."""
    hyphen = line.find("{*}HYP")
    if (hyphen is None and last.get("SUBS_TYPE") != "HypPart1") or text.endswith(tuple(HYPHENS)):
        return ""
    # Some engines write a character's number, or nothing, for the hyphen.
    printed: str = "" if hyphen is None else hyphen.get("CONTENT", "")
    return printed if printed in tuple(HYPHENS) else "-"


def _box(element: Element) -> Box | None:
    x, y, width, height = (number(element.get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    if x is None or y is None or width is None or height is None or width < 0 or height < 0:
        return None
    return x, y, x + width, y + height
