"""Reads EPUB 2 and 3, in the order of the spine."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote

from typecase.errors import BadInput
from typecase.formats.decoding import decode
from typecase.formats.fields import joined, year_of
from typecase.formats.files import MB, over_limit, reading
from typecase.formats.flow import Flow
from typecase.formats.initials import JOINER
from typecase.formats.markup import Element, local_name, parse, parse_html, text_of
from typecase.formats.records import Document, EndmatterKind, Metadata
from typecase.home.settings import Limits
from typecase.text.language import stated_language

_BLOCKS = frozenset((
    "address", "article", "aside", "blockquote", "body", "caption", "dd", "div", "dl", "dt", "figcaption", "figure",
    "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "main", "nav", "ol", "p", "pre", "section", "table",
    "ul",
))  # fmt: skip
_LINES = frozenset(("br", "li", "tr"))
_NOT_TEXT = frozenset(("", "head", "script", "style", "template", "rt", "rp", "annotation", "annotation-xml"))
_ROLES = {"p": "body", "table": "table", "figcaption": "caption"} | {f"h{level}": "heading" for level in range(1, 7)}
_KEPT_THROUGHOUT = ("footnote", "caption", "table")
"""The roles that an element hands down to the paragraphs and headings inside it."""
_NOTES = frozenset(("footnote", "endnote", "rearnote", "note"))
_PAGE_MARKS = frozenset(("pagebreak", "pagenum", "pageno", "x-ebookmaker-pageno"))
_ENDMATTER: dict[str, EndmatterKind] = {
    **dict.fromkeys(("toc", "index", "loi", "landmarks", "page-list"), "toc_index"),
    "bibliography": "biblio",
    **dict.fromkeys(("cover", "titlepage", "title-page", "halftitlepage", "copyright-page"), "otherendmatter"),
    **dict.fromkeys(("imprint", "colophon", "pg-boilerplate"), "otherendmatter"),
}
_SPACES = re.compile(r"[ \t\r\n]+")
_MAX_ENDMATTER_BYTES, _MAX_CONTENTS_ENTRY_CHARS = 20_000, 250
_PAGE_LABEL = re.compile(r"(?i)\W*(?:page|pg|p\.)?\s*\w{0,8}(?:[-.]\w{1,4})?\W*")
_MIN_PAGE_MARKS = 3
"""A book with fewer page marks than this has them only here and there, and its pages are inferred."""
_MAX_LABEL_CHARS = 20


def check_size(data: bytes, limits: Limits) -> None:
    """Refuse a book whose text would expand past the limit, before any of it is unpacked."""
    with reading(), zipfile.ZipFile(io.BytesIO(data)) as book:
        members = book.infolist()
    if len(members) > limits.archive_members:
        raise over_limit(f"it holds {len(members):,} files", "archive_members", limits)
    if (size := sum(member.file_size for member in members)) > limits.expanded_mb * MB:
        raise over_limit(f"it expands to {size / MB:,.0f} MB", "expanded_mb", limits)


def read_epub(data: bytes) -> Document:
    with reading(), zipfile.ZipFile(io.BytesIO(data)) as book:
        path = _package_path(book)
        package, warnings = parse(book.read(path))
        present, locked, chapters = set(book.namelist()), _locked(book), []
        for name, kind in _spine(package, posixpath.dirname(path)):
            if name in locked:
                raise BadInput("the EPUB is locked by DRM. Get a copy without it")
            if name in present:
                # A guide may name as the contents a file that holds a chapter too, or the whole book.
                tree, is_short = _tree(book.read(name)), book.getinfo(name).file_size <= _MAX_ENDMATTER_BYTES
                chapters.append((tree, kind if is_short and not (kind == "toc_index" and _has_prose(tree)) else None))
            else:
                warnings.append(f"{name} is lost: the EPUB lists it, but does not hold it. Fetch it again")
    marks = sum(bool(_meanings(element) & _PAGE_MARKS) for tree, _ in chapters for element in tree.iter("{*}*"))
    flow = Flow()
    for tree, kind in chapters:
        flow.open_part(kind)
        _read(tree, flow, paged=marks >= _MIN_PAGE_MARKS)
    return Document("epub", flow.pages(), _metadata(package), warnings, flow.has_page_marks)


def _package_path(book: zipfile.ZipFile) -> str:
    names = book.namelist()
    stated = (
        parse(book.read("META-INF/container.xml"))[0].iter("{*}rootfile") if "META-INF/container.xml" in names else ()
    )
    paths = [*(unquote(each.get("full-path", "")) for each in stated), *(n for n in names if n.endswith(".opf"))]
    if path := next((path for path in paths if path in names), None):
        return path
    raise BadInput("it is no EPUB: it has no package file. Fetch it again")


def _locked(book: zipfile.ZipFile) -> set[str]:
    """Return the names of the files that are encrypted."""
    if "META-INF/encryption.xml" not in book.namelist():
        return set()
    listing = parse(book.read("META-INF/encryption.xml"))[0]
    return {unquote(reference.get("URI", "")) for reference in listing.iter("{*}CipherReference")}


def _spine(package: Element, folder: str) -> Iterator[tuple[str, EndmatterKind | None]]:
    """Yield the name of each file to read, and what the package says that it is."""

    def path_of(element: Element) -> str:
        return posixpath.normpath(posixpath.join(folder, unquote(element.get("href", ""))))

    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    guide = {path_of(each): _ENDMATTER.get(each.get("type", "")) for each in package.iterfind("{*}guide/{*}reference")}
    for name in dict.fromkeys(reference.get("idref") for reference in package.iterfind("{*}spine/{*}itemref")):
        if name in items and not items[name].get("media-type", "").startswith("image/"):
            is_contents = "nav" in items[name].get("properties", "").split()
            yield path_of(items[name]), "toc_index" if is_contents else guide.get(path_of(items[name]))


def _tree(data: bytes) -> Element:
    """Parse a chapter as XML, or else as HTML. XML is tried first because an HTML parser misreads `<title/>`."""
    try:
        root, warnings = parse(data)
    except BadInput:
        return parse_html(decode(data)[0] or "<p/>")
    if not warnings:
        return root
    return parse_html(re.sub(r"<(title|script|style|a|span)\b([^<>]*)/>", r"<\1\2></\1>", decode(data)[0]))


def _has_prose(tree: Element) -> bool:
    unlinked = (each for each in tree.iter("{*}p") if each.find(".//{*}a[@href]") is None)
    return any(len(text_of(each) or "") > _MAX_CONTENTS_ENTRY_CHARS for each in unlinked)


def _meanings(element: Element) -> set[str]:
    """Return what `epub:type`, `role` and `class` call an element. Of classes, only Project Gutenberg's count."""
    stated = (element.get(name, "") for name in ("{http://www.idpf.org/2007/ops}type", "epub:type", "role"))
    classes = set(element.get("class", "").split()) & {*_PAGE_MARKS, "footnote", "fnanchor", "pg-boilerplate"}
    return {name.removeprefix("doc-") for name in " ".join(stated).split()} | classes - {"pagebreak"}


def _read(element: Element, flow: Flow, *, paged: bool, in_pre: bool = False) -> None:
    """Write an element to `flow`. Page marks open pages only if the book is `paged`."""
    name, meanings = local_name(element), _meanings(element) if isinstance(element.tag, str) else set()
    if name in _NOT_TEXT:
        return
    if meanings & _PAGE_MARKS:
        # A mark that was left open holds the text that follows it.
        is_label = _PAGE_LABEL.fullmatch(held := text_of(element) or "")
        label = element.get("title") or element.get("aria-label") or (held if is_label else "")
        if paged:
            flow.open_page(re.sub(r"(?i)^\W*(?:page|pg|p\.)?\s*|\W+$", "", label)[:_MAX_LABEL_CHARS] or None)
        if not is_label:
            _content(element, flow, paged=paged, in_pre=in_pre)
    elif name == "img" and len(alt := element.get("alt", "")) == 1 and alt.isupper():
        flow.write(alt)  # This is a decorated initial.
    elif meanings & {"noteref", "fnanchor"} or (name == "sup" and (text_of(element) or "").isdecimal()):
        flow.write_call((text_of(element) or "").strip("[]()"))
    elif meanings & _NOTES:
        note = Flow("footnote")
        _content(element, note, paged=False, in_pre=in_pre)
        flow.add_note(note)
    elif name in _BLOCKS:
        outer_role, outer_part = flow.role, flow.endmatter
        flow.open_part(next((_ENDMATTER[each] for each in sorted(meanings) if each in _ENDMATTER), outer_part))
        flow.open_block(outer_role if outer_role in _KEPT_THROUGHOUT else _ROLES.get(name, outer_role))
        _content(element, flow, paged=paged, in_pre=in_pre or name == "pre")
        flow.open_block(outer_role)
        flow.open_part(outer_part)
    else:
        edge = "\n" if name in _LINES else " " if name in ("td", "th") else ""
        flow.write(edge)
        _content(element, flow, paged=paged, in_pre=in_pre)
        flow.write(edge)


def _content(element: Element, flow: Flow, *, paged: bool, in_pre: bool) -> None:
    """Write an element's text and children to `flow`."""

    def write(text: str | None) -> None:
        flow.write((text or "") if in_pre else _SPACES.sub(" ", text or ""))

    write(element.text)
    for child in element:
        if _is_initial(child):
            following = child.getnext()
            following.text = f"{text_of(child)}{JOINER}{(following.text or '').lstrip()}"
        else:
            _read(child, flow, paged=paged, in_pre=in_pre)
        write(child.tail)


def _is_initial(element: Element) -> bool:
    """Tell whether a block holds only the drop capital of the paragraph that follows it."""
    if local_name(element) not in _BLOCKS or not re.search("drop|initial", element.get("class", "")):
        return False
    following = element.getnext()
    return len(text_of(element) or "") == 1 and following is not None and local_name(following) == "p"


def _publication_date(dates: list[Element]) -> str | None:
    """Return the date of publication. EPUB 2 may also date the file's own making and changing."""
    by_event = {date.get("{http://www.idpf.org/2007/opf}event", date.get("event")): date for date in reversed(dates)}
    return next(
        (text_of(by_event[each]) for each in ("original-publication", "publication", None) if each in by_event), None
    )


def _metadata(package: Element) -> Metadata:
    def values(name: str) -> list[Element]:
        return list(package.iterfind(f"{{*}}metadata//{{*}}{name}"))

    def first(name: str) -> str | None:
        return next(filter(None, map(text_of, values(name))), None)

    # Project Gutenberg dates its own release, which is not the year of the book.
    is_release = "gutenberg" in (first("identifier") or "").lower()
    return Metadata(
        title=first("title"),
        author=joined([text_of(creator) for creator in values("creator")]),
        year=None if is_release else year_of(_publication_date(values("date"))),
        language=stated_language(first("language")),
        rights=first("rights"),
    )
