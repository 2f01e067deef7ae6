"""XML parsing that streams by page, loads nothing from outside, and confines damage to its place."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from html.entities import html5
from typing import IO, Any

from lxml import etree  # type: ignore[import-untyped]

from typecase.errors import BadInput
from typecase.formats.decoding import decode
from typecase.formats.layout import Mark, assemble
from typecase.formats.records import Page

Element = Any
"""An lxml element."""

ELEMENTS_ONLY = {"remove_comments": True, "remove_pis": True}
TOO_DEEP = "its tags are nested too deep, as when many are never closed. Mend it, or fetch it again"

_SAFE = {"resolve_entities": "internal", "no_network": True, "load_dtd": False, **ELEMENTS_ONLY}
_DECLARED_WESTERN = re.compile(
    rb"<\?xml[^>]{0,40}encoding\s*=\s*.(?:iso-8859-1|latin-?1|windows-1252)\b", re.IGNORECASE
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_START_TAG = re.compile(r"<([A-Za-z_][\w.:-]*)([^<>]*)")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_UNKNOWN_REFERENCE = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)(\w{1,30};)?")
_STRAY_BRACKET = re.compile(r"<(?![A-Za-z_/!?])")
# Each end tag whose start was lost closes one element too many. These take the blow, and the root stays open.
_PADDING = 64
# How near the start or the end of a damaged file its root's tags are sought.
_ROOT_WITHIN_CHARS, _END_TAG_WITHIN_CHARS = 65536, 4096


def root_name(head: str) -> str | None:
    """Return the name of the first element in a document's start, without its prefix."""
    tag = _START_TAG.search(_COMMENT.sub("", head))
    return tag[1].rpartition(":")[2] if tag else None


def local_name(element: Element) -> str:
    """Return an element's name without its namespace. A comment or an entity has an empty one."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def text_of(element: Element | None) -> str | None:
    """Return all the text in an element, with single spaces, or None if it has none."""
    return None if element is None else " ".join("".join(element.itertext()).split()) or None


def parse(data: bytes) -> tuple[Element, list[str]]:
    """Return the root of a whole document, and warnings of what was wrong with it."""
    sound, encoding = _as_declared(data)
    try:
        return etree.fromstring(sound, etree.XMLParser(encoding=encoding, **_SAFE)), []
    except etree.XMLSyntaxError:
        return _salvage(data)


def parse_pages(
    data: bytes,
    page_tag: str,
    marks: Callable[[Element], Iterable[Mark]],
    is_page: Callable[[Element], bool] = lambda _: True,
) -> tuple[list[Page], Element, list[str]]:
    """Return the pages, the root with its pages emptied, and warnings.

    `marks` reads one page, or a whole damaged tree.
    """
    sound, encoding = _as_declared(data)
    parser = etree.iterparse(io.BytesIO(sound), tag=f"{{*}}{page_tag}", encoding=encoding, **_SAFE)

    def every_mark() -> Iterator[Mark]:
        for _, element in parser:
            if is_page(element):
                yield from marks(element)
                element.clear()

    try:
        return assemble(every_mark()), parser.root, []
    except etree.XMLSyntaxError:
        root, warnings = _salvage(data)
        return assemble(marks(root)), root, warnings


def streamed(stream: IO[bytes], tag: str) -> Iterator[Element]:
    """Yield each element of that name from a document of any size. One is forgotten when the next is taken."""
    for _, element in etree.iterparse(stream, tag=f"{{*}}{tag}", **_SAFE):
        yield element
        element.clear()
        while element.getprevious() is not None:
            del element.getparent()[0]


def _as_declared(data: bytes) -> tuple[bytes, str | None]:
    """Return the bytes to parse, and the encoding that overrules their declaration.

    An editor leaves the declaration as it was. Any bytes pass as Latin-1, so the parser would never object.
    """
    return (decode(data)[0].encode(), "utf-8") if _DECLARED_WESTERN.match(data) else (data, None)


def parse_html(text: str) -> Element:
    """Return the root of an HTML document, however loosely it is written."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, **ELEMENTS_ONLY)
    root = etree.fromstring(text.encode(), parser)
    # At one of its limits the parser stops, and gives what it has as if that were all.
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise BadInput(TOO_DEEP)
    if root is None:
        raise BadInput("it holds no HTML. Fetch it again")
    return root


def _salvage(data: bytes) -> tuple[Element, list[str]]:
    """Parse what can be read of malformed XML. Return its root and warnings, or raise `BadInput` if it is cut short."""
    text, warnings = decode(data)
    prolog = _COMMENT.sub(lambda comment: " " * len(comment[0]), text[:_ROOT_WITHIN_CHARS])
    root = _START_TAG.search(prolog)
    if not root:
        raise BadInput("it holds no XML. Fetch it again")
    if not re.search(rf"</{re.escape(root[1])}\s*>", text[-_END_TAG_WITHIN_CHARS:]):
        raise BadInput(f"the XML is cut short: it ends before </{root[1]}>. Fetch it again")
    # The prolog goes, and its entity declarations with it. Its line ends stay, so that line numbers hold.
    opening = "\n" * text.count("\n", 0, root.start()) + text[root.start() : root.end() + 1]
    rest = text[root.end() + 1 :]
    try:
        return etree.fromstring(opening + rest, etree.XMLParser(huge_tree=True, **_SAFE)), warnings
    except etree.XMLSyntaxError as error:
        cause = error.msg.split(", line ")[0].strip()
        warnings.append(f"XML damaged at line {error.lineno} ({cause}): text at the damage may be lost")

    rest = _STRAY_BRACKET.sub("&lt;", _UNKNOWN_REFERENCE.sub(_as_characters, _FORBIDDEN.sub("", rest)))
    # After its first error libxml2 may drop named references, but it keeps numeric ones.
    for name, character in (("amp", "&"), ("lt", "<"), ("gt", ">"), ("quot", '"'), ("apos", "'")):
        rest = rest.replace(f"&{name};", f"&#{ord(character)};")
    parser = etree.XMLParser(recover=True, huge_tree=True, **_SAFE)
    tree = etree.fromstring(opening + "<padding>" * _PADDING + rest, parser)
    if tree is None:
        raise BadInput(f"{warnings[-1]}. Nothing could be read: fetch it again")
    for padding in list(tree.iter("{*}padding")):
        padding.tag = "padding"
    etree.strip_tags(tree, "padding")
    return tree, warnings


def _as_characters(reference: re.Match[str]) -> str:
    """Return an HTML entity as numeric references, and escape any other stray ampersand."""
    name = reference[1] or ""
    return "".join(f"&#{ord(c)};" for c in html5[name]) if name in html5 else f"&amp;{name}"
