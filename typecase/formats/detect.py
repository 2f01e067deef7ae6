"""Tells what a file holds, from its name and first bytes, and hands it to its reader."""

import re

from typecase.errors import BadInput
from typecase.formats.abbyy import read_abbyy
from typecase.formats.alto import read_alto
from typecase.formats.djvu import read_djvu
from typecase.formats.files import File
from typecase.formats.hocr import read_hocr
from typecase.formats.markup import TOO_DEEP, root_name
from typecase.formats.page_xml import read_page_xml
from typecase.formats.plain import ascii_of, read_text
from typecase.formats.records import Document
from typecase.formats.tei import read_tei

TEXT_FORMATS = ("djvu_xml", "alto", "page_xml", "hocr", "abbyy", "tei", "text", "pdf", "damaged")
"""Best first: those with line boxes and paragraphs lead. `damaged` is markup that does not say what it is."""
METADATA_FORMATS = ("mets", "meta_xml", "meta_json")
IMAGE_EXTENSIONS = ("tif", "tiff", "jp2", "j2k", "jpx", "jpf", "png", "bmp", "jpg", "jpeg", "webp", "gif", "pdf")
"""Those of the scans that are read. Masters lead, and derivatives follow."""

_BY_EXTENSION = {
    **dict.fromkeys(("txt", "text"), "text"),
    **dict.fromkeys(("jsonl", "ndjson"), "jsonl"),
    **dict.fromkeys((*IMAGE_EXTENSIONS, "djvu", "heic", "heif", "avif"), "image"),
    **dict.fromkeys(("tar", "tgz", "7z", "rar", "bz2", "xz", "zst"), "other_archive"),
    "pdf": "pdf",
    "zip": "zip",
    "parquet": "parquet",
}
_MARKUP_EXTENSIONS = {"xml", "alto", "hocr", "html", "htm", "xhtml", "tei", "mets", "mods", "abbyy"}
_BY_ROOT = {
    "alto": "alto",
    "pcgts": "page_xml",
    "djvuxml": "djvu_xml",
    "tei": "tei",
    "tei.2": "tei",
    "mets": "mets",
    "mods": "mets",
    "modscollection": "mets",
    "metadata": "meta_xml",
}
_READERS = {
    "djvu_xml": read_djvu,
    "alto": read_alto,
    "page_xml": read_page_xml,
    "hocr": read_hocr,
    "abbyy": read_abbyy,
    "tei": read_tei,
}


def extension(name: str) -> str:
    """In lower case, and looking through `.gz`."""
    name = name.lower().removesuffix(".gz")
    return "abbyy" if name.endswith("_abbyy") else name.rpartition(".")[2] if "." in name else ""


def format_of(file: File) -> str:
    """A text or metadata format, `jsonl`, `parquet`, `zip`, `other_archive`, `image` or `unknown`."""
    ending = extension(file.name)
    if ending in _BY_EXTENSION:
        return _BY_EXTENSION[ending]
    if ending not in _MARKUP_EXTENSIONS and ending != "json":
        return "text" if file.is_gzip and not ending else "unknown"
    try:
        head = ascii_of(file.head(32768 if ending in ("json", "html", "htm") else 4096))
    except BadInput:
        head = ""
    if ending == "json":
        return "jsonl" if '"barcode_src"' in head or '"text_by_page_src"' in head else "meta_json"
    return _markup_format(head, ending)


def _markup_format(text: str, ending: str) -> str:
    root = (root_name(text) or "").lower()
    if root in _BY_ROOT:
        return _BY_ROOT[root]
    if root == "document" and ("abbyy" in text.lower() or "<page" in text):
        return "abbyy"
    if root and (ending == "hocr" or re.search(r"ocr_page|ocr-system|ocr-capabilities", text)):
        return "hocr"
    if "<pb" in text:
        return "tei"
    return "unknown" if root and ending in ("xml", "html", "htm", "xhtml") else "damaged"


def read_document(data: bytes, form: str) -> Document:
    if form == "text":
        return read_text(data)
    if not data.strip():
        raise BadInput("the file is empty. Fetch it again")
    if form == "pdf":
        from typecase.formats.pdf import read_pdf

        return read_pdf(data)
    if form not in _READERS:
        raise BadInput(f"it is no OCR format that is read: it begins {data[:40]!r}. Fetch it again")
    try:
        return _READERS[form](data)
    except RecursionError as error:
        raise BadInput(TOO_DEEP) from error
