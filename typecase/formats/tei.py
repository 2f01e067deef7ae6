"""TEI, and any XML whose pages begin at `<pb>`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from typecase.formats.fields import year_of
from typecase.formats.markup import Element, local_name, parse, text_of
from typecase.formats.records import Document, Metadata, Page
from typecase.text.language import stated_language
from typecase.text.normalise import SOFT_HYPHEN

# Any other element is a block, so that words either side of an unknown tag are not run together.
_INLINE = re.compile(
    "abbr|add|b|c|choice|corr|date|del|em|emph|expan|foreign|g|gap|hi|i|name|num|orig|pc|[a-z]+Name"
    "|q|ref|reg|rs|s|seg|sic|span|sub|sup|supplied|term|title|u|unclear|w"
)
_LINES = frozenset({"lb", "br", "l", "item", "row"})
_EDITORS_READINGS = frozenset({"corr", "expan", "reg"})
_WORD_GOES_ON = "\x01"  # No XML text holds this character.


@dataclass(frozen=True, slots=True)
class _Note:
    text: str


def read_tei(data: bytes) -> Document:
    root, warnings = parse(data)
    # Where line beginnings are tagged, a line end in the file is only spacing.
    keeps_line_ends = root.find(".//{*}lb") is None
    leaves: list[tuple[str | None, list[str], list[str]]] = [(None, [], [])]
    for piece in _pieces(root, keeps_line_ends):
        if isinstance(piece, Page):
            leaves.append((piece.label, [], []))
        elif isinstance(piece, _Note):
            leaves[-1][2].append(piece.text)
        else:
            leaves[-1][1].append(piece)
    pages = [Page(_laid_out("\v".join(["".join(pieces), *notes])), label=label) for label, pieces, notes in leaves]
    if len(pages) > 1 and not pages[0].text:
        del pages[0]
    return Document("tei", pages, _header(root), warnings, has_page_marks=len(leaves) > 1)


def _pieces(element: Element, keeps_line_ends: bool) -> Iterator[str | Page | _Note]:
    """Text, with a vertical tab at each block's edge."""

    def spaced(text: str | None) -> str:
        return text or "" if keeps_line_ends else (text or "").replace("\n", " ")

    name = local_name(element)
    edge = "" if _INLINE.fullmatch(name) else "\n" if name in _LINES else " " if name == "cell" else "\v"
    if name in ("lb", "pb") and element.get("break") == "no":
        yield _WORD_GOES_ON
    if name == "pb":
        label = (element.get("n") or element.text or "").strip()
        yield Page("", label=label if 0 < len(label) <= 20 else None)
        if len(label) <= 20 and not len(element):
            return
    if name in ("", "teiHeader", "facsimile"):
        return
    yield edge + spaced(element.text)
    for child in element:
        if _is_footnote(child):
            mark = child.get("n", "")
            said = "".join(p if isinstance(p, str) else p.text for p in _pieces(child, keeps_line_ends))
            yield from (mark, _Note(f"{mark} {said.strip()}".strip()))
        elif not (name == "choice" and local_name(child) in _EDITORS_READINGS):
            yield from _pieces(child, keeps_line_ends)
        yield spaced(child.tail)
    yield edge


def _is_footnote(element: Element) -> bool:
    """TEI writes a note where it is called. It goes back to the foot, unless it holds a page turn."""
    at_foot = local_name(element) == "note" and element.get("place") in ("foot", "bottom")
    return at_foot and element.find(".//{*}pb") is None


def _laid_out(text: str) -> str:
    *halves, rest = text.split(_WORD_GOES_ON)
    broken = (half.rstrip() for half in halves)
    text = "".join(half + SOFT_HYPHEN if half[-1:].isalpha() else half for half in broken) + rest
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
