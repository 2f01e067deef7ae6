"""Builds the elements of an ALTO 4.4 file, for books and newspapers alike."""

from collections.abc import Sequence
from importlib.metadata import version

from lxml import etree  # type: ignore[import-untyped]

from typecase.export.xml import attributes_of, legal
from typecase.formats.alto import SOFTWARE
from typecase.formats.markup import Element
from typecase.formats.records import Box
from typecase.formats.regions import TextLine

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-4.xsd"


def new_alto(source: str, identifier: str, models: Sequence[str], unit: str = "pixel") -> Element:
    """Return the root of a file, with its description. `source` names the file that the page was read from."""
    root = etree.Element(f"{{{_NAMESPACE}}}alto", SCHEMAVERSION="4.4", nsmap={None: _NAMESPACE, "xsi": _INSTANCE})
    root.set(f"{{{_INSTANCE}}}schemaLocation", f"{_NAMESPACE} {_SCHEMA}")
    description = add(root, "Description")
    add(description, "MeasurementUnit").text = unit
    image = add(description, "sourceImageInformation")
    add(image, "fileName").text = legal(source)
    add(image, "fileIdentifier").text = legal(identifier)
    processing = add(description, "Processing", ID="processing")
    add(processing, "processingStepSettings").text = legal("; ".join(models))
    software = add(processing, "processingSoftware")
    add(software, "softwareName").text = SOFTWARE
    add(software, "softwareVersion").text = version("typecase")
    return root


def add_line(block: Element, name: str, line: TextLine) -> Element:
    """Append and return a TextLine, with a String for each word and an SP between each two."""
    element = add(block, "TextLine", line.box, ID=name)
    for i, word in enumerate(line.words):
        if i:
            add(element, "SP")
        sure = None if word.confidence is None else round(word.confidence, 4)
        add(element, "String", word.box, CONTENT=word.text, WC=sure)
    return element


def mark_first_part(line: Element, whole: str, hyphen: str) -> None:
    """Mark a line's last word as broken off. A search of the ALTO finds the `whole` word by its SUBS_CONTENT."""
    printed = line[-1].get("CONTENT").removesuffix(hyphen)
    line[-1].attrib.update({"CONTENT": printed, "SUBS_TYPE": "HypPart1", "SUBS_CONTENT": legal(whole)})
    add(line, "HYP", CONTENT=hyphen)


def mark_second_part(line: Element, whole: str) -> None:
    """Mark a line's first word as the rest of the `whole` word."""
    line[0].attrib.update({"SUBS_TYPE": "HypPart2", "SUBS_CONTENT": legal(whole)})


def add(parent: Element, name: str, box: Box | None = None, /, **attributes: object) -> Element:
    """Append and return a child element, with its box and those attributes that are not None."""
    if box:
        attributes |= {"HPOS": box[0], "VPOS": box[1], "WIDTH": box[2] - box[0], "HEIGHT": box[3] - box[1]}
    return etree.SubElement(parent, f"{{{_NAMESPACE}}}{name}", attributes_of(attributes))


def serialised(root: Element) -> bytes:
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))
