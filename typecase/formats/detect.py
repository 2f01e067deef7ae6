"""Tells what a file holds, from its name and first bytes, and hands it to its reader."""

import pkgutil
import re
from collections.abc import Callable
from functools import cache

from typecase.errors import BadInput
from typecase.formats.files import File
from typecase.formats.gutenberg import without_boilerplate
from typecase.formats.records import Document, TextFormat
from typecase.home.settings import Limits
from typecase.plugins import BOOK_FORMATS, plugin_fault, plugins

# Best first, for a volume that comes in several: those with line boxes and paragraphs lead.
_BUILT_IN = {
    "djvu_xml": TextFormat("typecase.formats.djvu:read_djvu", roots=("djvuxml",)),
    "alto": TextFormat("typecase.formats.alto:read_alto", roots=("alto",)),
    "page_xml": TextFormat("typecase.formats.page_xml:read_page_xml", roots=("pcgts",)),
    "hocr": TextFormat("typecase.formats.hocr:read_hocr"),
    "abbyy": TextFormat("typecase.formats.abbyy:read_abbyy"),
    "tei": TextFormat("typecase.formats.tei:read_tei", roots=("tei", "tei.2")),
    "text": TextFormat("typecase.formats.plain:read_text", extensions=("txt", "text")),
    "pdf": TextFormat("typecase.formats.pdf:read_pdf", extensions=("pdf",)),
    "epub": TextFormat("typecase.formats.epub:read_epub", extensions=("epub",)),
}
RECORD_FORMATS = ("marc", "marcxml", "hathifile")
"""The formats of a library's records, of one volume or of millions."""
METADATA_FORMATS = ("mets", "meta_xml", "meta_json", *RECORD_FORMATS)
IMAGE_EXTENSIONS = ("tif", "tiff", "jp2", "j2k", "jpx", "jpf", "png", "bmp", "jpg", "jpeg", "webp", "gif", "pdf")
"""The extensions of the scans that are read. Masters lead, and derivatives follow."""

_DEFAULT_LIMITS = Limits()
# How much of a file's start is read to tell its format.
_XML_HEAD_BYTES, _JSON_OR_HTML_HEAD_BYTES, _RECORDS_HEAD_BYTES = 4096, 32768, 16384
_FIRST_TAG_WITHIN_CHARS = 10
_OTHERS_BY_EXTENSION = {
    **dict.fromkeys(("jsonl", "ndjson"), "jsonl"),
    **dict.fromkeys((*IMAGE_EXTENSIONS, "djvu", "heic", "heif", "avif"), "image"),
    **dict.fromkeys(("tar", "tgz", "7z", "rar", "bz2", "xz", "zst"), "other_archive"),
    **dict.fromkeys(("mrc", "marc"), "marc"),
    "zip": "zip",
    "parquet": "parquet",
}
_HATHIFILE_NAME = re.compile(r"hathi_(?:full|upd)_\d{8}\.txt", re.IGNORECASE)
_MARC_FIELD = re.compile(r"<(?:\w+:)?(?:control|data)field\b")
_MARKUP_EXTENSIONS = {"marcxml", "xml", "alto", "hocr", "html", "htm", "xhtml", "tei", "mets", "mods", "abbyy"}
_OTHERS_BY_ROOT = {
    **dict.fromkeys(("mets", "mods", "modscollection"), "mets"),
    **dict.fromkeys(("metadata", "dc"), "meta_xml"),
}
# The content of a file with one of these tells which format it is.
_SHARED_EXTENSIONS, _SHARED_ROOTS = {*_MARKUP_EXTENSIONS, "json", "gz"}, {"html", "document", "collection", "record"}


def _with_plugins(formats: dict[str, TextFormat]) -> dict[str, TextFormat]:
    """Return the formats, followed by those of plugins. No plugin may take over files that are read already."""
    for name, declared in plugins(BOOK_FORMATS, TextFormat).items():
        added = TextFormat(declared.reader, _normalised(declared.roots), _normalised(declared.extensions))
        if name in {*formats, *METADATA_FORMATS, *_OTHERS_BY_EXTENSION.values(), "damaged", "unknown"}:
            raise plugin_fault(BOOK_FORMATS, name, "there is a format of that name already")
        if odd := [each for each in added.extensions if not each or "." in each]:
            raise plugin_fault(BOOK_FORMATS, name, f"the extension {odd[0]!r} is not what follows a name's last dot")
        for what, own, shared, owners in (
            ("root element", added.roots, _SHARED_ROOTS, _by_root(formats)),
            ("extension", added.extensions, _SHARED_EXTENSIONS, _by_extension(formats)),
        ):
            if taken := next((each for each in own if each in shared or each in owners), None):
                owner = owners.get(taken, "files that are read already")
                raise plugin_fault(BOOK_FORMATS, name, f"its {what} {taken!r} is that of {owner}")
        formats = formats | {name: added}
    return formats


def _normalised(names: str | tuple[str, ...]) -> tuple[str, ...]:
    """Return the names in lower case and without a leading dot. A bare string is one name."""
    return tuple(name.lower().lstrip(".") for name in ((names,) if isinstance(names, str) else names))


def _by_extension(formats: dict[str, TextFormat]) -> dict[str, str]:
    return _OTHERS_BY_EXTENSION | {ending: name for name, form in formats.items() for ending in form.extensions}


def _by_root(formats: dict[str, TextFormat]) -> dict[str, str]:
    return _OTHERS_BY_ROOT | {root: name for name, form in formats.items() for root in form.roots}


_FORMATS = _with_plugins(_BUILT_IN)
_BY_EXTENSION, _BY_ROOT = _by_extension(_FORMATS), _by_root(_FORMATS)
TEXT_FORMATS = (*_FORMATS, "damaged")
"""The formats that hold a book's text, best first. `damaged` is markup that does not say what it is."""


def extension(name: str) -> str:
    """Return a name's extension in lower case, without the dot and without any `.gz` after it."""
    name = name.lower().removesuffix(".gz")
    return "abbyy" if name.endswith("_abbyy") else name.rpartition(".")[2] if "." in name else ""


def format_of(file: File) -> str:
    """Return a text or metadata format, or else `jsonl`, `parquet`, `zip`, `other_archive`, `image` or `unknown`."""
    ending = extension(file.name)
    if _HATHIFILE_NAME.match(file.name):
        return "hathifile"
    if ending in _BY_EXTENSION:
        return _BY_EXTENSION[ending]
    if ending not in _MARKUP_EXTENSIONS and ending != "json":
        return "text" if file.is_gzip and not ending else "unknown"
    from typecase.formats.decoding import ascii_of

    try:
        head = ascii_of(file.head(_JSON_OR_HTML_HEAD_BYTES if ending in ("json", "html", "htm") else _XML_HEAD_BYTES))
    except BadInput:
        head = ""
    if ending == "json":
        return "jsonl" if '"barcode_src"' in head or '"text_by_page_src"' in head else "meta_json"
    return _markup_format(head, ending)


def record_format(file: File) -> str | None:
    """Return which of `RECORD_FORMATS` a file holds, whatever it is called, or None."""
    from typecase.formats.decoding import ascii_of

    head = ascii_of(file.head(_RECORDS_HEAD_BYTES)).removeprefix("\xef\xbb\xbf")
    if re.match(r"\d{5}.{5}22.{8}45", head):
        return "marc"
    if re.match(r"[a-z][a-z0-9]{1,4}\.\S+\t(?:allow|deny)\t|htid\taccess\trights\t", head):
        return "hathifile"
    return "marcxml" if _MARC_FIELD.search(head) and "<" in head[:_FIRST_TAG_WITHIN_CHARS] else None


def _markup_format(text: str, ending: str) -> str:
    from typecase.formats.markup import root_name

    root = (root_name(text) or "").lower()
    if root in _BY_ROOT:
        return _BY_ROOT[root]
    if _MARC_FIELD.search(text):
        return "marcxml"
    if root == "document" and ("abbyy" in text.lower() or "<page" in text):
        return "abbyy"
    if root and (ending == "hocr" or re.search(r"ocr_page|ocr-system|ocr-capabilities", text)):
        return "hocr"
    if "<pb" in text:
        return "tei"
    return "unknown" if root and ending in ("xml", "html", "htm", "xhtml") else "damaged"


def read_document(data: bytes, form: str, limits: Limits = _DEFAULT_LIMITS) -> Document:
    """Read a file's bytes with the reader of the format `form`."""
    if form != "text" and not data.strip():
        raise BadInput("the file is empty. Fetch it again")
    if form not in _FORMATS:
        raise BadInput(f"it is no OCR format that is read: it begins {data[:40]!r}. Fetch it again")
    if form == "epub":
        from typecase.formats.epub import check_size

        check_size(data, limits)
    try:
        document = _reader(form)(data)
        return without_boilerplate(document) if form in ("text", "epub") else document
    except RecursionError as error:
        from typecase.formats.markup import TOO_DEEP

        raise BadInput(TOO_DEEP) from error


@cache
def _reader(form: str) -> Callable[[bytes], Document]:
    reader: Callable[[bytes], Document] = pkgutil.resolve_name(_FORMATS[form].reader)
    return reader
