"""TEI, and any XML whose pages begin at `<pb>`."""

import re
from collections.abc import Iterator

from typecase.formats.fields import year_of
from typecase.formats.markup import Element, local_name, parse, text_of
from typecase.formats.records import Document, Metadata, Page
from typecase.text.language import stated_language

# Any other element is a block, so that words either side of an unknown tag are not run together.
_INLINE = re.compile(
    "abbr|add|b|c|choice|corr|date|del|em|emph|expan|foreign|g|gap|hi|i|name|num|orig|pc|[a-z]+Name"
    "|q|ref|reg|rs|s|seg|sic|span|sub|sup|supplied|term|title|u|unclear|w"
)
_LINES = frozenset({"lb", "br", "l", "item", "row"})
_EDITORS_READINGS = frozenset({"corr", "expan", "reg"})


def read_tei(data: bytes) -> Document:
    root, warnings = parse(data)
    # Where line beginnings are tagged, a line end in the file is only spacing.
    keeps_line_ends = root.find(".//{*}lb") is None
    leaves: list[tuple[str | None, list[str]]] = [(None, [])]
    for piece in _pieces(root, keeps_line_ends):
        if isinstance(piece, Page):
            leaves.append((piece.label, []))
        else:
            leaves[-1][1].append(piece)
    pages = [Page(_laid_out("".join(pieces)), label=label) for label, pieces in leaves]
    if len(pages) > 1 and not pages[0].text:
        del pages[0]
    return Document("tei", pages, _header(root), warnings, has_page_marks=len(leaves) > 1)


def _pieces(element: Element, keeps_line_ends: bool) -> Iterator[str | Page]:
    """Text, with a vertical tab at each block's edge."""

    def spaced(text: str | None) -> str:
        return text or "" if keeps_line_ends else (text or "").replace("\n", " ")

    name = local_name(element)
    edge = "" if _INLINE.fullmatch(name) else "\n" if name in _LINES else " " if name == "cell" else "\v"
    if name == "pb":
        label = (element.get("n") or element.text or "").strip()
        yield Page("", label=label if 0 < len(label) <= 20 else None)
        if len(label) <= 20 and not len(element):
            return
    if name in ("", "teiHeader", "facsimile"):
        return
    yield edge + spaced(element.text)
    for child in element:
        if not (name == "choice" and local_name(child) in _EDITORS_READINGS):
            yield from _pieces(child, keeps_line_ends)
        yield spaced(child.tail)
    yield edge


def _laid_out(text: str) -> str:
    blocks = ("\n".join(line for line in block.split("\n") if line.strip()) for block in text.split("\v"))
    return "\n\n".join(filter(None, blocks))


def _header(root: Element) -> Metadata:
    header = root.find(".//{*}teiHeader")
    if header is None:
        return Metadata()
    date, language = header.find(".//{*}sourceDesc//{*}date"), header.find(".//{*}language")
    return Metadata(
        title=text_of(header.find(".//{*}title")),
        author=text_of(header.find(".//{*}author")),
        year=None if date is None else year_of(date.get("when") or text_of(date)),
        language=None if language is None else stated_language(language.get("ident")),
        rights=text_of(header.find(".//{*}availability")),
    )
