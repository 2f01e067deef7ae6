"""ALTO 1 to 4, in any namespace or none."""

from collections.abc import Iterator

from typecase.formats.layout import Line, Mark, NewBlock, enclosing, number
from typecase.formats.markup import Element, local_name, parse_pages, text_of
from typecase.formats.records import Box, Document, Metadata, Page

_HYPHENS = ("-", "\xad", "¬", "⸗", "=", "\u2010", "\u2011")


def read_alto(data: bytes) -> Document:
    pages, root, warnings = parse_pages(data, "Page", _marks)
    engine = text_of(root.find(".//{*}ocrProcessingStep//{*}softwareName")) or text_of(root.find(".//{*}softwareName"))
    return Document("alto", pages, Metadata(ocr_engine=engine), warnings)


def _marks(tree: Element) -> Iterator[Mark]:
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
        hyphen = line.find("{*}HYP")
        if (hyphen is not None or strings[-1].get("SUBS_TYPE") == "HypPart1") and not text.endswith(_HYPHENS):
            # Some engines write a character's number, or nothing, for the hyphen.
            printed = "" if hyphen is None else hyphen.get("CONTENT", "")
            text += printed if printed in _HYPHENS else "-"
    return Line(text, _box(line) or enclosing(map(_box, strings)))


def _box(element: Element) -> Box | None:
    x, y, width, height = (number(element.get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    if x is None or y is None or width is None or height is None or width < 0 or height < 0:
        return None
    return x, y, x + width, y + height
